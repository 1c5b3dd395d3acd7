import numpy as np
from numpy.typing import NDArray

def number_cells(
    grids: NDArray[np.int32],
    cells: NDArray[np.int64],
    directions: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    step: int,
) -> None: ...
def spell(
    numbers: NDArray[np.int32],
    first_column: int,
    serial: int,
    columns: int,
    gap: bytes,
    line_end: bytes,
    head: bytes,
    tail: bytes,
    foot: bytes,
    width: int,
    lettered: bool,
    dotted: bool,
) -> bytes: ...
