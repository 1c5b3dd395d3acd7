"""The layers of a slice from the last to the first, in bounded memory; and the use of each edge.

A layer that was not kept is made again from the nearest one before it. With room for m layers,
and r more sweeps of each, C(m + r, r) layers can be visited (Griewank's binomial checkpointing).
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, pairwise

import numpy as np

from knightcore.sweep.blocks import BITS_PER_LIMB
from knightcore.sweep.layers import Layer
from knights._model.cycles import CycleGraph
from knights._model.graph import Edge, edge_between
from knights._run.progress import Report, Spend, spending
from knights._sweep.advance import FIRST_STORE, Store, advance, by_chunk, integers, make_layer
from knights._sweep.crew import Crew, Kernels
from knights._sweep.estimate import Course
from knights._sweep.halves import Halves
from knights._sweep.routes import Route
from knights._sweep.slices import Stage, Work
from knights._sweep.turns import stars_of

MOST_KEPT = 2 << 30  # bytes of layers: past this, fresh pages cost about what they save
STORE_BYTES = 600  # for the objects of a layer that is kept
USE_COPIES = 6  # of the count of each edge, on its way to the caller
# The ways to finish a state are longer numbers than the ways to reach it.
BACKWARD_BYTES, BACKWARD_SECONDS = 2.5, 2.5


class Rewind:
    """The sides of a slice. So many bytes of their layers may be `kept` for later."""

    def __init__(self, courses: list[Course], kept: float) -> None:
        self.courses, share = courses, kept / _all_layers(courses)
        rooms = (max(share * _all_layers([it]), least_kept([it])) for it in courses)
        sizes = ([0.0, *(course.bytes + STORE_BYTES).tolist()] for course in courses)
        self._visits = [list(visits(*each)) for each in zip(sizes, rooms, strict=True)]
        self.seconds = 0.0
        for course, every in zip(courses, self._visits, strict=True):
            done = [0.0, *accumulate(course.seconds.tolist())]
            self.seconds += sum(done[stops[-1]] - done[stops[0]] for stops in every)

    def layers(self, side: int, crew: Crew, spend: Spend) -> Iterator[Store]:
        kept = {0: FIRST_STORE}
        for stops in self._visits[side]:
            for base, stop in pairwise(stops):
                kept[stop] = advance(crew, kept[base], self.courses[side].part(base, stop), spend)
            yield kept.pop(stops[-1])


def least_kept(courses: list[Course]) -> float:
    """With less, the sweeps would outnumber the layers kept, since C(2m, m) is near 4^m."""
    sizes = [course.bytes[:-1] + STORE_BYTES for course in courses if len(course.bytes) > 1]
    each = (it.max() * math.log(it.sum() / it.max(), 4) for it in sizes)
    return float(sum(each))


def _all_layers(courses: list[Course]) -> float:
    return float(sum((course.bytes + STORE_BYTES).sum() for course in courses))


def rewinding_need(
    working: Callable[[list[Course]], float], courses: list[Course], memory: float
) -> float:
    """Whatever is left of the `memory` after its `working` bytes goes on keeping layers."""
    spare = min(memory - working(courses), MOST_KEPT, _all_layers(courses))
    return working(courses) + max(spare, least_kept(courses))


def visits(sizes: Sequence[float], room: float) -> Iterator[list[int]]:
    """For each layer from the last: a kept layer to start from, those to keep on the way, and it.

    The layers kept before the one that is visited never take more than `room`.
    """
    total = list(accumulate(sizes))
    squares = list(accumulate(size * size for size in sizes))
    kept = [(0, room)]  # each with the room that it leaves

    def next_stop(base: int, wanted: int, room: float) -> int:
        between = total[wanted - 1] - total[base]
        if between <= room or wanted == base + 1:
            return base + 1
        typical = max(1, (squares[wanted - 1] - squares[base]) / between)
        slots, sweeps = max(1, int(room / typical)), 1
        while math.comb(slots + sweeps, sweeps) < between / typical:
            sweeps += 1
        goal = total[base] + between * sweeps / (slots + sweeps)
        stop = bisect_left(total, goal, base + 1, wanted - 1)
        while stop > base and sizes[stop] > room:
            stop -= 1
        return stop if stop > base else wanted

    for wanted in reversed(range(len(sizes))):
        while kept[-1][0] > wanted:
            kept.pop()
        first = len(kept) - 1
        while kept[-1][0] < wanted:
            base, left = kept[-1]
            stop = next_stop(base, wanted, left)
            kept.append((stop, left - sizes[stop]))
        yield [layer for layer, _ in kept[first:]]


def _backward_bytes(courses: list[Course]) -> float:
    """Unlike a count, it holds the last layers of both sides."""
    peaks = [course.peak() for course in courses]
    return sum(peaks) + BACKWARD_BYTES * max(peaks)


USES = Work("counting", partial(rewinding_need, _backward_bytes), 2 + BACKWARD_SECONDS)


def uses_bytes(graph: CycleGraph, halves: Halves) -> float:
    """Of the answer, which on a long board can be more than its layers."""
    bits = sum(halves.estimates[side].bits[-1:].sum() for side in (0, -1))
    return USE_COPIES * (len(graph.edges) + graph.size * graph.is_open) * (50 + float(bits) / 8)


def uses_by_slices(
    graph: CycleGraph, route: Route, crew: Crew, report: Report
) -> tuple[int, Counter[Edge]]:
    """The cycles, and how many use each edge."""
    halves, job = route.slicer.halves, partial(uses_in_slice, graph)
    total, uses = 0, Counter[Edge]()
    for piece, (cycles, own) in route.slicer.run(
        crew, route.root, route.forecast.bounds, job, report
    ):
        total += piece.weight * cycles
        uses.update(own)  # with no weight, since a slice's image is its other side
    if halves.split.image is not None:  # Only tops were swept.
        mirror = halves.split.mirror(graph).tolist()
        uses.update({edge_between(mirror[u], mirror[v]): it for (u, v), it in uses.items()})
    return total // halves.divisor, Counter({e: it // halves.divisor for e, it in uses.items()})


def uses_in_slice(
    graph: CycleGraph, crew: Crew, halves: Halves, leaf: Stage, report: Report
) -> tuple[int, Counter[Edge]]:
    """Its cycles, and the uses of the edges of each half that it sweeps.

    Each state is in as many cycles as the ways to reach it times the ways to finish it. So each
    layer gives the sum, over all the cycles, of each vertex's degree so far. What a turn adds to
    that is the use of its edge to the vertex.
    """
    courses, sides = leaf.node.courses(halves, crew.deadline), halves.sides(leaf.node.piece)
    if not courses:
        return 0, Counter()
    rewind = Rewind(courses, leaf.memory - _backward_bytes(courses))
    meeting_seconds = 2 * halves.meeting_seconds(leaf.node.piece)
    backward = BACKWARD_SECONDS * sum(course.seconds.sum() for course in courses)
    spend = spending(report, rewind.seconds + backward + 2 * meeting_seconds)
    layers = [rewind.layers(side, crew, spend) for side in range(len(sides))]
    lasts = [next(each) for each in layers]
    uses = Counter[Edge]()
    for x, (side, course) in enumerate(zip(sides, courses, strict=True)):
        finishes = _finishes(
            crew, halves, lasts[x], lasts[-1 - x], spend, 2 * meeting_seconds / len(sides)
        )
        *after, cycles = _degree_sums(crew, lasts[x].layer(crew.tools), finishes)
        if x == len(sides) - 1:
            lasts.clear()
        stars = stars_of(graph, (halves.split.top, halves.split.bottom)[side.half])
        turns = reversed(list(zip(stars, course.legs(), strict=True)))
        for (star, leg), store in zip(turns, layers[x], strict=True):
            layer, later = store.layer(crew.tools), finishes
            finishes = Store(store.patterns, store.width, store.cuts)
            leg = leg._replace(seconds=BACKWARD_SECONDS * leg.seconds)
            make_layer(crew, leg, later, finishes, spend, mask=layer)
            *before, _ = _degree_sums(crew, layer, finishes)
            turn = leg.transition.turn
            for other, level in dict(zip(star.others, turn.others, strict=True)).items():
                already = before[turn.level_before(level)] if turn.seen[level] else 0
                uses[edge_between(star.vertex, other)] += after[level - 1] - already
            after = before
            del layer
            store.discard()
    return cycles, uses


def _finishes(
    crew: Crew, halves: Halves, own: Store, other: Store, spend: Spend, seconds: float
) -> Store:
    """The ways to finish each state of a last layer."""
    if not halves.width:
        return FIRST_STORE
    finishes = Store(own.patterns, own.width, own.cuts)
    layer, facing = own.layer(crew.tools), other.layer(crew.tools)

    def complete(kernels: Kernels, first: int, stop: int) -> None:
        chunk = kernels.meeter.complete(layer, facing, halves.split.image, first, stop)
        finishes.save(own.cuts.index(first), chunk, crew.tools, kernels)

    by_chunk(crew, own, complete, spend, seconds)
    return finishes


def _degree_sums(crew: Crew, layer: Layer, finishes: Store) -> list[int]:
    """For each level, and then the number of cycles."""
    onward = finishes.layer(crew.tools)
    parts = by_chunk(crew, finishes, lambda _, *span: layer.weigh(onward, *span), lambda _: None, 0)
    return list(np.sum([np.array(integers(rows, BITS_PER_LIMB), object) for rows in parts], axis=0))
