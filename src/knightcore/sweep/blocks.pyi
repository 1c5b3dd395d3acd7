"""Its functions are all C functions, which `gather` calls."""

__pyx_capi__: dict[str, object]

BITS_PER_LIMB: int
