"""A whole sweep whose layers are kept in a work folder, for boards that slices cannot help."""

from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from knights._model.cycles import Vertices
from knights._run.allowance import Allowance
from knights._run.progress import Report
from knights._run.settings import Settings
from knights._sweep.arena import ARENA_SLACK
from knights._sweep.dispatch import Dispatcher
from knights._sweep.estimate import Estimate
from knights._sweep.passes import passes
from knights._sweep.run import run_passes, stored_layer
from knights._sweep.store import SpillingStore

if TYPE_CHECKING:
    from knights._sweep.folder import WorkFolder


class OnDisk(NamedTuple):
    estimate: Estimate
    order: Vertices
    threads: int = 1

    @property
    def seconds(self) -> float:
        return self.estimate.seconds + self.estimate.disk_seconds

    @property
    def memory(self) -> float:
        return self._overhead + self.estimate.held_from_disk(self.threads)

    @property
    def _overhead(self) -> float:
        return self.estimate.plan.bytes + self.threads * self.estimate.scratch

    def run(
        self, settings: Settings, allowance: Allowance, folder: "WorkFolder | None", report: Report
    ) -> int:
        """Go on from the last chunk in the folder, with as many layers in a pass as fit."""
        assert folder is not None
        estimate, threads = self.estimate, self.threads
        plan, size_of = estimate.plan, estimate.sizes.of_chunk
        folder.require_disk(estimate.disk)
        files = folder.open_store(self.order, plan.cutting)
        if not plan.transitions:
            return 0
        base, made = files.resume(plan, settings.deadline)

        # Each thread has a chunk on its way in or out, and another may be waiting for its turn.
        room = (allowance.room - self._overhead) / ARENA_SLACK - 2 * threads * estimate.chunk
        is_shared = settings.executor is not None  # Its workers share nothing but the folder.

        def room_after(layer: int) -> float:
            """Less, if the layer on the disk shows that the estimate is low."""
            if is_shared or room <= 0:
                return 0
            expected = sum(map(size_of, plan.chunks(layer)))
            return room / max(1, folder.stored_bytes(layer) / max(1, expected))

        with (
            closing(SpillingStore(files, room)) as spilling,
            closing(Dispatcher(threads, settings.executor, settings.deadline)) as dispatcher,
        ):
            store = files if is_shared else spilling
            todo = passes(plan, base, made, size_of, room_after)
            run_passes(plan, todo, store, dispatcher, estimate.layer_seconds, report)
            return stored_layer(plan, len(plan.transitions), store, dispatcher).count(0, 0)
