"""`find_tour` on small boards, holes, other leapers and clues, and each of its methods alone."""

import functools
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings

import oracle
from knights import Board, InputError, LimitError, NoTourError, SearchTimeout, find_tour, iter_tours
from knights._api.arguments import make_problem
from knights._api.search import BoardSearch
from knights._ask import find as ladder
from knights._backtrack.driver import Backtracker
from knights._finders.merging import make_circuit
from knights._finders.race import Context, backtrack, first_tour, keep_restarting, race
from knights._finders.sat import solve_by_sat
from knights._proofs import find_obstacle
from knights._run.deadline import Deadline
from problems import problems

pytestmark = pytest.mark.kernel


@pytest.fixture(params=["with sat", "without sat"])
def extra(request, monkeypatch):
    if request.param == "with sat":
        pytest.importorskip("pysat")
    else:
        monkeypatch.setitem(sys.modules, "pysat", None)


def checked(board, seed=None, backend="auto", **wishes):
    """The tour found, which the oracle has checked, or None if there is said to be none."""
    try:
        tour = find_tour(board, seed=seed, backend=backend, timeout=60, **wishes)
    except NoTourError:
        return None
    assert oracle.is_tour(board, tour, **wishes)
    return tour


def alone(racer, problem, seed=0):
    task = problem.task()
    path = first_tour(racer(task, Context(seed, Deadline(60), "compiled")))
    return [*map(task.graph.square, path.tolist())]


def by_sat(problem):
    return alone(lambda task, context: solve_by_sat(task, make_circuit(task), context), problem)


def never_decides(*_):
    while True:
        yield 0.001


def withdraw(monkeypatch, *methods):
    for method in methods:
        monkeypatch.setattr(ladder, method, never_decides)


def planted_clues(side, count, seed):
    planted = list(find_tour(side, seed=seed))
    return {step + 1: planted[step] for step in random.Random(seed).sample(range(side**2), count)}


def holed(rows, cols, pairs, seed):
    """A board that lacks some random pairs of squares, one of each colour."""
    chance = random.Random(seed)
    cells = list(product(range(rows), range(cols)))
    by_colour = [[cell for cell in cells if sum(cell) % 2 == colour] for colour in (0, 1)]
    return Board(rows, cols, holes=[c for cells in by_colour for c in chance.sample(cells, pairs)])


@settings(max_examples=200)
@given(problems())
def test_agrees_with_brute_force_on_both_back_ends(wishes):
    tour = checked(**wishes, backend="compiled")
    assert (tour is not None) == bool(oracle.all_tours(**wishes))
    assert tour == checked(**wishes, backend="python")


@settings(max_examples=100)
@given(problems())
def test_each_exact_method_agrees_with_brute_force(wishes):
    pytest.importorskip("pysat")
    problem = make_problem(**wishes)
    tours = oracle.all_tours(**wishes)
    if problem.size == 1 or find_obstacle(problem.task()):
        return
    restarts = [functools.partial(alone, keep_restarting, seed=seed) for seed in range(8)]
    for method in by_sat, functools.partial(alone, backtrack), *restarts:
        if tours:
            assert oracle.is_tour(path=method(problem), **wishes)
        else:
            with pytest.raises(NoTourError):
                method(problem)


@pytest.mark.parametrize("shape", [(3, 4), (7, 3), (3, 8), (4, 5), (5, 5)])
def test_every_pair_of_ends_agrees_with_listing(shape):
    board = Board(*shape)
    possible = {(tour.start, tour.end) for tour in iter_tours(board)}
    for start, end in combinations(oracle.squares(board), 2):
        assert bool(checked(board, start=start, end=end)) == ((start, end) in possible)


@pytest.mark.parametrize("shape", [(6, 6), (7, 7)])
def test_only_colours_limit_the_ends_on_a_wide_board(shape):
    board = Board(*shape)
    for start, end in combinations(oracle.squares(board), 2):
        colours = sorted(sum(square) % 2 for square in (start, end))
        allowed = colours == ([0, 0] if board.rows % 2 else [0, 1])
        assert bool(checked(board, start=start, end=end)) == allowed


def test_the_solver_and_the_ladder_agree_on_boards_with_many_holes():
    pytest.importorskip("pysat")
    outcomes = set()
    for seed in range(300):
        board = holed(8, 9, 4, seed)
        problem = make_problem(board, closed=seed % 2 == 0)
        if not find_obstacle(problem.task()):
            tour = checked(board, closed=problem.closed)
            outcomes.add(tour is None)
            if tour is None:
                with pytest.raises(NoTourError):
                    by_sat(problem)
            else:
                assert oracle.is_tour(board, by_sat(problem), closed=problem.closed)
    assert outcomes == {False, True}


@pytest.mark.parametrize(
    ("board", "closed"),
    [
        (Board(10, leaper=(1, 4)), True),
        (Board(10, leaper=(2, 3)), True),
        (Board(14, leaper=(3, 4)), True),
        (Board(31, leaper=(0, 1)), False),
        (Board(3, 100), True),
        (Board(3, 1001, holes=["a1"]), False),
        (holed(40, 40, 12, seed=1), False),
    ],
)
def test_other_boards_give_the_same_tour_on_both_back_ends(board, closed):
    tour = checked(board, closed=closed, seed=7, backend="compiled")
    assert tour is not None
    assert tour == checked(board, closed=closed, seed=7, backend="python")


@pytest.mark.parametrize(
    ("board", "wishes", "words"),
    [
        (5, {"closed": True}, "every move changes colour"),
        (Board(8, leaper=(2, 3)), {}, "there is no way to give every square two moves"),
        (
            6,
            {"clues": {1: "a1", 2: "b3", 3: "d4", 4: "e6", 5: "c5", 6: "e4", 7: "d2"}},
            "the given steps leave the other squares with no tour: a6",
        ),
        (Board(8, leaper=(2, 3)), {"clues": {9: "d4"}}, "at their steps, there is no way"),
        ((3, 2001), {"start": (0, 2), "end": (1, 3)}, "forced moves"),
        ((3, 8), {"start": (1, 2)}, "exhaustive search"),
    ],
)
def test_reasons(board, wishes, words, extra):
    with pytest.raises(NoTourError, match=words) as caught:
        find_tour(board, **wishes, timeout=60)
    assert words in caught.value.reason


def test_a_count_of_zero_settles_a_narrow_board(backend, monkeypatch):
    withdraw(monkeypatch, "backtrack", "keep_restarting")  # they might get there first
    monkeypatch.setitem(sys.modules, "pysat", None)
    with pytest.raises(NoTourError, match="comes to 0"):
        find_tour((3, 8), start=(1, 2), timeout=60, backend=backend)


@pytest.mark.parametrize("namesake", ["pysat.py", "pysat/__init__.py"])
def test_another_package_named_pysat_is_left_alone(namesake, tmp_path, monkeypatch):
    (tmp_path / namesake).parent.mkdir(exist_ok=True)
    (tmp_path / namesake).write_text("raise AssertionError('it was imported')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "pysat", raising=False)
    monkeypatch.delitem(sys.modules, "pysat.solvers", raising=False)

    def give_up(racers):
        raise SearchTimeout

    monkeypatch.setattr(ladder, "race", give_up)
    with pytest.raises(SearchTimeout, match=r"knights\[sat\]"):
        find_tour(8, clues={1: "a1", 30: "d5"})


def test_methods_share_the_time_as_asked():
    spent = {"long turns": 0, "short turns": 0}

    def method(name, seconds):
        while spent[name] < 600:
            spent[name] += seconds
            yield seconds
        yield np.array([len(name)])

    methods = [(method("long turns", 10), 1), (iter(()), 5), (method("short turns", 1), 3)]
    assert first_tour(race(methods)) == len("short turns")
    assert 200 <= spent["long turns"] <= 210


def test_finding_does_little_more_work_than_listing(monkeypatch):
    clues = planted_clues(10, 12, seed=10)
    listing = BoardSearch(make_problem(10, clues=clues), "warnsdorff", "compiled")
    first = listing.next_tour()
    assert listing.stats.pops > 1000, "the puzzle should take many turns"
    searches, begin = [], Backtracker.__init__

    def recorded(search, *arguments, **options):
        searches.append(search)
        begin(search, *arguments, **options)

    monkeypatch.setattr(Backtracker, "__init__", recorded)
    monkeypatch.setitem(sys.modules, "pysat", None)
    assert checked(Board(10), clues=clues)
    assert sum(search.stack.work for search in searches) < 2 * listing.stack.work

    withdraw(monkeypatch, "keep_restarting")
    assert find_tour(10, clues=clues) == first


@pytest.mark.parametrize("seed", range(3))
def test_a_long_contest_ends_alike_on_both_back_ends(seed, monkeypatch):
    monkeypatch.setattr("knights._finders.race._LAP_WORK", 1)
    wishes = {"board": Board(8), "clues": planted_clues(8, 8, seed), "seed": seed}
    assert checked(**wishes, backend="compiled") == checked(**wishes, backend="python")


@pytest.mark.parametrize("board", [Board(8), Board(40), Board(9, holes=["a1"])])
def test_seeds_give_different_tours_repeatably(board):
    seeds = [None, 0, 1, np.int64(2), 10**40]
    tours = [checked(board, seed) for seed in seeds]
    assert len(set(tours)) == len(seeds)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(functools.partial(checked, board), seeds)) == tours


@pytest.mark.parametrize("count", [1, 3, 6, 10, 20])
def test_scattered_clues(count, extra):
    assert checked(Board(8), clues=planted_clues(8, count, seed=count))


@pytest.mark.parametrize("closed", [False, True])
def test_a_half_played_game_on_a_large_board_is_finished(closed, extra):
    played = list(find_tour(50, closed=True))[:1200]
    assert checked(Board(50), closed=closed, clues=dict(enumerate(played, 1)), seed=5)


@pytest.mark.parametrize("seed", [-1, 1.5, True, "7"])
def test_bad_seeds(seed):
    with pytest.raises(InputError, match="seed must be a whole number"):
        find_tour(8, seed=seed)


@pytest.mark.parametrize("board", [Board(10**5), Board(5000, holes=[(9, 9)])])
def test_boards_past_a_limit_are_refused(board):
    with pytest.raises(LimitError, match="the limit for"):
        find_tour(board)


def test_a_board_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr(ladder, "free_memory", lambda: 10**9)
    with pytest.raises(LimitError, match=r"needs about 3\.73 GiB"):
        find_tour(20_000)


@pytest.mark.parametrize("board", [Board(1000), Board(100, holes=[(9, 9)])])
def test_time_outs(board, backend):
    with pytest.raises(SearchTimeout):
        find_tour(board, timeout=0, backend=backend)


def test_a_time_out_names_the_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pysat", None)
    monkeypatch.setattr(ladder, "race", lambda _: Deadline(0).check())
    with pytest.raises(SearchTimeout, match=r"knights\[sat\]"):
        find_tour(8, clues={30: "e4"})
