"""Cuts a count into slices that are small enough, and runs them.

The slices are the leaves of a tree. Each branching fixes the next of a list of levels, so that list
alone says which slices there can be, however deep a run with more or less memory goes. Slices
differ mostly in their last layers. So a branching may make a *fork*: a late layer that is held, and
from which all its parts go on.
"""

import math
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from knightcore.sweep.census import marginals
from knights._run.deadline import Deadline
from knights._run.progress import Meter, Report, Spend, spending
from knights._sweep.advance import FIRST_STORE, Store, advance, sweep_and_meet
from knights._sweep.crew import Crew, Result
from knights._sweep.estimate import OVERLAP, PAGE_BYTE_SECONDS, Course
from knights._sweep.halves import ANY, SLICED_TURNS, Halves, Slice

RUNG = 0.8  # Memory is tried at the whole's times a power of this, so less never leads to more.
SMALL_BYTES = 48 << 20  # are not worth cutting for the sake of time
SAMPLE = 18  # the most slices of one depth that a forecast looks at
MARGIN = 0.85  # of the room, for the gaps between chunks and the error of the estimate
OVERFLOW_SHARE = 0.3  # of its work, which a plan that fills its room may well have to do again
OPTIMISM = 1.2  # times the room. What cannot be cut cheaply is tried whole up to this.
WASTEFUL = 1.5  # times the work of the whole

Value = TypeVar("Value")


def by_side(values: tuple[Value, ...]) -> tuple[Value, Value]:
    """One value stands for both sides."""
    return values[0], values[-1]


class Node(NamedTuple):
    """A slice, and where each of its sides starts from."""

    piece: Slice
    left: tuple[int, ...]  # turns from its `bases` to the meeting
    bases: tuple[Store, ...] = (FIRST_STORE,)  # none until they are made
    held: float = 0  # bytes of the forks that lead to it, in memory
    disk: float = 0  # or on the disk
    spent: float = 0  # and their seconds
    base_bytes: tuple[float, ...] = (0,)  # of the last of them, if they are on the disk
    done: tuple[str, ...] = ()  # the slices within it that need no counting
    most: float = math.inf  # bytes, by the estimate, if it has outgrown more

    def courses(self, halves: Halves, deadline: Deadline) -> list[Course]:
        """Of each side; none if no cycle is in the slice."""
        sides = zip(halves.sides(self.piece), *map(by_side, (self.left, self.bases)), strict=False)
        courses = [halves.course(side, left, base.patterns, deadline) for side, left, base in sides]
        return courses if courses[0].transitions or not any(self.left) else []


class Bounds(NamedTuple):
    memory: float = math.inf  # that the chunks may take, by the estimate
    seconds: float = math.inf  # that may pass with no result


class Stage(NamedTuple):
    """What to do at a node: count it, or else cut it into parts, perhaps after making a fork."""

    node: Node
    seconds: float
    memory: float
    parts: list[Node] | None = None


class Forecast(NamedTuple):
    bounds: Bounds
    seconds: float
    memory: float
    leaves: list[tuple[Stage, float]]  # each of which stands for so many

    @property
    def slices(self) -> int:
        return round(sum(times for _, times in self.leaves))

    @property
    def disk(self) -> float:
        return max((leaf.node.disk for leaf, _ in self.leaves), default=0)

    @property
    def longest(self) -> float:
        """The most seconds that pass with no result."""
        return max((leaf.node.spent + leaf.seconds for leaf, _ in self.leaves), default=0)


class Work(NamedTuple):
    """What is to be done with each slice."""

    name: str
    need: Callable[[list[Course], float], float]  # bytes, by its sides and those that it may take
    slowness: float = 1  # against a count
    forks: bool = False  # Work that goes back through the layers needs all of its own.


def counting_need(courses: list[Course], memory: float) -> float:
    """The first side's last layer is stored, and any other streams past it."""
    stored, *streamed = courses
    return max([stored.peak(), *(stored.bytes[-1] + it.peak(streams=True) for it in streamed)])


COUNTING = Work("counting", counting_need, forks=True)

Job: TypeAlias = Callable[[Crew, Halves, Stage, Report], Result]


def count_slice(crew: Crew, halves: Halves, leaf: Stage, report: Report) -> int:
    if not (courses := leaf.node.courses(halves, crew.deadline)):
        return 0
    seconds, spend = halves.meeting_seconds(leaf.node.piece), spending(report, leaf.seconds)
    return sweep_and_meet(crew, leaf.node.bases, courses, halves.split.image, spend, seconds)


class Slicer:
    """It cuts no finer than would take `most_seconds`."""

    def __init__(
        self, halves: Halves, work: Work, deadline: Deadline, most_seconds: float = math.inf
    ) -> None:
        self.halves, self.work, self.most_seconds = halves, work, most_seconds
        self.deadline = deadline
        last = halves.estimates[0].course.transitions[-1:]
        self._degrees = [marginals(it.target, halves.width, 1) > 0 for it in last]  # that can be

    def root(self) -> Node:
        return Node(self.halves.whole, (self.halves.depth,))

    # Planning

    def plan(self, root: Node, room: float) -> Forecast | None:
        """The quickest way that fits, if any, or a gamble. It may be past `most_seconds`."""
        whole = self.forecast([root], Bounds())
        if whole.memory <= min(SMALL_BYTES, MARGIN * room):
            return whole
        best = self._fitting([root], Bounds(whole.memory), MARGIN * room)
        is_dear = best is None or best.seconds > WASTEFUL * whole.seconds
        if is_dear and (least := self._uncut(root, 0).memory) <= OPTIMISM * room:
            return self.forecast([root], Bounds(least))
        return best

    def smaller(self, nodes: list[Node], bounds: Bounds, outgrown: Stage) -> Forecast | None:
        """A plan for when a stage has not fitted after all."""
        memory = RUNG * outgrown.memory
        forecast = self._fitting(nodes, bounds._replace(memory=memory), memory)
        return forecast if forecast and forecast.seconds <= self.most_seconds else None

    def hastened(
        self, root: Node, forecast: Forecast, seconds: float, waste: float = 1, workers: int = 1
    ) -> Forecast:
        """Cut towards slices of so many seconds. Those of a long board never get much shorter.

        So it stops at `waste` times the work, unless so many `workers` would still finish sooner.
        """
        tolerable = waste * forecast.seconds
        while forecast.longest > seconds:
            most = max(tolerable, 0.9 * workers * forecast.longest)
            bounds = forecast.bounds._replace(seconds=max(seconds, RUNG**2 * forecast.longest))
            rival = self.forecast([root], bounds, most)
            if rival.seconds > most or rival.longest >= forecast.longest:
                break
            forecast = rival
        return forecast

    def _fitting(self, nodes: list[Node], bounds: Bounds, room: float) -> Forecast | None:
        """Going down from these bounds, until less memory no longer saves time."""

        def score(forecast: Forecast) -> float:
            risk = OVERFLOW_SHARE * (forecast.memory / room) ** 4
            return (1 + risk) * forecast.seconds + PAGE_BYTE_SECONDS * forecast.memory

        best, misses = None, 0
        least = self.least_memory(nodes[-1])
        while bounds.memory >= least > 0 and misses < 2:
            if bounds.memory <= room:
                rival = self.forecast(nodes, bounds, self.most_seconds)
                if rival.memory <= room and (best is None or score(rival) < score(best)):
                    best, misses = rival, 0
                else:
                    misses += best is not None  # A fork may overshoot where a finer cut would not.
                is_enough = not self.work.forks or bounds.memory < SMALL_BYTES
                if best and (is_enough or best.seconds > self.most_seconds):
                    break
            bounds = bounds._replace(memory=RUNG * bounds.memory)
        return best

    def least_memory(self, node: Node) -> float:
        return self._uncut(node._replace(piece=self.halves.hardest), 0).memory

    def forecast(self, nodes: list[Node], bounds: Bounds, enough: float = math.inf) -> Forecast:
        """Go through the tree without counting, or until its seconds are plainly past `enough`."""
        seconds, memory, leaves = 0.0, 0.0, list[tuple[Stage, float]]()
        row = [(node, 1.0) for node in nodes if self._is_due(node)]
        while row:
            stages = [(self.stage(node, bounds), times) for node, times in row]
            seconds += sum(times * stage.seconds for stage, times in stages)
            memory = max(memory, *(stage.memory for stage, _ in stages))
            leaves += [(stage, times) for stage, times in stages if stage.parts is None]
            row = [(part, times) for stage, times in stages for part in stage.parts or ()]
            if len(row) > SAMPLE:
                uncut = [(self._uncut(node, 0), times) for node, times in row]
                if (at_least := seconds + sum(n * it.seconds for it, n in uncut)) > enough:
                    return Forecast(bounds, at_least, max(memory, bounds.memory), leaves + uncut)
                row = list(_representatives(uncut))
        return Forecast(bounds, seconds, memory, leaves)

    # Running

    def run(
        self, crew: Crew, root: Node, bounds: Bounds, job: Job[Result], report: Report
    ) -> Generator[tuple[Slice, Result], None, None]:
        """The result of each slice. Whatever outgrows the crew's memory is cut, and goes on."""
        meter, done = self.meter(root, bounds, report), list(root.done)
        waiting, lost = [root] if self._is_due(root) else [], 0.0
        while waiting:
            stage = self.stage(waiting.pop(), bounds)
            part = meter.next_part(stage.seconds)
            with suppress(MemoryError):
                if stage.parts and (parts := self.forked(crew, stage.node, stage.parts, part)):
                    while parts:
                        waiting.append(parts.pop())
                else:
                    yield stage.node.piece, job(crew, self.halves, stage, part)
                    done.append(stage.node.piece.degrees)
                continue
            lost += stage.seconds
            afresh = root._replace(done=tuple(done))
            seconds, bounds, waiting = self._after_overflow(stage, waiting, afresh, bounds, lost)
            meter.start_again(seconds)

    def _after_overflow(
        self, outgrown: Stage, waiting: list[Node], afresh: Node, bounds: Bounds, lost: float
    ) -> tuple[float, Bounds, list[Node]]:
        """The quickest way on: its seconds, its bounds, and the nodes that are then waiting.

        All may be cut finer, from their forks or `afresh`, if those leave too little room. Or this
        node alone may be, at the risk of losing as many seconds again as have been `lost`.
        """
        ways = [
            (rest.seconds, rest.seconds, rest.bounds, nodes)
            for nodes in ([*waiting, outgrown.node], [afresh])
            if (rest := self.smaller(nodes, bounds, outgrown))
        ]
        if waiting and (own := self.smaller([outgrown.node], bounds, outgrown)):
            seconds = own.seconds + self.forecast(waiting, bounds).seconds
            nodes = [*waiting, outgrown.node._replace(most=own.bounds.memory)]
            ways.append((seconds + lost, seconds, bounds, nodes))
        if not ways:
            raise MemoryError
        return min(ways, key=lambda way: way[0])[1:]

    def count(self, crew: Crew, node: Node, report: Report) -> int:
        """The cycles of one slice, which is cut further if it has to be."""
        root = node._replace(piece=node.piece._replace(weight=1))
        if (forecast := self.plan(root, crew.tools.arena.room)) is None:
            raise MemoryError
        results = self.run(crew, root, forecast.bounds, count_slice, report)
        return sum(piece.weight * cycles for piece, cycles in results)

    def leaves(self, node: Node, bounds: Bounds) -> Iterator[Stage]:
        """For work with no forks."""
        assert not self.work.forks, "a leaf might start from a fork that nobody makes"
        if self._is_due(node):
            if (stage := self.stage(node, bounds)).parts is None:
                yield stage
            for part in stage.parts or ():
                yield from self.leaves(part, bounds)

    def meter(self, root: Node, bounds: Bounds, report: Report) -> Meter:
        """It starts after the slices that are done."""
        left = self.forecast([root], bounds).seconds
        total = self.forecast([root._replace(done=())], bounds).seconds if root.done else left
        return Meter(report, max(0, total - left), left)

    def total(self, shares: Mapping[str, int], node: Node) -> int:
        """The sum for a node whose `done` are these. One that lies within another is left out."""
        if node.piece.degrees in shares:
            return shares[node.piece.degrees]
        assert node.done or not self._is_due(node), "every slice is counted"
        return sum(self.total(shares, part) for part in self._parts(node)) if node.done else 0

    def forked(self, crew: Crew, node: Node, parts: list[Node], report: Report) -> list[Node]:
        """The parts, with their bases; none if the node turns out to have no cycle."""
        if parts[0].left == node.left:
            return parts
        courses = zip(
            node.courses(self.halves, crew.deadline), by_side(parts[0].left), strict=False
        )
        heads = [course.part(0, -left) for course, left in courses]
        spend = spending(report, sum(head.seconds.sum() for head in heads))
        sides = zip(by_side(node.bases), heads, strict=False)
        forks = tuple(self._fork(crew, base, head, spend) for base, head in sides)
        return [part._replace(bases=forks) for part in parts if forks]

    def _fork(self, crew: Crew, base: Store, head: Course, spend: Spend) -> Store:
        return advance(crew, base, head, spend)

    # The tree

    def _parts(self, node: Node) -> Iterator[Node]:
        for part in self.halves.parts(node.piece):
            done = tuple(it for it in node.done if _holds(part.degrees, it))
            yield node._replace(piece=part, done=done)

    def _is_due(self, node: Node) -> bool:
        """Unless it is done, or has a degree that its level never has."""
        degrees = node.piece.degrees
        fixed = [(level, int(it)) for level, it in enumerate(degrees) if it != ANY]
        if degrees in node.done or not any(all(can[it] for it in fixed) for can in self._degrees):
            return False
        return not node.done or any(map(self._is_due, self._parts(node)))

    def _outlines(self, node: Node) -> list[Course]:
        return list(map(self.halves.outline, self.halves.sides(node.piece), by_side(node.left)))

    def _uncut(self, node: Node, memory: float) -> Stage:
        outlines = self._outlines(node)
        seconds = sum(it.seconds.sum() for it in outlines) + self.halves.meeting_seconds(node.piece)
        need = self.work.need(outlines, memory - node.held)
        return Stage(node, float(seconds), float(node.held + need))

    def stage(self, node: Node, bounds: Bounds) -> Stage:
        self.deadline.check()
        bounds = bounds._replace(memory=min(bounds.memory, node.most))
        uncut = self._uncut(node, bounds.memory)
        fits = uncut.memory <= bounds.memory and node.spent + uncut.seconds <= bounds.seconds
        if (fits and not node.done) or ANY not in node.piece.degrees:
            return uncut
        parts = list(filter(self._is_due, self._parts(node)))
        if not (parts and self.work.forks):
            return Stage(node, 0, node.held, parts)
        return self._forking(node, parts, bounds)

    def _forking(self, node: Node, parts: list[Node], bounds: Bounds) -> Stage:
        """Forks in memory share it, so both sides have as many turns left."""
        if (left := self._best_fork(node, bounds)) == node.left[0]:
            return Stage(node, 0, node.held, parts)
        heads = [outline.part(0, -left) for outline in self._outlines(node)]
        size = sum(head.bytes[-1] for head in heads)
        seconds = float(sum(head.seconds.sum() for head in heads))
        memory = max(heads[0].peak(), size - heads[-1].bytes[-1] + heads[-1].peak())
        held, spent = node.held + size, node.spent + seconds
        parts = [part._replace(left=(left,), bases=(), held=held, spent=spent) for part in parts]
        return Stage(node, seconds, node.held + memory, parts)

    def _best_fork(self, node: Node, bounds: Bounds) -> int:
        """The later it is, the less its parts repeat, but the less memory it leaves them.

        This takes the quickest of all the ways to make one fork, and then cut until all parts fit.
        Arrays are by side, by how many more levels are fixed, and by turn.
        """
        halves, room, outlines = self.halves, bounds.memory - node.held, self._outlines(node)
        turns = min(SLICED_TURNS, *(len(outline.bytes) for outline in outlines))
        levels = [level for level in halves.levels if node.piece.degrees[level] == ANY]
        image = halves.split.image or range(halves.width)
        sides = [halves.shares[0][levels], halves.shares[-1][[image[level] for level in levels]]]
        shares = np.array([side[..., -turns:] for side in sides[: len(outlines)]])
        sizes = np.array([outline.bytes[-turns:] for outline in outlines])
        seconds = np.array([outline.seconds[-turns:] for outline in outlines])
        work = (seconds[:, np.newaxis] * shares.sum(axis=2).cumprod(axis=1)).sum(axis=0)
        largest = (sizes[:, np.newaxis] * shares.max(axis=2).cumprod(axis=1)).max(axis=0)
        # From each turn on. The first stands for making no fork.
        work = work[:, ::-1].cumsum(axis=1)[:, ::-1]
        need = (1 + OVERLAP) * np.maximum.accumulate(largest[:, ::-1], axis=1)[:, ::-1]
        need += largest[:, -1:]
        held = np.append(0, sizes.sum(axis=0)[:-1])
        head = np.append(0, seconds.sum(axis=0).cumsum()[:-1])
        earlier = sum(outline.seconds[:-turns].sum() for outline in outlines)
        total = head + np.where(held + need <= room, work, np.inf).min(axis=0)
        total[0] += earlier * (3 ** np.argmax(need[:, 0] <= room) * 3 - 1)
        total[1:][(1 + OVERLAP) * np.maximum.accumulate(held[1:]) > room] = np.inf
        total[1:][2 * (node.spent + earlier + head[1:]) > bounds.seconds] = np.inf
        return turns - best if (best := int(total.argmin())) else node.left[0]


def _representatives(stages: list[tuple[Stage, float]]) -> Iterator[tuple[Node, float]]:
    """At equal steps through their seconds, in order of size. Each stands for one step."""
    step, passed = sum(times * stage.seconds for stage, times in stages) / SAMPLE, 0.5
    for stage, times in sorted(stages, key=lambda each: each[0].seconds):
        picks, passed = divmod(passed + times * stage.seconds / step, 1)
        if picks:
            yield stage.node, picks * step / stage.seconds


def _holds(degrees: str, part: str) -> bool:
    return all(degree in (ANY, other) for degree, other in zip(degrees, part, strict=True))
