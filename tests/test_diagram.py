"""A tour's own properties, against their definitions."""

import json
from itertools import islice

import pytest

import diagrams
from knights import Board, InputError, Tour, find_tour, iter_tours
from knights._cli import main

SMALL = [
    Board(1),
    Board(1, 4, leaper=(0, 1)),
    Board(2, leaper=(0, 1)),
    Board(3, leaper=(0, 1)),
    Board(3, holes=["b2"]),
    Board(3, 4),
    Board(3, 4, leaper=(0, 1)),
    Board(4, holes=["a1", "a4", "d1", "d4"]),
    Board(4, holes=["a1", "d1"]),
    Board(2, 3, leaper="king"),
    Board(1, 5, leaper=[(0, 1), (0, 2)]),
]
# Beverley's, from the Philosophical Magazine of 1848.
MAGIC = """
 1 30 47 52  5 28 43 54
48 51  2 29 44 53  6 27
31 46 49  4 25  8 55 42
50  3 32 45 56 41 26  7
33 62 15 20  9 24 39 58
16 19 34 61 40 57 10 23
63 14 17 36 21 12 59 38
18 35 64 13 60 37 22 11
"""


def check_properties(tour, closed):
    board, path = tour.board, list(tour)
    assert tour.symmetries(closed) == diagrams.symmetries(board, path, closed)
    assert tour.turns(closed) == diagrams.turns(path, closed)
    assert tour.crossings(closed) == diagrams.crossings(path, closed)
    for symmetry in diagrams.board_symmetries(board):
        assert list(tour.transformed(symmetry)) == diagrams.image(board, symmetry, path)


@pytest.mark.parametrize("board", SMALL, ids=repr)
def test_every_tour_of_a_small_board(board):
    classes_by_kind = {False: {}, True: {}}
    for tour in iter_tours(board):
        for closed in {False, tour.is_closed}:
            classes = classes_by_kind[closed]
            check_properties(tour, closed)
            images = diagrams.diagram_class(board, list(tour), closed)
            assert classes.setdefault(images, tour.canonical(closed)) == tour.canonical(closed)
            assert diagrams.diagram(list(classes[images]), closed) in images
    assert classes_by_kind[False]


@pytest.mark.parametrize(
    "board",
    [Board(3, 20), Board(10, leaper=(2, 3)), Board(8, leaper="fiveleaper"), Board(6, leaper="gnu")],
    ids=repr,
)
def test_larger_boards_and_longer_jumps(board):
    tour = find_tour(board, closed=True)
    check_properties(tour, False)
    check_properties(tour, True)


def test_the_classes_of_5x5():
    assert len({tour.canonical() for tour in iter_tours(5)}) == 112


def test_magic():
    assert Tour.parse(MAGIC).is_magic
    assert not any(tour.is_magic for tour in islice(iter_tours(8), 50))
    assert not Tour(Board(1, 2, leaper=(0, 1)), ["a1", "b1"]).is_magic
    assert not Tour(Board(2, leaper=(0, 1)), ["a2", "b2", "b1", "a1"]).is_magic  # only by columns


@pytest.mark.parametrize("method", ["symmetries", "canonical", "turns", "crossings"])
def test_an_open_tour_has_no_closing_move(method):
    with pytest.raises(InputError, match="needs a closed tour, but no further move leads from"):
        getattr(find_tour(5), method)(closed=True)
    with pytest.raises(InputError, match="closed must be"):
        getattr(find_tour(5), method)("yes")


@pytest.mark.parametrize(
    ("board", "symmetry", "message"),
    [
        (Board(3, 4), "diagonal", "it is not square; it has half-turn, left-right, top-bottom"),
        (Board(5, holes=["a1"]), "half-turn", "take a hole to a square; it has antidiagonal"),
        (Board(5), "mirror", "symmetry must be one of 'half-turn'"),
    ],
)
def test_a_symmetry_that_the_board_lacks(board, symmetry, message):
    with pytest.raises(InputError, match=message):
        find_tour(board).transformed(symmetry)


@pytest.mark.parametrize(
    ("text", "options", "ending"),
    [
        (MAGIC, [], "). It is magic."),
        ("a3 c2 a1 b3 c1 a2 c3 b1", ["--holes", "b2"], "and antidiagonal symmetry."),
        ("1 4 7 10\n12 9 2 5\n3 6 11 8", [], "(row 2, column 1)."),
    ],
    ids=["magic", "symmetric", "plain"],
)
def test_check_mentions_them(tmp_path, capfd, text, options, ending):
    (file := tmp_path / "tour.txt").write_text(text)
    assert main(["check", str(file), *options]) == 0
    assert capfd.readouterr().out.strip().endswith(ending)
    assert main(["check", str(file), "--json", *options]) == 0
    record = json.loads(capfd.readouterr().out)
    tour = Tour.parse(text, Board(record["rows"], record["cols"], holes=record["holes"]))
    path, closed = list(tour), tour.is_closed
    assert set(record["symmetries"]) == diagrams.symmetries(tour.board, path, closed)
    assert record["turns"] == diagrams.turns(path, closed)
    assert record["crossings"] == diagrams.crossings(path, closed)
    assert record["magic"] == (text == MAGIC)
