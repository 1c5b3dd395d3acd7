"""Several counts whose sweeps begin with the same turns, as a *trunk* and its *branches*.

The trunk keeps every pattern that any later branch needs. Each branch starts from one of the
trunk's layers, and finishes on its own.
"""

from collections.abc import Iterable
from contextlib import closing
from functools import partial
from itertools import groupby
from typing import NamedTuple

from knights._model.cycles import CycleGraph, Vertices
from knights._run.allowance import ALLOW_MORE
from knights._run.progress import Report, part_of
from knights._run.settings import Settings
from knights._sweep.dispatch import Dispatcher
from knights._sweep.estimate import LAYER_SLACK, Estimate
from knights._sweep.limits import Limits
from knights._sweep.passes import Pass
from knights._sweep.plan import CUTTING, TURN_BYTES, Plan, Reach
from knights._sweep.run import run_passes, stored_layer
from knights._sweep.store import MemoryStore
from knights._sweep.turns import Half, Turn, stars_of, turns_of


class Branch(NamedTuple):
    depth: int  # how many of the trunk's turns it shares: at least one
    turns: tuple[Turn, ...]  # its own: at least one


class Shape(NamedTuple):
    graph: CycleGraph  # of the longest branch, which the trunk follows
    trunk: list[Turn]
    branches: list[Branch]


def alike_graphs(
    last: CycleGraph, graphs: Iterable[CycleGraph], order: Vertices, limits: Limits
) -> Shape | None:
    """For graphs that differ only at the apex. The `last` keeps longest to what the others do."""
    seen: dict[Turn, Turn] = {}

    def turns_for(graph: CycleGraph) -> list[Turn]:
        return [seen.setdefault(it, it) for it in turns_of(graph, Half(graph.with_apex(order)))]

    limits.require_for_planning(TURN_BYTES * last.size)
    trunk, branches = turns_for(last), []
    held = len(trunk)
    for turns in map(turns_for, graphs):
        pairs = enumerate(zip(turns, trunk, strict=False))
        depth = next((depth for depth, (own, shared) in pairs if own != shared), len(turns) - 1)
        branches.append(Branch(depth, tuple(turns[depth:])))
        held += len(turns) - depth
        limits.require_for_planning(TURN_BYTES * held)
    return Shape(last, trunk, branches) if all(depth for depth, _ in branches) else None


def shortened(graph: CycleGraph, order: Vertices, period: int, ending: int, count: int) -> Shape:
    """The graph, and those that lack 1 to `count` - 1 periods before its last `ending` vertices.

    The graph must repeat, with that period of vertices, throughout what is left out.
    """
    half = Half(graph.with_apex(order))
    trunk = list(turns_of(graph, half))
    turns = [len(list(own)) for _, own in groupby(stars_of(graph, half), lambda star: star.vertex)]
    body = graph.size - ending
    depth, step = sum(turns[:body]), sum(turns[body - period : body])
    tail = tuple(trunk[depth:])
    return Shape(graph, trunk, [Branch(depth - step * cut, tail) for cut in range(count)][::-1])


class Tree:
    """Its branches must be counted in order of depth."""

    def __init__(self, shape: Shape, settings: Settings, taken: float) -> None:
        """`taken` is the memory of the trees that are planned already."""
        limits = Limits(shape.graph, settings, taken)
        self.allowance = limits.allowance
        reach = Reach(shape.trunk, settings.deadline, limits.require_for_planning)
        trunk, plans = reach.plan_tree(shape.branches)
        self._trunk = Estimate(trunk, shape.graph)
        self._branches = [
            None if plan is None else Estimate(plan, shape.graph, self._trunk.sizes)
            for plan in plans
        ]
        self._threads = threads = settings.threads
        every = [self._trunk, *filter(None, self._branches)]
        together = Plan([it for each in every for it in each.plan.transitions], CUTTING)
        self._overhead = together.bytes + threads * max(each.scratch for each in every)
        held = [self._trunk.held(threads) if trunk.transitions else 0]
        held += [LAYER_SLACK * each.sizes.layers[0] + each.held(threads) for each in every[1:]]
        self.memory = self._overhead + max(held)

        self.seconds: list[float] = []  # for each branch, and the trunk that leads up to it
        depth = 0
        for (own_depth, _), branch in zip(shape.branches, self._branches, strict=True):
            self.seconds.append(0)
            if branch is not None:
                own = self._trunk.layer_seconds[depth:own_depth] + branch.layer_seconds[1:]
                self.seconds[-1], depth = sum(own), own_depth

        self._depth = 0
        self._dispatcher = Dispatcher(threads, None, settings.deadline)
        self._store = self._new_store(0)
        self.is_closed = False

    def count(self, index: int, report: Report) -> int:
        """The cycles of one branch."""
        if (branch := self._branches[index]) is None:
            return 0
        plan, trunk = branch.plan, self._trunk
        share = 1 - sum(branch.layer_seconds[1:]) / self.seconds[index]
        self._sweep(trunk, self._depth, plan.skipped + 1, self._store, part_of(report, 0, share))
        self._depth = plan.skipped + 1
        # The branch's store takes the borrowed layer off its books, but the trunk holds on to it.
        with closing(self._new_store(2 * self._store.held)) as store:
            store.borrow(
                self._store, zip(trunk.plan.chunks(self._depth), plan.chunks(1), strict=True)
            )
            last = len(plan.transitions)
            self._sweep(branch, 1, last, store, part_of(report, share, 1))
            return stored_layer(plan, last, store, self._dispatcher).count(0, 0)

    def close(self) -> None:
        self.is_closed = True
        self._branches.clear()
        self._store.close()
        self._dispatcher.close()

    def _new_store(self, taken: float) -> MemoryStore:
        enforce = partial(self.allowance.enforce, ALLOW_MORE, self._threads * self._trunk.chunk)
        return MemoryStore(self.allowance.room - self._overhead - taken, enforce)

    def _sweep(
        self, part: Estimate, base: int, last: int, store: MemoryStore, report: Report
    ) -> None:
        todo = (Pass(layer, layer + 1, part.plan.tasks(layer + 1)) for layer in range(base, last))
        seconds = part.layer_seconds[base:last]
        run_passes(part.plan, todo, store, self._dispatcher, seconds, report, base)
