from typing import final

from knightcore.backtrack.edges import Edges
from knightcore.backtrack.moves import Moves

@final
class Timetable:
    def __new__(cls, moves: Moves, edges: Edges) -> Timetable: ...
