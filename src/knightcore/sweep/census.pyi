from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class Census:
    def __new__(cls, diagram: bytes, levels: int) -> Census: ...
    def by_ends(self) -> list[int]: ...
    def index_at(self, costs: NDArray[np.uint64], budget: int) -> int: ...
