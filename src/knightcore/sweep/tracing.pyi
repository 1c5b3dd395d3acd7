from collections.abc import Sequence
from typing import final

import numpy as np
from numpy.typing import NDArray

from knightcore.sweep.layers import Layer
from knightcore.sweep.linker import Linker
from knightcore.sweep.meeting import Meeter

@final
class Picker:
    def __new__(cls, meeter: Meeter) -> Picker: ...
    def pick(
        self,
        layer: Layer,
        other: Layer,
        image: Sequence[int] | None,
        pattern: int,
        tickets: list[int],
    ) -> list[tuple[int, int, int, int, int, int, int]]: ...

def step_back(
    linker: Linker,
    sources: Layer,
    patterns: NDArray[np.uint32],
    ranks: NDArray[np.uint32],
    tickets: NDArray[np.uint64],
    choices: NDArray[np.uint8],
) -> None: ...
