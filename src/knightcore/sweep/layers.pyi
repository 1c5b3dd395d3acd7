from typing import final

import numpy as np
from numpy.typing import NDArray

__pyx_capi__: dict[str, object]

@final
class Layer:
    def __new__(
        cls, diagram: bytes, width: int, chunks: list[tuple[int, int, bytes | memoryview]]
    ) -> Layer: ...
    @property
    def width(self) -> int: ...
    def count(self, pattern: int, rank: int) -> int: ...
    def weigh(self, finishes: Layer, first: int, stop: int) -> NDArray[np.uint64]: ...

def first_chunk() -> bytes: ...
