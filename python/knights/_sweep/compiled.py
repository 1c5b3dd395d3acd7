"""Plans a compiled sweep, holds it to its limits, and runs it in memory or in a work folder."""

import shutil
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from knightcore.sweep.slabs import SPARES_LIMIT
from knights._errors import LimitError
from knights._run.allowance import ALLOW_MORE, PROCESS_BYTES
from knights._run.machine import show_bytes
from knights._run.progress import Report
from knights._run.settings import Cost
from knights._sweep.base import SMALLER, Sweep
from knights._sweep.estimate import Estimate
from knights._sweep.graph import Order, make_graph, tours_per_cycle
from knights._sweep.passes import Pass, passes
from knights._sweep.plan import Chunk, Plan, TooWideError
from knights._sweep.run import run_passes
from knights._sweep.store import MemoryStore, SpillingStore, Store
from knights._sweep.workers import Workers

PLANNING_SHARE = 0.04  # of the count's time, which may go on trying other orders
REUSED_SLACK = 1.125  # the most that a chunk takes on spare memory, over its length


class Budget(NamedTuple):
    """How the memory that is left after the plan is shared out."""

    threads: int
    chunks: float  # bytes
    spare: float  # bytes of dead chunks, kept to be used again


class CompiledSweep(Sweep):
    _chosen: Estimate | None = None

    @property
    def cost(self) -> Cost:
        estimate, threads = self._estimate, self.settings.threads
        in_folder = self.settings.workdir is not None
        return Cost(
            estimate.seconds + in_folder * estimate.disk_seconds,
            estimate.memory(threads, in_folder=False) + PROCESS_BYTES,
            estimate.memory(threads, in_folder=True) + PROCESS_BYTES,
            estimate.disk,
        )

    def check_limits(self) -> None:
        self._threads_that_fit()

    def count(self, report: Report) -> int:
        if self.settings.workdir is not None:
            return self._count_in(self.settings.workdir, report)
        budget = self._budget()

        def on_overflow() -> None:
            advice = f"{ALLOW_MORE}, or keep the layers on disk with workdir= (--workdir)"
            self.allowance.enforce(advice, more=budget.threads * self._estimate.chunk)

        with closing(MemoryStore(budget.chunks, on_overflow)) as store:
            return self._run(store, budget, self._passes(), report)

    def _count_in(self, workdir: Path, report: Report) -> int:
        from knights._sweep.folder import WorkFolder

        with WorkFolder(workdir, self.problem) as folder:
            if folder.answer is not None:
                return folder.finish(folder.answer)
            if folder.order is not None:
                self._chosen = self._plan(folder.order)
            budget, estimate = self._budget(), self._estimate
            plan = estimate.plan
            self._check_disk(shutil.disk_usage(workdir).free + folder.stored_bytes())
            files = folder.open_store(plan.order)
            base, made = files.resume(plan, self.settings.deadline)
            if self.settings.executor is not None:  # its workers share nothing but the folder
                return folder.finish(self._run(files, budget, self._passes(base, made), report))

            # Each thread has a chunk on its way in or out, and another may be waiting for its turn.
            room = max(0, budget.chunks - 2 * budget.threads * estimate.chunk)

            def room_after(layer: int) -> float:
                """Less, if the layer on the disk shows that the estimate is low."""
                expected = sum(map(estimate.sizes.of_chunk, plan.chunks(layer)))
                return room / max(1, folder.stored_bytes(layer) / max(1, expected))

            with closing(SpillingStore(files, room)) as store:
                todo = self._passes(base, made, room_after)
                return folder.finish(self._run(store, budget, todo, report))

    def _passes(
        self,
        base: int = 0,
        made: Collection[Chunk] = (),
        room_after: Callable[[int], float] = lambda layer: 0,
    ) -> Iterator[Pass]:
        return passes(self._estimate.plan, base, made, self._estimate.sizes.of_chunk, room_after)

    def _run(self, store: Store, budget: Budget, todo: Iterator[Pass], report: Report) -> int:
        estimate, settings = self._estimate, self.settings
        if not estimate.plan.transitions:
            return 0
        workers = Workers(
            budget.threads, settings.executor, self._is_remote, settings.deadline, budget.spare
        )
        with closing(workers):
            cycles = run_passes(estimate.plan, todo, store, workers, estimate.work, report)
        return tours_per_cycle(self.problem) * cycles

    @property
    def _estimate(self) -> Estimate:
        if self._chosen is None:  # Python 3.11's cached_property would block other threads' counts
            self._chosen = self._cheapest()
        return self._chosen

    def _cheapest(self) -> Estimate:
        """A long count is worth planning in several orders."""
        first, *rivals = self.candidates.promising()
        best = self._plan(first)
        graphs = [best.plan.graph]
        if best.memory(1, self.settings.workdir is not None) > 2 * self.allowance.total:
            return best  # no mirror image is that much cheaper
        if 3 * best.plan.bytes > self.allowance.room:
            return best  # there is no room for a rival beside it
        for order in rivals:
            if len(graphs) * best.planning_seconds > PLANNING_SHARE * best.seconds:
                break
            graph = make_graph(self.problem, order, self.settings.deadline)
            if graph not in graphs:  # a mirror image of the same problem
                graphs.append(graph)
                best = min(best, self._plan(order), key=lambda estimate: estimate.seconds)
        return best

    def _plan(self, order: Order) -> Estimate:
        width = max(self.widths(order))
        try:
            plan = Plan(self.problem, order, self.settings.deadline, self.require_for_planning)
        except TooWideError:
            raise self.too_wide(width) from None
        short, long = self.problem.board.leaper
        return Estimate(plan, is_planar=short in (0, long))

    def _budget(self) -> Budget:
        """Using memory again is quicker but takes more, so it gets only part of what is left."""
        estimate, room, threads = self._estimate, self.allowance.room, self._threads_that_fit()
        left = room - REUSED_SLACK * estimate.memory(threads, self.settings.workdir is not None)
        spare = max(0, min(left / 4, SPARES_LIMIT * estimate.chunk))
        chunks = (room - estimate.overhead(threads) - spare) / (REUSED_SLACK if spare else 1)
        return Budget(threads, chunks, spare)

    def _threads_that_fit(self) -> int:
        """As many of the threads asked for as the memory allows, since each needs its own."""
        estimate, in_folder = self._estimate, self.settings.workdir is not None
        if estimate.hopeless:
            raise LimitError(
                f"counting the {self.problem} would need about {show_bytes(estimate.layer)} "
                f"for one layer, which is past the limits of the sweep. {SMALLER}"
            )
        if self._is_remote:
            return self.settings.threads
        for threads in range(self.settings.threads, 0, -1):
            if estimate.memory(threads, in_folder) <= self.allowance.room:
                return threads
        raise self.too_large(estimate.memory(1, in_folder), self._advice())

    @property
    def _is_remote(self) -> bool:
        """Whether the workers' memory may be on other machines, and so not ours to limit."""
        executor = self.settings.executor
        return not isinstance(executor, ThreadPoolExecutor | ProcessPoolExecutor | None)

    def _advice(self) -> str:
        estimate = self._estimate
        advice = ALLOW_MORE if self.allowance.is_given else SMALLER
        in_folder = estimate.memory(1, in_folder=True)
        if self.settings.workdir is None and 2 * in_folder < estimate.memory(1, in_folder=False):
            return (
                f"{advice}; or give a work folder (workdir=, --workdir), with which it needs "
                f"about {show_bytes(in_folder + PROCESS_BYTES)} of memory "
                f"and {show_bytes(estimate.disk)} of disk"
            )
        return advice

    def _check_disk(self, room: int) -> None:
        if self._estimate.disk > room:
            raise LimitError(
                f"counting the {self.problem} would need about {show_bytes(self._estimate.disk)} "
                f"of disk, but {self.settings.workdir} has room for {show_bytes(room)}. "
                "Free some space, or move the folder to a larger disk"
            )
