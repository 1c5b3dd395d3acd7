import itertools
import random
import threading

import pytest
from hypothesis import given, settings

import oracle
from knights import Board, Search, SearchTimeout, count_tours, iter_tours
from knights._api.arguments import make_problem
from knights._backtrack import stack
from knights._backtrack.count import BranchCounter, count_by_searching
from knights._backtrack.estimate import estimate_steps
from knights._run.deadline import Deadline
from problems import larger_problem, problems

pytestmark = pytest.mark.kernel


def count(
    board, backend="compiled", threads=1, timeout=None, report=lambda done: None, **arguments
):
    task = make_problem(board, **arguments).task()
    return count_by_searching(task, backend, threads, Deadline(timeout), report)


@settings(max_examples=200)
@given(problems())
def test_small_counts_match_the_definition(arguments):
    expected = len(oracle.all_tours(**arguments))
    assert count(**arguments) == count(**arguments, backend="python") == expected


@pytest.mark.parametrize("seed", range(25))
def test_the_endgame_counts_what_the_stack_lists(seed, monkeypatch):
    arguments = larger_problem(seed)
    listed = sum(1 for _ in iter_tours(**arguments))
    assert count(**arguments) == listed
    monkeypatch.setitem(stack._SLICE_WORK, "compiled", 5)  # so that every branch is split
    assert count(**arguments, threads=3) == listed
    if listed < 2000:
        assert count(**arguments, backend="python") == listed


# OEIS A165134, A001230 and A070030.
@pytest.mark.parametrize(
    ("board", "closed", "published"),
    [(5, False, 1728), (6, False, 6_637_920), (6, True, 9862), ((3, 16), True, 15_424)],
)
def test_published_counts(board, closed, published):
    assert count(board, closed=closed, threads=2) == published


@pytest.mark.parametrize("threads", range(1, 17))
def test_the_number_of_threads_changes_nothing(threads):
    assert count(6, start=(1, 1), threads=threads) == 173_402


@pytest.mark.parametrize("workers", [1, 4])
def test_progress_rises_to_the_whole_on_the_calling_thread(workers):
    reports = []
    count(
        6,
        start=(0, 0),
        threads=workers,
        report=lambda done: reports.append((done, threading.get_ident())),
    )
    fractions, threads = zip(*reports, strict=True)
    assert set(threads) == {threading.get_ident()}
    assert list(fractions) == sorted(fractions)
    assert fractions[-1] == pytest.approx(1)


def test_a_thread_that_fails_spoils_the_count(monkeypatch):
    advance, calls = BranchCounter.advance, itertools.count()

    def failing(worker, branch):
        if next(calls) == 5:
            raise MemoryError
        return advance(worker, branch)

    monkeypatch.setattr(BranchCounter, "advance", failing)
    with pytest.raises(MemoryError):
        count(6, threads=3)


def test_tiny_work_starts_no_thread(monkeypatch):
    monkeypatch.delattr(threading.Thread, "start")
    assert count(5, start=(0, 0), threads=8) == 304


def test_a_time_out_stops_every_thread(backend):
    before = threading.active_count()
    with pytest.raises(SearchTimeout):
        count(8, backend=backend, threads=4, timeout=0.05)
    assert threading.active_count() == before


@pytest.mark.parametrize(("board", "start"), [((5, 6), (0, 0)), (5, None), ((3, 13), (0, 0))])
def test_the_estimate_is_within_a_small_factor(board, start):
    search = Search(board, start, order="fixed")
    while search.next_tour():
        pass
    steps = search.stats.pushes + search.stats.pops
    assert (
        steps / 10
        < estimate_steps(make_problem(board, start).task(), "compiled", Deadline())
        < 10 * steps
    )


@pytest.mark.parametrize("board", [Board(8), Board(3, 500), Board(4, 400), Board(40)])
def test_endless_searches_are_seen_to_be_endless(board, backend):
    assert estimate_steps(make_problem(board, (0, 0)).task(), backend, Deadline()) > 1e13


@pytest.mark.parametrize("seed", range(6))
def test_a_puzzle_is_counted_and_not_refused_as_endless(seed):
    chance = random.Random(seed)
    path = list(Search(8, chance.choice(oracle.squares(Board(8)))).next_tour())
    clues = dict(chance.sample(list(enumerate(path, 1)), 16))
    solutions = [list(tour) for tour in iter_tours(8, clues=clues)]
    assert path in solutions
    assert count_tours(8, clues=clues) == len(solutions)


def test_the_estimate_finds_the_few_starts_that_a_clue_leaves():
    assert estimate_steps(make_problem(50, clues={2: (0, 1)}).task(), "compiled", Deadline()) > 1e13
