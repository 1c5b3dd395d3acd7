"""A compiled sweep: in slices if they can be made small enough, or else with its layers on disk."""

import math
import shutil
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING

from knights._errors import LimitError
from knights._model.cycles import CycleGraph, Edges
from knights._run.allowance import PROCESS_BYTES
from knights._run.lottery import Lottery
from knights._run.machine import show_bytes
from knights._run.progress import Report
from knights._run.settings import Cost, Settings
from knights._sweep.in_slices import InSlices
from knights._sweep.limits import Limits
from knights._sweep.on_disk import OnDisk
from knights._sweep.planner import Planner
from knights._sweep.slicing import Bounds, Slicing

if TYPE_CHECKING:
    from knights._sweep.folder import WorkFolder

SAVE_SECONDS = 600  # With a work folder, a kill should lose no more than this.
SLICES_PER_TIMEOUT = 8  # so that a count that is given the same time again and again gets on
SLICES_PER_WORKER = 2
SHORTEST_SLICE = 30  # times as long as its planning; haste alone cuts no finer than that
WASTEFUL = 3  # Slices that multiply the work by more than this may lose to the disk.


class CompiledSweep:
    def __init__(self, graph: CycleGraph, settings: Settings) -> None:
        self._graph, self._settings = graph, settings
        self._limits = Limits(graph, settings)
        self._planner = Planner(graph, self._limits, settings.deadline)
        # Python 3.11's cached_property would block other threads' counts.
        self._slicing: Slicing | None = None
        self._route: InSlices | OnDisk | None = None

    @property
    def seconds(self) -> float:
        return self._chosen_route().seconds

    def check_limits(self) -> None:
        self._chosen_route()

    @property
    def cost(self) -> Cost:
        plain, saved = self._cost_in_memory(), self._saving()
        with suppress(LimitError):
            saved = self._fitted(saved)
        if math.inf in (plain.memory, saved.memory):
            raise self._limits.too_large(math.inf, self._limits.advice)
        if self._settings.workdir is not None:
            slices = saved.slice_count if isinstance(saved, InSlices) else None
            plain = plain._replace(seconds=saved.seconds, slices=slices)
        return plain._replace(
            folder_memory=self._total_for(saved),
            disk=saved.estimate.disk if isinstance(saved, OnDisk) else 0,
        )

    def _cost_in_memory(self) -> Cost:
        sliced = self._in_slices(saves=False)
        route = sliced or self._unsliced()
        slices = sliced.slice_count if sliced else None
        return Cost(route.seconds, self._total_for(route), slices=slices)

    def _total_for(self, route: InSlices | OnDisk) -> float:
        """The allowance that it needs, which on a cluster is for each thread."""
        if self._settings.is_remote:
            return _on_one_thread(route).memory
        return self._limits.allowance.total_for(route.memory)

    def count(self, report: Report) -> int:
        graph, settings = self._graph, self._settings
        if settings.workdir is None:
            return self._follow(self._chosen_route(), None, report)
        from knights._sweep.folder import WorkFolder

        with WorkFolder(settings.workdir, graph.title, graph.record) as folder:
            if folder.answer is not None:
                return folder.finish(folder.answer)
            route: InSlices | OnDisk
            if (order := folder.order) is not None:
                route = self._fitted(OnDisk(self._planner.along(order, folder.cutting), order))
            elif (split := folder.split) is not None:
                self._slicing = self._planner.across(split, folder.levels)
                route = self._in_slices(saves=True) or self._in_memory()
            else:
                route = self._chosen_route()
            return folder.finish(self._follow(route, folder, report))

    def sample(self, lottery: Lottery, report: Report) -> Generator[Edges, None, None]:
        from knights._sweep.sampling.in_slices import sample_in_slices

        return sample_in_slices(self._in_memory(), self._limits, self._settings, lottery, report)

    def _follow(self, route: InSlices | OnDisk, folder: "WorkFolder | None", report: Report) -> int:
        if self._settings.announce:
            self._settings.announce(route.seconds)
        cycles = route.run(self._settings, self._limits.allowance, folder, report)
        return self._graph.tours_each * cycles

    def _chosen_route(self) -> InSlices | OnDisk:
        if self._route is None:
            saves = self._settings.workdir is not None
            self._route = self._fitted(self._saving()) if saves else self._in_memory()
        return self._route

    def _in_memory(self) -> InSlices:
        limits, route = self._limits, self._in_slices(saves=False)
        if route is not None and (route.is_whole or route.seconds <= limits.most_seconds):
            return route
        need = self._unsliced().memory
        if route is not None:
            raise limits.too_long(need, route.seconds)
        advice = limits.advice
        with suppress(LimitError):
            disk = self._only_on_disk()
            if self._settings.workdir is None and 2 * disk.memory < need < math.inf:
                advice += (
                    "; or give a work folder (workdir=, --workdir), with which it needs about "
                    f"{show_bytes(self._total_for(disk))} of memory "
                    f"and {show_bytes(disk.estimate.disk)} of disk"
                )
        raise limits.too_large(need, advice)

    def _saving(self) -> InSlices | OnDisk:
        """The better route with a work folder, whether it fits or not."""
        sliced = self._in_slices(saves=True)
        if sliced is None:
            return self._only_on_disk()
        if sliced.seconds > WASTEFUL * self._unsliced().seconds:
            with suppress(LimitError):
                disk = OnDisk(*self._planner.whole())
                if disk.seconds < sliced.seconds and self._has_space(disk):
                    return self._fitted(disk)
        return sliced

    def _in_slices(self, saves: bool) -> InSlices | None:
        slicing = self._halves()
        for bounds, at_once in self._wishes(saves):
            if (survey := slicing.survey(bounds, self._limits.most_seconds)) is not None:
                return InSlices(slicing, bounds, survey, at_once)
        return None

    def _wishes(self, saves: bool) -> Iterator[tuple[Bounds, int]]:
        """What a slice may take, and how many run at once: the best first."""
        settings, room, whole = self._settings, self._limits.allowance.room, self._unsliced()
        patience = min(SAVE_SECONDS, settings.deadline.seconds / SLICES_PER_TIMEOUT)
        plans = [whole.slicing.plan_of(share) for share in whole.survey]
        least = SHORTEST_SLICE * sum(plan.planning_seconds for plan in plans) or math.inf
        seconds = max(least, patience) if saves else math.inf
        if settings.executor is None:
            # Each thread needs memory of its own, which must leave enough for the slices.
            threads = settings.threads
            while threads > 1 and any(
                plan.memory(threads) > room
                and (plan.memory(1) <= room or 2 * plan.overhead(threads) > room)
                for plan in plans
            ):
                threads -= 1
            yield Bounds(threads, room, seconds * settings.parallelism), 1
            return
        own = PROCESS_BYTES * (not isinstance(settings.executor, ThreadPoolExecutor))
        for workers in dict.fromkeys([settings.threads, 1]):
            memory = max(1, settings.worker_memory or room / workers - own)
            if workers > 1:
                share = whole.seconds / (SLICES_PER_WORKER * workers)
                yield Bounds(1, memory, min(seconds, max(share, least))), workers
            yield Bounds(1, memory, seconds), workers

    def _unsliced(self) -> InSlices:
        slicing, bounds = self._halves(), Bounds(1, math.inf)
        share = slicing.share(slicing.halves.whole, bounds)
        return InSlices(slicing, bounds, [share] if share else [])

    def _halves(self) -> Slicing:
        self._slicing = self._slicing or self._planner.halves()
        return self._slicing

    def _only_on_disk(self) -> OnDisk:
        self._slicing = None  # The halves are of no use, and may take as much memory as this plan.
        return OnDisk(*self._planner.whole())

    def _fitted(self, route: InSlices | OnDisk) -> InSlices | OnDisk:
        """With as many of the threads asked for as the memory allows. Slices are cut to fit."""
        if isinstance(route, InSlices):
            return route
        settings, limits = self._settings, self._limits
        for threads in range(settings.threads, 0, -1):
            route = route._replace(threads=threads)
            need, room = route.memory, float(limits.allowance.room)
            if settings.is_remote:
                need, room = _on_one_thread(route).memory, settings.worker_memory or math.inf
            if need <= room and need < math.inf:
                return route
        raise limits.too_large(route.memory, limits.advice)

    def _has_space(self, route: OnDisk) -> bool:
        folder = self._settings.workdir
        places = (
            [] if folder is None else [path for path in (folder, *folder.parents) if path.exists()]
        )
        return bool(places) and route.estimate.disk < shutil.disk_usage(places[0]).free


def _on_one_thread(route: InSlices | OnDisk) -> InSlices | OnDisk:
    return route._replace(at_once=1) if isinstance(route, InSlices) else route._replace(threads=1)
