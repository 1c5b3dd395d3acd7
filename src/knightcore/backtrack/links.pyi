from typing import final

from knightcore.backtrack.moves import Moves

@final
class Links:
    def __new__(cls, moves: Moves) -> Links: ...
