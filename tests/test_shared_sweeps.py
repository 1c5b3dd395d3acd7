"""Sequences and tables, whose counts are the branches of one sweep, against single counts."""

import json
from itertools import islice

import pytest

from knights import Board, InputError, SearchTimeout, count_sequence, count_table, count_tours
from knights._count import sharing
from knights._run.allowance import OutgrownError
from knights._sweep.trees import Tree


@pytest.fixture
def branches(monkeypatch):
    """Makes even a small board share its sweep, and records the branches that are counted."""
    counted, count = [], Tree.count
    monkeypatch.setattr(sharing, "FEWEST_SQUARES", 0)
    monkeypatch.setattr(sharing, "_is_quicker", lambda *arguments: True)
    monkeypatch.setattr(Tree, "count", lambda *it: counted.append(it[1]) or count(*it))
    return counted


@pytest.mark.kernel
@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize(
    ("rows", "longest", "leaper"),
    [
        (3, 16, "knight"),
        (3, 17, "knight"),
        (5, 12, "knight"),
        (2, 12, "wazir"),
        (3, 11, "wazir"),
        (4, 10, "wazir"),
        (2, 9, "king"),
        (3, 10, "king"),
        (3, 13, "gnu"),
        (1, 14, "0,1+0,2"),
        (1, 16, "0,2+0,3"),
    ],
)
def test_each_term_is_the_single_count(rows, longest, leaper, closed, branches):
    terms = list(count_sequence(rows, longest, closed=closed, leaper=leaper))
    assert len(branches) >= 3
    boards = {n: Board(rows, n, leaper=leaper) for n in range(1, longest + 1)}
    assert terms == [(n, count_tours(board, closed=closed)) for n, board in boards.items()]


def test_published_terms(backend):
    terms = dict(count_sequence(3, 20, closed=True, backend=backend))
    assert [terms[n] for n in range(10, 21, 2)] == [
        16,
        176,
        1536,
        15424,
        147728,
        1448416,
    ]  # A070030
    assert not any(terms[n] for n in (*range(1, 10), 11, 19))


@pytest.mark.parametrize("options", [{"distinct": True}, {"symmetry": "half-turn"}], ids=str)
def test_symmetric_terms(options, branches):
    terms = dict(count_sequence(3, 14, closed=True, **options))
    assert terms == {n: count_tours((3, n), closed=True, **options) for n in range(1, 15)}
    assert bool(branches) == ("distinct" in options)


def test_terms_come_as_they_are_known():
    fractions = []
    terms = count_sequence(5, 400, closed=True, progress=fractions.append)
    assert list(islice(terms, 9, 10)) == [(10, 13311268)]
    assert fractions == sorted(fractions)
    assert 0 < fractions[-1] < 0.01


def test_a_sequence_in_a_work_folder_and_with_a_time_out(tmp_path):
    assert list(count_sequence(3, 12, workdir=tmp_path)) == list(count_sequence(3, 12))
    with pytest.raises(SearchTimeout):
        list(count_sequence(6, 300, timeout=0.2))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rows": 0}, "rows must be"),
        ({"longest": 2.5}, "longest must be"),
        ({"symmetry": "diagonal"}, "only a square board"),
        ({"symmetry": "half-turn", "distinct": True}, "cannot be combined"),
        ({"leaper": "rook"}, "rook"),
        ({"progress": "yes"}, "progress must be"),
    ],
)
def test_a_bad_argument_is_refused_before_the_first_term(arguments, message):
    with pytest.raises(InputError, match=message):
        count_sequence(**{"rows": 3, "longest": 5} | arguments)


def test_the_command(knights):
    assert knights("count 3x9..12 --closed")[:2] == (0, "9 0\n10 16\n11 0\n12 176\n")
    lines = [json.loads(line) for line in knights("count 3x3..4 --json")[1].splitlines()]
    assert [(line["cols"], line["count"]) for line in lines] == [(3, "0"), (4, "16")]
    for options, message in [("5x1..9 --start a1", "takes no --start"), ("5x9..1", "must rise")]:
        status, output, remarks = knights(f"count {options}")
        assert (status, output) == (2, "")
        assert message in remarks


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("board", "options"),
    [
        (Board(5), {}),
        (Board(5, 6), {}),
        (Board(4, 7), {}),
        (Board(5, 6), {"end": "a1"}),
        (Board(5, 6, holes=["a1", "b1"]), {}),
        (Board(4, 5, leaper="wazir"), {}),
        (Board(3, 5, leaper="king"), {"end": "b2", "closed": True}),
        (Board(3, 5, leaper="king", holes=["a2"]), {}),
        (Board(3, 6, wrap="left-right", holes=["a1"]), {}),
    ],
    ids=str,
)
def test_a_table_from_one_sweep(board, options, branches):
    table = count_table(board, **options)
    assert len(branches) >= 3
    assert table.tolist() == count_table(board, **options, method="backtrack").tolist()


@pytest.mark.parametrize(("memory", "shares"), [("1GiB", True), ("60MiB", False)])
def test_a_long_table_shares_a_sweep_only_if_its_branches_fit(branches, memory, shares):
    assert count_table((3, 120), memory=memory).sum() == count_tours((3, 120))
    assert bool(branches) == shares


def test_a_tree_that_outgrows_its_memory_gives_way_to_single_counts(branches, monkeypatch):
    count = Tree.count

    def outgrow(tree, index, report):
        if index == 2:
            raise OutgrownError
        return count(tree, index, report)

    monkeypatch.setattr(Tree, "count", outgrow)
    assert count_table((5, 6)).sum() == 37568
    assert branches == [0, 1]
