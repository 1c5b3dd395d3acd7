"""Counts that share most of one sweep: those from a board's starts, or of a strip's lengths."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from knights._count.method import Counter, choose_counter
from knights._errors import LimitError
from knights._model.board import changes_colour, presence
from knights._model.cycles import cycle_graph
from knights._model.problem import Problem
from knights._model.squares import Square
from knights._obstacles import find_obstacle
from knights._run.allowance import OutgrownError
from knights._run.progress import Report
from knights._run.settings import Cost, Settings

if TYPE_CHECKING:
    from knights._sweep.trees import Shape, Tree

FEWEST_SQUARES = 30  # Smaller boards are counted sooner than a tree is planned.
FEWEST_COUNTS = 3


class OnBranch(NamedTuple):
    """If the tree outgrows its memory, this count and the later ones are made singly."""

    tree: "Tree"
    branch: int
    tours_each: int
    problem: Problem
    settings: Settings

    @property
    def cost(self) -> Cost:
        return Cost(self.tree.seconds[self.branch], self.tree.allowance.total_for(self.tree.memory))

    def count(self, report: Report) -> int:
        if not self.tree.is_closed:
            if self.settings.announce:
                self.settings.announce(float(np.mean(self.tree.seconds)))
            with suppress(OutgrownError, MemoryError):
                cycles = self.tree.count(self.branch, report)
                if self.branch == len(self.tree.seconds) - 1:
                    self.tree.close()
                return self.tours_each * cycles
            self.tree.close()
        return choose_counter(self.problem, self.settings).count(report)


class Family(NamedTuple):
    """A problem for each branch, with the tours that each of its cycles stands for."""

    shape: "Shape"
    problems: list[tuple[Problem, int]]


@contextmanager
def sharing(
    families: Callable[[], Iterable[Family]], settings: Settings, interleaved: bool = False
) -> Iterator[Mapping[Problem, Counter]]:
    """Counters for the families, in the order in which to use them; none if that is no quicker.

    If the families' counts are `interleaved`, all share or none, as a single count takes all the
    memory that it needs.
    """
    counters: dict[Problem, OnBranch] = {}
    is_plain = settings.workdir is None and settings.executor is None
    if is_plain and settings.backend == "compiled" and settings.method != "backtrack":
        from knights._sweep.plan import TooWideError

        with suppress(LimitError, TooWideError):
            counters = _plant(list(families()), settings, interleaved)
    try:
        yield counters
    finally:
        for counter in counters.values():
            counter.tree.close()


def _plant(
    families: list[Family], settings: Settings, interleaved: bool
) -> dict[Problem, OnBranch]:
    counters, taken = {}, 0.0
    for family in families:
        if len(family.problems) < FEWEST_COUNTS:
            continue
        if tree := _tree(family, settings, taken):
            taken += tree.memory
            for index, (problem, tours_each) in enumerate(family.problems):
                counters[problem] = OnBranch(tree, index, tours_each, problem, settings)
        elif interleaved:
            return {}
    return counters


def _tree(family: Family, settings: Settings, taken: float) -> "Tree | None":
    from knights._sweep.trees import Tree

    with suppress(LimitError):
        tree = Tree(family.shape, settings, taken)
        if tree.memory <= tree.allowance.room and _is_quicker(tree, family.problems, settings):
            return tree
    return None


def _is_quicker(tree: "Tree", problems: list[tuple[Problem, int]], settings: Settings) -> bool:
    middling = choose_counter(problems[len(problems) // 2][0], settings).cost.seconds
    return sum(tree.seconds) < middling * len(problems)


def by_start(problem: Problem, classes: list[list[Square]], settings: Settings) -> Iterator[Family]:
    """One start from each class, as late in the sweep as can be. Each colour has its own trunk."""
    from knights._sweep.limits import Limits
    from knights._sweep.orders import Orders, places_in
    from knights._sweep.trees import alike_graphs

    if problem.clues or problem.size < FEWEST_SQUARES or len(classes) < FEWEST_COUNTS:
        return
    allowance, present = settings.allowance(), presence(problem.board)
    whole = cycle_graph(problem, allowance)
    order = Orders(whole, settings.deadline).promising()[0]
    place = np.zeros(present.shape, int)
    place[present] = places_in(order)
    left = [squares for squares in classes if not find_obstacle(problem._replace(start=squares[0]))]
    for colours in ({0}, {1}) if changes_colour(problem.board) else ({0, 1},):
        fitting = ([square for square in squares if sum(square) % 2 in colours] for squares in left)
        starts = sorted((max(it, key=place.item) for it in fitting if it), key=place.item)
        left = [squares for squares in left if set(starts).isdisjoint(squares)]
        problems = [problem._replace(start=start) for start in starts if place[start]]
        if not problems:
            continue
        last = cycle_graph(problems[-1], allowance)
        graphs = (cycle_graph(each, allowance) for each in problems)  # one at a time
        if shape := alike_graphs(last, graphs, order, Limits(last, settings)):
            pairs = zip(shape.branches, problems, strict=True)
            ranked = sorted(pairs, key=lambda each: each[0].depth)
            yield Family(
                shape._replace(branches=[branch for branch, _ in ranked]),
                [(each, cycle_graph(each, allowance).tours_each) for _, each in ranked],
            )


def by_length(
    problem_of: Callable[[int], Problem], lengths: range, settings: Settings
) -> Iterator[Family]:
    """For rectangles of each of these numbers of columns, swept column by column.

    Two columns fewer leave the colours as they were, so odd and even lengths may need a trunk each.
    """
    from knights._sweep.limits import Limits
    from knights._sweep.orders import Orders, log_cost
    from knights._sweep.plan import TURN_BYTES
    from knights._sweep.trees import shortened

    board = problem_of(lengths[-1]).board
    rows, reach = board.rows, max(map(max, board.leapers))
    lengths = range(max(lengths.start, rows, 2 * reach + 2), lengths.stop)
    families: list[Family] = []
    for own in (lengths[::-1][first::2][::-1] for first in (0, 1)):
        longest = problem_of(own[-1]) if own else None
        if longest is None or longest.size < FEWEST_SQUARES or find_obstacle(longest):
            continue
        graph = cycle_graph(longest, settings.allowance())
        if graph.is_open and graph.colours is not None and not changes_colour(board):
            return  # The squares on which a tour may end need not repeat.
        columns, orders = np.repeat(np.arange(own[-1]), rows), Orders(graph, settings.deadline)
        lengthwise = (it for it in graph.orders() if np.array_equal(it % own[-1], columns))
        order = min(lengthwise, key=lambda order: log_cost(orders.widths(order)))
        Limits(graph, settings).require_for_planning(TURN_BYTES * graph.size)
        shape = shortened(graph, order, 2 * rows, reach * rows, len(own))
        families.append(Family(shape, [(problem_of(n), graph.tours_each) for n in own]))
    if len(families) == 2:
        (longer, _), (shorter, _) = families
        shared = shorter.branches[-1].depth
        if longer.trunk[:shared] == shorter.trunk[:shared]:
            branches = sorted(longer.branches + shorter.branches, key=lambda branch: branch.depth)
            problems = [(problem_of(length), longer.graph.tours_each) for length in lengths]
            families = [Family(longer._replace(branches=branches), problems)]
    yield from families
