"""Counting by backtracking, on one thread or several.

Counters count a slice at a time. One whose branch outlasts a slice sheds part of it, so there is
soon work for every thread. Work that fits in single slices starts no thread.
"""

import threading
from collections.abc import Callable, Iterable, Iterator

from knights._backtrack.branches import Branch, BranchCounter, Outcome
from knights._model.graph import GraphProblem
from knights._run.backend import Backend
from knights._run.deadline import Deadline
from knights._run.progress import Report

STEPS_PER_SECOND: dict[Backend, float] = {"compiled": 1e8, "python": 1e6}

_REPORT_SECONDS = 0.05


def count_tours(
    problem: GraphProblem,
    alike_starts: Iterable[list[int]],
    backend: Backend,
    threads: int,
    deadline: Deadline,
    report: Report,
) -> int:
    """The exact count. `report` is given the fraction done, on the calling thread.

    `alike_starts` has every vertex that is neither a clue nor the end, in sets that begin equally
    many tours. It is read only if the start is open.
    """
    counter, tally = BranchCounter(problem, backend), _Tally(_roots(problem, alike_starts))
    alone = threads == 1 or backend == "python"  # the fallback holds the GIL

    def check_in() -> None:
        deadline.check()
        report(min(tally.done, 1.0))

    while branch := counter.branch or tally.next_branch():
        tally.record(counter.advance(branch))
        if counter.branch and not alone:
            _Crew(problem, tally).finish(counter, threads, check_in)
        check_in()
    return tally.tours


class _Tally:
    """The branches left to count, and what the others came to."""

    def __init__(self, roots: Iterator[Branch]) -> None:
        self.tours = 0
        self.done = 0.0
        self._roots = roots
        self._shed: list[Branch] = []  # last in, first out, which keeps it short

    def next_branch(self) -> Branch | None:
        return self._shed.pop() if self._shed else next(self._roots, None)

    def record(self, outcome: Outcome) -> None:
        self.tours += outcome.tours
        self.done += outcome.share_done
        self._shed += outcome.shed


def _roots(problem: GraphProblem, alike_starts: Iterable[list[int]]) -> Iterator[Branch]:
    if problem.start is not None or problem.cycles_once:
        yield Branch((next(problem.searched_starts()),), 1, 1.0)
        return
    for starts in alike_starts:
        weight = 0 if problem.is_hopeless(starts[0]) else len(starts)
        yield Branch((starts[0],), weight, len(starts) / (problem.size - len(problem.given())))


class _Crew:
    """Threads that take branches from one tally until none is left."""

    def __init__(self, problem: GraphProblem, tally: _Tally) -> None:
        self._problem = problem
        self._changed = threading.Condition()  # guards all that follows
        self._tally = tally
        self._busy = 1  # counters that hold a branch, and so may yet shed more
        self._stopped = False

    def finish(self, first: BranchCounter, threads: int, check_in: Callable[[], None]) -> None:
        from concurrent.futures import ThreadPoolExecutor, wait

        with ThreadPoolExecutor(threads, thread_name_prefix="knights") as pool:
            try:
                counters = [first, *[None] * (threads - 1)]
                futures = [pool.submit(self._serve, counter) for counter in counters]
                while wait(futures, _REPORT_SECONDS).not_done:
                    check_in()
            finally:
                self._stop()
        for future in futures:
            future.result()

    def _serve(self, counter: BranchCounter | None) -> None:
        try:
            while branch := self._take(counter):
                counter = counter or BranchCounter(self._problem, "compiled")
                outcome = counter.advance(branch)
                with self._changed:
                    self._tally.record(outcome)
                    self._busy -= counter.branch is None
                    self._changed.notify(len(outcome.shed))
        finally:  # either all is counted, or this thread's failure spoils the count
            self._stop()

    def _take(self, counter: BranchCounter | None) -> Branch | None:
        with self._changed:
            while not self._stopped:
                if counter and counter.branch:
                    return counter.branch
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
