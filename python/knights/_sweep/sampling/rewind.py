"""The layers of one half, from the last to the first."""

from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import accumulate, pairwise
from typing import NamedTuple

from knightcore.sweep.layers import Layer, first_chunk
from knights._sweep.arena import Arena, Bytes
from knights._sweep.dispatch import Dispatcher
from knights._sweep.estimate import LAYER_SLACK, Estimate
from knights._sweep.plan import FIRST_CHUNK, NO_VERTICES, Chunk, Plan
from knights._sweep.sampling.checkpoints import least_room, visits
from knights._sweep.store import MemoryStore

Spend = Callable[[float], None]  # is told the estimated seconds of each piece of work that is done


class Means(NamedTuple):
    dispatcher: Dispatcher
    room: float  # bytes
    on_overflow: Callable[[], None]  # is called while more are held, and may raise

    def less(self, taken: float) -> "Means":
        return self._replace(room=self.room - taken)


class Rewind:
    """`room` is for the layers that are kept, besides the two that a sweep has in hand."""

    def __init__(self, half: Estimate, room: float) -> None:
        self._half = half
        self._visits = list(visits(_sizes(half), room))
        done = [0.0, *accumulate(half.layer_seconds)]
        self.seconds = sum(done[stops[-1]] - done[stops[0]] for stops in self._visits)

    @staticmethod
    def least_room(half: Estimate) -> float:
        return least_room(_sizes(half))

    def layers(self, means: Means, spend: Spend) -> Iterator[Layer]:
        plan = self._half.plan
        kept: dict[int, dict[Chunk, Bytes]] = {0: {FIRST_CHUNK: first_chunk()}}
        left = {0: means}
        for stops in self._visits:
            for base, stop in pairwise(stops):
                kept[stop] = self._sweep(kept[base], range(base, stop), left[base], spend)
                left[stop] = left[base].less(sum(map(len, kept[stop].values())))
            yield _as_layer(plan, stops[-1], kept.pop(stops[-1]))

    def _sweep(
        self, chunks: dict[Chunk, Bytes], turns: range, means: Means, spend: Spend
    ) -> dict[Chunk, Bytes]:
        plan, dispatcher, arena = self._half.plan, means.dispatcher, means.dispatcher.tools.arena
        with closing(_ResumedStore(chunks, means)) as store:
            for turn in turns:
                tasks = plan.tasks(turn + 1)
                with (
                    store.during_pass(turn, turn + 1, tasks),
                    closing(dispatcher.run(plan, tasks, store)) as done,
                ):
                    for task in done:
                        store.finish(task)
                        spend(self._half.layer_seconds[turn] / len(tasks))
            return {chunk: store.load(chunk, arena) for chunk in plan.chunks(turns.stop)}


class _ResumedStore(MemoryStore):
    """Begins with a layer that someone else keeps, and so does not hold against its room."""

    def __init__(self, kept: dict[Chunk, Bytes], means: Means) -> None:
        super().__init__(means.room, means.on_overflow)
        self._kept = kept

    def load(self, chunk: Chunk, arena: Arena) -> Bytes:
        return self._kept[chunk] if chunk in self._kept else super().load(chunk, arena)


def _sizes(half: Estimate) -> list[float]:
    return [0.0, *(LAYER_SLACK * half.sizes.layers).tolist()]


def _as_layer(plan: Plan, index: int, chunks: dict[Chunk, Bytes]) -> Layer:
    table = [(chunk.first, chunk.stop, data) for chunk, data in chunks.items()]
    if not index:
        return Layer(NO_VERTICES, 0, table)
    return Layer(plan.transitions[index - 1].target, plan.transitions[index - 1].width, table)
