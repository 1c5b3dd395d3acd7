from collections.abc import Sequence
from typing import final

import numpy as np
from numpy.typing import NDArray

from knightcore.sweep.layers import Layer

BITS_PER_DIGIT: int

@final
class Meeter:
    def __new__(cls, other: Layer, image: Sequence[int] | None, form: str) -> Meeter: ...
    def meet(
        self, layer: Layer, first: int, stop: int, each: bool = False
    ) -> NDArray[np.uint64]: ...
