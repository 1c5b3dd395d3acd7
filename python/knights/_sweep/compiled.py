"""A compiled sweep: in slices if they can be made small enough, or else with its layers on disk."""

import math
import shutil
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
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
        sliced = self._in_slices(saves=False)
        try:
            saved = self._in_folder()
        except LimitError:
            saved = self._on_disk()
        route = sliced if self._settings.workdir is None else saved
        return Cost(
            (route or self._unsliced()).seconds,
            (sliced or self._unsliced()).memory + PROCESS_BYTES,
            saved.memory + PROCESS_BYTES,
            saved.estimate.disk if isinstance(saved, OnDisk) else 0,
            route.slice_count if isinstance(route, InSlices) else None,
        )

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
            self._route = self._in_memory() if self._settings.workdir is None else self._in_folder()
        return self._route

    def _in_memory(self) -> InSlices:
        limits, route = self._limits, self._in_slices(saves=False)
        if route is not None and (route.is_whole or route.seconds <= limits.most_seconds):
            return route
        need = self._unsliced().memory
        if route is not None:
            raise limits.too_long(need, route.seconds)
        advice, disk = limits.advice, self._on_disk()
        if self._settings.workdir is None and 2 * disk.memory < need < math.inf:
            advice += (
                "; or give a work folder (workdir=, --workdir), with which it needs about "
                f"{show_bytes(disk.memory + PROCESS_BYTES)} of memory "
                f"and {show_bytes(disk.estimate.disk)} of disk"
            )
        raise limits.too_large(need, advice)

    def _in_folder(self) -> InSlices | OnDisk:
        sliced = self._in_slices(saves=True)
        if sliced is None:
            return self._fitted(self._on_disk())
        if sliced.seconds > WASTEFUL * self._unsliced().seconds:
            disk, fits = self._on_disk(), self._limits.allowance.room
            if disk.seconds < sliced.seconds and disk.memory <= fits and self._has_space(disk):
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

    def _on_disk(self) -> OnDisk:
        return OnDisk(*self._planner.whole())

    def _fitted(self, route: OnDisk) -> OnDisk:
        """With as many of the threads asked for as the memory allows."""
        for threads in range(self._settings.threads, 0, -1):
            route = route._replace(threads=threads)
            limit = math.inf if self._settings.is_remote else self._limits.allowance.room
            if route.memory <= limit and route.memory < math.inf:
                return route
        raise self._limits.too_large(route.memory, self._limits.advice)

    def _has_space(self, route: OnDisk) -> bool:
        folder = self._settings.workdir
        places = (
            [] if folder is None else [path for path in (folder, *folder.parents) if path.exists()]
        )
        return bool(places) and route.estimate.disk < shutil.disk_usage(places[0]).free
