"""Which moves leave a tour still to be finished."""

from knights._errors import NoTourError
from knights._find import solve
from knights._model.problem import Problem, make_problem
from knights._model.squares import Square
from knights._run.backend import Backend
from knights._run.deadline import Deadline
from knights._search.board_search import BoardSearch

_GLANCE_WORK = 200  # for each square: about as long as `find_tour` takes to set up
_GLANCE_STEPS = 64  # between two looks at that work


def safe_moves(
    problem: Problem, path: list[Square], moves: list[Square], backend: Backend, deadline: Deadline
) -> list[Square]:
    """Those of the legal `moves` after `path` that some tour makes."""
    if problem.end in path:  # then the tour is over, or spoilt
        return []
    if problem.cycles_once and not path:  # every cycle passes through every square
        return moves if _has_tour(problem, [], backend, deadline) else []
    search = BoardSearch(problem, "warnsdorff", backend, heartbeat=deadline.check)
    for square in path[search.depth :]:
        search.push(square)
    if problem.start is not None and not path:
        search.pop()

    def is_safe(move: Square) -> bool:
        deadline.check()
        if move == problem.end and len(path) + 1 < problem.size:
            return False
        verdict = _glance(search, move)
        return _has_tour(problem, [*path, move], backend, deadline) if verdict is None else verdict

    return list(filter(is_safe, moves))


def _glance(search: BoardSearch, move: Square) -> bool | None:
    """Whether there is a tour after the move, if a short search can tell. It is undone."""
    depth, search.handed_out = search.depth, search.found
    search.push(move)
    last_work = search.stack.work + _GLANCE_WORK * search.problem.size
    verdict = None
    while verdict is None and search.stack.work < last_work:
        if search.seek(_GLANCE_STEPS):
            verdict = True
        elif search.exhausted:
            verdict = False
    while search.depth > depth + 1:
        search.stack.pop()
    search.pop()
    return verdict


def _has_tour(problem: Problem, path: list[Square], backend: Backend, deadline: Deadline) -> bool:
    clues = dict(problem.clues) | dict(enumerate(path, 1))
    begun = make_problem(problem.board, None, problem.end, problem.closed, clues)
    try:
        solve(begun, seed=None, deadline=deadline, backend=backend)
    except NoTourError:
        return False
    return True
