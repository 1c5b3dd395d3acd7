"""The choice of a graph's halves: the quickest that there is time to try."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from knights._errors import LimitError
from knights._model.cycles import CycleGraph, Vertices
from knights._sweep.estimate import DIAGRAM_BYTE_SECONDS, LAYER_SECONDS
from knights._sweep.halves import Halves
from knights._sweep.limits import Limits
from knights._sweep.orders import STATE_SECONDS, Orders, log_cost
from knights._sweep.plan import TURN_BYTES, TooWideError
from knights._sweep.slices import COUNTING, WASTEFUL, Slicer
from knights._sweep.spilling import SpillingSlicer, can_spill
from knights._sweep.splits import Split, promising_splits, sliceable_splits
from knights._sweep.turns import Half, Turn, turns_of

PLANNING_SHARE = 0.02  # of the count's time, which may go on trying other splits
MOST_PLANNING_SECONDS = 1.5
SPLIT_SECONDS = 0.03  # A count that is guessed to be shorter is swept whole.
LONG_SECONDS = 100  # A count that is longer repays planning the slices of each split.
SLICING_PATIENCE = 6  # times the most planning, for such a count
WORST_WASTE = 30  # times the work of the whole. Slices that take longer are not told apart.


def choose_halves(graph: CycleGraph, limits: Limits, for_slices: bool = False) -> Halves:
    """By the time of the whole; or `for_slices`, by that of its slices in this memory."""

    def rated(halves: Halves, to_beat: float) -> tuple[float, Halves]:
        return _sliced_seconds(halves, limits, to_beat) if for_slices else halves.seconds, halves

    limits.require_for_planning(TURN_BYTES * graph.size / 2)  # a half's, at the least
    orders = Orders(graph, limits.deadline)
    promising = orders.promising()
    width = max(limits.widths(orders, promising[0]))
    splits = _splits(graph, orders, promising, for_slices)
    try:
        seconds, best = rated(Halves(graph, next(splits), limits), np.inf)
    except TooWideError:
        raise limits.too_wide(width) from None
    spent, most = _planning_seconds(best), MOST_PLANNING_SECONDS * SLICING_PATIENCE**for_slices
    with suppress(LimitError, TooWideError):  # A rival that cannot be planned has just lost.
        tried = {_signature(best.split, (it.turn for it in best.estimates[0].course.transitions))}
        while best.seconds <= limits.most_seconds and 2 * best.plan_bytes < limits.allowance.room:
            spent += LAYER_SECONDS * graph.size
            patience = min(PLANNING_SHARE * seconds, most)
            if spent >= patience or (split := next(splits, None)) is None:
                break
            if for_slices and best.split.image and not split.image:
                break  # Those with a mirror come first, and have half the work.
            # Many are only images of one that has been tried.
            if (signature := _signature(split, turns_of(graph, split.top))) not in tried:
                tried.add(signature)
                spent += _planning_seconds(halves := Halves(graph, split, limits))
                seconds, best = min((seconds, best), rated(halves, seconds), key=lambda it: it[0])
    return best


def cramped_seconds(halves: Halves, limits: Limits) -> float | None:
    """The time in slices of a long count, if they make it much longer and it is not hopeless."""
    if halves.seconds > limits.most_seconds or halves.scratch == np.inf:
        return None
    seconds = _sliced_seconds(halves, limits)
    return seconds if seconds > WASTEFUL * halves.seconds else None


def _sliced_seconds(halves: Halves, limits: Limits, enough: float = np.inf) -> float:
    """About its time in the memory allowed, or any figure past `enough`."""
    if not LONG_SECONDS < halves.seconds < enough:
        return halves.seconds
    least = WORST_WASTE * halves.seconds
    threads = 1 if limits.settings.is_remote else limits.settings.parallelism
    room = limits.room - threads * halves.scratch
    slicers = [Slicer(halves, COUNTING, limits.deadline)]
    if can_spill(limits.settings):
        slicers.insert(0, SpillingSlicer(halves, limits.settings, np.inf))
    for slicer in slicers if room > 0 else ():
        slicer.most_seconds = min(least, enough)
        if forecast := slicer.plan(slicer.root(), room):
            least = min(least, forecast.seconds)
    return least


def _signature(split: Split, turns: Iterable[Turn]) -> int:
    return hash((split.image, *map(hash, turns)))


def _planning_seconds(halves: Halves) -> float:
    distinct = {it for estimate in halves.estimates for it in estimate.course.transitions}
    return 3 * DIAGRAM_BYTE_SECONDS * sum(len(transition.target) for transition in distinct)


def _splits(
    graph: CycleGraph, orders: Orders, promising: list[Vertices], for_slices: bool
) -> Iterator[Split]:
    guess = STATE_SECONDS * np.exp(log_cost(orders.widths(promising[0])))
    if guess + LAYER_SECONDS * graph.size > SPLIT_SECONDS:
        yield from (sliceable_splits if for_slices else promising_splits)(graph, orders, promising)
    yield Split(Half(graph.with_apex(promising[0])), Half(()), None)
