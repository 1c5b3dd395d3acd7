"""A compiled sweep: chooses a plan, and runs it in memory or in a work folder."""

from contextlib import closing

from knights._errors import LimitError
from knights._model.cycles import CycleGraph, Vertices
from knights._run.allowance import ALLOW_MORE, PROCESS_BYTES
from knights._run.machine import show_bytes
from knights._run.progress import Report
from knights._run.settings import Cost, Settings
from knights._sweep.dispatch import Dispatcher
from knights._sweep.estimate import Estimate
from knights._sweep.limits import SMALLER, Limits
from knights._sweep.orders import Orders
from knights._sweep.passes import passes
from knights._sweep.plan import Cutting, Reach, TooWideError
from knights._sweep.run import run_passes, stored_layer
from knights._sweep.store import MemoryStore
from knights._sweep.turns import Half, turns_of

PLANNING_SHARE = 0.04  # of the count's time, which may go on trying other orders


class CompiledSweep:
    def __init__(self, graph: CycleGraph, settings: Settings) -> None:
        self._graph, self._settings = graph, settings
        self._limits = Limits(graph, settings)
        self._orders = Orders(graph, settings.deadline)
        self._chosen: tuple[Estimate, Vertices] | None = None

    @property
    def cost(self) -> Cost:
        estimate, threads = self._estimate, self._settings.threads
        in_folder = self._settings.workdir is not None
        return Cost(
            estimate.seconds + in_folder * estimate.disk_seconds,
            estimate.memory(threads, in_folder=False) + PROCESS_BYTES,
            estimate.memory(threads, in_folder=True) + PROCESS_BYTES,
            estimate.disk,
        )

    def check_limits(self) -> None:
        self._threads_that_fit()

    def count(self, report: Report) -> int:
        settings = self._settings
        if settings.workdir is None:
            return self._graph.tours_each * self._count_in_memory(report)
        from knights._sweep.folder import WorkFolder
        from knights._sweep.on_disk import count_on_disk

        with WorkFolder(settings.workdir, self._graph.title, self._graph.record) as folder:
            if folder.answer is not None:
                return folder.finish(folder.answer)
            if folder.order is not None:
                self._chosen = self._plan(folder.order, folder.cutting), folder.order
            settings = settings._replace(threads=self._threads_that_fit())
            room = self._limits.allowance.room
            cycles = count_on_disk(*self._choice, folder, settings, room, report)
            return folder.finish(self._graph.tours_each * cycles)

    def _count_in_memory(self, report: Report) -> int:
        threads, estimate = self._threads_that_fit(), self._estimate
        plan, allowance = estimate.plan, self._limits.allowance
        if not plan.transitions:
            return 0

        def on_overflow() -> None:
            advice = f"{ALLOW_MORE}, or keep the layers on disk with workdir= (--workdir)"
            allowance.enforce(advice, more=threads * estimate.chunk)

        with (
            closing(MemoryStore(allowance.room - estimate.overhead(threads), on_overflow)) as store,
            closing(Dispatcher(threads, None, self._settings.deadline)) as dispatcher,
        ):
            todo = passes(plan, 0, (), estimate.sizes.of_chunk, lambda layer: 0)
            run_passes(plan, todo, store, dispatcher, estimate.layer_seconds, report)
            return stored_layer(plan, len(plan.transitions), store, dispatcher).count(0, 0)

    @property
    def _choice(self) -> tuple[Estimate, Vertices]:
        if self._chosen is None:  # Python 3.11's cached_property would block other threads' counts.
            self._chosen = self._cheapest()
        return self._chosen

    @property
    def _estimate(self) -> Estimate:
        return self._choice[0]

    def _cheapest(self) -> tuple[Estimate, Vertices]:
        """A long count is worth planning in several orders."""
        chosen, *rivals = self._orders.promising()
        best, allowance = self._plan(chosen), self._limits.allowance
        if best.memory(1, self._settings.workdir is not None) > 2 * allowance.total:
            return best, chosen  # No mirror image is that much cheaper.
        if 3 * best.plan.bytes > allowance.room:
            return best, chosen  # There is no room for a rival beside it.
        for tried, order in enumerate(rivals, 1):
            if tried * best.planning_seconds > PLANNING_SHARE * best.seconds:
                break
            if (rival := self._plan(order)).seconds < best.seconds:
                best, chosen = rival, order
        return best, chosen

    def _plan(self, order: Vertices, cutting: Cutting | None = None) -> Estimate:
        graph, limits = self._graph, self._limits
        width = max(limits.widths(self._orders, order))
        turns = turns_of(graph, Half(graph.with_apex(order)))
        try:
            reach = Reach(turns, self._settings.deadline, limits.require_for_planning)
            return Estimate(reach.plan(reach.layers[-1], cutting), graph)
        except TooWideError:
            raise limits.too_wide(width) from None

    def _threads_that_fit(self) -> int:
        """As many of the threads asked for as the memory allows, since each needs its own."""
        estimate, settings = self._estimate, self._settings
        in_folder = settings.workdir is not None
        if estimate.hopeless:
            raise LimitError(
                f"counting the {self._graph.title} would need about {show_bytes(estimate.layer)} "
                f"for one layer, which is past the limits of the sweep. {SMALLER}"
            )
        if settings.is_remote:
            return settings.threads
        for threads in range(settings.threads, 0, -1):
            if estimate.memory(threads, in_folder) <= self._limits.allowance.room:
                return threads
        raise self._limits.too_large(estimate.memory(1, in_folder), self._advice())

    def _advice(self) -> str:
        estimate, advice = self._estimate, self._limits.advice
        in_folder = estimate.memory(1, in_folder=True)
        if self._settings.workdir is None and 2 * in_folder < estimate.memory(1, in_folder=False):
            return (
                f"{advice}; or give a work folder (workdir=, --workdir), with which it needs "
                f"about {show_bytes(in_folder + PROCESS_BYTES)} of memory "
                f"and {show_bytes(estimate.disk)} of disk"
            )
        return advice
