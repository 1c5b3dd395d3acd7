"""Counting symmetric and distinct tours, against listing them and against published counts."""

import json
from math import comb

import pytest

import diagrams
from knights import Board, InputError, LimitError, SearchTimeout, count_tours, iter_tours
from knights._ask.folds import count_odd
from knights._cli import main
from problems import RESOURCES


def check_board(board, closed, backend):
    symmetries = [{"symmetry": name} for name in diagrams.board_symmetries(board)]
    for options in [*symmetries, {"distinct": True}]:
        listed = sum(1 for _ in iter_tours(board, closed=closed, **options))
        counted = count_tours(board, closed=closed, backend=backend, **RESOURCES, **options)
        assert counted == listed, (board, options)


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("family", diagrams.FAMILIES, ids=str)
def test_every_small_board(family, closed, backend):
    for board in diagrams.small_boards(*family, backend):
        check_board(board, closed, backend)


@pytest.mark.parametrize("closed", [False, True])
def test_without_quick_proofs(closed, backend, no_quick_proofs):
    for family in (2, 2, (0, 1), 2), (3, 3, (0, 1), 1), (4, 4, (1, 2), 1):
        for board in diagrams.small_boards(*family, backend):
            check_board(board, closed, backend)


# Knuth, The Art of Computer Programming, pre-fascicle 8a. docs/published.md has more.
@pytest.mark.kernel
@pytest.mark.parametrize(
    ("board", "symmetry", "count"),
    [
        ((6, 11), "half-turn", 1840684),
        ((6, 11), "top-bottom", 994660),
        ((14, 5), "half-turn", 621954),
        ((8, 7), "half-turn", 21968),
        (6, "quarter-turn", 10),
    ],
)
def test_published_counts(board, symmetry, count):
    assert count_tours(board, closed=True, symmetry=symmetry) == count


@pytest.mark.parametrize("board", [(6, 8), (8, 6), Board(7, holes=["d4"])], ids=str)
def test_folds_in_which_only_some_cycles_lift(board):
    options = {"closed": True, "symmetry": "half-turn"}
    assert count_tours(board, **options) == sum(1 for _ in iter_tours(board, **options)) > 0


@pytest.mark.parametrize("cycles_by_edges", [[0], [5], [0, 1], [3, 0, 4], [1, 2, 3, 4, 5, 6, 7, 8]])
@pytest.mark.parametrize("spare", [0, 30])
def test_odd_cycles_from_weighted_counts(cycles_by_edges, spare):
    def weighted(weight):
        return sum(cycles * weight**edges for edges, cycles in enumerate(cycles_by_edges))

    most = len(cycles_by_edges) - 1 + spare
    assert count_odd(weighted(1), weighted, most) == sum(cycles_by_edges[1::2])


def test_few_weights_are_needed_for_few_cycles():
    weights = []

    def weighted(weight):
        weights.append(weight)
        return sum(comb(4, index) * weight ** (9 * index) for index in range(5))

    assert count_odd(16, weighted, 36) == 8
    assert weights == [0, 2, 3, 4]


@pytest.mark.parametrize(
    ("options", "count"), [({"symmetry": "half-turn"}, 78), ({"distinct": True}, 1245)]
)
def test_progress_and_a_work_folder(tmp_path, options, count):
    for _ in range(2):
        done = []
        options |= {"closed": True, "workdir": tmp_path, "progress": done.append}
        assert count_tours(6, **options) == count
        assert done == sorted(done)
        assert 0 <= done[0] <= done[-1] == 1
    with pytest.raises(InputError, match="belongs to another count"):
        count_tours(6, closed=True, workdir=tmp_path)


def test_limits():
    with pytest.raises(LimitError, match="30x30 with quarter-turn symmetry would need"):
        count_tours(30, closed=True, symmetry="quarter-turn")
    with pytest.raises(SearchTimeout):
        count_tours((8, 12), closed=True, symmetry="half-turn", timeout=0.01)
    with pytest.raises(InputError, match="only by the sweep"):
        count_tours(6, distinct=True, method="backtrack")
    assert count_tours(100, closed=True, symmetry="quarter-turn") == 0


def test_the_command(capfd):
    assert main(["count", "5", "--distinct"]) == 0
    assert capfd.readouterr().out == "112\n"
    assert main(["count", "6", "--closed", "--symmetry", "quarter-turn", "--json"]) == 0
    record = json.loads(capfd.readouterr().out)
    assert (record["symmetry"], record["count"]) == ("quarter-turn", "10")
    assert main(["count", "6", "--closed", "--distinct", "--estimate"]) == 0
    assert "time:" in capfd.readouterr().out
    assert main(["count", "5", "--distinct", "--table"]) == 2
