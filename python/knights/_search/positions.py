"""Reads from a search what its pictures and its text show."""

from knights._model.position import Candidate, Position
from knights._search.board_search import BoardSearch


def position_of(search: BoardSearch) -> Position:
    tried = [search.tried_at(depth) for depth in range(1, search.depth + 1)]
    is_tour = search.tour() is not None
    return Position(
        search.problem, search.path(), tried, candidates(search), is_tour, tally(search)
    )


def candidates(search: BoardSearch) -> list[Candidate]:
    if not search.depth:
        return []
    tried, waiting = search.tried_at(search.depth), search.unpruned_moves()
    return [
        Candidate(at, onward, "waiting" if at in waiting else "tried" if at in tried else "pruned")
        for at, onward in search.moves()
    ]


def tally(search: BoardSearch) -> str:
    pushes, pops, _ = search.stats
    return f"depth {search.depth} of {search.problem.size}, pushes {pushes}, pops {pops}"
