from typing import final

from knightcore.backtrack.moves import Moves

@final
class Edges:
    def __new__(cls, moves: Moves) -> Edges: ...
