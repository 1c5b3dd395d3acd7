"""Random cycles: tickets are placed where the halves of a slice meet, and walk back from there.

See docs/sampling.md.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache, partial
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knightcore.sweep.blocks import BITS_PER_LIMB
from knightcore.sweep.layers import Layer
from knightcore.sweep.meeting import BITS_PER_DIGIT
from knightcore.sweep.patterns import EDGES_LIMIT
from knightcore.sweep.tracing import Picker, step_back
from knights._model.cycles import CycleGraph, Edges
from knights._run.lottery import Lottery, deal
from knights._run.progress import Meter, Report, Spend, part_of, spending
from knights._sweep.advance import Image, Store, by_chunk, integers
from knights._sweep.crew import Crew, Kernels
from knights._sweep.estimate import Course
from knights._sweep.halves import Halves
from knights._sweep.rewind import Rewind, rewinding_need
from knights._sweep.routes import Route
from knights._sweep.slices import COUNTING, Bounds, Node, Slicer, Stage, Work
from knights._sweep.turns import Half, Turn, choices_of, stars_of

STEP_SECONDS = 1.5e-6  # for one walker and one turn
PICK_SECONDS = 6e-5
WALKERS_PER_CALL = 2048  # so that one call is never long
EDGES_PER_BATCH = 1 << 15
SHARES_BYTES = 0.3  # for each byte of a last layer
COUNTING_SHARE = 0.4  # of the progress, where there are several slices
NO_EDGE = -1

# A walker's pattern, rank and ticket in the first side; in the other; and whether to mirror both.
Pick: TypeAlias = tuple[int, int, int, int, int, int, int]
Draw: TypeAlias = Callable[[int], list[int]]  # gives sorted tickets below a number


def _working_bytes(courses: list[Course]) -> float:
    return sum(course.peak() for course in courses) + SHARES_BYTES * float(courses[-1].bytes[-1])


SAMPLING = Work("sampling", partial(rewinding_need, _working_bytes), 2)


class Sampler(NamedTuple):
    """Which cycle a ticket names depends on the slices, so they must be the same on every run."""

    graph: CycleGraph
    route: Route
    crew: Crew

    def draw(self, lottery: Lottery, report: Report) -> Iterator[Edges]:
        root, bounds = self.route.root, self.route.forecast.bounds
        rising = Meter(report, 0, 1).next_part(1)
        return self._draw_from(root, bounds, cache(lottery.draw), lottery.count, rising)

    def _draw_from(
        self, node: Node, bounds: Bounds, draw: Draw, count: int, report: Report
    ) -> Iterator[Edges]:
        """From a node that fits; or else count its slices, and draw from those that get tickets."""
        slicer = self.route.slicer
        while (leaves := list(slicer.leaves(node, bounds))) and leaves[0].node == node:
            if drawn := self._if_it_fits(leaves[0], draw, count, report):
                yield from drawn.edges(self.graph, slicer.halves)
                return
            if (smaller := slicer.smaller([node], bounds, leaves[0])) is None:
                raise MemoryError
            bounds = smaller.bounds

        counter = Slicer(slicer.halves, COUNTING, slicer.deadline, slicer.most_seconds)
        meter = Meter(part_of(report, 0, COUNTING_SHARE), 0, sum(it.seconds for it in leaves))
        shares = [
            it.node.piece.weight * counter.count(self.crew, it.node, meter.next_part(it.seconds))
            for it in leaves
        ]
        dealt = [(leaves[x], tickets) for x, tickets in deal(draw(sum(shares)), shares)]
        meter = Meter(part_of(report, COUNTING_SHARE, 1), 0, sum(it.seconds for it, _ in dealt))
        for leaf, tickets in dealt:
            own, part = partial(_already_drawn, tickets), meter.next_part(leaf.seconds)
            yield from self._draw_from(leaf.node, bounds, own, len(tickets), part)

    def _if_it_fits(self, leaf: Stage, draw: Draw, count: int, report: Report) -> "Drawn | None":
        """What several threads hold at once varies, so the last word is with one, in more room."""
        attempt = partial(draw_from_slice, self.route.slicer.halves, leaf, draw, count, report)
        with suppress(MemoryError):
            return attempt(self.crew)
        self.crew.release()
        if self.crew.threads > 1:
            alone = closing(self.route.on_one_thread().crew())
            with alone as crew, suppress(MemoryError):
                return attempt(crew)
        return None


def _already_drawn(tickets: list[int], total: int) -> list[int]:
    return tickets


class Drawn(NamedTuple):
    """For each side, a row for each turn with each cycle's choice; and which cycles to mirror."""

    courses: list[Course]
    choices: list[NDArray[np.uint8]]
    mirrored: NDArray[np.bool_]

    def edges(self, graph: CycleGraph, halves: Halves) -> Iterator[Edges]:
        """In batches."""
        if not self.choices:
            return
        split, (courses, choices, mirrored) = halves.split, self
        mirror = np.append(split.mirror(graph), np.int32(NO_EDGE))
        sides = split.top, split.bottom if split.image is None else split.top  # as they were swept
        tables = [
            EdgeTable(graph, side, course)
            for side, course, _ in zip(sides, (courses[0], courses[-1]), choices, strict=False)
        ]
        at_once = max(1, EDGES_PER_BATCH // graph.size)
        for first in range(0, len(mirrored), at_once):
            batch = slice(first, first + at_once)
            parts = [
                table.edges(each[:, batch]) for table, each in zip(tables, choices, strict=True)
            ]
            rows = np.concatenate([parts[0], *(mirror[part] for part in parts[1:])], axis=1)
            edges = rows[rows[:, :, 1] != NO_EDGE].reshape(len(rows), -1, 2)
            yield np.where(mirrored[batch, np.newaxis, np.newaxis], mirror[edges], edges)


def draw_from_slice(
    halves: Halves, leaf: Stage, draw: Draw, count: int, report: Report, crew: Crew
) -> Drawn:
    """`draw` gives about `count` sorted tickets below the slice's cycles, times its weight."""
    courses, weight = leaf.node.courses(halves, crew.deadline), leaf.node.piece.weight
    if not courses:
        return Drawn(courses, [], np.zeros(0, bool))
    rewind = Rewind(courses, leaf.memory - _working_bytes(courses))
    meeting_seconds = halves.meeting_seconds(leaf.node.piece)
    each = STEP_SECONDS * halves.depth * 2 + PICK_SECONDS * bool(halves.width)
    spend = spending(report, rewind.seconds + meeting_seconds + count * each)
    layers = [rewind.layers(side, crew, spend) for side in range(len(courses))]
    lasts = [next(each) for each in layers]
    if halves.width:
        shares = Shares(crew, lasts, halves.split.image, spend, meeting_seconds)
        tickets = draw(weight * sum(shares.totals))
        picks = list(shares.picks([ticket // weight for ticket in tickets], spend))
        del shares
    else:
        tickets = draw(lasts[0].layer(crew.tools).count(0, 0))
        picks = [(0, 0, ticket, 0, 0, 0, 0) for ticket in tickets]
    del lasts
    if not tickets:
        return Drawn(courses, [], np.zeros(0, bool))
    *columns, flips = zip(*picks, strict=True)
    groups = [columns[:3], columns[3:]][: len(courses)]
    if is_twofold := halves.width and len(courses) == 1:  # One sweep serves both halves.
        groups = [[columns[x] + columns[x + 3] for x in range(3)]]
    choices = [
        Walkers.at(*group).trace(course, sources, crew, spend)
        for group, course, sources in zip(groups, courses, layers, strict=True)
    ]
    mirrored = np.not_equal(flips, [ticket % weight for ticket in tickets])
    return Drawn(courses, np.hsplit(choices[0], 2) if is_twofold else choices, mirrored)


class Shares:
    """A meeting that remembers each pattern's share of the count, so that it can place tickets."""

    def __init__(
        self, crew: Crew, lasts: list[Store], image: Image, spend: Spend, seconds: float
    ) -> None:
        layers = [store.layer(crew.tools) for store in lasts]
        self._crew, self._cuts = crew, lasts[-1].cuts
        self._facing: tuple[Layer, Layer, Image] = layers[-1], layers[0], image

        def meet(kernels: Kernels, first: int, stop: int) -> NDArray[np.uint64]:
            digits = kernels.meeter.meet(*self._facing, first, stop, each=True)
            digits = digits[:, : np.flatnonzero(digits.any(axis=0)).max(initial=0) + 1]
            held = crew.tools.arena.copy(digits.tobytes())
            return np.frombuffer(held, np.uint64).reshape(digits.shape)

        self._digits = by_chunk(crew, lasts[-1], meet, spend, seconds)
        self.totals = [integers(rows.sum(axis=0, keepdims=True))[0] for rows in self._digits]

    def picks(self, tickets: list[int], spend: Spend) -> Iterator[Pick]:
        """Where each of some sorted tickets below the count falls."""
        with self._crew.tools.kernels() as kernels:
            picker = Picker(kernels.meeter)
            for chunk, in_chunk in deal(tickets, self.totals):
                for pattern, within in _deal_to_rows(in_chunk, self._digits[chunk]):
                    for x in range(0, len(within), WALKERS_PER_CALL):
                        self._crew.deadline.check()
                        some = within[x : x + WALKERS_PER_CALL]
                        yield from picker.pick(*self._facing, self._cuts[chunk] + pattern, some)
                        spend(PICK_SECONDS * len(some))


def _deal_to_rows(
    tickets: list[int], digits: NDArray[np.uint64]
) -> Iterator[tuple[int, list[int]]]:
    """As `deal`, for shares that are rows of digits. Most hold no ticket, and are never read."""
    running = np.cumsum(digits, axis=0)

    def before(row: int) -> int:
        places = enumerate(running[row - 1].tolist() if row else ())
        return sum([digit << BITS_PER_DIGIT * place for place, digit in places])

    first = row = 0
    while first < len(tickets):
        row = bisect_right(range(len(running)), tickets[first], row, key=before) - 1
        stop, passed = bisect_left(tickets, before(row + 1), first), before(row)
        yield row, [ticket - passed for ticket in tickets[first:stop]]
        first = stop


class Walkers(NamedTuple):
    """Each is at a state of one layer, and has a ticket below that state's count."""

    patterns: NDArray[np.uint32]
    ranks: NDArray[np.uint32]
    tickets: NDArray[np.uint64]  # a row of limbs for each

    @classmethod
    def at(cls, patterns: Sequence[int], ranks: Sequence[int], tickets: Sequence[int]) -> Self:
        whole, mask = np.array(tickets, object), (1 << BITS_PER_LIMB) - 1
        shifts = range(0, max(1, max(tickets).bit_length()), BITS_PER_LIMB)
        limbs = np.stack([(whole >> shift & mask).astype(np.uint64) for shift in shifts], axis=1)
        return cls(np.array(patterns, np.uint32), np.array(ranks, np.uint32), limbs)

    def trace(
        self, course: Course, sources: Iterator[Store], crew: Crew, spend: Spend
    ) -> NDArray[np.uint8]:
        """Each turn's choice for each walker, given the layers before theirs, last first."""
        count = len(self.patterns)
        choices = np.empty((len(course.transitions), count), np.uint8)
        for transition, row in zip(reversed(course.transitions), choices[::-1], strict=True):
            step = partial(
                step_back, crew.tools.linker(transition), next(sources).layer(crew.tools)
            )
            calls = [
                partial(step, *(each[x : x + WALKERS_PER_CALL] for each in (*self, row)))
                for x in range(0, count, WALKERS_PER_CALL)
            ]
            with closing(crew.each(calls, is_small=len(calls) == 1)) as results:
                for _ in results:
                    spend(STEP_SECONDS * count / len(calls))
            del step, calls  # and with them the layer, before the next is made
        return choices


class EdgeTable:
    """Turns the choices of a half's turns into edges."""

    def __init__(self, graph: CycleGraph, half: Half, course: Course) -> None:
        stars = list(stars_of(graph, half))
        self._centres = np.array([star.vertex for star in stars], np.int32)
        self._others = np.full((len(stars), EDGES_LIMIT + 1), NO_EDGE, np.int32)
        for row, star in zip(self._others, stars, strict=True):
            row[: len(star.others)] = star.others
        taken = cache(_taken)
        self._taken = np.array([taken(transition.turn) for transition in course.transitions])

    def edges(self, choices: NDArray[np.uint8]) -> Edges:
        """Two rows for each walker and turn. Those that are not used end in `NO_EDGE`."""
        turns = np.arange(len(choices))
        others = self._others[turns[:, np.newaxis], self._taken[turns, choices.T]]
        centres = np.broadcast_to(self._centres[:, np.newaxis], others.shape)
        return np.stack([centres, others], axis=-1).reshape(len(others), -1, 2)


def _taken(turn: Turn) -> NDArray[np.int8]:
    """For each choice, the two of the star's edges that it takes, or else `EDGES_LIMIT`."""
    table = np.full((1 + EDGES_LIMIT * (EDGES_LIMIT + 1) // 2, 2), EDGES_LIMIT, np.int8)
    for row, edges in zip(table, choices_of(turn), strict=False):
        row[: len(edges)] = edges
    return table
