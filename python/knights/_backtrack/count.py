"""Counting by backtracking, on one thread or several.

Workers count a slice at a time. One whose branch outlasts a slice sheds part of it, so there is
soon work for every thread. Work that fits in single slices starts no thread.
"""

import threading
from collections.abc import Callable, Iterator

from knights._backtrack.branches import Branch, Outcome, Worker
from knights._backtrack.stack import cell_of
from knights._backtrack.starts import is_hopeless, searched_starts
from knights._model.problem import Problem
from knights._model.symmetry import mirrored_starts
from knights._run.backend import Backend
from knights._run.deadline import Deadline
from knights._run.progress import Report

STEPS_PER_SECOND: dict[Backend, float] = {"compiled": 1e8, "python": 1e6}

_REPORT_SECONDS = 0.05


def count_by_backtracking(
    problem: Problem, *, backend: Backend, threads: int, deadline: Deadline, report: Report
) -> int:
    """The exact count. `report` is given the fraction done, on the calling thread."""
    worker, tally = Worker(problem, backend), _Tally(problem)
    alone = threads == 1 or backend == "python"  # which holds the GIL

    def check_in() -> None:
        deadline.check()
        report(min(tally.done, 1.0))

    while branch := worker.branch or tally.next_branch():
        tally.record(worker.advance(branch))
        if worker.branch and not alone:
            _Crew(problem, tally).finish(worker, threads, check_in)
        check_in()
    return tally.tours


class _Tally:
    """The branches left to count, and what the others came to."""

    def __init__(self, problem: Problem) -> None:
        self.tours = 0
        self.done = 0.0
        self._starts = _whole_branches(problem)
        self._shed: list[Branch] = []  # last in, first out, which keeps it short

    def next_branch(self) -> Branch | None:
        return self._shed.pop() if self._shed else next(self._starts, None)

    def record(self, outcome: Outcome) -> None:
        self.tours += outcome.tours
        self.done += outcome.share_done
        self._shed += outcome.shed


def _whole_branches(problem: Problem) -> Iterator[Branch]:
    board = problem.board
    if problem.start is not None or problem.cycles_once:
        yield Branch((cell_of(board, next(searched_starts(problem))),), 1, 1.0)
        return
    free_squares = problem.size - len(problem.clues) - (problem.end is not None)
    for images in mirrored_starts(problem):
        weight = 0 if is_hopeless(problem, images[0]) else len(images)
        yield Branch((cell_of(board, images[0]),), weight, len(images) / free_squares)


class _Crew:
    """Threads that take branches from one tally until none is left."""

    def __init__(self, problem: Problem, tally: _Tally) -> None:
        self._problem = problem
        self._changed = threading.Condition()  # guards all that follows
        self._tally = tally
        self._busy = 1  # workers that hold a branch, and so may yet shed more; `first` does
        self._stopped = False

    def finish(self, first: Worker, threads: int, check_in: Callable[[], None]) -> None:
        from concurrent.futures import ThreadPoolExecutor, wait

        with ThreadPoolExecutor(threads, thread_name_prefix="knights") as pool:
            try:
                workers = [first, *[None] * (threads - 1)]
                jobs = [pool.submit(self._serve, worker) for worker in workers]
                while wait(jobs, _REPORT_SECONDS).not_done:
                    check_in()
            finally:
                self._stop()
        for job in jobs:
            job.result()

    def _serve(self, worker: Worker | None) -> None:
        try:
            while branch := self._take(worker):
                worker = worker or Worker(self._problem, "compiled")
                outcome = worker.advance(branch)
                with self._changed:
                    self._tally.record(outcome)
                    self._busy -= worker.branch is None
                    self._changed.notify(len(outcome.shed))
        finally:  # either all is counted, or this thread's failure spoils the count
            self._stop()

    def _take(self, worker: Worker | None) -> Branch | None:
        with self._changed:
            while not self._stopped:
                if worker and worker.branch:
                    return worker.branch
                if branch := self._tally.next_branch():
                    self._busy += 1
                    return branch
                if not self._busy:
                    break
                self._changed.wait()
        return None

    def _stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()
