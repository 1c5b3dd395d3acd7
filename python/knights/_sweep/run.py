"""The driver: runs the passes in turn, and reports the progress."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import accumulate

from knightcore.sweep import gather
from knightcore.sweep.slabs import Pool
from knights._run.progress import Report
from knights._sweep.passes import Pass
from knights._sweep.plan import Plan
from knights._sweep.store import Store
from knights._sweep.workers import Workers


def run_passes(
    plan: Plan,
    passes: Iterable[Pass],
    store: Store,
    workers: Workers,
    work: Sequence[float],
    report: Report,
) -> int:
    """Return the count. `work` weights the progress by what each layer will take."""
    done_after = [0.0, *accumulate(work)]
    for base, last, jobs in passes:
        parts = sum(plan.part_count(layer + 1) for layer in range(base, last))
        job_work = (done_after[last] - done_after[base]) / parts
        with store.during_pass(base, last, jobs), closing(workers.run(plan, jobs, store)) as done:
            for count, job in enumerate(done, 1):
                store.finish(job)
                report((done_after[last] - job_work * (len(jobs) - count)) / done_after[-1])
    [answer] = plan.chunks(len(work))
    return gather.only_count(store.load(answer, Pool()))
