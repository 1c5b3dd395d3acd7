from collections.abc import Sequence
from typing import final

import numpy as np
from numpy.typing import NDArray

EDGES_LIMIT: int

@final
class RowSet: ...

def box(ranges: Sequence[Sequence[int]]) -> bytes: ...
def image(
    start: bytes, within: bytes, adds: NDArray[np.int8], fresh: NDArray[np.uint8], backward: bool
) -> bytes: ...
