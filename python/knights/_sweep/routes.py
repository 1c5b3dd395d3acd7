"""The ways in which a sweep can keep to its limits, best first; and its refusal if it cannot."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

from knights._errors import LimitError
from knights._run.machine import ALLOW_MORE, PROCESS_BYTES, show_bytes
from knights._run.settings import Cost, RefusalError
from knights._sweep.crew import Crew, thread_bytes
from knights._sweep.estimate import PAGE_BYTE_SECONDS
from knights._sweep.files import Cutting, Shelving, cutting_for, disk_room, plan_shelving
from knights._sweep.halves import Halves
from knights._sweep.limits import Limits
from knights._sweep.slices import (
    COUNTING,
    MARGIN,
    RUNG,
    WASTEFUL,
    Bounds,
    Forecast,
    Node,
    Slicer,
    Work,
)
from knights._sweep.spilling import SpillingSlicer, can_spill

SAVE_SECONDS = 600  # With a work folder, a kill should lose no more than this,
SAVE_SHARE = 0.05  # or this share of a count that is longer still.
SAVING_WASTE = 3  # times the work, for which slices are made that short
SLICES_PER_TIMEOUT = 8  # so that a count that is given the same time again and again gets on
SLICES_PER_WORKER = 2
SHORTEST_SLICE = 30  # times as long as its planning; haste alone cuts no finer than that
SLOW_DISK = 3  # times its estimate, which is for files that the system has in its cache
GAMBLE = 1.5  # times the work of a route that may not fit
TOLERABLE = 20  # times the work of the whole, for the memory that a refusal asks for
DOUBT = 0.4  # of the estimate, which a refusal adds, since there may be no cutting any finer

TASKS = COUNTING._replace(forks=False)  # Workers share nothing.

OnDisk: TypeAlias = Literal["forks", "layers"] | None


class Route(NamedTuple):
    slicer: Slicer
    root: Node  # With `shelving`, it starts from the layers on disk.
    forecast: Forecast
    threads: int  # of one slice; or on an executor, the slices that run at once
    room: float  # for the chunks of one slice
    thread_bytes: float
    memory: float  # in all
    shelving: Shelving | None
    executor: Executor | None

    @property
    def seconds(self) -> float:
        seconds = self.slicer.work.slowness * self.forecast.seconds + self.file_seconds
        return seconds + (self.shelving.sweep_seconds if self.shelving else 0)

    @property
    def file_seconds(self) -> float:
        return self.shelving.file_seconds(self.forecast.slices) if self.shelving else 0

    @property
    def is_gamble(self) -> bool:
        return self.forecast.memory > MARGIN * self.room

    @property
    def disk(self) -> float:
        return self.shelving.disk if self.shelving else self.forecast.disk

    def crew(self) -> Crew:
        room = self.room * (self.threads if self.executor else 1)
        return Crew(self.threads, self.slicer.deadline, room, self.executor)

    def on_one_thread(self) -> "Route":
        return self._replace(threads=1, room=self.room + (self.threads - 1) * self.thread_bytes)


class Router:
    """Finds the `routes`, best first, or raises a `RefusalError`.

    `reserved` bytes are for something else. A work folder may have fixed the `cutting`.
    """

    def __init__(
        self,
        halves: Halves,
        work: Work,
        limits: Limits,
        reserved: float = 0,
        cutting: Cutting | None = None,
    ) -> None:
        if halves.scratch == math.inf:
            raise limits.past_the_sweep(work.name)
        self.halves, self._work, self._limits, self._cutting = halves, work, limits, cutting
        self._settings, self._reserved = limits.settings, reserved
        self._allowed = limits.room - reserved
        self.routes = sorted(self._acceptable(), key=self._rank)

    @property
    def cutting(self) -> Cutting:
        return self._cutting or cutting_for(self.halves, self._allowed)

    def in_turn(self) -> Iterator[Route]:
        """Each is for when the one before has outgrown its memory, and not been worth cutting."""
        for route, rival in pairwise(self.routes):
            as_long = rival.seconds * self._busy(route) / self._busy(rival)
            route.slicer.most_seconds = min(as_long, self._limits.most_seconds)
        return iter(self.routes)

    def cost(self, route: Route) -> Cost:
        memory = route.memory + self._reserved
        if not self._settings.is_remote:
            memory = self._limits.allowance.total_for(memory)
        seconds = route.seconds + PAGE_BYTE_SECONDS * route.forecast.memory
        seconds *= self._settings.parallelism / self._busy(route)
        return Cost(seconds, memory, route.disk, route.forecast.slices)

    def _busy(self, route: Route) -> int:
        """How many processors it keeps at work."""
        tasks = route.forecast.slices if route.executor and not route.shelving else route.threads
        return max(1, min(route.threads, tasks, self._settings.parallelism))

    def _acceptable(self) -> list[Route]:
        routes = list(self._candidates(on_disk=None))
        is_cramped = not any(map(self._is_thrifty, routes))
        if is_cramped and self._work.forks and can_spill(self._settings):
            routes += self._candidates(on_disk="forks")
        if (workdir := self._settings.workdir) is not None:
            shelved, free = list(self._candidates(on_disk="layers")), disk_room(workdir)
            routes += [route for route in shelved if route.disk < free]
            if shelved and not routes:
                raise self._limits.disk_refusal(self.cost(shelved[0]), free)
        most = self._limits.most_seconds
        if brief := [it for it in routes if it.forecast.slices <= 1 or it.seconds <= most]:
            return brief
        raise self._refusal(min((route.seconds for route in routes), default=None))

    def _rank(self, route: Route) -> tuple[bool, float]:
        """Whether a kill might lose too much; and then the time on the clock, with its doubts."""
        if route.shelving:
            is_risky, seconds = False, route.seconds + (SLOW_DISK - 1) * route.file_seconds
        else:
            is_risky = route.forecast.longest > 2 * self._patience()
            seconds = route.seconds * (GAMBLE if route.is_gamble else 1)
        return is_risky, seconds / self._busy(route)

    # Fitting

    def _slicer(self, work: Work, on_disk: OnDisk = None) -> Slicer:
        if on_disk == "forks":
            return SpillingSlicer(self.halves, self._settings, self._limits.most_seconds)
        return Slicer(self.halves, work, self._limits.deadline, self._limits.most_seconds)

    def _candidates(self, on_disk: OnDisk) -> Iterator[Route]:
        """With ever fewer threads, for as long as the memory that they leave is worth having."""
        threads, tried = self._settings.threads, 0.0
        for halved in (threads >> shift for shift in range(threads.bit_length())):
            if (room := self._room(self._allowed, halved)) <= 1.05 * tried:
                continue
            if route := self._fitted(self._allowed, halved, on_disk):
                yield route
                if self._is_thrifty(route):
                    return
                tried = room

    def _is_thrifty(self, route: Route) -> bool:
        return not route.is_gamble and route.forecast.seconds <= WASTEFUL * self.halves.seconds

    def _room(self, allowed: float, threads: int) -> float:
        halves, executor = self.halves, self._settings.executor
        if executor is not None:  # Each task has one thread, and on a cluster its own allowance.
            if not self._settings.is_remote:
                allowed /= threads
                allowed -= PROCESS_BYTES * (not isinstance(executor, ThreadPoolExecutor))
            threads = 1
        return allowed - halves.plan_bytes - threads * thread_bytes(halves.scratch, allowed)

    def _fitted(self, allowed: float, threads: int, on_disk: OnDisk) -> Route | None:
        halves, settings, room = self.halves, self._settings, self._room(allowed, threads)
        is_shared = settings.executor is not None
        slicer = self._slicer(TASKS if is_shared else self._work, on_disk)
        root, shelving = slicer.root(), None
        if on_disk == "layers" and halves.depth:
            cutting = self._cutting or cutting_for(halves, allowed)
            # An executor's workers share nothing but the folder.
            readers, held = (1, 0.0) if is_shared else (threads, MARGIN * room)
            shelving = plan_shelving(halves, cutting, held, readers, self._patience())
            root = Node(halves.whole, (min(1, halves.width),), (), shelving.reading)
        if room <= root.held:
            return None
        if is_shared:
            forecast = self._in_tasks(slicer, root, room, threads)
        elif forecast := slicer.plan(root, room):
            forecast = slicer.hastened(root, forecast, self._patience(), SAVING_WASTE)
        if forecast is None:
            return None
        needed = max(forecast.memory, shelving.memory if shelving else 0) / MARGIN
        sharing = threads if is_shared and not settings.is_remote else 1
        memory = allowed - sharing * max(0, room - needed)
        each, executor = thread_bytes(halves.scratch, allowed), settings.executor
        return Route(slicer, root, forecast, threads, room, each, memory, shelving, executor)

    def _in_tasks(self, slicer: Slicer, root: Node, room: float, workers: int) -> Forecast | None:
        """Tasks are cut for time alone. A worker cuts its own further, as the largest is here."""
        tasks = slicer.forecast([root], Bounds())
        if workers > 1:
            share = max(tasks.seconds / (SLICES_PER_WORKER * workers), self._shortest())
            tasks = slicer.hastened(root, tasks, share, workers=workers)
        tasks = slicer.hastened(root, tasks, self._patience(), SAVING_WASTE)
        if not tasks.leaves:
            return tasks
        largest = max((leaf for leaf, _ in tasks.leaves), key=lambda leaf: leaf.memory)
        if (cut := self._slicer(COUNTING).plan(largest.node, room)) is None:
            return None
        waste = cut.seconds / largest.seconds if largest.seconds else 1
        return tasks._replace(seconds=waste * tasks.seconds, memory=cut.memory)

    def _patience(self) -> float:
        """The seconds of one thread that may pass with nothing saved."""
        settings = self._settings
        if settings.workdir is None:
            return math.inf
        threads = settings.parallelism if settings.executor is None else 1
        seconds = max(SAVE_SECONDS * threads, SAVE_SHARE * self.halves.seconds)
        seconds = min(seconds, settings.deadline.seconds * threads / SLICES_PER_TIMEOUT)
        return max(seconds, self._shortest())

    def _shortest(self) -> float:
        planning = sum(estimate.planning_seconds.sum() for estimate in self.halves.estimates)
        return SHORTEST_SLICE * float(planning)

    # Refusing

    def outgrown(self) -> LimitError:
        """For when every route has."""
        if self.routes[-1].is_gamble:
            return self._refusal()
        return self._limits.outgrown(self._advice(math.inf))

    def _refusal(self, too_long: float | None = None) -> RefusalError:
        least = self._least(on_disk=None if self._settings.workdir is None else "layers")
        return self._limits.refusal(self._work.name, least, self._advice(least.memory), too_long)

    def _advice(self, memory: float) -> str:
        """It suggests a work folder, if that would need less than this `memory`."""
        if self._settings.workdir is not None or self._work is not COUNTING:
            return self._limits.advice
        cost = self._least(on_disk="layers")
        if not cost.disk or cost.memory > RUNG * memory or cost.seconds > self._limits.most_seconds:
            return self._limits.advice
        return (
            f"{ALLOW_MORE}; or give a work folder (workdir=, --workdir), with which it needs "
            f"about {show_bytes(cost.memory)} of memory and {show_bytes(cost.disk)} of disk"
        )

    def _least(self, on_disk: OnDisk) -> Cost:
        """With about the least memory in which one thread is neither refused nor very slow."""
        halves, slicer = self.halves, self._slicer(self._work)
        whole = slicer.forecast([slicer.root()], Bounds())
        plenty = 2 * (whole.memory + halves.plan_bytes + halves.scratch + PROCESS_BYTES)
        best = self._fitted(plenty, 1, on_disk=None)
        assert best is not None, "that is room for the whole"
        most_seconds = min(self._limits.most_seconds, TOLERABLE * best.seconds)
        too_little, enough = max(1, RUNG * self._allowed), best.memory
        while too_little < RUNG * enough and best.seconds < most_seconds:
            allowed = math.sqrt(too_little * enough)
            route = self._fitted(allowed, 1, on_disk)
            if route and route.seconds <= most_seconds and not route.is_gamble:
                best, enough = route, allowed
            else:
                too_little = allowed
        enough += DOUBT * best.forecast.memory + enough / 50  # It is shown to three digits.
        return self.cost(best._replace(memory=enough))._replace(seconds=best.seconds)
