from typing import final

import numpy as np
from numpy.typing import NDArray

__pyx_capi__: dict[str, object]

@final
class Linker:
    def __new__(
        cls,
        source: bytes,
        target: bytes,
        adds: NDArray[np.int8],
        fresh: NDArray[np.uint8],
        opening: bool,
    ) -> Linker: ...
    def source_ranges(self, first: int, stop: int) -> list[range]: ...
