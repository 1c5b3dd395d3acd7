"""The count for each length of a strip. Where they can, the lengths share most of one sweep."""

import functools
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from knights._ask.count import Counter, OnTree, choose_counter, is_parted
from knights._ask.folds import lifts_of
from knights._errors import LimitError
from knights._model.cycles import CycleGraph, cycle_graph
from knights._model.folding import symmetric_tasks
from knights._model.problem import Problem
from knights._model.symmetry import Symmetry
from knights._model.task import Task
from knights._run.progress import Progress, Report, part_of, reporting
from knights._run.settings import Cost, Settings
from knights._sweep import IrregularError

if TYPE_CHECKING:
    from knights._sweep.trees import Grove

# The problem for each number of columns; None if that is too few for what is asked of its tours.
Strips: TypeAlias = Callable[[int], Problem | None]

FEWEST_SQUARES = 30  # Smaller boards are counted sooner than a tree is planned.
FEWEST_MEMBERS = 3
PERIODS = (1, 2, 4)  # columns, after which the colours and the folds may be as they were


def count_by_length(
    strips: Strips, lengths: range, settings: Settings, progress: Progress
) -> Generator[tuple[int, int], None, None]:
    longest = strips(lengths[-1])
    assert longest is not None
    with ExitStack() as stack:
        title = f"{longest}, and of every shorter board"
        report = stack.enter_context(reporting(progress, title))
        shared: dict[int, dict[Symmetry | None, Counter]] = {}
        can_share = settings.backend == "compiled" and settings.method != "backtrack"
        if can_share and not is_parted(settings) and not longest.clues:
            from knights._sweep.trees import Grove  # It needs the compiled core.

            grove = stack.enter_context(Grove(settings))
            shared = _shared(strips, _regular(longest, lengths), grove, settings)
            if shared and settings.announce:
                settings.announce(grove.seconds)
        for length in lengths:
            settings.deadline.check()
            first, last = ((done / lengths[-1]) ** 2 for done in (length - 1, length))
            count, own = 0, settings.within(f"length-{length}")
            if (problem := strips(length)) is not None:
                counter = choose_counter(problem.task(), own, shared.pop(length, None))
                count = counter.count(part_of(report, first, last))
            report(last)
            yield length, count


def _regular(longest: Problem, lengths: range) -> range:
    """The lengths whose far end is clear of every square that is named."""
    board = longest.board
    moves = (square for move in (*longest.using, *longest.avoiding) for square in move)
    named = [*board.holes, *moves, *filter(None, (longest.start, longest.end))]
    clear = max((col for _, col in named), default=0) + 2 * max(map(max, board.leapers)) + 2
    if longest.symmetry or longest.distinct:  # A fold is half as long.
        clear *= 2
    return range(
        max(lengths.start, clear, board.rows + 1, FEWEST_SQUARES // board.rows), lengths.stop
    )


def _shared(
    strips: Strips, lengths: range, grove: "Grove", settings: Settings
) -> dict[int, dict[Symmetry | None, Counter]]:
    """By length and symmetry; none if they would not fit in memory, or not be quicker."""

    def task_for(symmetry: Symmetry | None, length: int) -> Task:
        problem = strips(length)
        assert problem is not None
        return problem.task()._replace(symmetry=symmetry, distinct=False)

    if len(lengths) < FEWEST_MEMBERS:
        return {}
    longest = strips(lengths[-1])
    assert longest is not None
    symmetries = {longest.symmetry}
    if longest.distinct:
        symmetries.update(part.symmetry for part, _ in symmetric_tasks(longest.task()))
    shared: dict[int, dict[Symmetry | None, Counter]] = defaultdict(dict)
    with suppress(LimitError):
        for symmetry in sorted(symmetries, key=str):
            for length, member in _members(partial(task_for, symmetry), lengths, grove, settings):
                shared[length][symmetry] = member
        middle = lengths[len(lengths) // 2 :][:2]
        problems = filter(None, map(strips, middle))
        alone = sum(choose_counter(problem.task(), settings).cost.seconds for problem in problems)
        if shared and grove.seconds < alone / 2 * len(lengths):
            return shared
    grove.fell()
    return {}


def _members(
    task_for: Callable[[int], Task], lengths: range, grove: "Grove", settings: Settings
) -> Iterator[tuple[int, OnTree]]:
    """By the shortest period in which the sweeps repeat; none if they do not."""
    for period in PERIODS:
        families = [lengths[first::period] for first in range(period)]
        with suppress(IrregularError), grove.tentatively():
            counters = [_family(task_for, own, grove, settings) for own in families]
            break
    else:
        return
    for own, count in zip(families, counters, strict=True):
        for member, length in enumerate(own):
            cost = Cost(grove.seconds / len(lengths))
            yield (
                length,
                OnTree(partial(count, member), partial(task_for, length), grove, settings, cost),
            )


def _family(
    task_for: Callable[[int], Task], lengths: range, grove: "Grove", settings: Settings
) -> Callable[[int, Report], int]:
    """Counts any of these lengths, by its place among them."""
    from knights._sweep.trees import by_length, checked_members

    def plant(graph_of: Callable[[int], CycleGraph]) -> Callable[[int, Report], int]:
        shape = partial(by_length, graph_of, len(lengths))
        return grove.plant(graph_of(len(lengths) - 1), shape).count

    if len(lengths) < FEWEST_MEMBERS:
        raise IrregularError
    tasks = {member: task_for(lengths[member]) for member in checked_members(len(lengths))}
    if not tasks[0].symmetry:
        return plant(lambda member: cycle_graph(tasks[member], settings.allowance()))
    lifted = {member: lifts_of(task, settings) for member, task in tasks.items()}
    if len({tuple((it.name, it.most_odd is None) for it in own) for own in lifted.values()}) > 1:
        raise IrregularError
    folds = lifted[len(lengths) - 1]

    @functools.cache
    def series(fold: int, weight: int) -> Callable[[int, Report], int]:
        return plant(lambda member: lifted[member][fold].graph(weight))

    def count_with(member: int, fold: int, weight: int, report: Report) -> int:
        return series(fold, weight)(member, report)

    def count(member: int, report: Report) -> int:
        total = 0
        for fold, lifts in enumerate(folds):
            part = part_of(report, fold / len(folds), (fold + 1) / len(folds))
            total += lifts.count(partial(count_with, member, fold), part)
        return total

    for fold in range(len(folds)):
        series(fold, 1)
    return count
