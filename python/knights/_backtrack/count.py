"""Counting by backtracking, on one thread or several.

The count is cut into *branches*, which any number of threads can count in any order.
Counters count a slice at a time. One whose branch outlasts a slice sheds part of it, so there is
soon work for every thread. Work that fits in single slices starts no thread.
"""

import threading
from collections.abc import Callable, Iterator
from typing import NamedTuple

from knights._backtrack.stack import counting_stack, is_spent, pop_to, slice_work
from knights._model.task import Task
from knights._proofs import is_hopeless
from knights._run.backend import Backend
from knights._run.deadline import Deadline
from knights._run.progress import Report

STEPS_PER_SECOND: dict[Backend, float] = {"compiled": 1e8, "python": 1e6}

_REPORT_SECONDS = 0.05


def count_by_searching(
    task: Task, backend: Backend, threads: int, deadline: Deadline, report: Report
) -> int:
    """The exact count. `report` is given the fraction done, on the calling thread."""
    counter, tally = BranchCounter(task, backend), _Tally(_roots(task))
    alone = threads == 1 or backend == "python"  # the fallback holds the GIL

    def check_in() -> None:
        deadline.check()
        report(min(tally.done, 1.0))

    while branch := counter.branch or tally.next_branch():
        tally.record(counter.advance(branch))
        if counter.branch and not alone:
            _Crew(task, tally).finish(counter, threads, check_in)
        check_in()
    return tally.tours


class Branch(NamedTuple):
    """The tours that begin with `vertices`."""

    vertices: tuple[int, ...]
    weight: int  # how many times each counts, with those alike; 0 if it is known to be empty
    share: float  # of the whole work, as a guess


class Outcome(NamedTuple):
    """What one slice of work came to."""

    tours: int
    share_done: float
    shed: list[Branch]  # parts that the counter has left to others


class BranchCounter:
    """Counts one branch at a time, on a stack of its own."""

    def __init__(self, task: Task, backend: Backend) -> None:
        self._stack = counting_stack(task, backend)
        self._slice = slice_work(task.graph, backend)
        self.branch: Branch | None = None  # the part of its last branch that is left to it

    def advance(self, branch: Branch) -> Outcome:
        """Do a slice of work on `branch`, which is `self.branch` if there is one."""
        if not branch.weight:
            return Outcome(0, branch.share, [])
        stack, tours_before = self._stack, self._stack.tours
        if self.branch is None:
            pop_to(stack, 0)
            for vertex in branch.vertices:
                stack.push(vertex)
        stack.count(len(branch.vertices), self._slice)
        tours = (stack.tours - tours_before) * branch.weight
        if is_spent(stack, len(branch.vertices)):
            self.branch = None
            return Outcome(tours, branch.share, [])
        return self._shed(branch, tours)

    def _shed(self, branch: Branch, tours: int) -> Outcome:
        """Give up the untried moves nearest the root, and keep the one that is being tried."""
        stack, vertices, share = self._stack, list(branch.vertices), branch.share
        done = 0.0
        shed: list[Branch] = []
        while not shed and len(vertices) < stack.depth:
            tried, untried = stack.tried_at(len(vertices)), stack.untried_at(len(vertices))
            share /= len(tried) + len(untried)
            done += share * len(tried)
            kept = stack.vertex_at(len(vertices) + 1)
            shed = [
                Branch((*vertices, vertex), branch.weight, share)
                for vertex in untried
                if vertex != kept
            ]
            vertices.append(kept)
        self.branch = Branch(tuple(vertices), branch.weight, share)
        return Outcome(tours, done, shed)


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


def _roots(task: Task) -> Iterator[Branch]:
    """One search from each set of starts that are mirror images."""
    if task.start is not None or task.cycles_once:
        yield Branch((next(task.searched_starts()),), 1, 1.0)
        return
    classes = task.alike_starts()
    every = sum(map(len, classes))
    for starts in classes:
        weight = 0 if is_hopeless(task, starts[0]) else len(starts)
        yield Branch((starts[0],), weight, len(starts) / every)


class _Crew:
    """Threads that take branches from one tally until none is left."""

    def __init__(self, task: Task, tally: _Tally) -> None:
        self._task = task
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
                counter = counter or BranchCounter(self._task, "compiled")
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
