"""`make_puzzle`, and the sheets of `knights puzzle`."""

import json
import pickle
import re
import sys
import zlib
from itertools import pairwise, product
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
        ({"board": 30}, LimitError),
        ({"board": 30, "timeout": 0.01}, SearchTimeout),
        ({"board": (3, 4), "start": "a2", "show": 1}, LimitError),
        ({"show": 65}, InputError),
        ({"show": 1, "end": "a1"}, InputError),
        ({"show": 24.0}, InputError),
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

    monkeypatch.setattr("knights._cli.puzzles.make_puzzles", cut_short)
    found, sheet, _ = knights("puzzle 5 --count 2")
    assert (found, parse_board(sheet)[1]) == (status, first.clues)


@pytest.mark.parametrize(("board", "given"), SMALL_CASES[1:9], ids=str)
def test_any_number_of_steps_can_be_shown(board, given):
    fewest = make_puzzle(board, seed=1, **given)
    for show in range(len(fewest.clues), len(fewest.solution) + 1):
        puzzle = make_puzzle(board, show=show, seed=1, **given)
        assert (len(puzzle.clues), puzzle.solution) == (show, fewest.solution)
        assert puzzle.clues.items() >= fewest.clues.items()


@pytest.mark.parametrize(("board", "show"), [(8, 24), (8, 11), (15, 110)])
def test_shown_steps_are_spread_and_leave_one_solution(board, show):
    puzzle = make_puzzle(board, show=show, seed=2)
    assert len(puzzle.clues) == show
    assert list(iter_tours(board, clues=puzzle.clues)) == [puzzle.solution]
    gaps = [high - low for low, high in pairwise([*puzzle.clues, board**2 + 1])]
    assert show == 11 or max(gaps) <= board**2 // show + 2


def test_a_puzzle_reports_its_progress(backend):
    fractions = []
    puzzle = make_puzzle(5, show=9, seed=1, progress=fractions.append, backend=backend)
    assert puzzle == make_puzzle(5, show=9, seed=1)
    assert (len({*fractions}) > 3, sorted(fractions), fractions[-1]) == (True, fractions, 1)


SHEET = "puzzle 5 --count 3 --show 9 --seed 1"


@pytest.mark.parametrize(
    ("ending", "rules"),
    [
        *product(["txt", "json"], ["", "--closed --wrap torus --holes c3", "--leaper gnu"]),
        ("jsonl", ""),
    ],
)
def test_answers_are_marked_against_a_sheet(knights, ending, rules):
    sheet, key = f"sheet.{ending}", f"key.{ending}"
    assert knights(f"{SHEET} {rules} -o {sheet} --solutions {key}") == (0, "", "")
    assert knights(f"{SHEET} {rules} -o whole.{ending}")[0] == 0
    assert "olution" not in Path(sheet).read_text()
    for board in (sheet, f"whole.{ending}"):
        status, output, _ = knights(f"check {key} --board {board} --json")
        assert (status, [json.loads(it)["puzzle"] for it in output.splitlines()]) == (0, [1, 2, 3])
    knights(f"check {key} --board {sheet} -o marks.csv")
    assert Path("marks.csv").read_text(encoding="utf-8").endswith(",,1 2 3\n")
    assert "holds 3 puzzles" in knights(f"count {sheet}")[2]


def test_an_answer_to_none_is_held_to_the_nearest_puzzle(knights):
    sheet = knights(SHEET)[1].replace("Puzzle 2", "Puzzle 12")
    Path("sheet").write_text(sheet)
    _, clues = parse_board(sheet.split("\n\n")[2])
    [right] = iter_tours(5, clues=clues)
    assert knights("check - --board sheet", right)[1].endswith("It solves puzzle 12.\n")
    near = next(it for it in iter_tours(5, clues=dict([*clues.items()][:3])) if it != right)
    status, output, _ = knights("check - --board sheet", near)
    assert (status, "as in puzzle 12, the nearest" in output) == (1, True)
    Path("sheet").write_text(sheet.replace("Puzzle 12", "Puzzle 1"))
    assert knights("check - --board sheet", right)[0] == 2


def test_a_json_sheet_of_one_puzzle_is_a_board_file(knights):
    puzzle = make_puzzle(Board(6, leaper="gnu", holes=["a1", "a2"]), closed=True, seed=1)
    sheet = knights("puzzle 6 --leaper gnu --holes a1 a2 --closed --seed 1 --json")[1]
    assert json.loads(sheet)["puzzles"][0]["solution"] == puzzle.solution.squares.tolist()
    assert parse_board(sheet) == (puzzle.board, puzzle.clues)
    assert json.loads(knights("count - --json", sheet)[1]).items() >= {
        ("closed", True),
        ("count", "1"),
    }
    assert knights("draw -", sheet)[1] == puzzle.svg()
    for option in ("--leaper camel", "--wrap torus", "--holes c2"):
        status, _, remarks = knights(f"count - {option}", sheet)
        assert (status, "rules" in remarks) == (2, True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "reads only up to version 1"),
        ({"closed": "no"}, "closed must be"),
        ({"rows": 0}, "at least 1"),
        ({"puzzles": []}, "holds no puzzle"),
        ({"puzzles": [{}]}, "has no 'clues'"),
        ({"puzzles": 5}, "damaged"),
        ({"puzzles": [{"clues": {"one": [0, 0]}}]}, "damaged"),
        ({"puzzles": [{"clues": {"26": [0, 0]}}]}, "a step of the tour"),
        ({"puzzles": [{"clues": {"1": [0, 0], "3": [0, 0]}}]}, "a square of its own"),
        ({"puzzles": [{"clues": {"1": [5, 0]}}]}, "off the 5x5 board"),
    ],
)
def test_a_damaged_json_sheet(change, message):
    sheet = {"version": 1, "rows": 5, "cols": 5, "closed": False, "puzzles": [{"clues": {}}]}
    assert parse_board(json.dumps(sheet)) == (Board(5), {})
    assert parse_board(f"```json\n{json.dumps(sheet | {'rows': 5.0})}\n```") == (Board(5), {})
    with pytest.raises(InputError, match=message):
        parse_board(json.dumps(sheet | change))


def test_pages_of_solutions_go_to_their_own_file(knights):
    knights(f"{SHEET} -o sheet.svg --solutions key.svg")
    sheet, key = (texts(Path(name).read_text()) for name in ("sheet.svg", "key.svg"))
    assert [sum(map(str.isdecimal, it)) for it in (sheet, key)] == [3 * 9, 3 * 25]


@pytest.mark.parametrize(
    "options",
    [
        "-o new --solutions ./new",
        "--solutions -",
        "--solutions board",
        "--solutions other",
        "--solutions key.docx",
        "--solutions missing/key",
    ],
)
def test_solutions_are_guarded_as_the_sheet_is(knights, options):
    for name in ("board", "other"):
        Path(name).write_text("....\n" * 3)
    assert knights(f"puzzle board {options}")[:2] == (2, "")
    assert [it.read_text() for it in Path().iterdir()] == ["....\n" * 3] * 2
    for _ in range(2):
        assert knights("puzzle board -o sheet --solutions key")[0] == 0


def test_a_sheet_that_falls_short_spares_the_old_solutions(knights):
    Path("key").write_text("precious")
    assert knights("puzzle 3 --holes b2 --start a1 --count 3 --solutions key")[0] == 3
    [partial] = Path().glob("key.partial-*")
    assert (Path("key").read_text(), partial.read_text().count("Solution ")) == ("precious", 2)
