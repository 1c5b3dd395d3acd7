from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class Arena: ...

@final
class Moves:
    def __new__(
        cls,
        neighbours: NDArray[np.int32],
        width: int,
        colours: NDArray[np.int8] | None,
        ranks: NDArray[np.int64],
        ties: NDArray[np.int32],
    ) -> Moves: ...
