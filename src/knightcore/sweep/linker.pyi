import builtins
from typing import final

import numpy as np
from numpy.typing import NDArray

__pyx_capi__: dict[str, object]

@final
class Linker:
    def __new__(
        cls,
        before: builtins.bytes,
        after: builtins.bytes,
        adds: NDArray[np.int8],
        fresh: NDArray[np.uint8],
        opening: bool,
        backward: bool = False,
    ) -> Linker: ...
    @property
    def bytes(self) -> int: ...
    @property
    def target_count(self) -> int: ...
    def source_ranges(self, first: int, stop: int) -> list[range]: ...
