"""Tours among other text: what is judged, what is ignored, and what may not be skipped."""

import itertools
import json
import subprocess
import sys

import pytest

from knights import Board, InputError, InvalidTourError, Tour, iter_tours, parse_board
from knights._io.drawings import puzzle_in
from knights._io.grids import read_series
from knights._io.read import read_tours
from knights._io.reading import Given
from knights._io.tokens import tidy
from samples import CHESS, CLOSED, HOLED, SMALL, lines

TOUR = Tour(CLOSED.board, CLOSED.squares[::-1])
NAMES = TOUR.format("algebraic").split()
GRID, LIST = str(TOUR), " ".join(NAMES)
FORMS = {
    "grid": GRID,
    "csv": TOUR.format("csv"),
    "rows in brackets": "\n".join(map(str, TOUR.grid.tolist())),
    "wrapped": lines(NAMES[at : at + 4] for at in range(0, len(NAMES), 4)),
    "numbered": "\n".join(f"Move {step}: {name}" for step, name in enumerate(NAMES, 1)),
    "moves": lines(itertools.pairwise(NAMES), "-"),
    "tuples": "\n".join(map(str, TOUR)),
    "two columns": lines(TOUR),
}
FAULTS = {
    "dropped": lambda rows: rows[:2] + rows[3:],
    "last dropped": lambda rows: rows[:-1],
    "swapped": lambda rows: [rows[0], rows[2], rows[1], *rows[3:]],
    "repeated": lambda rows: rows[:3] + rows[2:],
    "last repeated": lambda rows: [*rows, rows[-1]],
    "one more, worded": lambda rows: [*rows, f"and then {rows[2]}"],
    "damaged": lambda rows: [row.replace("2", "?") for row in rows],
    "cut short": lambda rows: rows[:2],
}


def verdict(text, board=TOUR.board):
    """The exit status of `check`, and its remarks."""
    remarks = []
    try:
        readings = list(read_tours(text, Given(board), remarks.append))
    except InputError as error:
        return 2, [*remarks, str(error)]
    return int(not all(reading.tour for reading in readings)), remarks


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "other",
    [
        "4",
        "Side?\n6\n\nAnswer:",
        "size seconds nodes cuts\n6 0.5 4100 77\n7 2.5 98000 310",
        lines([[0] * 6] * 6),
        lines([["."] * 6] * 6),
        f"From {NAMES[0]} to {NAMES[-1]}",
        f"Start: ({TOUR.start[0] + 1}, {TOUR.start[1] + 1})",
        "CS101, 12/03/2024 10:15:33, commit abcdef123456",
        "Degrees: 2 3 4 6 8 8",
        "N runs calls\n5 1 25\n6 2 36\n7 3 49\n8 4 64\n",
        "real 0m0.012s",
    ],
)
def test_ordinary_surroundings_are_ignored(other, form):
    for text in (f"{other}\n{FORMS[form]}", f"{FORMS[form]}\n\n{other}"):
        assert verdict(text) == (0, [])
        assert Tour.parse(text) == TOUR


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("prompt", ["Which square? ", "The tour is ", ">>> ", "> ", "Größe: "])
def test_a_prompt_before_the_first_line(prompt, form):
    assert Tour.parse(prompt + FORMS[form]) == TOUR


@pytest.mark.parametrize("row", ["[INFO] {}", "// {}", "{}  <- a row", "{} = 111"])
def test_words_beside_every_row(row):
    assert Tour.parse("\n".join(map(row.format, GRID.split("\n")))) == TOUR


def test_a_note_may_quote_the_first_moves_of_a_grid():
    assert verdict(f"{GRID}\nFirst moves: {' '.join(NAMES[:6])} ...") == (0, [])
    assert verdict(f"{GRID}\nFirst moves: {' '.join(NAMES[3:9])} ...")[0] != 0
    assert verdict(f"{GRID}\nMoves: {' '.join(NAMES[:30])}")[0] != 0


@pytest.mark.parametrize("mark", [*"-):>", " -"])
def test_row_labels_with_a_mark(mark):
    rows = [f"{6 - at}{mark} {row}" for at, row in enumerate(GRID.split("\n"))]
    assert Tour.parse("\n".join(rows)) == TOUR


@pytest.mark.parametrize(
    ("form", "fault"),
    [it for it in itertools.product(FORMS, FAULTS) if it != ("numbered", "swapped")],
)
def test_a_faulty_tour_never_passes(form, fault):
    right = FORMS[form]
    faulty = "\n".join(FAULTS[fault](right.splitlines()))
    for text in (faulty, f"{right}\n\n{faulty}", f"First\n{faulty}\nSecond\n{right}"):
        assert verdict(text)[0] != 0


@pytest.mark.parametrize("gap", ["     ", " | ", "\t"])
def test_grids_side_by_side(gap):
    left, right = GRID.split("\n"), str(CLOSED).split("\n")
    readings = read_tours(lines(zip(left, right, strict=True), gap), Given())
    assert [reading.result for reading in readings] == [TOUR, CLOSED]
    assert verdict(lines(zip(left, FAULTS["swapped"](right), strict=True), gap))[0] != 0


@pytest.mark.parametrize("between", ["\n", "\n6 2 4\n"])
def test_grids_with_no_blank_line_between_them(between):
    readings = read_tours(f"{GRID}{between}{CLOSED}", Given())
    assert [reading.result for reading in readings] == [TOUR, CLOSED]


def test_each_form_in_a_file_is_judged():
    short = " ".join(NAMES[:20])
    assert verdict(f"{GRID}\n\n{short}") == (1, [])
    assert verdict(f"{TOUR.format('json')}\n{short}") == (1, [])
    assert verdict(f"{LIST}\n\n{GRID.replace('17', '71')}") == (1, [])


def test_a_damaged_grid_is_not_lost_beside_a_larger_one():
    status, [remark] = verdict(f"{lines(SMALL.grid).replace('9 ', '')}\n{CHESS}", None)
    assert (status, remark[:18]) == (2, "line 2 has 3 cells")


def test_a_tour_in_two_forms_is_one_tour():
    assert Tour.parse(f"{GRID}\n{[(col, row) for row, col in TOUR]}") == TOUR
    with pytest.raises(InputError, match="more than one tour"):
        Tour.parse(f"{GRID}\n{CLOSED.format('algebraic')}")


@pytest.mark.parametrize(
    ("text", "status", "line"),
    [
        (f"{GRID}\nvia {NAMES[7]}", 0, 7),
        (f"{LIST}\nand then {NAMES[7]}", 2, 2),
        (f"{LIST}\nand then g7 h5", 2, 2),
        (f"{' '.join(NAMES[:9])}\nback to {NAMES[0]}\n{' '.join(NAMES[9:])}", 2, 2),
        (f"{LIST}\nand then z20", 0, 2),
        (f"{GRID}\n37 38", 2, 7),
        (f"{GRID}\n\n1 0 0 0 0 0", 0, 8),
        (f"{GRID}\n\nTour 2\n{str(CLOSED).splitlines()[0]}", 2, 9),
        (f"{TOUR.grid.tolist()}\n[[12, 7,", 2, 2),
        (f"{TOUR.grid.tolist()}\n[\n [\n  12,\n  7,", 2, 2),
    ],
)
def test_skipped_text_is_named_with_its_line(text, status, line):
    found, [remark] = verdict(text)
    assert found == status
    assert remark.startswith(f"skipped line {line},")


def test_slips_that_leave_the_squares_in_order():
    with pytest.raises(InvalidTourError, match="step 70 follows step 6"):
        Tour.parse(FORMS["numbered"].replace("Move 7:", "Move 70:"))
    with pytest.raises(InvalidTourError, match="move 3 does not begin where"):
        Tour.parse(" ".join(FAULTS["dropped"](FORMS["moves"].splitlines())))


@pytest.mark.parametrize("board", [None, Board(7)])
@pytest.mark.parametrize("text", [" ".join(map(str, range(49, 0, -1))), "room101 hw3"])
def test_an_implausible_reading_is_no_verdict(text, board):
    status, [remark] = verdict(text, board)
    assert status == 2
    assert "holds no tour" in remark


def test_a_reader_that_leaves_early_does_not_hide_a_late_fault(tmp_path):
    path = tmp_path / "many.txt"
    path.write_text(f"{LIST}\n" * 1500 + " ".join(NAMES[:-1]))  # more verdicts than a pipe holds
    command = [sys.executable, "-m", "knights", "check", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as check:
        assert check.stdout.readline().startswith(b"Tour 1, line 1: A closed")
        check.stdout.close()
        assert check.wait(60) == 1


RULE = "+----+----+\n"
SERIES = {
    "grid": lambda rows: lines(rows, " ", 2),
    "classic": lambda rows: lines(rows, "", 3) + "Now Count:12\n",
    "csv": lambda rows: lines(rows, ","),
    "titled": lambda rows: "Solution #7:\n" + lines(rows),
    "boxed": lambda rows: (
        RULE + "".join(f"|{lines([row], ' |', 3)[:-1]} |\n{RULE}" for row in rows)
    ),
    "barred": lambda rows: "".join(f"|{lines([row], '|', 2)[:-1]}|\n" for row in rows),
    "nested": str,
    "nested, with a title": lambda rows: f"Tour 7: {rows}",
    "an item of JSON": lambda rows: json.dumps(rows, indent=1) + ",",
    "NumPy": lambda rows: "[[" + "]\n [".join(lines(rows, " ", 2).splitlines()) + "]]",
    "rows in brackets": lambda rows: lines([row] for row in rows),
}
SLIPS = {
    "none": lambda rows: rows,
    "from 0": lambda rows: [[it if it == "." else it - 1 for it in row] for row in rows],
    "from 2": lambda rows: [[it if it == "." else it + 1 for it in row] for row in rows],
    "swapped": lambda rows: [rows[1], rows[0], *rows[2:]],
    "shuffled": lambda rows: [row[2:] + row[:2] for row in rows[::2] + rows[1::2]],
    "skipped": lambda rows: [[it if it == "." else it + (it > 9) for it in row] for row in rows],
    "unfinished": lambda rows: [["." if it == 26 else it for it in row] for row in rows],
    "on a hole": lambda rows: [[27 if it == "." else it for it in row] for row in rows],
    "shifted": lambda rows: [*rows[:3], ["  "] * 9 + rows[3], *rows[4:]],
    "short": lambda rows: rows[:-1],
}


def outcomes(text, board):
    found = []
    try:
        for reading in read_tours(text, Given(board)):
            found.append((reading.line, reading.form, reading.tour or str(reading.result)))
    except InputError as error:
        found.append(str(error))
    return found


# A form bears only on how the cells are found, and of the slips only "shifted" does.
@pytest.mark.parametrize(
    ("form", "slip"),
    sorted(
        {*itertools.product(["grid"], SLIPS), *itertools.product(SERIES, ["swapped", "shifted"])}
    ),
)
@pytest.mark.parametrize("board", [TOUR.board, HOLED.board], ids=["whole", "holed"])
def test_a_series_of_grids_is_judged_as_they_are_one_by_one(board, form, slip, monkeypatch):
    tours = itertools.islice(iter_tours(board), 11)
    grids = [[[step or "." for step in row] for row in tour.grid.tolist()] for tour in tours]
    grids[5] = SLIPS[slip](grids[5])
    text = "\n".join(map(SERIES[form], grids))
    assert len(read_series(tidy(text), Given(board))[0]) >= 2
    at_once = outcomes(text, board)
    monkeypatch.setattr("knights._io.read.read_series", lambda text, given: ([], text))
    assert at_once == outcomes(text, board)


def test_an_array_of_grids_on_one_line_is_a_series():
    tours = list(itertools.islice(iter_tours(TOUR.board), 9))
    text = json.dumps([tour.grid.tolist() for tour in tours])
    assert len(read_series(text, Given())[0]) == len(tours)
    for around in ("{}", "Tours: {}"):
        assert [it.tour for it in read_tours(around.format(text), Given())] == tours


@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_short_nested_grids_after_titles_are_no_list_of_pairs(between):
    tours = list(iter_tours((3, 4)))
    text = between.join(f"Tour {at}: {tour.grid.tolist()}" for at, tour in enumerate(tours))
    assert [it.tour for it in read_tours(text, Given())] == tours


def test_faulty_grids_of_a_series_are_read_at_once_too():
    swapped = [[{3: 9, 9: 3}.get(step, step) for step in row] for row in TOUR.grid.tolist()]
    readings, _ = read_series("\n".join([lines(swapped)] * 9), Given())
    assert {str(it.result) for it in readings} == {outcomes(lines(swapped), None)[0][2]}


def test_a_second_tour_ends_the_reading_of_a_long_text():
    many = f"{LIST}\n{CLOSED.format('algebraic')}\n" * 1000
    with pytest.raises(InputError, match="another begins at line 2"):
        Tour.parse(many + "[" * 40)  # which is too deep, if it is ever reached
    assert Tour.parse(f"{LIST}\n" * 3 + " " * 200_000) == TOUR


@pytest.mark.parametrize("unknown", ["0", "00", "", "."])
def test_a_plain_table_with_unknown_steps_is_a_puzzle(unknown):
    text = lines([[step if step % 3 == 1 else unknown for step in row] for row in TOUR.grid], ",")
    assert puzzle_in(text.encode(), Given()).clues == parse_board(text)[1]
    assert puzzle_in(TOUR.format("csv").encode(), Given()) is None
