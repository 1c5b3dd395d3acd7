"""Sequences and tables, whose counts come from one sweep, against single counts."""

import json
import math
import random
from itertools import islice

import pytest

from knights import Board, InputError, SearchTimeout, count_sequence, count_table, count_tours
from knights._ask import sequence, tables
from knights._run.settings import Cost
from knights._sweep.trees import Grove, Tree


@pytest.fixture
def branches(monkeypatch):
    """Makes even a small board share its sweep, and records the branches that are counted."""
    counted, count = [], Tree.count
    monkeypatch.setattr(sequence, "FEWEST_SQUARES", 0)
    monkeypatch.setattr(Grove, "seconds", 0)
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


@pytest.mark.parametrize(
    ("shape", "wishes", "shortest"),
    [
        ({}, {"start": "a1"}, 1),
        ({}, {"start": "a3", "end": "d1"}, 4),
        ({}, {"clues": {1: "a1", 2: "b3"}, "closed": True}, 2),
        ({}, {"using": ["c1-e2"]}, 5),
        ({"wrap": "left-right"}, {}, 1),
        ({"wrap": "top-bottom"}, {"closed": True}, 1),
        ({"holes": ["a1"]}, {}, 1),
        ({"holes": ["a2"]}, {"distinct": True}, 1),
    ],
    ids=str,
)
def test_a_sequence_takes_what_a_single_count_does(shape, wishes, shortest, branches):
    counts = [count_tours(Board(3, n, **shape), **wishes) for n in range(shortest, 13)]
    assert any(counts)
    terms = dict(count_sequence(3, 12, **shape, **wishes))
    assert list(terms.values()) == [0] * (shortest - 1) + counts


@pytest.mark.parametrize("longest", [16, 17, 21, 24])
def test_a_symmetry_that_only_every_fourth_length_has(longest, branches):
    """The lengths that were once compared, the first and the last two, may all lack it."""
    wishes = {"closed": True, "symmetry": "left-right"}
    terms = dict(count_sequence(3, longest, **wishes))
    assert terms == {n: count_tours((3, n), **wishes) for n in terms}
    assert terms[14]


@pytest.mark.parametrize("seed", range(12))
def test_random_strips(seed, branches):
    chance = random.Random(seed)
    leaper = chance.choice(["wazir", "king", "0,1+0,2", "0,1+1,2", "1,1+0,2"])
    shape, wishes = {"leaper": leaper}, {"closed": chance.random() < 0.5}
    if seed % 3:
        shape |= chance.choice(
            [{}, {"holes": ["a1"]}, {"wrap": "left-right"}, {"wrap": "top-bottom"}]
        )
        wishes |= chance.choice([{}, {"start": "a2"}, {"end": "b1"}, {"start": "a2", "end": "c2"}])
    else:
        wishes |= chance.choice([{"distinct": True}, {"symmetry": "half-turn"}])
    terms = dict(count_sequence(2, 22, **shape, **wishes))
    for length in range(7, 23):
        assert terms[length] == count_tours(Board(2, length, **shape), **wishes)


def test_a_sequence_of_boards_too_wide_to_finish_gives_its_first_terms():
    assert list(islice(count_sequence(40, 100, closed=True), 3)) == [
        (1, 0),
        (2, 0),
        (3, count_tours((3, 40), closed=True)),
    ]


def test_holes_and_avoided_moves_beyond_a_short_board_change_nothing():
    plain = dict(count_sequence(3, 10))
    for wishes in {"holes": ["j1"]}, {"avoiding": ["h2-j1"]}:
        terms = dict(count_sequence(3, 10, **wishes))
        assert 0 < terms[10] != plain[10]
        assert terms | {10: plain[10]} == plain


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
        ({"start": "f1"}, "off the 3x5 board"),
        ({"wrap": "torus", "distinct": True}, "without wrap"),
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
    for options, message in [("5x1..9 --table", "takes no --table"), ("5x9..1", "must rise")]:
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
        (Board(3, 4, leaper="king"), {"closed": True, "clues": {11: "a1", 12: "b2"}}),
        (Board(5), {"clues": {24: "b3", 25: "a1"}}),
        (Board(3, 5, leaper="king", holes=["a2"]), {}),
        (Board(3, 6, wrap="left-right", holes=["a1"]), {}),
    ],
    ids=str,
)
@pytest.mark.parametrize("by_branches", [False, True])
def test_a_table_from_one_sweep(board, options, by_branches, branches, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(tables, "cost_of", lambda branches: Cost(0 if by_branches else math.inf))
        patch.delattr("knights._ask.tables.start_parts")
        table = count_table(board, **options, method="sweep")
    assert table.tolist() == count_table(board, **options, method="backtrack").tolist()
    assert bool(branches) == (by_branches and not options)


def test_a_sequence_shares_a_sweep_for_as_long_as_that_fits(branches):
    terms = count_sequence(5, 300, closed=True, memory="60MiB")
    assert next(islice(terms, 19, None)) == (20, count_tours((5, 20), closed=True))
    assert len(branches) > 10


def test_a_tree_that_outgrows_its_memory_gives_way_to_single_counts(branches, monkeypatch):
    count = Tree.count

    def outgrow(tree, index, report):
        if index == 2:
            raise MemoryError
        return count(tree, index, report)

    monkeypatch.setattr(Tree, "count", outgrow)
    assert dict(count_sequence(3, 14, closed=True))[14] == 1536
    assert branches == [0, 1]


def test_a_table_that_outgrows_its_memory_goes_on_by_single_counts(branches, monkeypatch):
    expected, count = count_table((5, 6), method="backtrack").tolist(), Tree.count

    def outgrow(tree, index, report):
        if index == 2:
            raise MemoryError
        return count(tree, index, report)

    monkeypatch.setattr(tables, "cost_of", lambda branches: Cost(0))
    monkeypatch.setattr(Tree, "count", outgrow)
    assert count_table((5, 6), method="sweep").tolist() == expected
    assert branches == [0, 1]
