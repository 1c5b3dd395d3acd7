"""`knights draw`, and the pictures of `knights find`."""

import re
import struct
import sys
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import pytest

from knights import Board, InputError, Tour, find_tour, make_puzzle
from knights._cli import output
from knights._io.canvas import RED
from knights._io.pictures import attempt_picture
from knights._model.walk import attempt_along
from samples import CHESS, CLOSED, HOLED, RING, SMALL, lines
from svg_reading import elements, texts

NO_TOUR = "knights: this is a board or a puzzle, not a tour\n"
NAMES = SMALL.format("algebraic").split()


def red_jumps(svg):
    outlines = (it.get("d") for it in elements(svg, "path") if it.get("stroke") == RED)
    return re.findall("M[^M]+", "".join(outlines))


def red_numbers(svg):
    parts = list(ElementTree.fromstring(svg))
    return [
        parts[at + 1].text for at, it in enumerate(parts) if it.get("r") and it.get("fill") == RED
    ]


@pytest.mark.parametrize("tour", [SMALL, RING, HOLED], ids=repr)
def test_a_tour(knights, tour):
    text = str(tour).replace(".", "#")
    assert knights("draw -", text) == (0, tour.svg(), "")
    knights("draw - --animate --style lines -o tour.SVG", text)
    assert Path("tour.SVG").read_text() == tour.svg(animate=True, style="lines")


def test_unreadable_text_leaves_the_file_alone(knights):
    Path("tour.svg").write_text("old")
    assert knights("draw - -o tour.svg", "no squares here")[0] == 2
    assert Path("tour.svg").read_text() == "old"


@pytest.mark.parametrize(
    ("options", "text", "jumps", "numbers"),
    [
        ("", " ".join([*NAMES[:10], NAMES[11], NAMES[10]]), ["M3 0L0 1"], []),
        ("", str(SMALL).replace("12", " 5"), [], ["5", "5"]),
        ("", str(SMALL).replace("12", "21"), [], ["21"]),
        ("--board 3x4", " ".join([*NAMES[:3], NAMES[1]]), [], ["2,4"]),
        ("--board 3x4", "a3 c2 e1", ["M2 1L3.5 2"], ["3"]),
        ("--board 3x4 --holes c2", "a3 c2 a1", [], ["2"]),
        ("--board 3x4", " ".join(NAMES[:5]), [], []),
        ("--board 8", SMALL, [], []),
        ("--clue 7=a1", SMALL, [], ["7"]),
        ("--closed", SMALL.format("json"), [], ["12"]),
        ("", SMALL.format("json").replace("[1,0]]", "[2,2]]"), ["M2 2L2 2"], ["11,12"]),
    ],
)
def test_faults_are_red_and_named(knights, options, text, jumps, numbers):
    status, svg, _ = knights(f"draw - {options}", text)
    assert (status, red_jumps(svg), red_numbers(svg)) == (1, jumps, numbers)
    assert texts(svg, "title")[0] == knights(f"check - {options}", text)[1].strip()


def test_an_unfinished_grid_is_a_path_and_not_a_puzzle(knights):
    grid = lines([step if step <= 20 else "." for step in row] for row in CHESS.grid)
    status, svg, remarks = knights("draw - --board 8", grid)
    assert status == 1
    assert "the path has 20 of 64 squares" in remarks
    assert len(elements(svg, "circle")) == 20


@pytest.mark.parametrize("board", [6, (3, 4), RING.board, HOLED.board], ids=repr)
@pytest.mark.parametrize("seed", range(4))
def test_a_puzzle(knights, board, seed):
    puzzle = make_puzzle(board, seed=seed)
    assert knights("draw -", puzzle) == (1, puzzle.svg(), NO_TOUR)


def test_the_puzzle_on_a_sheet_or_with_zeros(knights):
    puzzle = make_puzzle(6, seed=1)
    assert knights("draw -", knights("puzzle 6 --seed 1")[1])[1] == puzzle.svg()
    assert knights("draw - --board 6", str(puzzle).replace(".", "0"))[1] == puzzle.svg()


def test_a_puzzle_is_told_from_a_tour_by_its_blanks(knights):
    assert knights("draw -", "1 . . .\n. . 2 .\n3 . 11 .")[2] == NO_TOUR
    assert "4 are unvisited" in knights("draw -", HOLED)[2]


def test_a_bare_board(knights):
    expected = 1, RING.board._repr_svg_(), NO_TOUR
    assert knights("draw -", "...\n.#.\n...") == knights("draw 3 --holes b2") == expected


def test_words_stay_text():
    words = "<script>&\x1b\udcff</script>"
    svg = attempt_picture(attempt_along(Board(3, 4), SMALL.squares), words, "numbered", None)
    assert texts(svg)[-1] == texts(svg, "title")[0] == "<script>&</script>"


@pytest.mark.parametrize("tour", [SMALL, CLOSED, Tour(1, ["a1"])], ids=repr)
def test_lines_are_black_and_have_no_words(tour):
    svg = tour.svg(style="lines")
    assert {*re.findall("#[0-9a-f]+", svg)} <= {"#000", "#000000", "#bbb", "#fff"}
    assert not texts(svg)
    assert len(elements(svg, "circle")) == (0 if tour.is_closed else 2)
    with pytest.raises(InputError, match="style must be one of"):
        tour.svg(style="dots")


def test_find_draws(knights):
    assert knights("find 5 --animate")[1] == find_tour(5).svg(animate=True)
    knights("find 5 --style lines -o tour.svg")
    assert Path("tour.svg").read_text() == find_tour(5).svg(style="lines")
    assert "must end in .svg or .png" in knights("find 5 --animate -o tour.txt")[2]
    assert "--format is for text" in knights("find 5 --animate --format json")[2]


def test_a_png(knights):
    pytest.importorskip("resvg_py")
    assert knights("draw - -o tour.png", SMALL)[0] == 0
    data = Path("tour.png").read_bytes()
    width, height = struct.unpack(">II", data[16:24])
    assert data.startswith(b"\x89PNG")
    assert f'width="{width // 2}" height="{height // 2}"' in SMALL.svg()
    assert "a PNG cannot move" in knights("draw - --animate -o tour.png", SMALL)[2]


@pytest.mark.filterwarnings("always")
def test_a_png_without_fonts_warns_if_it_has_text(knights, monkeypatch):
    resvg = pytest.importorskip("resvg_py")
    monkeypatch.setattr(resvg, "svg_to_bytes", partial(resvg.svg_to_bytes, skip_system_fonts=True))
    monkeypatch.setattr(output, "_has_font", output._has_font.__wrapped__)
    assert "the PNG has no text" in knights("draw - -o tour.png", SMALL)[2]
    assert knights("draw - --style lines -o tour.png", SMALL) == (0, "", "")


def test_a_png_without_the_extra(knights, monkeypatch):
    monkeypatch.setitem(sys.modules, "resvg_py", None)
    status, _, remarks = knights("draw - -o tour.png", SMALL)
    assert status == 2
    assert "knights[png]" in remarks
