"""`knights check` on many files."""

import json
import os
import sys
from pathlib import Path

import pytest

from samples import FIVE, SMALL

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
