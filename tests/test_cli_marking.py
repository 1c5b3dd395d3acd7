"""`knights check` on many files."""

import codecs
import csv
import json
import os
import sys
from pathlib import Path

import pytest

from samples import FIVE, SMALL, lines

HOMEWORK = {
    "zoe.txt": FIVE.format("algebraic"),
    "ann/tour.csv": FIVE.format("csv"),
    "bob.txt": "a1 b3 c5 c4 a3",
    "cat.txt": "",
    "dan.xlsx": "PK\3\4\0\0\1",
    "eve.txt": f"{FIVE}\n\n{SMALL}",
    ".hidden": "",
}
ORDER = ["ann/tour.csv", "bob.txt", "cat.txt", "dan.xlsx", "eve.txt", "eve.txt", "zoe.txt"]


@pytest.fixture(autouse=True)
def _homework(knights):
    for name, text in HOMEWORK.items():
        Path("class", name).parent.mkdir(parents=True, exist_ok=True)
        Path("class", name).write_text(text)


def test_each_tour_gets_a_line_and_the_class_a_total(knights):
    status, output, remarks = knights("check class --board 5")
    assert status == 2
    assert [line.split(": ")[1][:10] for line in output.splitlines()[:-1]] == [
        *("An open kn", "Not a tour", "Unreadable", "Unreadable"),
        *("An open kn", "Not a tour", "An open kn"),
    ]
    assert "cat.txt: Unreadable: the text holds no tour: it is empty.\n" in output
    assert "eve.txt, line 7: Not a tour: the grid is 3x4, not 5x5.\n" in output
    assert output.endswith("Checked 6 files: 3 tours right, 2 faulty, 2 unreadable.\n")
    assert ".hidden: skipped" in remarks


def test_json_has_a_record_for_each_and_no_total(knights):
    records = list(map(json.loads, knights("check class --board 5 --json")[1].splitlines()))
    assert [Path(it["file"]) for it in records] == [Path("class", name) for name in ORDER]
    assert [it["valid"] for it in records] == [True, False, False, False, True, False, True]
    assert all(it["valid"] or it["fault"] for it in records)


@pytest.mark.parametrize(
    ("names", "status"),
    [("class/ann", 0), ("class/bob.txt -", 1), ("missing class/bob.txt", 2)],
)
def test_the_status_is_the_highest(knights, names, status):
    assert knights(f"check class/zoe.txt --board 5 {names}", FIVE)[0] == status


def test_named_files_keep_their_order(knights):
    assert knights("check class/zoe.txt class/bob.txt")[1].startswith("class/zoe.txt: An open")


def test_a_bad_option_is_reported_once(knights):
    assert knights("check class --board 5 --start z9")[:2] == (2, "")


def test_the_board_and_the_report_are_not_marked(knights):
    Path("class/ann/board").write_text("S....\n" + ".....\n" * 4)
    for _ in range(2):
        assert knights("check class/ann --board class/ann/board -o class/ann/marks")[0] == 0


def test_an_empty_folder_is_reported(knights):
    Path("nobody").mkdir()
    assert knights("check nobody")[1].startswith("nobody: Unreadable: the folder holds no files.")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_odd_names_and_special_files_take_a_line_each(knights):
    Path(os.fsdecode(b"class/ann/a\n\x1b[2J\xff")).write_text(str(FIVE))
    os.mkfifo("class/ann/fifo")
    Path("class/ann/loop").symlink_to("..")
    odd, fifo, loop, _, _ = knights("check class/ann")[1].splitlines()
    assert odd.startswith(r"class/ann/a\n\x1b[2J\udcff: An open")
    assert fifo.endswith("not an ordinary file.")
    assert loop.endswith("not an ordinary file.")


def marks(knights, arguments):
    """The rows of the table, without its heading."""
    knights(f"check {arguments} -o marks.csv")
    with Path("marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, strict=True))


def test_a_table_has_a_row_for_each_file(knights):
    rows = marks(knights, "class --board 5")
    assert [(Path(it["file"]).name, it["valid"], it["tours"], it["squares"]) for it in rows] == [
        ("tour.csv", "true", "1", "25"),
        ("bob.txt", "false", "0", "3"),
        ("cat.txt", "false", "0", "0"),
        ("dan.xlsx", "false", "0", "0"),
        ("eve.txt", "false", "1", "0"),
        ("zoe.txt", "true", "1", "25"),
    ]
    assert [it["fault"][:20] for it in rows[:2]] == ["", "the jump from step 3"]
    assert (rows[4]["line"], rows[4]["fault"]) == ("7", "the grid is 3x4, not 5x5")
    assert marks(knights, "class/eve.txt --board 5") == [rows[4] | {"file": "class/eve.txt"}]
    assert marks(knights, "class/cat.txt --board 5") == [rows[2] | {"file": "class/cat.txt"}]


@pytest.mark.parametrize("options", ["", "--show 14", "--show 30", "--closed --holes a1 a6 f1 f6"])
def test_a_sheet_that_is_handed_back_partly_solved(knights, options):
    knights(f"puzzle 6 --count 3 --seed 1 {options} -o sheet --solutions key")
    head, *blank = Path("sheet").read_text().split("Puzzle ")
    _, *solved = Path("key").read_text().replace("[", " ").replace("]", " ").split("Solution ")
    begun = solved[0].replace("20", " .").replace("31", " .").replace("32", " .")

    def marked(*grids):
        Path("answer").write_text("Puzzle ".join([head, *grids]))
        [row] = marks(knights, "answer --board sheet")
        return row["valid"], row["puzzles"], row["fault"][:18]

    assert marked(blank[0], solved[1], blank[2]) == ("true", "2", "")
    assert marked(solved[0], blank[1], solved[2]) == ("true", "1 3", "")
    assert marked(begun, blank[1], solved[2]) == ("false", "3", "step 20 is missing")
    assert marked(*blank)[:2] == ("false", "")
    assert "Not a tour" in knights("check sheet --board sheet")[1]


def test_a_json_sheet_is_no_tour(knights):
    knights("puzzle 5 -o sheet.json")
    assert "a sheet of puzzles, not a tour" in knights("check sheet.json")[2]


def test_a_name_that_looks_like_an_option(knights, capsys):
    Path("-bob").write_text(str(FIVE))
    with pytest.raises(SystemExit):
        knights("check class -bob")
    assert capsys.readouterr().err.endswith("write ./-bob\n")


@pytest.mark.parametrize(
    ("options", "text", "squares"),
    [
        ("", "a3 c2 a1 b3 c1", 5),
        ("", "a3 c2 a1 c2 a3", 3),
        ("", "a3 c2 a1 b3 d2 f1", 5),
        ("--holes b3", "a3 c2 a1 b3 c1", 3),
        ("--clue 2=b1", "a3 c2 a1 b3 c1", 1),
        ("", str(SMALL).replace(" 7", " ."), 6),
        ("", str(SMALL).replace("12", " 5"), 4),
        ("", lines(SMALL.grid - 1).replace("11", "."), 11),
        ("--clue 7=a1", SMALL, 6),
        ("--start a1", SMALL, 0),
        ("--closed", SMALL, 12),
    ],
)
def test_squares_count_up_to_the_first_fault(knights, options, text, squares):
    Path("answer").write_text(str(text))
    [row] = marks(knights, f"answer --board 3x4 {options}")
    assert (row["valid"], row["squares"]) == ("false", str(squares))


def test_a_spreadsheet_sees_names_and_no_formula(knights):
    names = ["=1+1", "+1", "-1", "@SUM(1)", "a;=1+1", "\uff1d1", "Zo\u00eb,B"]
    for name in names:
        Path(name).write_text("=1+1")
    found = [row["file"] for row in marks(knights, " ".join(names))]
    assert found == ["'=1+1", "'+1", "'-1", "'@SUM(1)", "a;'=1+1", "'\uff1d1", "Zo\u00eb,B"]
    assert Path("marks.csv").read_bytes().startswith(codecs.BOM_UTF8)


def test_each_file_of_a_folder_is_drawn_with_its_fault(knights):
    Path("class/bob.csv").write_text(str(FIVE))
    for _ in range(2):  # The pictures are not taken for homework.
        status, output, remarks = knights("draw class --board 5 -o class/pictures")
        drawn = {it.relative_to("class/pictures").as_posix(): it for it in Path().rglob("*.svg")}
        assert sorted(drawn) == sorted(f"{name}.svg" for name in {*ORDER, "bob.csv"})
    assert (status, output) == (2, "")
    assert drawn["bob.csv.svg"].read_text() == drawn["ann/tour.csv.svg"].read_text() == FIVE.svg()
    assert drawn["bob.txt.svg"].read_text() == knights("draw class/bob.txt --board 5")[1]
    assert "it is empty" in drawn["cat.txt.svg"].read_text()
    assert "the grid is 3x4" in drawn["eve.txt.svg"].read_text()
    assert "bob.txt: Not a tour: the jump" in remarks


def test_a_folder_as_pngs(knights):
    pytest.importorskip("resvg_py")
    assert knights("draw class/ann --format png -o pictures/")[0] == 0
    assert Path("pictures/tour.csv.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("option", ["", "-o one.svg", "-o class/bob.txt", "-o ./class/", "-o ."])
def test_pictures_need_a_folder_where_they_replace_no_homework(knights, option):
    Path("class/class").mkdir()
    for name in ("class/class/amy", "class/amy.svg"):
        Path(name).write_text(str(FIVE))
    assert knights(f"draw class {option}")[0] == 2
    assert [it.read_text() for it in Path().rglob("*.svg")] == [str(FIVE)]
