"""Quick proofs that there is no tour, each with a reason that a person can follow.

Every question starts here, so a proof must be sound and cheap on any board, however large. It need
not be complete: where it would cost too much, it says nothing.
"""

from collections import defaultdict
from itertools import pairwise, permutations, product

from knights._errors import NoTourError
from knights._model.board_graph import BoardGraph
from knights._model.layout import attacks, shifts_of
from knights._model.squares import describe
from knights._model.task import Task
from knights._run.checks import counted, listed

_WITHOUT_TOURS = ((3, 5), (3, 6), (4, 4))
_WITHOUT_CLOSED_TOURS = ((3, 4), (3, 6), (3, 8))


def refuse_if_impossible(task: Task) -> None:
    if reason := find_obstacle(task):
        raise NoTourError(reason)


def is_hopeless(task: Task, start: int) -> bool:
    return start == task.end or find_obstacle(task._replace(start=start)) is not None


def find_obstacle(task: Task) -> str | None:
    """Why `task` has no tour, or None if no quick proof applies."""
    if task.closed and task.size < 3:
        return f"a closed tour needs at least three {task.graph.nouns}"
    if task.size == 1:
        return None
    return (
        _if_avoiding(task, _too_few_neighbours(task) or _in_pieces(task))
        or _wrong_colours(task)
        or rectangle_obstacle(task)
        or _if_avoiding(task, _too_far_apart(task))
        or _clashing_moves(task)
    )


def _if_avoiding(task: Task, reason: str | None) -> str | None:
    return f"without the avoided moves, {reason}" if reason and task.graph.forbidden else reason


def _too_few_neighbours(task: Task) -> str | None:
    """A tour needs one move in and another out."""
    name, short = task.graph.name, task.graph.short_of_moves
    if not short:
        return None
    for vertex, moves in short.items():
        if not moves:
            return f"no move leads to or from {name(vertex)}"
    if task.closed:
        return f"{name(min(short))} has only one neighbour, and a closed tour needs two"
    for step, vertex in task.clues:
        if vertex in short:
            return f"{name(vertex)} has only one neighbour, so it cannot be step {step}"
    ends = [end for end in (task.start, task.end) if end is not None]
    others = [vertex for vertex in short if vertex not in ends]
    if len(ends) + len(others) <= 2:
        return None
    named = [name(vertex) for vertex in others[: 3 - len(ends)]]
    if len(named) == 1:
        subject = f"{named[0]} has only one neighbour, so it"
    else:
        subject = f"{listed(named)} have only one neighbour each, so each"
    taken = f", and must already have one on {' and one on '.join(map(name, ends))}" if ends else ""
    return f"{subject} must be an end of the tour, but a tour has only two ends{taken}"


def _in_pieces(task: Task) -> str | None:
    """Taking a vertex out of a tour leaves one piece, or two if it is inside an open tour."""
    graph = task.graph
    if graph.apart:
        one, other = map(graph.name, graph.apart)
        return f"the {graph.kind} is in pieces: no sequence of moves leads from {one} to {other}"
    for vertex, pieces in graph.cuts.items():
        is_end = vertex in (task.start, task.end)
        if pieces > 2 or task.closed or is_end:
            role = "a closed tour" if task.closed else f"a tour{' that ends there' * is_end}"
            return (
                f"without {graph.name(vertex)} the {graph.kind} is in {pieces} pieces, "
                f"which is more than {role} can join"
            )
    return None


def _wrong_colours(task: Task) -> str | None:
    graph = task.graph
    if (counts := graph.colour_counts) is None:
        return None
    rule, more, fewer = graph.colour_rule, max(counts), min(counts)
    if more - fewer > (0 if task.closed else 1):
        need = (
            f"a closed tour has equally many {graph.nouns} of each"
            if task.closed
            else f"a tour has at most one more {graph.noun} of one colour than of the other"
        )
        return f"{rule}, so {need}, but the {graph.kind} has {more} of one and {fewer} of the other"

    colours = {step: graph.colour_of(vertex) for step, vertex in task.given().items()}
    if more > fewer:
        for step, colour in colours.items():
            if (is_commoner := counts[colour] == more) != (step % 2 == 1):
                return (
                    f"{rule}, and the {graph.kind} has {more} {graph.nouns} of one colour and "
                    f"{fewer} of the other, so the first, the last and every odd step are on the "
                    f"commoner colour and every even step on the rarer, but "
                    f"{task.name_step(step)} is on the {'commoner' if is_commoner else 'rarer'}"
                )
    for earlier, later in pairwise(colours):
        moves = later - earlier
        if (colours[earlier] + moves) % 2 != colours[later]:
            return (
                f"{rule}, and steps {earlier} and {later} are an "
                f"{'odd' if moves % 2 else 'even'} number of moves apart, but "
                f"{task.name_step(earlier)} and {task.name_step(later)} have "
                f"{'the same colour' if moves % 2 else 'different colours'}"
            )
    return None


def _too_far_apart(task: Task) -> str | None:
    given = task.given()
    legs = list(pairwise(given))
    if task.closed and legs:
        legs.append((max(given), min(given)))
    for earlier, later in legs:
        moves = (later - earlier) % task.size
        if not task.graph.may_reach(given[earlier], given[later], moves):
            closing = " to close the tour" if later < earlier else ""
            return (
                f"the piece cannot get from {task.name_step(earlier)} to "
                f"{task.name_step(later)} in {counted(moves, 'move')}{closing}"
            )
    return None


def _clashing_moves(task: Task) -> str | None:
    """The required moves, with those between given steps, must be parts of one path or cycle."""
    if not task.required:
        return None
    graph, edges = task.graph, sorted(task.required | task.played())
    partners = defaultdict(list)
    for one, other in edges:
        partners[one].append(other)
        partners[other].append(one)
    for vertex, others in partners.items():
        is_end = not task.closed and vertex in (task.start, task.end)
        if len(others) > (most := 1 if is_end else 2):
            limit = "one move at an end" if is_end else f"two moves at a {graph.noun}"
            names = " and to ".join(map(graph.name, others[: most + 1]))
            return f"a tour has only {limit}, but {graph.name(vertex)} must be joined to {names}"

    far_tip: dict[int, int] = {}  # at either tip of a chain of those moves
    for one, other in edges:
        tip, other_tip = far_tip.get(one, one), far_tip.get(other, other)
        is_the_tour = task.closed and len(edges) == task.size and (one, other) == edges[-1]
        if tip == other and not is_the_tour:
            fault = f"misses some {graph.nouns}" if task.closed else "only a closed tour could make"
            return f"the required moves make a cycle through {graph.name(one)}, which {fault}"
        far_tip[tip], far_tip[other_tip] = other_tip, tip
    return None


# Theorems about a board's rectangle. Unlike the other proofs, they read the board itself.


def rectangle_obstacle(task: Task) -> str | None:
    """Moves that are required or forbidden only take tours away, so each proof holds with them."""
    graph = task.graph
    if not isinstance(graph, BoardGraph):
        return None
    return (
        _classical_result(task, graph)
        or _four_lines(task, graph, axis=0)
        or _four_lines(task, graph, axis=1)
        or _stranded_corner(task, graph)
    )


def _classical_result(task: Task, graph: BoardGraph) -> str | None:
    if not graph.is_classical:
        return None
    shape = tuple(sorted((graph.board.rows, graph.board.cols)))
    if shape in _WITHOUT_TOURS:
        return (
            "3x3, 3x5, 3x6 and 4x4 are the rectangles at least three squares wide that have no "
            "knight's tour at all, a classical result that trying every path confirms"
        )
    if task.closed and (shape in _WITHOUT_CLOSED_TOURS or shape[0] == 4):
        return (
            "by Schwenk's theorem, a rectangle has no closed knight's tour if its shorter side is "
            "1, 2 or 4, or if it is 3x4, 3x6 or 3x8"
        )
    return None


def _four_lines(task: Task, graph: BoardGraph, axis: int) -> str | None:
    """Pósa's argument, for any holes, piece and joined edges that bear it out.

    If no move joins two outer squares, a tour needs an inner one between each two of them. With no
    inner square to spare, the outer ones are all an even number of moves apart.
    """
    board = graph.board
    lines, length = (board.rows, board.cols)[axis], (board.cols, board.rows)[axis]
    if lines != 4 or graph.colour_counts is None:
        return None
    if any(abs(shift[axis]) in (0, 3) for shift in shifts_of(board)):
        return None
    outer = [length, length]  # by colour
    for hole in board.holes:
        outer[sum(hole) % 2] -= hole[axis] in (0, 3)
    ends = {step: at for step, at in task.given().items() if step in (1, task.size)}
    inner_ends = [step for step, at in ends.items() if graph.square(at)[axis] in (1, 2)]
    needed = sum(outer) if task.closed else sum(outer) - 1 + len(inner_ends)
    if not min(outer) or task.size - sum(outer) > needed:
        return None
    tour = "a tour" + " and".join(f" with {task.name_step(step)}" for step in inner_ends)
    return (
        f"on a board of four {('rows', 'columns')[axis]}, no move joins two squares of the outer "
        f"two, and {'a closed tour' if task.closed else tour} has no inner square to spare. So it "
        "would be on an outer square at every second step, and would visit outer squares of one "
        "colour only"
    )


def _stranded_corner(task: Task, graph: BoardGraph) -> str | None:
    board = graph.board
    if not graph.is_classical or task.start is None or task.end is None:
        return None
    ends = {1: graph.square(task.start), task.size: graph.square(task.end)}
    for step, other_step in permutations(ends):
        corners = product((0, board.rows - 1), (0, board.cols - 1))
        attacked = [corner for corner in corners if attacks(board, ends[step], corner)]
        if len(attacked) >= 2 and ends[other_step] not in attacked:
            first, second = (describe(corner, board.rows) for corner in attacked[:2])
            return (
                f"the corners {first} and {second} have only two moves each, and are not ends of "
                f"the tour, so both must be joined to {task.name_step(step)}, but an end is "
                "joined to only one square"
            )
    return None
