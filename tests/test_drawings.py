"""Reading boards as people draw them."""

import re
from contextlib import suppress
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knights import Board, InputError, parse_board
from knights._io.drawings import read_drawing
from knights._io.reading import Given
from samples import CHESS, FIVE, HOLED, SMALL, lines
from test_read import SAVINGS, framed, labelled, markdown

PLAN = ["#.....", "......", "..##..", "S.....", ".#...."]
EXPECTED = HOLED.board, {1: (3, 0)}


def drawn(square, hole, start):
    return [[{".": square, "#": hole, "S": start}[cell] for cell in row] for row in PLAN]


LAYOUTS = {
    "compact": lambda rows: lines(rows, "", 1),
    "spaced": lambda rows: lines(rows, " ", 1),
    "commas": lambda rows: lines(rows, ","),
    "tabs": lambda rows: lines(rows, "\t"),
    "trailing separators": lambda rows: lines([[*row, ""] for row in rows], ";"),
    "boxed": framed,
    "markdown": markdown,
    "nested list": str,
    "chess labels": lambda rows: lines(labelled(rows, "abcdef", range(5, 0, -1)), " ", 1),
    "rank 1 at the top": lambda rows: lines(labelled(rows[::-1], "abcdef", range(1, 6)), " ", 1),
    "compact, rank 1 at the top": lambda rows: (
        "  abcdef\n" + "".join(f"{r} {lines([row], '', 1)}" for r, row in enumerate(rows[::-1], 1))
    ),
    "numbered": lambda rows: lines(labelled(rows, range(1, 7), range(1, 6)), " ", 1),
    "compact with labels": lambda rows: (
        "".join(f"{5 - r} {lines([row], '', 1)}" for r, row in enumerate(rows)) + "  abcdef"
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "symbols",
    [".#S", ".XS", ".X1", ".xs", "x.s", "x-s", "0.1", "0 1", "o.K", "x#s", "_*N", "□■♞", ". @"],
)
def test_habits(symbols, layout):
    assert parse_board(LAYOUTS[layout](drawn(*symbols))) == EXPECTED


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("layout", ["compact", "spaced", "commas"])
def test_a_file_saved_another_way(saving, layout):
    assert parse_board(SAVINGS[saving](LAYOUTS[layout](drawn(*".#S")))) == EXPECTED


@pytest.mark.parametrize(
    ("text", "board", "clues"),
    [
        (".", Board(1), {}),
        ("....\n....\n....", Board(3, 4), {}),
        ("S...\nE...\n....", Board(3, 4), {1: (0, 0), 12: (1, 0)}),
        ("1 . . 10\n. . . .\n. 6 . .", Board(3, 4), {1: (0, 0), 6: (2, 1), 10: (0, 3)}),
        ("1 .. .. 10\n.. .. .. ..\n.. 06 .. ..", Board(3, 4), {1: (0, 0), 6: (2, 1), 10: (0, 3)}),
        ("0 | 0  |0| 10\n0|0 | 0 |0\n0 | 6.0|0 |0", Board(3, 4), {6: (2, 1), 10: (0, 3)}),
        (",,,\n,9,,\n,,,", Board(3, 4), {9: (1, 1)}),
        ("1,,\n,#,\n,,", Board(3, holes=["b2"]), {1: (0, 0)}),
        ("0 0 0\n0 -1 0\n0 0 0", Board(3, holes=["b2"]), {}),
        ("111\n101\n111", Board(3, holes=["b2"]), {}),
        ("###\n# #\n###", Board(3, holes=["b2"]), {}),
        ("...\n.x.\n...", Board(3, holes=["b2"]), {}),
        (" 00\n0  0\n 10", Board(3, 4, holes=["a3", "d3", "b2", "c2", "a1", "d1"]), {1: (2, 1)}),
        ("0 0   0 0\n0 0   0 1", Board(2, 5, holes=["c1", "c2"]), {1: (1, 4)}),
        ("....\n####\n....", Board(3, 4, holes=["a2", "b2", "c2", "d2"]), {}),
        ("----\n-#--\n----", Board(3, 4, holes=["b2"]), {}),
        ("+---+\n|...|\n|.#.|\n|...|\n+---+", Board(3, holes=["b2"]), {}),
        ("s...\n....\n....\n...x", Board(4, holes=["d1"]), {1: (0, 0)}),
        (
            "[['', '0', '0'], ['1', '', ''], ['0', '0', '']]",
            Board(3, holes=["a3", "b2", "c2", "c1"]),
            {1: (1, 0)},
        ),
        ("[ ][ ][ ][ ]\n[ ][X][ ][ ]\n[S][ ][ ][ ]", Board(3, 4, holes=["b2"]), {1: (2, 0)}),
        ("3 4\n....\n....\n....", Board(3, 4), {}),
        (" 1 __ __\n__  # __\n__ __ __", Board(3, holes=["b2"]), {1: (0, 0)}),
        ("___ ___ ___\n___   1 ___\n___ ___ ___", Board(3), {1: (1, 1)}),
        ("1,,,\n,11,,\n,,,12", Board(3, 4), {1: (0, 0), 11: (1, 1), 12: (2, 3)}),
        ("Week 3,,\n,,\n1,.,.\n.,.,.\n.,.,.", Board(3), {1: (0, 0)}),
        ("1 |   |  \n  |   |  \n  |   |  ", Board(3), {1: (0, 0)}),
        ("|1|-|-|-|\n|-|-|-|-|\n|-|-|-|-|", Board(3, 4), {1: (0, 0)}),
        ("3 - - - -\n2 - - - -\n1 - - - -", Board(3, 4), {}),
        ("[['2', '', ''],\n['', '', ''],\n['', '', '']]", Board(3), {2: (0, 0)}),
        ("3 3\n...\n.#.\n...", Board(3, holes=["b2"]), {}),
        ("# My board\n# two lines of notes\n...\n.#.\n...", Board(3, holes=["b2"]), {}),
    ],
)
def test_drawings(text, board, clues):
    assert parse_board(text) == (board, clues)


def test_small_x_and_s_are_squares_even_when_the_dots_could_be_too():
    rows = ["xxxx....", "xxxx....", "xxxs...."]
    assert parse_board("\n".join(rows))[0].holes == {(r, c) for r in range(3) for c in range(4, 8)}


@given(
    st.sampled_from(list(LAYOUTS)),
    st.lists(st.lists(st.booleans(), min_size=6, max_size=6), min_size=5, max_size=5),
)
def test_dots_and_hashes_always_mean_squares_and_holes(layout, holes):
    holes[2][2] = False
    rows = [["#" if hole else "." for hole in row] for row in holes]
    assert parse_board(LAYOUTS[layout](rows)) == (Board(5, 6, holes=np.argwhere(holes)), {})


def test_the_reading_is_put_into_words():
    assert str(read_drawing("S..\n.X.\n..5", Given())) == (
        "the 3x3 board with 1 hole, the start on a3 (row 1, column 1), 1 clue "
        "('.' is a square, 'X' is a hole)"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "xxxx....\n" * 3,
            "either 'x' or '.' could be the squares of this drawing; draw each square as .",
        ),
        ("..XX.\nXXX.X\n.XX.X", "either '.' or 'X' could be"),
        ("11110000\n" * 3, "either '1' or '0' could be"),
        ("..x\n.#.\n...", "too many symbols ('#', '.', 'x')"),
        ("....\n.#.\n....", "line 2 has nothing in column 4"),
        ("0 . .\n. . .", "the only 0, on a2"),
        ("S..\n..S", "step 1 on both a2 (row 1, column 1) and c1"),
        ("S . .\n. . 7", "is 7, but the board has only 6 squares"),
        ("..q.\n....\n....", "line 1: 'q' means nothing"),
        (".12.\n....\n....", "line 1: digits side by side"),
        ("0 0 0\n0   0\n\n0 0 0", "the blank line above line 4 may be a row of holes"),
        ("...\n...\nor else\n...\n...", "words in the middle"),
        ("inf,0,0,10\n0,0,0,0\n0,6,0,0", "line 1: 'inf' means nothing"),
        ("0,0,0,0\n0,6,0,0\nabout 1,0,0,10", "line 3"),
        ("□■□■\n■□■□\n□■□■\n■□■□", "alternate like the colours of a chessboard"),
        ("S#.#.\n#.#.#\n.#.#.", "draw the squares of both colours as ."),
        ("######\n#S   #\n#    #\n#    #\n######", "or a wall round blank ones; draw each"),
        ("1 -1 -1 -1\n-1 -1 2 -1\n3 -1 -1 -1", "could be an unknown step or a hole"),
        ("My puzzle,,,\n,,,\n1,4,,\n,,,\n,,,", "line 1 may or may not be a row"),
        ("start,4,7,\n,,,\n,,,", "line 1: 'start' means nothing"),
        ("3,4,,\n1,,,\n,,,\n,,,", "line 1 may or may not be a row"),
        ("....\n....\n....\n..#. last", "line 4 may or may not be a row"),
        ("start 4 7 .\n. . . .\n. . . .", "line 1 may or may not be a row"),
        ("5\n. . . .\n. . . .\n. . . .", "line 1 may or may not be a row"),
        ("| | | |\n|-|-|-|\n|1| | |\n| | | |\n| | | |", "line 1 may or may not be a row"),
        ("a,b,c\n1,,,\n,,,\n,,,", "3 labels stand over 4 columns"),
        ("1 2\n2 3\n3 4\n4 1", "a list of numbers, not a board"),
        ("0,1\n0,2\n0,3", "a list of numbers, not a board"),
        ("start . .\n. . .\n. . .\n. . .", "line 1"),
        ("start,.,.,end\n.,.,.,.\n.,.,.,.", "line 1"),
        ("My puzzle\n,,,\n1,,,\n,,,\n,,,", "line 2 may or may not be a row"),
        ("hello there", "draws no board"),
        ("", "draws no board"),
    ],
)
def test_what_is_refused(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_board(text)


def test_a_kings_clues_are_not_taken_for_labels():
    with pytest.raises(InputError, match="labels or clues"):
        read_drawing("1 2 3\n. . .\n. . .", Given(leaper=((0, 1), (1, 1))))


@st.composite
def puzzles(draw):
    """Some steps of a tour, as rows with "" for each square that has none."""
    tour = draw(st.sampled_from([SMALL, FIVE, CHESS, HOLED]))
    shown = draw(st.sets(st.integers(1, len(tour)), min_size=1, max_size=8))
    rows = [[n if n in shown else "" if n else "#" for n in row] for row in tour.grid.tolist()]
    return rows, (tour.board, {step: at for step, at in enumerate(tour, 1) if step in shown})


def filled(rows):
    return [[cell or "." for cell in row] for row in rows]


TABLES = [
    *(partial(lines, gap=gap) for gap in (",", ";", "\t", ", ")),
    lambda rows: lines([[f'"{cell}"' for cell in row] for row in rows], ","),
    lambda rows: re.sub("([0-9]+)", r"\1.0", lines(rows, ",")),
    lambda rows: lines(labelled(rows, range(8), range(8)), ","),
    lambda rows: lines(filled(rows), " ", 2),
    lambda rows: lines(filled(rows), ","),
    framed,
    markdown,
    str,
]


@settings(max_examples=500)
@given(puzzles(), st.sampled_from(TABLES), st.sampled_from(list(SAVINGS)))
def test_a_puzzle_in_a_table(puzzle, table, saving):
    rows, expected = puzzle
    assert parse_board(table(rows)) == expected
    with suppress(InputError):
        assert parse_board(SAVINGS[saving](table(rows))) == expected


@settings(max_examples=300)
@given(puzzles(), st.sampled_from(TABLES[:4] + TABLES[7:10]), st.data())
def test_a_word_in_any_cell_is_refused(puzzle, table, data):
    rows, _ = puzzle
    row = data.draw(st.sampled_from(rows))
    row[data.draw(st.integers(0, len(row) - 1))] = data.draw(st.sampled_from(["start", "go here"]))
    with pytest.raises(InputError):
        parse_board(table(rows))


@pytest.mark.parametrize(
    "note",
    [
        "Week 3, sheet 2, exercise 4",
        "Mr. J. Smith, Year 7",
        "Fill in the squares...",
        "Puzzle 1: 5x5, from 1 to 25",
        "Key: . is a square, # is a wall, 1 is the start.",
    ],
)
def test_prose_is_no_row(note):
    assert parse_board(f"{note}\n{LAYOUTS['spaced'](drawn(*'.#S'))}{note}") == EXPECTED
