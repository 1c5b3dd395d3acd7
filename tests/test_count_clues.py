"""Counts with clues, and the runs of clues that the sweep takes as holes."""

import random
from collections import Counter
from itertools import combinations, permutations

import pytest

import oracle
from knights import Board, InputError, LimitError, count_table, count_tours, find_tour
from problems import RESOURCES

WAZIR = (0, 1)
GAME = dict(enumerate(["a1", "b3", "c5", "d7", "f8", "h7", "g5", "h3", "g1", "e2"], 1))


def directed_tours(board, closed):
    return [
        tour
        for start in oracle.squares(board)
        for tour in oracle.all_tours(board, start, closed=closed)
    ]


def runs(size, closed):
    """Every set of steps that the sweep must take."""
    steps = list(range(1, size + 1))
    if closed:
        return {tuple(sorted((2 * steps)[at : at + n])) for at in range(size) for n in steps}
    splits = ((first, last) for first in range(size + 1) for last in range(first, size + 1))
    return {(*steps[:first], *steps[last:]) for first, last in splits} - {()}


@pytest.mark.usefixtures("no_repeated_sweeps")
@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize(
    "board",
    [
        Board(2, 2, leaper=WAZIR),
        Board(2, 4, leaper=WAZIR),
        Board(3, 3, holes=[(1, 1)]),
        Board(3, 4, leaper=WAZIR),
    ],
    ids=str,
)
def test_every_run_of_clues(board, closed, backend):
    tours, chance = directed_tours(board, closed), random.Random(backend)
    for steps in sorted(runs(len(tours[0]), closed)):
        fitting = Counter(tuple(tour[step - 1] for step in steps) for tour in tours)
        squares = chance.choice(sorted(fitting))
        wishes = {"closed": closed, "clues": dict(zip(steps, squares, strict=True))}
        for method in ("sweep", "backtrack"):
            count = count_tours(board, **wishes, method=method, backend=backend, **RESOURCES)
            assert count == fitting[squares], (wishes, method)


@pytest.mark.kernel
@pytest.mark.usefixtures("no_repeated_sweeps")
@pytest.mark.parametrize("closed", [False, True])
def test_every_three_clues_whether_legal_or_not(closed):
    board = Board(2, 3, leaper=WAZIR)
    tours, sweepable = directed_tours(board, closed), runs(6, closed) | {(1, 6)}
    for steps in combinations(range(1, 7), 3):
        fitting = Counter(tuple(tour[step - 1] for step in steps) for tour in tours)
        for squares in permutations(oracle.squares(board), 3):
            wishes = {"closed": closed, "clues": dict(zip(steps, squares, strict=True))}
            for method in ["auto", "sweep"] if steps in sweepable else ["auto"]:
                count = count_tours(board, **wishes, method=method, **RESOURCES)
                assert count == fitting[squares], (wishes, method)
        if steps not in sweepable:
            with pytest.raises(InputError, match="knows no step numbers"):
                count_tours(board, **wishes, method="sweep")


def test_the_endings_of_a_game_on_the_chessboard():
    assert count_tours(8, clues=GAME) == 162542555012


def test_closed_tours_with_their_first_move_given():
    # A corner has two moves, so each of the 34,524,432,316 cycles (OEIS A193054) has this one.
    assert count_tours((7, 8), closed=True, clues={1: "a1", 2: "b3"}) == 34524432316


def test_a_long_board_with_its_first_move_given():
    by_move = [count_tours((3, 40), clues={1: "a1", 2: move}) for move in ("b3", "c2")]
    assert min(by_move) > 10**12
    assert sum(by_move) == count_tours((3, 40), "a1")


def test_the_end_of_a_game_on_a_board_too_wide_to_sweep():
    tour = list(find_tour(30))
    assert count_tours(30, clues=dict(enumerate(tour[:-40], 1))) >= 1
    with pytest.raises(LimitError, match="would need"):
        count_tours(30, clues=dict(enumerate(tour[:2], 1)))


def test_a_table_keeps_its_clues_in_a_work_folder(tmp_path):
    table = count_table(5, clues={2: "b3"}, workdir=tmp_path)
    assert table.tolist() == count_table(5, clues={2: "b3"}, method="backtrack").tolist()
    assert table.sum() > 0
    assert count_table(5, clues={2: "b3"}, workdir=tmp_path).tolist() == table.tolist()
    with pytest.raises(InputError, match="belongs to another count"):
        count_table(5, clues={2: "c2"}, workdir=tmp_path)
