"""`make_puzzle`, and the sheets of `knights puzzle`."""

import pickle
import re
import sys
import zlib
from pathlib import Path

import pytest

from knights import (
    Board,
    InputError,
    LimitError,
    NoTourError,
    SearchTimeout,
    Tour,
    count_tours,
    iter_tours,
    make_puzzle,
    parse_board,
)
from knights._puzzle import making
from samples import HOLED, RING
from svg_reading import elements, texts

SMALL_CASES = [
    (Board(1), {}),
    (Board(3, 4), {}),
    (Board(3, 7), {"end": "a1"}),
    (Board(5), {"start": "c3"}),
    (Board(4, 5), {"clues": {7: "a1"}}),
    (RING.board, {"closed": True}),
    (Board(3, 10), {"closed": True}),
    (Board(4, leaper=(0, 1)), {"closed": True, "end": "b2"}),
    (HOLED.board, {}),
    (Board(1, 2, holes=["b1"]), {}),
    (Board(2, 8, holes=[(col % 2, col) for col in range(8)], leaper=(1, 1)), {}),
]


@pytest.mark.parametrize(("board", "given"), SMALL_CASES, ids=str)
def test_one_solution_and_no_clue_to_spare(board, given):
    tours = [list(tour) for tour in iter_tours(board, closed=given.get("closed", False))]
    if given.get("closed"):  # Each cycle was listed once.
        tours = [
            way[at:] + way[:at] for it in tours for way in (it, it[::-1]) for at in range(len(it))
        ]
    required = {1, *given.get("clues", ()), *([len(tours[0])] if "end" in given else [])}

    def fitting(clues):
        return [it for it in tours if all(it[step - 1] == at for step, at in clues.items())]

    for seed in range(6):
        puzzle = make_puzzle(board, seed=seed, **given)
        clues = puzzle.clues
        assert fitting(clues) == [list(puzzle.solution)]
        assert required <= clues.keys()
        assert count_tours(board, **given | {"clues": clues | given.get("clues", {})}) == 1
        for spared in clues.keys() - required:
            assert len(fitting({step: clues[step] for step in clues.keys() - {spared}})) > 1
        read, drawn = parse_board(str(puzzle))
        assert (read.rows, read.cols, read.holes, drawn) == (
            board.rows,
            board.cols,
            board.holes,
            clues,
        )


def test_the_chessboard():
    puzzle = make_puzzle(seed=1)
    assert list(iter_tours(8, clues=puzzle.clues)) == [puzzle.solution]
    assert parse_board(str(puzzle)) == (Board(8), puzzle.clues)


def test_a_seed_settles_the_puzzle_on_either_back_end(backend):
    assert make_puzzle(5, seed=3, backend=backend) == make_puzzle(5, seed=3)


def test_puzzles_and_their_starts_vary():
    assert len({make_puzzle(6) for _ in range(3)}) > 1
    assert len({make_puzzle(6, closed=True, seed=seed).clues[1] for seed in range(8)}) > 4


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"board": 4}, NoTourError),
        ({"board": 5, "closed": True}, NoTourError),
        ({"seed": -1}, InputError),
        ({"timeout": 0}, SearchTimeout),
        ({"board": 10**6}, LimitError),
    ],
)
def test_refusals(arguments, error):
    with pytest.raises(error):
        make_puzzle(**arguments)


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("board", [Board(6), Board(4, leaper="king"), Board(4, 5, wrap="torus")])
def test_the_text_of_a_puzzle_keeps_its_rules(knights, board, closed):
    puzzle = make_puzzle(board, closed=closed, seed=2)
    assert parse_board(str(puzzle)) == (board, puzzle.clues)
    assert knights("count -", puzzle)[:2] == (0, "1\n")


@pytest.mark.parametrize("name", ["closed", "torus", "king", "cylinder"])
def test_every_command_applies_the_rules_of_a_released_sheet(knights, name):
    sheet = (Path(__file__).parent / "data" / "release-2" / f"sheet-{name}.txt").read_text()
    Path("sheet").write_text(sheet)
    answer = sheet.partition("Solution 1")[2]
    assert knights("count sheet")[:2] == (0, "1\n")
    assert knights("count -", sheet.replace(", each", ",\neach"))[:2] == (0, "1\n")
    assert knights("count -", re.sub("closed: .*", "closed.", sheet))[:2] == (0, "1\n")
    for command in ("find", "list", "sample"):
        found = knights(f"{command} sheet")[1]
        assert re.findall("[0-9]+", found) == re.findall("[0-9]+", answer)
    assert knights("check - --board sheet", answer)[0] == 0
    assert knights("check -", sheet.partition("Puzzle 1")[0] + answer)[0] == 0
    for option in ("--leaper camel", "--wrap top-bottom", "--holes c2"):
        for command in ("count sheet", "draw sheet", "check - --board sheet"):
            status, _, remarks = knights(f"{command} {option}", answer)
            assert (status, "rules" in remarks) == (2, True)


def test_an_open_answer_to_a_closed_puzzle_is_wrong(knights):
    puzzle = make_puzzle(6, closed=True, seed=1)
    Path("puzzle").write_text(str(puzzle))
    answer = next(it for it in iter_tours(6, clues=puzzle.clues) if not it.is_closed)
    rules = str(puzzle).splitlines()[0]
    for command, text in (("check - --board puzzle", answer), ("check -", f"{rules}\n{answer}")):
        status, output, _ = knights(command, text)
        assert (status, "it is open" in output) == (1, True)


@pytest.mark.parametrize("closed", [False, True])
def test_a_pickle(closed):
    puzzle = make_puzzle(6, closed=closed, seed=1)
    assert pickle.loads(pickle.dumps(puzzle)) == puzzle
    assert pickle.loads(pickle.dumps(puzzle)).closed == closed
    with pytest.raises(InputError, match="later release"):
        puzzle.__setstate__(puzzle.__getstate__() | {"version": 3})


def test_the_pictures_put_each_number_on_its_square():
    puzzle = make_puzzle(HOLED.board, seed=1)
    assert puzzle._repr_svg_() == puzzle.svg()
    for solved, shown in ((False, puzzle.clues), (True, dict(enumerate(puzzle.solution, 1)))):
        numbers = elements(puzzle.svg(solved), "text")
        places = {
            int(it.text): tuple((float(it.get(axis)) - 14) // 44 for axis in "yx") for it in numbers
        }
        assert places == shown
        assert [int(it.text) for it in numbers if it.get("font-weight")] == list(puzzle.clues)


def test_a_text_sheet_reads_back(knights):
    status, sheet, _ = knights("puzzle 6 --closed --count 3 --seed 1")
    heading, *parts = sheet.split("\n\n")
    assert status == 0
    assert heading.endswith("The tour is closed: 36 is a move from 1.")
    assert len(parts) == 7
    for question, answer in zip(parts[:3], parts[4:], strict=True):
        board, clues = parse_board(question)
        assert list(iter_tours(board, closed=True, clues=clues)) == [Tour.parse(answer)]
        assert sorted(map(int, re.findall(r"\[(\d+)]", answer))) == list(clues)
    assert parse_board(parts[0])[1] == make_puzzle(6, closed=True, seed=1).clues


def test_an_unsolved_puzzle_does_not_pass_for_a_tour(knights):
    assert knights("check -", ". 9 . .\n. . . .\n. . 1 .\n. . . .")[0] != 0


def test_a_sheet_of_one_puzzle_is_a_board_file(knights):
    knights("puzzle 5 -o sheet.txt")
    assert knights("count sheet.txt")[1] == "1\n"


def test_an_svg_sheet_has_the_solutions_after_the_puzzles(knights):
    knights("puzzle 5 --count 14 --seed 1 -o sheet.svg")
    words = [it for it in texts(Path("sheet.svg").read_text()) if it.startswith(("No.", "Sol"))]
    numbers = [f"No. {number}" for number in range(1, 15)]
    assert words == [*numbers, "Solutions", *numbers]


def test_a_pdf_is_vectors_and_text_and_the_same_for_a_seed(knights):
    pytest.importorskip("fpdf")
    for name in ("one", "two"):
        assert knights(f"puzzle 5 --count 14 --seed 1 -o {name}.pdf") == (0, "", "")
    pdf = Path("one.pdf").read_bytes()
    assert pdf == Path("two.pdf").read_bytes()
    assert b"/Subtype /Image" not in pdf
    pages = list(map(zlib.decompress, re.findall(rb"(?s)\nstream\n(.*?)\nendstream", pdf)))
    assert [page.count(b"(No. ") for page in pages] == [12, 2, 14]


def test_a_pdf_without_the_extra(knights, monkeypatch):
    monkeypatch.setitem(sys.modules, "fpdf", None)
    status, _, remarks = knights("puzzle 5 -o sheet.pdf")
    assert status == 2
    assert "knights[pdf]" in remarks


def test_a_sheet_repeats_no_puzzle(knights):
    status, sheet, remarks = knights("puzzle 3 --holes b2 --start a1 --count 3 --seed 1")
    assert (status, sheet.count("Puzzle "), sheet.count("Solution ")) == (3, 2, 2)
    assert "2 puzzles of the 3 asked for" in remarks


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (SearchTimeout, 3)])
def test_the_puzzles_made_so_far_are_kept(knights, monkeypatch, error, status):
    first = make_puzzle(5, seed=1)

    def cut_short(*arguments):
        yield first
        raise error

    monkeypatch.setattr(making, "puzzles", cut_short)
    found, sheet, _ = knights("puzzle 5 --count 2")
    assert (found, parse_board(sheet)[1]) == (status, first.clues)
