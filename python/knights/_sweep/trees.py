"""Graphs whose sweeps begin with the same turns, counted by one sweep.

The shared turns are the *trunk*. Each graph's own last turns, or *tail*, branch off at its depth.
The trunk keeps every pattern that any later branch needs.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count, islice, repeat, zip_longest
from typing import NamedTuple, Self

from knights._errors import LimitError
from knights._model.cycles import CycleGraph, Vertices
from knights._run.progress import Report, spending
from knights._run.settings import Settings
from knights._sweep import IrregularError
from knights._sweep.advance import FIRST_STORE, advance
from knights._sweep.crew import Crew, thread_bytes
from knights._sweep.estimate import Course, Estimate
from knights._sweep.limits import Limits
from knights._sweep.orders import Orders, log_cost
from knights._sweep.plan import NO_PATTERNS, TURN_BYTES, Reach, TooWideError, Transition, pruned
from knights._sweep.turns import Half, Turn, turns_of

# A board's colours and folds come round again after a few columns, so the first lengths of a strip
# show all that can differ from one to the next.
CHECKED = 8


class Shape(NamedTuple):
    trunk: list[Turn]
    branches: list[tuple[int, list[Turn]]]  # the depth and the tail of each, from the shallowest


class Grove:
    """Several trees that are swept by turns, and so share their threads and memory."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._all = settings, list[Tree]()
        self._crew = Crew(settings.threads, settings.deadline)
        self.is_felled, self.fits = False, True  # If it does not, its first branches may.
        self.memory = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.fell()

    @property
    def seconds(self) -> float:
        return sum(sum(tree.seconds) for tree in self._all)

    def plant(self, last: CycleGraph, shape: Callable[[Limits], Shape]) -> "Tree":
        """`last` is the graph of the deepest branch."""
        limits = Limits(last, self._settings, sum(it.plan_bytes for it in self._all))
        limits.require_for_planning(TURN_BYTES * last.size)
        self._all.append(tree := Tree(last, shape(limits), limits, self._crew))
        allowed, crew = limits.allowance.room - tree.plan_bytes, self._crew
        each = thread_bytes(max(it.scratch for it in self._all), allowed)
        if each >= allowed:
            raise limits.outgrown(limits.advice)
        layers = sum(it.memory for it in self._all)
        crew.threads = max(1, min(crew.threads, int(max(allowed - layers, allowed / 4) / each)))
        crew.tools.arena.room = allowed - crew.threads * each
        self.fits = layers <= crew.tools.arena.room
        self.memory = limits.allowance.total_for(tree.plan_bytes + crew.threads * each + layers)
        return tree

    @contextmanager
    def tentatively(self) -> Iterator[None]:
        """If this fails, what it planted is forgotten."""
        before = len(self._all)
        try:
            yield
        except LimitError:
            del self._all[before:]
            raise

    def fell(self) -> None:
        self.is_felled = True
        self._crew.close()
        for tree in self._all:
            tree.store.discard()


class Tree:
    def __init__(self, graph: CycleGraph, shape: Shape, limits: Limits, crew: Crew) -> None:
        deadline, reach = limits.deadline, Reach(limits.deadline, limits.require_for_planning)
        self._depths = [depth for depth, _ in shape.branches]
        known: dict[tuple[Transition, int], list[Transition]] = {}  # A strip's tails repeat.
        try:
            trunk = reach.follow(shape.trunk)
            for depth, tail in shape.branches:
                if (key := (trunk[depth - 1], id(tail))) not in known:
                    own = reach.follow(tail, trunk[depth - 1])
                    known[key] = pruned(own, own[-1].target, deadline)
        except TooWideError:
            raise limits.past_the_sweep("counting") from None
        self._tails = [known[trunk[depth - 1], id(tail)] for depth, tail in shape.branches]
        forks = [(it, tail) for it, tail in zip(self._depths, self._tails, strict=True) if tail]
        needs = [(depth, tail[0].source) for depth, tail in forks]
        trunk = pruned(trunk[: needs[-1][0] if needs else 0], NO_PATTERNS, deadline, also=needs)
        estimate = Estimate(trunk, graph)
        self._trunk, self._tours_each, self._crew = estimate.course, graph.tours_each, crew
        self.store, self._depth = FIRST_STORE, 0

        self._models: dict[int, tuple[Course, float]] = {}  # with the bytes of their forks
        self.plan_bytes, self.scratch = estimate.plan_bytes, estimate.scratch
        for depth, own in reversed(forks):
            if id(own) not in self._models:
                model = Estimate(own, graph, estimate, depth)
                self._models[id(own)] = model.course, self._trunk.bytes[depth - 1]
                self.scratch = max(self.scratch, model.scratch)
        self.memory, self.seconds, done = self._trunk.peak(), [0.0] * len(self._depths), 0
        for number, depth in enumerate(self._depths):
            if self._tails[number]:
                onward, branch = self._trunk.part(done, done := depth), self._branch(number)
                self.memory = max(self.memory, self._trunk.bytes[depth - 1] + branch.peak())
                self.seconds[number] = float(onward.seconds.sum() + branch.seconds.sum())

    def count(self, number: int, report: Report) -> int:
        """The tours of a branch. They must be asked for in order."""
        assert self._depths[number] >= self._depth
        if not self._tails[number]:
            return 0
        crew, spend = self._crew, spending(report, self.seconds[number])
        onward = self._trunk.part(self._depth, self._depths[number])
        self.store = advance(crew, self.store, onward, spend, keeps_source=False)
        self._depth = self._depths[number]
        last = advance(crew, self.store, self._branch(number), spend)
        return self._tours_each * last.layer(crew.tools).count(0, 0)

    def _branch(self, number: int) -> Course:
        """Where a tail recurs, its layers grow as the trunk's do."""
        tail, fork = self._tails[number], self._depths[number] - 1
        model, its_fork = self._models[id(tail)]
        first = tail[0]._replace(source=self._trunk.transitions[fork].target)
        scale = self._trunk.bytes[fork] / its_fork
        return Course([first, *tail[1:]], scale * model.bytes, scale * model.seconds)


def by_start(graphs: Sequence[CycleGraph], order: Vertices, limits: Limits) -> Shape:
    """Graphs that differ only in their start, which comes later in the order for each."""
    limits.require_for_planning(TURN_BYTES * graphs[0].size * len(graphs))
    every = [list(_turns(graph, order)) for graph in graphs]
    depths = [_shared_depth(turns, every[-1]) for turns in every]
    if not depths[0] or depths != sorted(depths):
        raise IrregularError
    return Shape(every[-1], [(it, turns[it:]) for it, turns in zip(depths, every, strict=True)])


def checked_members(members: int) -> list[int]:
    return sorted({*range(min(members, CHECKED)), members - 1})


def by_length(graph_of: Callable[[int], CycleGraph], members: int, limits: Limits) -> Shape:
    """So many `members`, whose turns are a head, a stretch ever more times, and a tail."""
    longest, orders = limits.graph, Orders(limits.graph, limits.deadline)
    if not (costs := [log_cost(orders.widths(order)) for order in longest.orders()]):
        raise IrregularError
    chosen = costs.index(min(costs))

    def turns_of_member(member: int) -> Iterator[Turn]:
        graph = longest if member == members - 1 else graph_of(member)
        order = next(islice(graph.orders(), chosen, None), None)
        if order is None or graph.tours_each != longest.tours_each:
            raise IrregularError
        limits.widths(Orders(graph, limits.deadline), order)  # It refuses what is too wide.
        return _turns(graph, order)

    first, second = list(turns_of_member(0)), list(turns_of_member(1))
    depth = _shared_depth(first, second)
    head, tail = first[:depth], first[depth:]
    stretch = second[depth : len(second) - len(tail)]
    for member in checked_members(members)[1:]:
        pairs = zip_longest(turns_of_member(member), chain(head, *repeat(stretch, member), tail))
        if not (head and stretch and all(one == other for one, other in pairs)):
            raise IrregularError
    branches = [(depth + member * len(stretch), tail) for member in range(members)]
    return Shape(head + stretch * (members - 1), branches)


def _turns(graph: CycleGraph, order: Vertices) -> Iterator[Turn]:
    return turns_of(graph, Half(graph.with_apex(order)))


def _shared_depth(own: list[Turn], trunk: list[Turn]) -> int:
    """A tail has at least one turn."""
    pairs = zip(count(), own[:-1], trunk, strict=False)
    return next((depth for depth, one, other in pairs if one != other), len(own) - 1)
