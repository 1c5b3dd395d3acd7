"""The one loop that makes each layer from the last, chunk by chunk, and the meeting of two layers.

Where the chunks go is up to a `Store`: to memory, to a work folder, or straight to the meeting.
"""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from knightcore.sweep.layers import Layer, first_chunk
from knightcore.sweep.linker import Linker
from knightcore.sweep.meeting import BITS_PER_DIGIT
from knights._run.progress import Spend
from knights._sweep.arena import Bytes
from knights._sweep.crew import CHUNK_BYTES, Crew, Kernels, Result, Tools, chunk_bytes
from knights._sweep.estimate import Course, Leg
from knights._sweep.plan import NO_VERTICES, Transition, cuts

CHUNK_SECONDS = 0.02  # at most, so that the threads end a layer together
SHARED_SECONDS = 1.5e-3  # A quicker layer is made sooner than other threads could be woken.
PATTERN_COST, PATTERN_SIZE = 256, 8  # in counts: by its time, and by its bytes

Image: TypeAlias = Sequence[int] | None  # as a `Meeter` takes it


class Store:
    """One layer. Chunk x has the patterns from `cuts[x]` up to `cuts[x + 1]`."""

    batch = 1  # the most chunks that a worker should be asked to make from it at once
    fewest_parts = 1  # into which a layer that is made from it may be cut

    def __init__(self, patterns: bytes, width: int, cuts: list[int]) -> None:
        self.patterns, self.width, self.cuts = patterns, width, cuts
        self.chunks: dict[int, Bytes] = {}

    def following(self, patterns: bytes, width: int, cuts: list[int]) -> "Store":
        """For a layer that is made from this one, and is not to last."""
        return Store(patterns, width, cuts)

    def unmade(self) -> list[int]:
        return list(range(len(self.cuts) - 1))

    def load(self, chunk: int, tools: Tools) -> Bytes:
        return self.chunks[chunk]

    def save(self, chunk: int, data: Bytes, tools: Tools, kernels: Kernels) -> None:
        """`data` is only lent."""
        self.chunks[chunk] = tools.arena.copy(data)

    def free(self, chunk: int) -> None:
        self.chunks.pop(chunk, None)

    def discard(self) -> None:
        """The next layer is whole."""
        self.chunks.clear()

    def layer(self, tools: Tools) -> Layer:
        chunks = [(*span, self.load(x, tools)) for x, span in enumerate(pairwise(self.cuts))]
        return Layer(self.patterns, self.width, chunks)


class _FirstStore(Store):
    """The layer before the first turn, which is never freed."""

    def load(self, chunk: int, tools: Tools) -> Bytes:
        return first_chunk()


FIRST_STORE: Store = _FirstStore(NO_VERTICES, 0, [0, 1])


def laid_out(crew: Crew, leg: Leg, source: Store) -> tuple[bytes, int, list[int]]:
    """The patterns, the width and the cuts of its layer in memory."""
    transition, size, seconds = leg
    most = chunk_bytes(crew.tools.arena.room)
    parts = max(size / most, seconds / CHUNK_SECONDS, source.fewest_parts)
    if seconds > SHARED_SECONDS and crew.threads > 1:
        parts = max(parts, min(4 * crew.threads, 4 * seconds / SHARED_SECONDS))
    if parts <= 1:
        spans = [0, crew.tools.linker(transition).target_count]
    else:
        each = PATTERN_SIZE if most < CHUNK_BYTES[1] else PATTERN_COST  # Uneven chunks leave gaps.
        spans = cuts(transition.census(), lambda cost: math.ceil(parts), each)
    return transition.target, transition.width, spans


def advance(
    crew: Crew,
    source: Store,
    course: Course,
    spend: Spend,
    keeps_source: bool = True,
    last: Store | None = None,
) -> Store:
    """The last layer of a course, in memory or in `last`. Others are freed as they are used."""
    for depth, leg in enumerate(course.legs(), 1):
        is_last = depth == len(course.transitions)
        target = last if last and is_last else source.following(*laid_out(crew, leg, source))
        make_layer(crew, leg, source, target, spend, keeps_source)
        source, keeps_source = target, False
    return source


def make_layer(
    crew: Crew,
    leg: Leg,
    source: Store,
    target: Store,
    spend: Spend,
    keeps_source: bool = False,
    mask: Layer | None = None,
) -> None:
    """With a `mask`, it goes backward: see `Gatherer.gather`."""
    unmade, each = target.unmade(), leg.seconds / (len(target.cuts) - 1)
    linker = crew.tools.linker(leg.transition, backward=mask is not None)
    tasks = [(x, _sources(linker, source.cuts, *target.cuts[x : x + 2])) for x in unmade]
    users = Counter(chain.from_iterable(sources for _, sources in tasks))
    # Neighbours share their sources. There are as few runs as give each thread an equal number.
    runs = min(len(tasks), crew.threads * math.ceil(len(tasks) / (source.batch * crew.threads)))
    batches = [tasks[len(tasks) * x // runs : len(tasks) * (x + 1) // runs] for x in range(runs)]
    make = partial(_make_chunks, crew.tools, leg.transition, source, target, mask)
    with closing(crew.each([partial(make, batch) for batch in batches], runs == 1)) as results:
        for number, _ in results:
            for chunk in chain.from_iterable(sources for _, sources in batches[number]):
                users[chunk] -= 1
                if not (users[chunk] or keeps_source):
                    source.free(chunk)
            spend(each * len(batches[number]))
    if not keeps_source:
        source.discard()


def _sources(linker: Linker, cuts: list[int], first: int, stop: int) -> list[int]:
    """The chunks on which some targets draw."""
    if len(cuts) <= 3:
        return list(range(len(cuts) - 1))
    spans = [
        range(bisect_right(cuts, span.start) - 1, bisect_left(cuts, span.stop))
        for span in linker.source_ranges(first, stop)
        if span
    ]
    if max(map(len, spans), default=0) <= 4 or stop - first == 1:
        return sorted({*chain.from_iterable(spans)})
    middle = (first + stop) // 2  # A long span may pass over chunks that it does not use.
    return sorted({*_sources(linker, cuts, first, middle), *_sources(linker, cuts, middle, stop)})


def _make_chunks(
    tools: Tools,
    transition: Transition,
    source: Store,
    target: Store,
    mask: Layer | None,
    tasks: list[tuple[int, list[int]]],
) -> None:
    """It is the same on a thread, in another process or on another machine."""
    linker = tools.linker(transition, backward=mask is not None)
    last_user = {chunk: made for made, sources in tasks for chunk in sources}
    loaded: dict[int, tuple[int, int, Bytes]] = {}
    with tools.kernels() as kernels:
        for made, sources in tasks:
            for x in sources:
                if x not in loaded:
                    loaded[x] = source.cuts[x], source.cuts[x + 1], source.load(x, tools)
            chunks = [loaded.pop(x) if last_user[x] == made else loaded[x] for x in sources]
            first, stop = target.cuts[made : made + 2]
            data = kernels.gatherer.gather(linker, first, stop, chunks, mask)
            del chunks
            target.save(made, data, tools, kernels)


def sweep_and_meet(
    crew: Crew,
    bases: Sequence[Store],
    courses: list[Course],
    image: Image,
    spend: Spend,
    meeting_seconds: float,
) -> int:
    """The cycles that two sides make; or one, with its own image or with no separator."""
    store = advance(crew, bases[0], courses[0], spend)
    layer = store.layer(crew.tools)
    if not store.width:
        return layer.count(0, 0)
    if len(courses) == 1:

        def meet(kernels: Kernels, first: int, stop: int) -> int:
            return integers(kernels.meeter.meet(layer, layer, image, first, stop))[0]

        return sum(by_chunk(crew, store, meet, spend, meeting_seconds))
    seconds = np.append(courses[1].seconds[:-1], courses[1].seconds[-1] + meeting_seconds)
    course = courses[1]._replace(seconds=seconds)
    meeting = Meeting(*laid_out(crew, next(course.part(-1).legs()), bases[-1]), layer, image)
    advance(crew, bases[-1], course, spend, last=meeting)
    return sum(meeting.counts)


class Meeting(Store):
    """A last layer that is never held: each chunk meets the `other` half while it is in cache."""

    def __init__(
        self, patterns: bytes, width: int, cuts: list[int], other: Layer, image: Image
    ) -> None:
        super().__init__(patterns, width, cuts)
        self._other, self._image = other, image
        self.counts: list[int] = []

    def save(self, chunk: int, data: Bytes, tools: Tools, kernels: Kernels) -> None:
        first, stop = self.cuts[chunk : chunk + 2]
        layer = Layer(self.patterns, self.width, [(first, stop, data)])
        digits = kernels.meeter.meet(layer, self._other, self._image, first, stop)
        self.counts.append(integers(digits)[0])


def integers(rows: NDArray[np.uint64], bits: int = BITS_PER_DIGIT) -> list[int]:
    """What each row of digits stands for."""
    totals = np.zeros(len(rows), object)
    for column in rows.T[::-1].astype(object):
        totals = (totals << bits) + column
    return list(totals)


def by_chunk(
    crew: Crew,
    store: Store,
    work: Callable[[Kernels, int, int], Result],
    spend: Spend,
    seconds: float,
) -> list[Result]:
    """What `work` gives for the first and the stop of each chunk, in order."""

    def call(first: int, stop: int) -> Result:
        with crew.tools.kernels() as kernels:
            return work(kernels, first, stop)

    calls, results = [partial(call, *span) for span in pairwise(store.cuts)], {}
    with closing(crew.each(calls, is_small=len(calls) == 1)) as finished:
        for number, result in finished:
            results[number] = result
            spend(seconds / len(calls))
    return [results[number] for number in range(len(calls))]
