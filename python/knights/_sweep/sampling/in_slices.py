"""Draws within the memory allowed: counts every slice, then sweeps again those with tickets."""

from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial

from knights._model.cycles import Edges
from knights._run.allowance import ALLOW_MORE
from knights._run.lottery import Lottery, deal
from knights._run.progress import Report, part_of
from knights._run.settings import Settings
from knights._sweep.dispatch import Dispatcher
from knights._sweep.halves import SlicePlan
from knights._sweep.in_memory import count_slice
from knights._sweep.in_slices import InSlices
from knights._sweep.limits import Limits
from knights._sweep.sampling.one_slice import SliceSampler, least_kept, working_memory
from knights._sweep.sampling.rewind import Means
from knights._sweep.slicing import Bounds, Share, Slicing

COUNTING_SHARE = 0.4  # of the progress, where there are several slices


class SampleBounds(Bounds):
    def memory_for(self, plan: SlicePlan) -> float:
        return _memory(plan, self.threads)


def sample_in_slices(
    counting: InSlices, limits: Limits, settings: Settings, lottery: Lottery, report: Report
) -> Generator[Edges, None, None]:
    """`counting` is how the count alone would be run."""
    route = _fitted(counting, limits, lottery.bytes)

    def check_in(fraction: float) -> None:
        settings.deadline.check()
        report(fraction)

    with closing(Dispatcher(route.bounds.threads, None, settings.deadline)) as dispatcher:
        means = Means(
            dispatcher, route.bounds.memory, partial(limits.allowance.enforce, ALLOW_MORE)
        )
        halves = route.slicing.halves
        if [share.piece for share in route.survey] == [halves.whole]:
            plan = route.slicing.plan_of(route.survey[0])
            sampler = SliceSampler(halves, plan, lottery.count, means)
            yield from sampler.cycles(lottery.draw, 1, check_in)
        else:
            counted = _counted(route, means, part_of(check_in, 0, COUNTING_SHARE))
            yield from _drawn(route, counted, lottery, means, part_of(check_in, COUNTING_SHARE, 1))


def _memory(plan: SlicePlan, threads: int) -> float:
    return working_memory(plan, threads) + least_kept(plan)


def _fitted(counting: InSlices, limits: Limits, reserved: float) -> InSlices:
    slicing, room = counting.slicing, max(1, limits.allowance.room - reserved)
    if slicing.halves.split.flip:  # A drawn cycle can be mirrored, but not flipped.
        slicing = Slicing(slicing.halves.without_flip())
    for threads in dict.fromkeys([counting.bounds.threads, 1]):
        bounds = SampleBounds(threads, room)
        if (survey := slicing.survey(bounds, limits.most_seconds)) is not None:
            route = InSlices(slicing, bounds, survey)
            if route.slice_count <= 1 or route.seconds <= limits.most_seconds:
                return route
    whole = slicing.plan(slicing.halves.whole)
    assert whole is not None, "a count with no patterns always fits"
    work, need = f"sampling the {limits.graph.title}", _memory(whole, 1) + reserved
    raise limits.allowance.refusal(work, need, limits.advice)


def _counted(route: InSlices, means: Means, report: Report) -> dict[Share, int]:
    counted, spent = {}, 0.0
    for share in route.slicing.slices(route.bounds):
        plan = route.slicing.plan_of(share)
        span = (min(1, seconds / route.seconds) for seconds in (spent, spent + plan.seconds))
        room = means.room - plan.overhead(means.dispatcher.threads)
        count = count_slice(plan, means.dispatcher, part_of(report, *span), room, means.on_overflow)
        counted[share], spent = share.piece.weight * count, spent + plan.seconds
    return counted


def _drawn(
    route: InSlices, counted: dict[Share, int], lottery: Lottery, means: Means, report: Report
) -> Iterator[Edges]:
    shares = list(counted)
    dealt = list(deal(lottery.draw(sum(counted.values())), counted.values()))
    for done, (index, tickets) in enumerate(dealt):
        plan, weight = route.slicing.plan_of(shares[index]), shares[index].piece.weight
        sampler = SliceSampler(route.slicing.halves, plan, len(tickets), means)
        part = part_of(report, done / len(dealt), (done + 1) / len(dealt))
        yield from sampler.cycles(partial(_already_drawn, tickets), weight, part)


def _already_drawn(tickets: list[int], total: int) -> list[int]:
    return tickets
