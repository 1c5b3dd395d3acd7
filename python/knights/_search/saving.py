"""The stored form of a search: plain data that names squares, and nothing of the kernel's layout.

Version 1 is a dictionary with these keys, and must load in every later release:

    version                       1
    rows, cols, holes, leaper     the arguments of `Board`
    start, end, closed, clues     the arguments of `Search`
    order, prune
    path                          the squares on the stack
    tried                         for each depth from 0, the squares tried as the next
    pinned                        the depths, from 1, of the moves that the search may not undo
    returned                      whether `next_tour` has returned the tour on the stack
    stats                         pushes, pops and tours

Version 2 may also have `wrap`, `jumps`, and several pairs as `leaper`. It is used only then.
"""

from typing import Any

from knights._backtrack.driver import Stats
from knights._backtrack.stack import MOVE_ORDERS
from knights._errors import InputError
from knights._model.board import Board, arguments_of, as_square, stored_version
from knights._model.problem import make_problem
from knights._model.squares import describe
from knights._run.backend import Backend
from knights._run.checks import check_choice, check_flag, check_integer, is_integer, shown
from knights._search.board_search import BoardSearch
from knights._search.rules import why_illegal

VERSION = 2


def save(search: BoardSearch) -> dict[str, Any]:
    problem, board = search.problem, search.problem.board
    return {
        "version": VERSION if search.jumps else stored_version(board),
        **arguments_of(board),
        "start": problem.start,
        "end": problem.end,
        "closed": problem.closed,
        "clues": dict(problem.clues),
        "order": search.order,
        **({"jumps": search.jumps} if search.jumps else {}),
        "prune": search.prune,
        "path": search.path(),
        "tried": [sorted(search.tried_at(depth)) for depth in range(search.depth + 1)],
        "pinned": list(search.pinned),
        "returned": search.handed_out == search.found,
        "stats": tuple(search.stats),
    }


def load(saved: object, backend: Backend) -> BoardSearch:
    """Replay a saved search, which checks every move. Raises `InputError` if it is damaged."""
    version = saved.get("version") if isinstance(saved, dict) else None
    if not isinstance(saved, dict) or not is_integer(version) or not 0 < version <= VERSION:
        raise InputError(
            f"this saved search has version {shown(version)}, but this release of knights reads "
            f"up to version {VERSION}; it is damaged, or needs a later release"
        )
    try:
        return _replay(saved, backend)
    except KeyError as key:
        raise InputError(f"this saved search is damaged: it lacks {key}") from None
    except (TypeError, ValueError) as error:
        raise InputError(f"this saved search is damaged: {error}") from None


def _replay(saved: dict[str, Any], backend: Backend) -> BoardSearch:
    holes, leaper, wrap = saved["holes"], saved["leaper"], saved.get("wrap")
    board = Board(saved["rows"], saved["cols"], holes=holes, leaper=leaper, wrap=wrap)
    problem = make_problem(board, saved["start"], saved["end"], saved["closed"], saved["clues"])
    path = [as_square(board, square) for square in saved["path"]]
    tried = [[as_square(board, square) for square in squares] for squares in saved["tried"]]
    pinned = [check_integer("a pinned depth", depth) for depth in saved["pinned"]]
    if len(tried) != len(path) + 1:
        raise InputError("its tried moves do not match its path")
    if pinned != sorted(set(pinned)) or max(pinned, default=0) > len(path):
        raise InputError("its pinned moves do not match its path")
    for start in tried[0] + path[:1]:
        if reason := why_illegal(problem, [], start):
            raise InputError(f"it starts on {describe(start, board.rows)}, but {reason}")

    order = check_choice("order", saved["order"], MOVE_ORDERS)
    prune = check_flag("prune", saved["prune"])
    search = BoardSearch(problem, order, backend, jumps=saved.get("jumps"), prune=prune)
    vertices = [[*map(search.graph.vertex, squares)] for squares in (path, *tried)]
    search.replay(vertices[0], vertices[1:], pinned)
    search.stats = Stats(*(_read_tally(number) for number in saved["stats"]))
    search.handed_out = search.found - (not check_flag("returned", saved["returned"]))
    return search


def _read_tally(number: object) -> int:
    return check_integer("each of its stats", number, least=0)
