from collections.abc import Sequence
from typing import final

import numpy as np
from numpy.typing import NDArray

from knightcore.sweep.blocks import Adder
from knightcore.sweep.layers import Layer

BITS_PER_DIGIT: int

@final
class Meeter:
    def __new__(cls, adder: Adder, form: str) -> Meeter: ...
    def meet(
        self,
        layer: Layer,
        other: Layer,
        image: Sequence[int] | None,
        first: int,
        stop: int,
        each: bool = False,
    ) -> NDArray[np.uint64]: ...
    def complete(
        self, layer: Layer, other: Layer, image: Sequence[int] | None, first: int, stop: int
    ) -> bytes: ...
