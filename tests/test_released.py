"""What an earlier release stored still opens, and its tours are still listed in its order.

Each folder tests/data/release-N was written by that release, and must never change.
"""

import pickle
import subprocess
import sys
import zipfile
import zlib
from itertools import islice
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


def test_the_forms_of_version_2():
    board = Board(4, 5, holes=[(0, 0)], leaper="gnu", wrap="left-right")
    tour = Tour.parse("a1 e4 b3 d2 b1 e2 c3 a2 d1 c4 e3 b2 d3 b4 c1 d4 e1 a3 c2", board)
    assert unpickled("../release-2/Board") == board
    assert unpickled("../release-2/Tour") == tour
    assert Tour.parse((STORED / "../release-2/tour.json").read_bytes()) == tour
    search = unpickled("../release-2/Search")
    assert (len(search), search.top, search.stats) == (14, (0, 3), (27, 14, 0))
    assert search.next_tour().format("algebraic") == (
        "a1 b3 c1 d3 a2 c3 d1 e3 b2 a4 e2 b1 e4 d2 a3 c4 e1 b4 c2 d4"
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Move", "Move(square=(2, 4), onward=1, tried=True)"),
        ("Step", "Step(kind='pop', square=(1, 0))"),
        ("Stats", "Stats(pushes=27, pops=14, tours=0)"),
    ],
)
def test_what_a_search_returned_loads_with_nothing_imported(name, expected):
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer))"
    stored = (STORED / f"../release-2/{name}.pickle").read_bytes()
    assert (
        subprocess.check_output([sys.executable, "-c", code], input=stored).strip()
        == expected.encode()
    )


def test_counts_in_several_parts_find_each_part_in_their_work_folders(tmp_path):
    with zipfile.ZipFile(STORED / "../release-2/finished-folders.zip") as archive:
        archive.extractall(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.json")}
    holed, run = Board(5, 6, holes=["a1", "f5"]), {7: "a1", 8: "b3", 9: "d4"}
    for name, call, given, wishes in [
        ("table", knights.count_table, holed, {"end": "b1"}),
        ("clues", knights.count_tours, 6, {"closed": True, "clues": run}),
        ("distinct", knights.count_tours, 6, {"closed": True, "distinct": True}),
        ("graph", knights.graphs.count_tours, Board(5).graph(), {"start": (0, 0)}),
    ]:
        assert str(call(given, **wishes, workdir=tmp_path / name)) == str(call(given, **wishes))
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.json")} == before


@pytest.mark.parametrize(
    ("board", "wishes", "checksum"),
    [
        (8, {}, 0x3AB1E53F),
        (8, {"start": "d4", "order": "accessibility"}, 0x814D45AE),
        (8, {"closed": True, "order": "fixed"}, 0x5A5FCEB9),
        ((3, 10), {"order": "accessibility"}, 0xD8B41445),
        (Board(7, holes=["d4"]), {"end": "a1", "clues": {9: "d3"}}, 0x230EA61E),
        (Board(5, 6, wrap="torus"), {"order": "accessibility"}, 0x51867756),
        (Board(4, leaper="king"), {"closed": True}, 0x57C10906),
        (6, {"distinct": True, "order": "accessibility"}, 0xBA865972),
        (6, {"distinct": True, "closed": True}, 0x070EC8EB),
        ((6, 7), {"symmetry": "half-turn", "closed": True}, 0xD77ED423),
        (10, {"symmetry": "quarter-turn", "closed": True, "order": "fixed"}, 0x433D1153),
        (7, {"symmetry": "half-turn", "order": "accessibility"}, 0x19F039A9),
        (Board(6, leaper="wazir"), {"symmetry": "left-right"}, 0xFCEA0861),
    ],
    ids=str,
)
def test_tours_come_in_the_released_order(board, wishes, checksum):
    tours = [list(tour) for tour in islice(knights.iter_tours(board, **wishes), 600)]
    assert zlib.crc32(repr(tours).encode()) == checksum
