"""Its functions are all C functions, which `gather` calls."""

__pyx_capi__: dict[str, object]

RANKS_PER_LISTED_COUNT: int
