"""`knights check`, `knights draw`, and board files."""

import json

import pytest

from knights import Board, iter_tours
from knights._io.write import FORMATS, LIST_FORMATS
from knights._model.symmetry import SYMMETRIES
from samples import CLOSED, RING, SMALL, lines, snake


def test_check_says_what_it_read(cli):
    done = cli("check", "-", stdin=str(SMALL))
    assert (done.returncode, done.stderr) == (0, "knights: read a grid of 3x4, numbered from 1\n")
    assert done.stdout == (
        "An open knight's tour of the 3x4 board, "
        "from a3 (row 1, column 1) to a2 (row 2, column 1).\n"
    )


@pytest.mark.parametrize(
    ("options", "tour", "status", "verdict"),
    [
        ("--closed --start b4", CLOSED, 0, "A closed knight's tour of the 6x6 board"),
        ("--start 1,1 --end a2", SMALL, 0, "An open"),
        ("--closed", SMALL, 1, "Not the tour asked for: it is open"),
        ("--start a1", SMALL, 1, "it starts on a3 (row 1, column 1), not on a1"),
        ("--end a1", SMALL, 1, "it ends on a2 (row 2, column 1), not on a1"),
        ("--board 8", SMALL, 1, "Not a tour: the grid is 3x4, not 8x8."),
        ("", RING.format("pairs"), 1, "b2 (row 2, column 2) is never visited"),
        ("--holes b2", RING.format("pairs"), 0, "3x3 board with 1 hole"),
        ("--holes b2", "1 4 7\n6 0 2\n3 8 5", 0, "3x3 board with 1 hole"),
        ("--board 3 --holes 2,2", RING.format("algebraic"), 0, "3x3 board with 1 hole"),
        ("--leaper 0,1", snake(3, 3), 0, "(0, 1)-leaper's tour"),
    ],
)
def test_verdicts(knights, options, tour, status, verdict):
    found, output, _ = knights(f"check - {options}", tour)
    assert found == status
    assert verdict in output


def test_check_as_json(knights):
    status, output, _ = knights("check - --json --holes b2", RING)
    assert status == 0
    assert json.loads(output) == {
        "version": 1,
        "valid": True,
        "fault": None,
        "line": 1,
        "read_as": "a grid of 3x3, numbered from 1",
        "rows": 3,
        "cols": 3,
        "holes": [[1, 1]],
        "leaper": [1, 2],
        "start": [0, 0],
        "end": [2, 1],
        "closed": True,
        "symmetries": list(SYMMETRIES),
        "turns": 8,
        "crossings": 16,
        "magic": False,
    }
    status, output, _ = knights("check - --json", "a1 a2")
    assert (status, json.loads(output)["valid"]) == (1, False)


@pytest.mark.parametrize("format", FORMATS)
def test_one_faulty_tour_among_many(knights, format):
    texts = [tour.format(format) for tour in iter_tours((3, 4))]
    texts[4] = (
        texts[4].replace("2", "1", 2) if format != "json" else texts[4].replace("[0,0]", "[0,1]")
    )
    status, output, _ = knights("check -", "\n\n".join(texts))
    assert status == 1
    assert ["Not a tour" in line for line in output.splitlines()].index(True) == 4
    assert output.endswith("Checked 16 tours: 1 faulty.\n")


@pytest.mark.parametrize("format", FORMATS)
def test_check_reads_what_find_writes(knights, format):
    _, text, _ = knights(f"find 8 --closed --format {format}")
    assert knights("check - --closed", text)[0] == 0


@pytest.mark.parametrize("format", LIST_FORMATS)
@pytest.mark.parametrize(("board", "count"), [("3x4", 16), ("10 --limit 70", 70)])
def test_check_reads_what_list_writes(knights, board, count, format):
    knights(f"list {board} --format {format} -o tours")
    status, output, _ = knights("check tours")
    assert (status, output.splitlines()[-1]) == (0, f"Checked {count} tours: none faulty.")


def test_a_board_file_gives_holes_start_and_clues(knights, tmp_path):
    (tmp_path / "ring").write_text("S..\n.#2\n...", "utf-16")
    status, output, remarks = knights("find ring")
    assert (status, output) == (0, f"{RING}\n")
    assert "read ring as the 3x3 board with 1 hole, the start on a3" in remarks
    assert knights("find - --holes b2", "S..\n..2\n...")[1] == f"{RING}\n"
    assert knights("check - --board ring", RING.format("algebraic"))[0] == 0
    other_way = next(iter_tours(Board(3, holes=["b2"]), "a3", end="c2"))
    assert "step 2 is on b1" in knights("check - --board ring", other_way)[1]
    assert knights("find ring --start c1")[0] == 2


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("check missing", "cannot read missing"),
        ("check - --board 8y8", "neither a size, such as 8 or 6x8, nor a file"),
        ("check - --board -", "cannot both come from standard input"),
        ("check - --start z9", "off the 3x4 board"),
        ("check - --leaper 0,0", "leaper must be"),
        ("draw - -o tour.pdf", "must end in .svg or .png"),
    ],
)
def test_bad_input(knights, command, message):
    status, output, remarks = knights(command, SMALL)
    assert (status, output) == (2, "")
    assert message in remarks


@pytest.mark.parametrize("mark", ["0", "-1", "_", "None", ".", "x", ""])
def test_holes_are_never_guessed(knights, mark):
    text = f"1,4,7,{mark}\n{mark},9,2,5\n3,6,{mark},8"
    status, output, _ = knights("check -", text)
    assert status == 1
    assert "3 are unvisited; mark any hole with #, or give the board (--board or --holes)" in output
    assert knights("draw -", text)[0] == knights("check - --board 3x4", text)[0] == 1
    assert knights("check - --holes d3 a2 c1", text)[0] == 0


@pytest.mark.parametrize("mark", ["0", "-1", "_", ".", "x", ""])
@pytest.mark.parametrize("rows", [[[1]], SMALL.grid.tolist()])
def test_a_smaller_tour_in_a_corner_is_unfinished(knights, rows, mark):
    grid = [(row + [mark] * 4)[:4] for row in (rows + [[]] * 3)[:4]]
    assert knights("check - --board 4", lines(grid, ","))[0] != 0
    if mark or rows == [[1]]:  # Empty cells round a whole tour are a spreadsheet's margin.
        assert knights("check -", lines(grid, ","))[0] != 0
