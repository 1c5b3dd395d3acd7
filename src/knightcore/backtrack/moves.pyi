from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class Moves:
    def __new__(
        cls,
        neighbours: NDArray[np.int32],
        colours: NDArray[np.int8],
        ranks: NDArray[np.int64],
        ties: NDArray[np.int8],
    ) -> Moves: ...
