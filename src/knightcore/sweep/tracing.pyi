import numpy as np
from numpy.typing import NDArray

from knightcore.sweep.layers import Layer
from knightcore.sweep.linker import Linker

__pyx_capi__: dict[str, object]

def step_back(
    linker: Linker,
    sources: Layer,
    patterns: NDArray[np.uint32],
    ranks: NDArray[np.uint32],
    tickets: NDArray[np.uint64],
    choices: NDArray[np.uint8],
) -> None: ...
