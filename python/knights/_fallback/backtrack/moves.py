"""Each vertex's moves, sorted. `knightcore.backtrack.moves` explains the arguments."""

import numpy as np
from numpy.typing import NDArray

NO_VERTEX = -1


class Moves:
    """The moves of a graph, by the `ranks` of their targets and then in the order of `ties`."""

    def __init__(
        self,
        neighbours: NDArray[np.int32],
        width: int,
        colours: NDArray[np.int8] | None,
        ranks: NDArray[np.int64],
        ties: NDArray[np.int32],
    ) -> None:
        self.size, self.width = len(neighbours), width
        self.colours: list[int] | None = None if colours is None else colours.tolist()
        self.landings: list[list[int]] = neighbours.tolist()  # by vertex and direction
        rank_of = ranks.tolist().__getitem__
        self.targets: list[list[int]] = [
            sorted((target for target in targets if target != NO_VERTEX), key=rank_of)
            for targets in neighbours[:, ties].tolist()
        ]
