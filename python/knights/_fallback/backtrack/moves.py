"""Each square's moves, sorted: the twin of `knightcore.backtrack.moves`."""

import numpy as np
from numpy.typing import NDArray

from knights._model.graph import HOLE, NO_CELL


class Moves:
    """The moves of a board, by the `ranks` of their targets and then in the order of `ties`."""

    def __init__(
        self,
        neighbours: NDArray[np.int32],
        colours: NDArray[np.int8],
        ranks: NDArray[np.int64],
        ties: NDArray[np.int8],
    ) -> None:
        self.colours: list[int] = colours.tolist()
        self.squares = [cell for cell, colour in enumerate(self.colours) if colour != HOLE]
        self.landings: list[list[int]] = neighbours.tolist()  # by cell and direction
        rank_of = ranks.tolist().__getitem__
        self.targets: list[list[int]] = [
            sorted((target for target in targets if target != NO_CELL), key=rank_of)
            for targets in neighbours[:, ties].tolist()
        ]
