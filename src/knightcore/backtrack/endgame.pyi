from typing import final

from knightcore.backtrack.edges import Edges
from knightcore.backtrack.moves import Moves

@final
class Endgame:
    def __new__(cls, moves: Moves, edges: Edges) -> Endgame: ...
