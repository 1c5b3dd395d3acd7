from typing import final

from knightcore.backtrack.edges import Edges
from knightcore.backtrack.moves import Moves

@final
class Survey:
    def __new__(cls, moves: Moves, edges: Edges, has_clues: bool) -> Survey: ...
