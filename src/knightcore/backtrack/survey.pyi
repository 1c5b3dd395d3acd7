from typing import final

from knightcore.backtrack.edges import Edges
from knightcore.backtrack.moves import Moves

@final
class Survey:
    def __new__(cls, moves: Moves, edges: Edges, has_clues: bool) -> Survey: ...

@final
class Matching:
    def __new__(cls, moves: Moves, edges: Edges) -> Matching: ...

@final
class Timetable:
    def __new__(cls, moves: Moves, edges: Edges) -> Timetable: ...
