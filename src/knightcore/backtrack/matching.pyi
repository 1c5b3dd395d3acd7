from typing import final

from knightcore.backtrack.links import Links
from knightcore.backtrack.moves import Moves

@final
class Matching:
    def __new__(cls, moves: Moves, links: Links) -> Matching: ...
