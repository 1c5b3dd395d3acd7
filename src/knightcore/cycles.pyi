from collections.abc import Callable
from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class Cover:
    def __init__(
        self,
        offsets: NDArray[np.int32],
        targets: NDArray[np.int32],
        partners: NDArray[np.int32],
        seed: int,
        heartbeat: Callable[[], object],
    ) -> None: ...
    def fill(self, vertex: int, work: int) -> tuple[int, bool]: ...
    def pass_on(self, vertex: int) -> None: ...
    def merge(self) -> int: ...
    def shake(self, odds: int, least_reach: int) -> None: ...
    def walk(self, vertex: int, previous: int, order: NDArray[np.int32]) -> None: ...
