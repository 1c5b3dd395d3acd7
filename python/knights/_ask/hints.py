"""Which moves leave a tour still to be finished, and which one lost a game."""

from bisect import bisect_left
from functools import cache

from knights._ask.find import find_directions
from knights._backtrack.driver import Backtracker
from knights._errors import NoTourError
from knights._finders.race import make_context
from knights._model.task import Task
from knights._run.backend import Backend
from knights._run.deadline import Deadline

_GLANCE_WORK = 200  # for each square: about as long as `find_tour` takes to set up
_GLANCE_STEPS = 64  # between two looks at that work


def safe_vertices(
    task: Task, path: list[int], moves: list[int], backend: Backend, deadline: Deadline
) -> list[int]:
    """Those of the `moves` after `path` that some tour makes. Both keep to the task's clues."""
    if task.end in path:  # then the tour is over, or spoilt
        return []
    if task.cycles_once and not path:  # every cycle passes through every square
        return [] if _why_lost(task, [], backend, deadline) else moves
    search = Backtracker(task, "warnsdorff", backend, heartbeat=deadline.check)
    has_moves = task.required or task.graph.forbidden

    def is_allowed(move: int) -> bool:
        return not (has_moves and search.depth) or move in dict(search.legal_moves())

    for vertex in path[search.depth :]:
        if not is_allowed(vertex):
            return []
        search.pin(vertex)
    if task.start is not None and not path:
        search.undo()

    def is_safe(move: int) -> bool:
        deadline.check()
        if not is_allowed(move) or (move == task.end and len(path) + 1 < task.size):
            return False
        if (verdict := _glance(search, move)) is not None:
            return verdict
        return not _why_lost(task, [*path, move], backend, deadline)

    return list(filter(is_safe, moves))


def _glance(search: Backtracker, move: int) -> bool | None:
    """Whether there is a tour after the move, if a short search can tell. It is undone."""
    depth, search.handed_out = search.depth, search.found
    search.pin(move)
    last_work = search.stack.work + _GLANCE_WORK * search.task.size
    verdict = None
    while verdict is None and search.stack.work < last_work:
        if search.seek(_GLANCE_STEPS):
            verdict = True
        elif search.exhausted:
            verdict = False
    while search.depth > depth + 1:
        search.stack.pop()
    search.undo()
    return verdict


def losing_step(
    task: Task, path: list[int], backend: Backend, deadline: Deadline
) -> tuple[int, str] | None:
    """The first step that leaves no tour, if any, and why. `NoTourError` if there never was one."""

    @cache
    def why_lost(steps: int) -> str | None:
        return _why_lost(task, path[:steps], backend, deadline)

    if why_lost(len(path)) is None:
        return None
    # A game that is lost stays lost.
    step = bisect_left(range(len(path)), True, key=lambda steps: why_lost(steps) is not None)
    reason = why_lost(step)
    assert reason is not None
    if not step:
        raise NoTourError(reason)
    return step, reason


def _why_lost(task: Task, path: list[int], backend: Backend, deadline: Deadline) -> str | None:
    if task.end in path[: task.size - 1]:
        return "the end is reached before every other square is visited"
    begun = task.with_given(task.given() | dict(enumerate(path, 1)))
    try:
        find_directions(begun, make_context(None, deadline, backend))
    except NoTourError as error:
        return error.reason
    return None
