"""The name of the `-o` file chooses the format, on every command."""

import csv
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from knights import count_table, iter_tours
from knights._io import write
from samples import FIVE, SMALL


def rows_of(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, strict=True))


@pytest.fixture(autouse=True)
def _homework(knights):
    Path("class").mkdir()
    Path("class/ann, b.txt").write_text(str(FIVE))
    Path("class/bob.txt").write_text("a1 b3 c5 c4 a3")
    Path("one").write_text(str(FIVE))
    Path("two").write_text(f"{FIVE}\n\n{SMALL}")


@pytest.mark.parametrize(
    ("command", "option", "items"),
    [
        ("find 5", "--format json", None),
        ("sample 5 --seed 1", "--format json", None),
        ("sample 5 --seed 1 --count 1", "--format json", 1),
        ("sample 5 --seed 1 --count 300", "--format json", 300),
        ("list 5", "--format json", 1728),
        ("list 5 --limit 1", "--format json", 1),
        ("count 5", "--json", None),
        ("count 3x4 --table", "--json", None),
        ("count 3x1..7", "--json", 7),
        ("check one", "--json", None),
        ("check two", "--json", 2),
        ("check class --board 5", "--json", 2),
    ],
)
def test_json_is_one_document_and_jsonl_a_line_each(knights, command, option, items):
    status, lines, _ = knights(f"{command} {option}")
    records = [*map(json.loads, lines.splitlines())]
    assert len(records) == (items or 1)
    for extra in ("", option):  # the second time, over the first file
        for name in ("out.JSON", "out.jsonl"):
            assert knights(f"{command} {extra} -o {name}")[:2] == (status, "")
        assert json.loads(Path("out.JSON").read_text()) == (records if items else records[0])
        assert Path("out.jsonl").read_text() == lines


def test_an_array_of_no_tours(knights):
    assert knights("list 5 --limit 0 -o none.json")[0] == 0
    assert json.loads(Path("none.json").read_text()) == []


def test_an_array_of_tours_that_are_written_in_pieces(knights, monkeypatch):
    def in_threes(self, *batch, encode=write.TourWriter.encode):
        text = b"".join(encode(self, *batch))
        return (text[at : at + 3] for at in range(0, len(text), 3))

    monkeypatch.setattr(write.TourWriter, "encode", in_threes)
    knights("list 3x4 -o tours.json")
    listed = [it["squares"] for it in json.loads(Path("tours.json").read_text())]
    assert listed == [tour.squares.tolist() for tour in iter_tours((3, 4))]


@pytest.mark.parametrize("name", ["out.json", "out.jsonl", "out.csv", "out.txt", "out.8x8"])
@pytest.mark.parametrize(
    ("command", "tours"),
    [("find 5", 1), ("list 3x4", 16), ("list 5 --limit 1", 1), ("sample 6 --count 3", 3)],
)
def test_check_reads_the_tours_back(knights, command, tours, name):
    assert knights(f"{command} -o {name}")[0] == 0
    status, lines, remarks = knights(f"check {name} --json")
    assert (status, len(lines.splitlines()), remarks) == (0, tours, "")


def test_tours_as_csv(knights):
    knights("find 3x4 --start a3 --end a2 -o tour.csv")
    assert rows_of("tour.csv") == SMALL.grid.astype(str).tolist()


def test_counts_as_csv(knights):
    knights("count 5 -o count.csv")
    assert rows_of("count.csv") == [["rows", "cols", "count"], ["5", "5", "1728"]]
    knights("count 3x3..4 -o counts.csv")
    assert rows_of("counts.csv") == [["rows", "cols", "count"], ["3", "3", "0"], ["3", "4", "16"]]
    knights("count 5 --table -o table.csv")
    assert rows_of("table.csv") == count_table(5).astype(str).tolist()
    knights("count 3 --holes b2 --table -o ring.csv")
    assert rows_of("ring.csv")[1] == ["2", "", "2"]
    knights("count 5 --estimate --threads 1 -o cost.csv")
    assert dict(zip(*rows_of("cost.csv"), strict=True))["threads"] == "1"


def test_marks_as_csv(knights):
    assert knights("check class missing --board 5 -o marks.csv")[0] == 2
    heading, ann, bob, missing = rows_of("marks.csv")
    assert heading[:4] == ["file", "line", "valid", "verdict"]
    assert ann[:3] == [str(Path("class/ann, b.txt")), "1", "true"]
    assert ann[3] == knights("check one")[1].strip()
    assert (bob[2], missing[:3]) == ("false", ["missing", "", "false"])


@pytest.mark.parametrize(
    ("command", "message"),
    [
        *(
            (f"{command} -o out.docx", "cannot write .docx")
            for command in (
                *("count 12", "count 9x9..99", "sample 9", "list 8", "find 8", "check one"),
                *("draw one", "puzzle 8", "watch 8", "dialog", "bench"),
            )
        ),
        ("count 12 -o out.XLSX", "must end in .txt, .json, .jsonl, .ndjson, .csv, .svg or .png"),
        ("list 8 -o out.txt.gz", "cannot write .gz"),
        ("list 8 -o out.svg", "cannot write .svg"),
        ("puzzle 8 -o out.csv", "must end in .txt, .json, .jsonl, .ndjson, .svg, .png or .pdf"),
        ("watch 8 -o out.csv", "cannot write .csv"),
        ("draw one -o out.txt", "must end in .svg or .png"),
        ("find 8 --format grid -o out.json", "asks for json, but an option asks for grid"),
        ("find 8 --format json -o out.svg", "asks for svg, but an option asks for json"),
        ("list 8 --format pairs -o out.csv", "asks for csv, but an option asks for pairs"),
        ("count 12 --json -o out.csv", "asks for csv, but an option asks for json"),
    ],
)
def test_what_cannot_be_written_is_refused_before_any_work(knights, command, message):
    status, output, remarks = knights(command)
    assert (status, output, [*Path().glob("out*")]) == (2, "", [])
    assert message in remarks


def test_a_name_that_promises_no_format_takes_any(knights):
    assert knights("find 5 --format json -o tour.txt")[0] == 0
    assert json.loads(Path("tour.txt").read_text())["rows"] == 5


@pytest.mark.parametrize("release", ["2.8.4", "1.7.2"], ids=["old fpdf2", "fpdf"])
def test_a_pdf_library_that_would_spoil_the_sheet_is_refused(knights, monkeypatch, release):
    monkeypatch.setitem(sys.modules, "fpdf", SimpleNamespace(__version__=release))
    status, _, remarks = knights("puzzle 5 -o sheet.pdf")
    assert (status, Path("sheet.pdf").exists()) == (2, False)
    assert "needs fpdf2 2.9 or later" in remarks
    assert release in remarks
