"""How many tours there are, and the choice of a method, which tables and samples follow too."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias

from knights._ask.folds import FoldSweep, lifts_of
from knights._backtrack.count import STEPS_PER_SECOND, count_by_searching
from knights._backtrack.estimate import estimate_steps
from knights._backtrack.stack import refusal
from knights._errors import InputError, LimitError
from knights._model.cycles import CycleGraph, cycle_graph
from knights._model.folding import symmetric_tasks
from knights._model.symmetry import Symmetry
from knights._model.task import Remainder, Task, without_clues
from knights._proofs import find_obstacle
from knights._run.machine import ALLOW_MORE, NEGLIGIBLE_BYTES, show_seconds
from knights._run.progress import Meter, Progress, Report, reporting
from knights._run.settings import Cost, RefusalError, Settings
from knights._sweep import Sweep, prepare_sweep

if TYPE_CHECKING:
    from knights._sweep.trees import Grove

# So few vertices are searched sooner than a sweep is planned or a search estimated.
TINY_IF_SPARSE = {"compiled": 28, "python": 12}
TINY = 6  # even with every edge
QUICK_SECONDS = 0.2  # a sweep this short is not worth a second estimate
LEAST_SECONDS = 1e-3  # that any count takes
SEARCH_MARGIN = 2  # in favour of the sweep, whose estimate is the surer
LONGEST_SEARCH_SECONDS = 3600
MOST_ESTIMATED = 400  # vertices; in larger graphs, probes die too early to tell a search's size
STACK_VERTEX_BYTES = 380


class Counter(Protocol):
    """One method, ready to count one task."""

    @property
    def cost(self) -> Cost: ...

    def count(self, report: Report) -> int: ...


AtHand: TypeAlias = Mapping[Symmetry | None, Counter] | None


def count_task(task: Task, settings: Settings, progress: Progress) -> int:
    with reporting(progress, task) as report:
        count = choose_counter(task, settings).count(report)
        report(1.0)
    return count


def choose_counter(task: Task, settings: Settings, at_hand: AtHand = None) -> Counter:
    """The method asked for, or else the cheaper one.

    Counters may be `at_hand` for the task with some symmetry, or with none, and not `distinct`.
    """
    if at_hand and not task.distinct and task.symmetry in at_hand:
        return at_hand[task.symmetry]
    rest = without_clues(task)
    sweep_only = settings.method == "sweep" or is_parted(settings)
    if sweep_only and rest is None:
        raise InputError(
            "the sweep knows no step numbers, so it can use clues only for the first steps and "
            "the last, with no gap; count with method 'backtrack' or 'auto', "
            "and no workdir or executor"
        )
    if find_obstacle(task):
        return Known(0)
    if task.symmetry or task.distinct:
        return Symmetric(task, settings, at_hand or {})
    search = Backtracking(task, settings)
    if rest is None:
        return search if settings.method == "backtrack" else _unless_endless(search)
    if task.clues and find_obstacle(rest.task):
        return Known(0)
    if rest.task.size == 1:
        return Known(1)
    if sweep_only:
        return _sweeping(rest, settings)
    if settings.method == "backtrack" or _is_tiny(rest.task, settings):
        return search
    return _cheaper(search, rest)


def count_in_turn(counters: Sequence[Counter], report: Report) -> list[int]:
    """Each has a part of the progress, by its cost."""
    seconds = [counter.cost.seconds + LEAST_SECONDS for counter in counters]
    parts = map(Meter(report, 0, sum(seconds)).next_part, seconds)
    return [counter.count(part) for counter, part in zip(counters, parts, strict=True)]


def is_parted(settings: Settings) -> bool:
    """Whether the work is to be kept in a folder, or sent to an executor, part by part."""
    return settings.workdir is not None or settings.executor is not None


@contextmanager
def own_folder(
    settings: Settings, title: str, record: dict[str, object], table: bool = False
) -> Iterator[None]:
    """Hold any work folder for several counts, each of which has a folder `within` it."""
    if settings.workdir is None:
        yield
        return
    from knights._sweep.folder import WorkFolder  # It needs the compiled core.

    with WorkFolder(settings.workdir, title, record, table=table) as folder:
        folder.claim()
        yield


class Known(NamedTuple):
    """A count that needs no work."""

    answer: int
    cost: Cost = Cost(0)

    def count(self, report: Report) -> int:
        return self.answer


class Sweeping(NamedTuple):
    rest: Remainder
    graph: CycleGraph  # of the rest
    sweep: Sweep

    @property
    def cost(self) -> Cost:
        return self.sweep.cost()

    def count(self, report: Report) -> int:
        return self.sweep.count(report)


class OnTree(NamedTuple):
    """A count on a tree. If the shared sweeps fail, it and the later ones are made singly."""

    shared: Callable[[Report], int]
    task: Callable[[], Task]
    grove: "Grove"
    settings: Settings
    cost: Cost

    def count(self, report: Report) -> int:
        if not self.grove.is_felled:
            with suppress(LimitError, MemoryError):
                return self.shared(report)
            self.grove.fell()
        return choose_counter(self.task(), self.settings).count(report)


class Backtracking(NamedTuple):
    task: Task
    settings: Settings

    @property
    def cost(self) -> Cost:
        return Cost(LEAST_SECONDS if _is_tiny(*self) else self.seconds())

    def seconds(self, enough: float = math.inf) -> float:
        """The estimate for one thread, which is rough once it is past `enough`."""
        backend, deadline = self.settings.backend, self.settings.deadline
        speed = STEPS_PER_SECOND[backend]
        return estimate_steps(self.task, backend, deadline, enough * speed) / speed

    def takes_less(self, seconds: float) -> bool:
        return self.seconds(seconds) < seconds

    @property
    def patience(self) -> float:
        """The longest search that "auto" starts, in seconds of one thread."""
        return LONGEST_SEARCH_SECONDS * self.settings.threads

    def count(self, report: Report) -> int:
        task, settings = self
        if settings.announce and TINY_IF_SPARSE[settings.backend] < task.size <= MOST_ESTIMATED:
            settings.announce(self.seconds())
        threads = self._threads_that_fit()
        return count_by_searching(task, settings.backend, threads, settings.deadline, report)

    def _threads_that_fit(self) -> int:
        """Each thread has a stack of its own, which matters only on a vast board."""
        settings, need = self.settings, STACK_VERTEX_BYTES * self.task.size
        if need < NEGLIGIBLE_BYTES:
            return settings.threads
        allowance = settings.allowance()
        allowance.require(f"searching the {self.task}", need, ALLOW_MORE)
        return min(settings.threads, allowance.room // need)


class Symmetric:
    """A task with `symmetry` or `distinct`, as a sum of other counts.

    By Burnside's lemma, the number of classes is the mean number of diagrams that a symmetry leaves
    unchanged, where the identity is one of the symmetries.
    """

    def __init__(
        self, task: Task, settings: Settings, at_hand: Mapping[Symmetry | None, Counter]
    ) -> None:
        if settings.method == "backtrack":
            raise InputError("symmetric and distinct tours are counted only by the sweep")
        self._task, self._settings = task, settings
        parts = list(symmetric_tasks(task)) if task.distinct else [(task, 1)]
        self._terms: list[tuple[Counter, int]] = []
        for part, times in parts:
            if part.symmetry and part.symmetry in at_hand:
                self._terms.append((at_hand[part.symmetry], times))
            elif part.symmetry:
                self._terms += [(FoldSweep(it, settings), times) for it in lifts_of(part, settings)]
        self._divisor = 1
        if task.distinct:
            plain = choose_counter(task._replace(distinct=False), settings.within("all"), at_hand)
            idle = sum(times for part, times in parts if not part.symmetry)  # that move no vertex
            self._terms.append((plain, 1 + idle))
            tours_each = 1 if task.closed or task.size == 1 else 2  # of a diagram
            self._divisor = tours_each * (1 + sum(times for _, times in parts))

    @property
    def cost(self) -> Cost:
        return Cost.in_turn([counter.cost for counter, _ in self._terms])

    def count(self, report: Report) -> int:
        with own_folder(self._settings, str(self._task), self._task.as_json()):
            counts = count_in_turn([counter for counter, _ in self._terms], report)
        terms = zip(counts, self._terms, strict=True)
        return sum(count * times for count, (_, times) in terms) // self._divisor


def _is_tiny(task: Task, settings: Settings) -> bool:
    return task.size <= (TINY_IF_SPARSE[settings.backend] if task.graph.is_sparse else TINY)


def _sweeping(rest: Remainder, settings: Settings) -> Sweeping:
    graph = cycle_graph(rest.task, settings.allowance())
    return Sweeping(rest, graph, prepare_sweep(graph, settings))


def _cheaper(search: Backtracking, rest: Remainder) -> Counter:
    """That search, or a sweep of what its clues leave."""
    task, settings = search
    sweeping = None
    try:
        sweeping = _sweeping(rest, settings)
        seconds = sweeping.cost.seconds
    except LimitError as error:
        # Clues may leave few enough tours to search for, on a board of any size.
        if (task.clues or task.size <= MOST_ESTIMATED) and search.takes_less(search.patience):
            return search
        if sweeping and isinstance(error, RefusalError):
            return sweeping  # It refuses in its turn, with the figure for what it is asked.
        raise
    search = Backtracking(rest.task, settings)
    if seconds > QUICK_SECONDS and rest.task.size <= MOST_ESTIMATED:
        return search if search.takes_less(seconds / SEARCH_MARGIN) else sweeping
    return sweeping


def _unless_endless(search: Backtracking) -> Backtracking:
    if error := refusal(search.task.graph):
        raise error
    if (seconds := search.seconds()) > search.patience:
        raise RefusalError(
            f"scattered clues need backtracking, which would take about "
            f"{show_seconds(seconds / search.settings.threads)} here. Give more clues, or ask for "
            "method='backtrack' (--method backtrack) to start it anyway",
            Cost(seconds),
        )
    return search
