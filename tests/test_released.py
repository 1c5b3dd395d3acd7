"""What an earlier release stored still opens.

Each folder tests/data/release-N was written by that release, and must never change.
"""

import pickle
from pathlib import Path

import pytest

import knights
from knights import Board, Tour

STORED = Path(__file__).parent / "data" / "release-1"
FIRST_TOUR = "a1 b3 a5 c4 e5 d3 e1 c2 e3 d1 b2 a4 c5 e4 d2 b1 a3 b5 d4 e2 c1 a2 b4 d5 c3"


def unpickled(name):
    return pickle.loads((STORED / f"{name}.pickle").read_bytes())


def test_boards():
    assert unpickled("Board") == Board(5, 6, holes=[(0, 0), (4, 5)])
    assert unpickled("camel") == Board(4, 7, leaper=(1, 3))


def test_a_tour_as_a_pickle_and_as_json():
    assert unpickled("Tour").format("algebraic") == FIRST_TOUR
    assert Tour.parse((STORED / "tour.json").read_bytes()).format("algebraic") == FIRST_TOUR


def test_a_search_goes_on_from_where_it_was():
    search = unpickled("Search")
    assert (len(search), search.top, search.stats) == (18, (0, 1), (29, 12, 0))
    assert search.next_tour().format("algebraic") == (
        "a1 b3 c5 e4 d2 b1 c3 a4 b2 d1 e3 d5 b4 a2 c1 e2 d4 b5 a3 c2 e1 d3 e5 c4 a5"
    )


def test_a_puzzle():
    puzzle = unpickled("../release-2/Puzzle")
    assert list(knights.iter_tours(5, clues=puzzle.clues)) == [puzzle.solution]
    assert not puzzle.closed


def test_what_a_search_returns():
    assert repr(unpickled("Move")) == "Move(square=(1, 3), onward=1, tried=True)"
    assert repr(unpickled("Step")) == "Step(kind='pop', square=(1, 3))"
    assert repr(unpickled("Stats")) == "Stats(pushes=29, pops=12, tours=0)"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("KnightsError", "any fault"),
        ("InputError", "rows must be"),
        ("InvalidTourError", "not a knight's move"),
        ("LimitError", "the limit for rows"),
        ("NoTourError", "3x3, 3x5, 3x6 and 4x4"),
        ("SearchTimeout", "gave up after 0 s"),
    ],
)
def test_errors(name, words):
    error = unpickled(name)
    assert type(error) is getattr(knights, name)
    assert words in str(error)


def test_a_proof_of_no_tour_keeps_its_reason():
    assert unpickled("NoTourError").reason.startswith("3x3, 3x5, 3x6 and 4x4")
