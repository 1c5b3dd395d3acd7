"""Moves that are required or forbidden, and the use of each move."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import oracle
from knights import (
    Board,
    InputError,
    NoTourError,
    count_moves,
    count_table,
    count_tours,
    find_tour,
    iter_tours,
    sample_tours,
)
from knights._api.arguments import make_problem
from knights._api.search import BoardSearch
from knights._finders.merging import make_circuit
from knights._finders.race import Context, backtrack, first_tour, keep_restarting
from knights._finders.sat import solve_by_sat
from knights._model.task import without_clues
from knights._run.deadline import Deadline
from problems import larger_problem, problems, some_moves, variants

pytestmark = pytest.mark.kernel

CALLS = [count_tours, count_table, count_moves, iter_tours, find_tour, sample_tours]
CENTRE = ["d4-b3", "d4-c2", "d4-e2"]
DIAMOND = ["d4-b3", "b3-a1", "a1-c2", "c2-d4"]


@st.composite
def cases(draw):
    """A small problem with some moves, and its tours."""
    wishes, chance = draw(problems(11) | variants()), draw(st.randoms(use_true_random=True))
    every = oracle.all_tours(**wishes)
    wishes |= some_moves(wishes["board"], every, wishes["closed"], chance)
    return wishes, oracle.select(tours=every, **wishes)


@settings(max_examples=120)
@given(cases(), st.sampled_from(["compiled", "compiled", "python"]))
def test_every_question_has_the_oracles_answer(case, backend):
    wishes, tours = case
    options = wishes | {"backend": backend}
    assert sorted(map(list, iter_tours(**options))) == sorted(tours)
    for method in ["backtrack"] + ["sweep"] * bool(without_clues(make_problem(**wishes).task())):
        assert count_tours(**options, method=method) == len(tours)
        uses = count_moves(**options, method=method)
        assert list(uses.items()) == [
            *oracle.uses(wishes["board"], tours, wishes["closed"]).items()
        ]
        if tours:
            assert all(list(it) in tours for it in sample_tours(**options, method=method, count=5))
        if wishes["start"] is None and (wishes["end"] or not wishes["closed"]):
            table = count_table(**{k: v for k, v in options.items() if k != "start"}, method=method)
            starts = {square: count for square, count in np.ndenumerate(table) if count}
            assert starts == Counter(tour[0] for tour in tours)
    if tours:
        assert oracle.is_tour(path=find_tour(**options), **wishes)
    else:
        for call in find_tour, sample_tours:
            with pytest.raises(NoTourError):
                call(**options)


@pytest.mark.usefixtures("no_quick_proofs")
@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(cases(), st.booleans())
def test_both_stacks_keep_to_the_moves_by_the_same_steps(case, prune):
    wishes, tours = case
    runs = []
    for backend in "compiled", "python":
        search = BoardSearch(make_problem(**wishes), "warnsdorff", backend, prune=prune)
        runs.append(([list(tour) for tour in iter(search.next_tour, None)], search.stats))
    assert runs[0] == runs[1]
    assert sorted(runs[0][0]) == sorted(tours)


@settings(max_examples=60)
@given(cases())
def test_each_exact_search_keeps_to_the_moves(case):
    pytest.importorskip("pysat")
    (wishes, tours), context = case, Context(0, Deadline(60), "compiled")
    if (task := make_problem(**wishes).task()).size < 3:
        return
    by_sat = solve_by_sat(task, make_circuit(task), context)
    for racer in by_sat, backtrack(task, context), keep_restarting(task, context):
        if tours:
            assert oracle.is_tour(path=map(task.graph.square, first_tour(racer).tolist()), **wishes)
        else:
            with pytest.raises(NoTourError):
                first_tour(racer)


@pytest.mark.parametrize("seed", range(14))
def test_surveys_and_the_endgame_keep_to_the_moves(seed):
    wishes, chance = larger_problem(seed), random.Random(seed)
    every = [list(tour) for tour in iter_tours(**wishes)]
    wishes |= some_moves(wishes["board"], every, wishes["closed"], chance)
    tours = [tour for tour in every if oracle.fits(tour=tour, **wishes)]
    assert sorted(map(list, iter_tours(**wishes))) == sorted(tours)
    for backend in ["compiled"] + ["python"] * (len(every) < 2000):
        assert count_tours(**wishes, method="backtrack", backend=backend) == len(tours)


def test_a_move_divides_the_tours_of_a_symmetric_board():
    for method in "sweep", "backtrack":
        used, avoided = (
            count_tours((5, 6), method=method, **{role: ["b2-c4"]})
            for role in ("using", "avoiding")
        )
        assert 0 < used < used + avoided == 37568
    tables = [count_table(5, **{role: ["a1-b3"]}) for role in ("using", "avoiding")]
    assert sum(tables).tolist() == count_table(5).tolist()


def test_the_moves_at_a_square_are_used_twice_by_each_cycle():
    uses = count_moves(6, closed=True)
    for square in oracle.squares(Board(6)):
        assert sum(tours for move, tours in uses.items() if square in move) == 2 * 9862
    assert uses[(2, 2), (4, 3)] == count_tours(6, closed=True, using=["c4-d2"])


@pytest.mark.parametrize("method", ["sweep", "backtrack"])
def test_the_closing_move_is_one_of_a_closed_tours(method):
    ends = {"start": "a1", "end": "b3", "method": method}
    assert count_tours(6, **ends, closed=True, using=["a1-b3"]) == 9862
    assert count_tours(6, **ends, closed=True, avoiding=["a1-b3"]) == 0
    assert count_tours(6, **ends, using=["a1-b3"]) == 0
    assert count_tours(6, **ends, avoiding=["a1-b3"]) == 9862
    assert count_moves((3, 10), **ends | {"end": "c2"}, closed=True)[(1, 2), (2, 0)] == 16


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("board", [Board(100), Board(40, leaper="king")], ids=repr)
def test_merging_alone_keeps_to_the_moves_on_a_large_board(board, closed, monkeypatch):
    monkeypatch.delattr("knights._ask.find.race")
    made, other = (sorted(oracle.moves_of(list(find_tour(board, seed=it)))) for it in (1, 2))
    chance = random.Random(0)
    using, avoiding = chance.sample(made, 8), chance.sample(sorted({*other} - {*made}), 8)
    tour = find_tour(board, "a1", closed=closed, using=using, avoiding=avoiding)
    moves = oracle.moves_of(list(tour), closed)
    assert oracle.is_tour(board, tour, start=board.square("a1"), closed=closed)
    assert moves >= {*using}
    assert moves.isdisjoint(avoiding)


@pytest.mark.parametrize(
    ("wishes", "words"),
    [
        ({"using": CENTRE}, "only two moves at a square, but d4 .* to b3 .* to c2 .* to e2"),
        ({"using": CENTRE[:2], "start": "d4"}, "only one move at an end, but d4"),
        ({"using": CENTRE[:1], "clues": {5: "c2", 6: "d4", 7: "e2"}}, "only two moves"),
        ({"using": DIAMOND}, "a cycle through .* which only a closed tour could make"),
        ({"using": DIAMOND, "closed": True}, "a cycle through .* which misses some squares"),
        (
            {"avoiding": ["a1-b3", "a1-c2"]},
            "without the avoided moves, no move leads to or from a1",
        ),
        ({"avoiding": ["a1-b3"], "closed": True}, "without the avoided moves, a1 .* has only one"),
        ({"avoiding": ["d4-b3"], "clues": {8: "d4", 9: "b3"}}, "avoided moves, the piece cannot"),
    ],
)
def test_quick_reasons_on_a_board_of_any_size(wishes, words):
    with pytest.raises(NoTourError, match=words):
        find_tour((10**9, 10**9 + 2), **wishes)
    assert count_tours(10**9, **wishes) == 0


def test_a_reason_that_takes_a_look_at_the_whole_board():
    with pytest.raises(NoTourError, match="with the moves to use and to avoid, there is no way"):
        find_tour(30, closed=True, using=["b3-d2", "b3-c5"])


def test_spellings_of_a_move():
    pair = (5, 0), (3, 1)
    spellings = [
        "a1-b3",
        " B3 - A1 ",
        "6,1-4,2",
        ("a1", "b3"),
        pair,
        np.array(pair),
        [pair[1], "a1"],
    ]
    assert {make_problem(6, using=[move]).using for move in spellings} == {frozenset([pair[::-1]])}
    assert make_problem(6, avoiding=iter(spellings)).avoiding == {pair[::-1]}


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    ("wishes", "words"),
    [
        ({"using": "a1-b3"}, "using must be a list of moves, not 'a1-b3'"),
        ({"avoiding": None}, "avoiding must be a list of moves"),
        ({"using": ("a1", "b3")}, "each move in using must be a pair of squares, .* not 'a1'"),
        ({"using": ["a1-b3-c5"]}, "must be a pair of squares"),
        ({"using": ["a1-a2"]}, "from a1 .* to a2 .* not a knight's move"),
        ({"avoiding": ["e1-g2"]}, "in avoiding, the square 'g2' is off the 5x5 board"),
        ({"using": ["c3-e4"]}, "e4 .* is a hole"),
        ({"using": ["a1-b3"], "avoiding": ["b3-a1"]}, "is in both using and avoiding"),
    ],
)
def test_bad_moves(call, wishes, words):
    with pytest.raises(InputError, match=words):
        call(Board(5, holes=["e4"]), **wishes)


@pytest.mark.parametrize("role", ["using", "avoiding"])
@pytest.mark.parametrize("wishes", [{"symmetry": "half-turn"}, {"distinct": True}], ids=str)
def test_moves_cannot_be_combined_with_a_symmetry(wishes, role):
    for call in count_tours, iter_tours:
        with pytest.raises(InputError, match="cannot be combined with moves to use or to avoid"):
            call(6, **wishes, **{role: ["a1-b3"]})


def test_a_work_folder_belongs_to_its_moves(tmp_path):
    moves = {"using": ["b2-c4"]}
    assert count_tours((5, 6), **moves, workdir=tmp_path) == count_tours((5, 6), **moves)
    for others in {}, {"avoiding": ["b2-c4"]}, {"using": ["b2-d3"]}:
        with pytest.raises(InputError, match="belongs to another count"):
            count_tours((5, 6), **others, workdir=tmp_path)


def test_the_use_of_each_move_in_a_work_folder_and_on_an_executor(tmp_path):
    expected = count_moves((3, 7))
    with ThreadPoolExecutor(1) as pool:
        assert (
            count_moves((3, 7), executor=pool) == count_moves((3, 7), workdir=tmp_path) == expected
        )
    for call in count_tours, count_table:
        with pytest.raises(InputError, match="belongs to another count"):
            call((3, 7), workdir=tmp_path)
