"""Reading tours as people write them."""

import io
import itertools
import json
import re
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oracle
from knights import Board, InputError, InvalidTourError, LimitError, Tour, iter_tours, parse_board
from knights._io.read import read_tours
from knights._io.reading import Given
from knights._io.tokens import MAX_BYTES
from knights._io.write import FORMATS
from knights._model.squares import algebraic, describe
from samples import CHESS, CLOSED, FIVE, HOLED, RING, SMALL, lines, snake

WHOLE = [SMALL, FIVE, CLOSED, CHESS, Tour((4, 3), SMALL.squares[:, ::-1])]


def framed(rows, edge="|", rule="+----", corner="+"):
    across = rule * len(rows[0]) + corner + "\n"
    return across + "".join(
        f"{edge} {lines([row], f' {edge} ', 2)[:-1]} {edge}\n{across}" for row in rows
    )


def labelled(rows, heads, sides, *, both=False):
    body = [[side, *row, *[side] * both] for side, row in zip(sides, rows, strict=False)]
    head = ["", *heads[: len(rows[0])]]
    return [head, *body, *[head] * both]


def markdown(rows):
    head, *body = labelled(rows, "abcdefgh", range(len(rows), 0, -1))
    table = [head, [":-:"] * len(head), *([f"**{row[0]}**", *row[1:]] for row in body)]
    return "".join(f"| {lines([row], ' | ')[:-1]} |\n" for row in table)


def saved_by_numpy(rows):
    file = io.StringIO()
    np.savetxt(file, rows)
    return file.getvalue()


GRIDS = {
    "spaces": lines,
    "padded": lambda rows: lines([[str(cell).zfill(2) for cell in row] for row in rows], "   "),
    "commas": lambda rows: lines(rows, ", "),
    "semicolons": lambda rows: lines(rows, ";"),
    "tabs": lambda rows: lines(rows, "\t"),
    "boxed": framed,
    "box drawing": lambda rows: framed(rows, "│", "┼────", "┤"),
    "one frame": lambda rows: "".join(f"|{lines([row], ' ', 3)[:-1]} |\n" for row in rows),
    "bracketed cells": lambda rows: lines([[f"[{cell:2}]" for cell in row] for row in rows], ""),
    "markdown": markdown,
    "nested list": str,
    "indented JSON": lambda rows: json.dumps({"board": rows}, indent=2),
    "C array": lambda rows: "int a[8][8] = " + str(rows).replace("[", "{").replace("]", "}") + ";",
    "one pair of brackets": lambda rows: f"[{lines(rows)}]",
    "NumPy": lambda rows: np.array2string(np.array(rows, float), max_line_width=18),
    "NumPy's repr": lambda rows: repr(np.array(rows, np.int32)),
    "savetxt": saved_by_numpy,
    "chess labels": lambda rows: lines(
        labelled(rows, "ABCDEFGH", range(len(rows), 0, -1), both=True), " ", 3
    ),
    "rank 1 at the top": lambda rows: lines(labelled(rows[::-1], "abcdefgh", range(1, 9)), " ", 2),
    "as Black sees it": lambda rows: lines(
        labelled([row[::-1] for row in rows[::-1]], "abcdefgh"[: len(rows[0])][::-1], range(1, 9)),
        " ",
        2,
    ),
    "numbered": lambda rows: lines(labelled(rows, range(1, 9), range(1, 9)), " ", 2),
    "pandas": lambda rows: lines(labelled(rows, range(8), range(8)), ","),
    "labels outside a frame": lambda rows: (
        " ------\n"
        + "".join(f"{len(rows) - r}|{lines([row], '', 3)[:-1]} |\n" for r, row in enumerate(rows))
        + " ------\n  "
        + lines([range(1, len(rows[0]) + 1)], "", 3)
    ),
    "a corner word": lambda rows: "rank" + lines(labelled(rows, range(1, 9), range(1, 9)), ","),
    "a short title": lambda rows: "Board 8 x 8\n" + lines(rows),
    "size first": lambda rows: f"{len(rows)} {len(rows[0])}\n{lines(rows)}",
    "quoted": lambda rows: lines([[f'"{cell}"' for cell in row] for row in rows], ","),
    "decimals": lambda rows: lines([[f"{cell}.0" for cell in row] for row in rows], ","),
    "decimal commas": lambda rows: lines([[f"{cell},0" for cell in row] for row in rows], ";"),
    "trailing separators": lambda rows: lines([[*row, "", ""] for row in [*rows, []]], ","),
}

LISTS = {
    "algebraic": lambda names, pairs: " ".join(names),
    "capitals and arrows": lambda names, pairs: " → ".join(names).upper(),
    "dashes": lambda names, pairs: "-".join(names),
    "run together": lambda names, pairs: "".join(names),
    "wrapped": lambda names, pairs: lines(
        [names[i : i + 5] for i in range(0, len(names), 5)], ", "
    ),
    "chess moves": lambda names, pairs: " ".join(f"{i}. N{n}" for i, n in enumerate(names, 1)),
    "from and to": lambda names, pairs: lines(itertools.pairwise(names), " -> "),
    "a heading on the line": lambda names, pairs: f"Tour from {names[0]}: {' '.join(names)}",
    "sentences": lambda names, pairs: (
        f"Start on {names[0]}.\n"
        + "".join(f"Move {i}: go to {n}\n" for i, n in enumerate(names[1:], 1))
        + f"Ended on {names[-1]}"
    ),
    "strings": lambda names, pairs: json.dumps(names, indent=1),
    "tuples": lambda names, pairs: str(pairs),
    "indented pairs": lambda names, pairs: json.dumps(pairs, indent=1),
    "arrows": lambda names, pairs: " -> ".join(f"({r + 1},{c + 1})" for r, c in pairs),
    "dashed pairs": lambda names, pairs: "-".join(f"{r},{c}" for r, c in pairs),
    "numbered pairs": lambda names, pairs: " ".join(
        f"{i}. {r},{c}" for i, (r, c) in enumerate(pairs)
    ),
    "two columns": lambda names, pairs: lines(pairs),
    "columns first": lambda names, pairs: lines([("col", "row"), *(p[::-1] for p in pairs)], ","),
    "three columns": lambda names, pairs: lines(
        [("step", "row", "col"), *((i, *p) for i, p in enumerate(pairs))], ","
    ),
    "a column of notes": lambda names, pairs: lines([(1, *p, "fine") for p in pairs], ","),
    "the step last": lambda names, pairs: lines([(*p, i) for i, p in enumerate(pairs, 1)]),
    "steps": lambda names, pairs: "".join(f"Step {i}: {p}\n" for i, p in enumerate(pairs)),
    "words": lambda names, pairs: "".join(f"row {r + 1}, column {c + 1} next\n" for r, c in pairs),
    "objects": lambda names, pairs: json.dumps([{"x": c, "y": r} for r, c in pairs]),
    "y first": lambda names, pairs: " ".join(f"(y={r}, x={c})" for r, c in pairs),
    "x and y": lambda names, pairs: lines([("x", "y"), *(p[::-1] for p in pairs)], ","),
}

FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000}
SAVINGS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "decoded mark": lambda text: "\ufeff" + text,
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "code page": lambda text: f"Problème du cavalier\n{text}".encode("cp1252"),
    "another code page": lambda text: f"Ход коня\n{text}".encode("cp1251"),
    "title": lambda text: f"Tour 2 (8x8, 2024-01-05), from a1\n===\n{text}\nTime: 0.5 s\n",
    "blank lines": lambda text: "\n\n" + text.replace("\n", "\n\n") + "\n\n",
    "one blank line": lambda text: text.replace("\n", "\n\n", 1),
    "indented": lambda text: "    " + text.replace("\n", "  \n    "),
    "full width": lambda text: text.translate(FULL_WIDTH),
    "colours": lambda text: f"\x1b[1;32m{text}\x1b[0m",
    "code fence": lambda text: f"```\n{text}\n```\n",
}


def as_list(form, tour, path=None):
    path = list(tour) if path is None else path
    return LISTS[form]([algebraic(square, tour.board.rows) for square in path], path)


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("form", GRIDS)
def test_grids(form, first):
    for tour in WHOLE:
        assert Tour.parse(GRIDS[form]((tour.grid - 1 + first).tolist())) == tour


@pytest.mark.parametrize("form", LISTS)
def test_lists(form):
    for tour in WHOLE:
        assert Tour.parse(as_list(form, tour)) == tour
    assert Tour.parse(as_list(form, CLOSED, [*CLOSED, CLOSED.start])) == CLOSED
    assert Tour.parse(as_list(form, HOLED), HOLED.board) == HOLED


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("saving", SAVINGS)
def test_a_file_saved_another_way(saving, format):
    for tour in (SMALL, CHESS):
        assert Tour.parse(SAVINGS[saving](tour.format(format))) == tour


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_reads_back(format):
    margins = Board(
        5, 5, holes=[(r, c) for r in range(5) for c in range(5) if {r, c} & {0, 4} or r == c == 2]
    )
    odd = [
        Tour(1, ["a1"]),
        RING,
        HOLED,
        next(iter_tours(margins)),
        Tour(Board(1, 2, holes=["a1"]), ["b1"]),
    ]
    snakes = [
        snake(*sides)
        for sides in [(1, 2), (2, 1), (2, 2), (1, 7), (7, 1), (7, 2), (5, 3), (30, 400)]
    ]
    for tour in (*WHOLE, *odd, *snakes):
        assert Tour.parse(tour.format(format), tour.board) == tour
        if format == "json" or (format in ("grid", "csv") and tour.board.leaper == (1, 2)):
            assert Tour.parse(tour.format(format)) == tour


@pytest.mark.parametrize("mark", ["", ".", "x", "XX", "#", "-", "-1", "0", "■", "null"])
@pytest.mark.parametrize(
    "layout", [lambda rows: lines(rows, " ", 4), lambda rows: lines(rows, ","), framed]
)
def test_holes_in_a_grid(mark, layout):
    text = layout([[step or mark for step in row] for row in HOLED.grid.tolist()])
    assert Tour.parse(text, HOLED.board) == HOLED
    if mark in (".", "x", "XX", "#", "■"):
        assert Tour.parse(text) == HOLED
    else:
        with pytest.raises(InvalidTourError, match="26 of 30 squares, so 4 are unvisited"):
            Tour.parse(text)


def test_dots_beside_other_holes_are_unvisited():
    with pytest.raises(InvalidTourError, match="3 are unvisited"):
        Tour.parse(str(HOLED).replace(".", "#", 1))


def test_blank_holes_that_leave_the_rows_equally_long_or_a_column_empty():
    board = Board(2, 3, holes=["a1", "c2"], leaper=(0, 1))
    assert Tour.parse("1 2\n  3 4", board).end == (1, 2)
    board = Board(2, 5, holes=["c1", "c2", "a1", "b1", "d1", "e1", "a2"], leaper=(0, 2))
    with pytest.raises(InvalidTourError, match="step 3 on e2"):
        Tour.parse(". 1 . 2 3\n. . . . .", board)


@pytest.mark.parametrize(
    ("text", "board"),
    [
        ("3 2\n4 1\n5 8\n6 7", Board(4, 2, leaper=(0, 1))),
        ("1,1 1,2 1,3", Board(1, 3, leaper=(0, 1))),
        ("2 3\n. .\n1 .", Board(3, 2, holes=["a2", "b2", "b1"], leaper=(0, 1), wrap="top-bottom")),
        (".,.,1,2,.", Board(1, 5, holes=["a1", "b1", "e1"], leaper=(0, 1))),
    ],
)
def test_grids_that_seem_to_state_a_size_or_a_pair(text, board):
    assert Tour.parse(text, board).board == board


def test_a_lone_zero_that_leads_nowhere_is_unvisited():
    text = lines(RING.grid)
    assert Tour.parse(text, RING.board) == RING
    with pytest.raises(InvalidTourError, match=r"b2 .* is never visited"):
        Tour.parse(text)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (
            "0 3 6 9\n11 8 1 4\n2 0 10 7",
            "step 0 is on a3 (row 1, column 1) and again on b1 (row 3, column 2), and step 5 is",
        ),
        ("0 3 6 9\n0 8 1 4\n2 5 10 7", "the path has 10 of 12 squares"),
        (
            "1 4 7 10\n12 9 2 5\n3 66 11 8",
            "b1 (row 3, column 2) holds 66, but there are 12 numbered squares",
        ),
        ("1 4 7 10\n12 9 2 5\n3 . 11 8", "it would fit on b1 (row 3, column 2), which is empty"),
        (
            "[[0,3,6,9],[11,8,1,4],[2,5,7,10]]",
            "from step 6 on c3 (row 1, column 3) to step 7 on c1",
        ),
        ("1 2 3\n6 5 4", "is 0 by 1, which is not a knight's move"),
        ("a3 c2 a1 d1", "to step 4 on d1 (row 3, column 4) is 0 by 3"),
        ("(0, 1) (2, 2)", "the path has 2 of 9 squares"),
        (RING.format("algebraic"), "b2 (row 2, column 2) is never visited"),
        (
            SMALL.format("algebraic") + " a3",
            "the closing jump from a2 (row 2, column 1) back to a3",
        ),
        (SMALL.format("algebraic").replace("d2", "d9"), "step 5 is off the 3x4 board"),
        (SMALL.format("pairs").replace("2,4", "0,4"), "step 5 is off the 3x4 board"),
    ],
)
def test_faults(text, fault):
    with pytest.raises(InvalidTourError, match=re.escape(fault)):
        Tour.parse(text)


@pytest.mark.parametrize("format", FORMATS)
def test_a_tour_is_held_to_the_given_board(format):
    for board in (4, Board(3, 4, holes=["b2"]), Board(3, 4, leaper=(1, 3))):
        with pytest.raises(InvalidTourError):
            Tour.parse(SMALL.format(format), board)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no tour"),
        ("Dear reader,\nhello.", "holds no tour"),
        (None, "must be a str or bytes"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00!stuff and more", "not a text file"),
        ("1\N{NO-BREAK SPACE}4".encode("cp1252"), "in UTF-8"),
        ("Start: (0, 0)\nNo solution found", "holds no tour"),
        ("Solutions:\n0", "holds no tour"),
        ("1 4 7 10\n12 9 2 5\n3 6b 11 8", "line 3: '6b' is neither a step number nor a hole"),
        ("1 4o 7 10\n12 9 2 5\n3 6 11 8", "line 1: '4o' is neither"),
        ("1 4 7 10\n12 9 2.5 5\n3 6 11 8", "line 2: '2.5' is neither"),
        ("1 4 7 10\n12 9 5\n3 6 11 8", "line 2 has 3 cells where others have 4"),
        ("1,4,7,10\n12,9,5\n3,6,11,8", "line 2 has 3 cells where others have 4"),
        (f"{SMALL}\n\n{FIVE}", "more than one tour (another begins at line 5)"),
        (SMALL.format("json").replace(":1,", ":3,"), "has version 3"),
        (SMALL.format("json").replace('"rows"', '"height"'), 'has no "rows"'),
        (SMALL.format("json").replace("[1,2],[2,0]", "[1,2.5],[2,0]"), "step 2 must be"),
        (SMALL.format("json")[:-9], "the JSON is damaged"),
    ],
)
def test_unreadable_text(text, message):
    with pytest.raises(InputError, match=re.escape(message)) as error:
        Tour.parse(text)
    assert not isinstance(error.value, InvalidTourError)


@pytest.mark.parametrize(
    "make",
    [
        lambda: bytes(MAX_BYTES + 1),
        lambda: "[" * 100_000,
        lambda: '{"version":1,"rows":1,"cols":1,"squares":' + '{"a":' * 100_000,
        lambda: "a1 zzzzzz99999999",
    ],
)
def test_limits(make):
    with pytest.raises(InputError, match="the limit is") as error:
        Tour.parse(make())
    assert isinstance(error.value, LimitError)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("title", ["", "Tour {0} from {1}\n"])
def test_many_tours(format, title):
    tours = list(iter_tours((3, 4)))
    between = "\n\n" if format in ("grid", "csv") else "\n"
    texts = [title.format(i, algebraic(t.start, 3)) + t.format(format) for i, t in enumerate(tours)]
    assert [reading.result for reading in read_tours(between.join(texts), Given())] == tours


@given(
    st.sampled_from([*WHOLE, HOLED]),
    st.sampled_from(["spaces", "commas", "boxed", "nested list", "numbered"]),
    st.sampled_from([0, 1]),
    st.data(),
)
def test_a_damaged_grid_is_named_by_its_place(tour, form, first, data):
    rows = [[step - 1 + first if step else "#" for step in row] for row in tour.grid.tolist()]
    row, col = square = data.draw(st.sampled_from(list(tour)))
    rows[row][col] = data.draw(st.integers(0, len(tour) + 3))
    steps = sorted((rows[r][c], (r, c)) for r, c in tour)
    numbers, path = zip(*steps, strict=True)
    if numbers[0] <= 1 and set(np.diff(numbers)) == {1} and oracle.is_tour(tour.board, path):
        assert tuple(Tour.parse(GRIDS[form](rows))) == path
    else:
        with pytest.raises(InvalidTourError, match=re.escape(describe(square, tour.board.rows))):
            Tour.parse(GRIDS[form](rows))


@given(
    st.sampled_from(WHOLE),
    st.sampled_from(["algebraic", "tuples", "arrows", "two columns", "steps", "chess moves"]),
    st.booleans(),
    st.data(),
)
def test_a_damaged_list_is_named_by_its_place(tour, form, delete, data):
    path = list(tour)
    index = data.draw(st.integers(0, len(path) - 1))
    lost = path.pop(index)
    if not delete:
        path.insert(index, data.draw(st.sampled_from(path)))
    with pytest.raises(InvalidTourError, match=re.escape(describe(lost, tour.board.rows))):
        Tour.parse(as_list(form, tour, path))


PIECES = [
    *'0123456789 \n\t,;|.-+#xXsa[]{}():"',
    "12",
    "-1",
    "1e9",
    "9" * 30,
    "\n\n",
    "---",
    "a1 ",
    "é",
]


@given(
    st.one_of(st.binary(), st.text(), st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
)
def test_any_text_gives_a_result_or_an_input_error(text):
    for parse, kind in ((Tour.parse, Tour), (parse_board, tuple)):
        try:
            result = parse(text)
        except InputError:
            continue
        assert isinstance(result, kind)


@pytest.mark.parametrize(
    "text",
    [
        "\\begin{tabular}{|c|c|c|c|}\n\\hline\n\\textbf{1} & 4 & 7 & 10 \\\\ \\hline\n"
        "12 & 9 & 2 & 5 \\\\\n\\hline\n3 & 6 & 11 & 8 \\\\\n\\hline\n\\end{tabular}",
        r"$\begin{pmatrix} 1&4&7&10 \\ 12&9&2&5 \\ 3&6&11&8 \end{pmatrix}$",
        "A = [1 4 7 10; 12 9 2 5; 3 6 11 8];",
        "A = [1, 4, 7, 10;\n     12, 9, 2, 5;\n     3, 6, 11, 8]",
        "     [,1] [,2] [,3] [,4]\n[1,]    1    4    7   10\n"
        "[2,]   12    9    2    5\n[3,]    3    6   11    8",
        "Row 1: 1 4 7 10\nRow 2: 12 9 2 5\nRow 3: 3 6 11 8",
        "# 3 x 4\n1 4 7 10\n12 9 2 5\n3 6 11 8",
        str([(f"np.int64({row})", f"np.int64({col})") for row, col in SMALL]).replace("'", ""),
    ],
)
def test_the_notations_of_other_programs(text):
    assert Tour.parse(text) == SMALL


def test_numbered_lines_are_taken_in_the_order_of_their_steps():
    names = list(enumerate(FIVE.format("algebraic").split(), 1))
    assert Tour.parse("\n".join(f"{step}. {name}" for step, name in reversed(names))) == FIVE
    by_square = [f"{row},{col},{step}" for (row, col), step in np.ndenumerate(FIVE.grid)]
    assert Tour.parse("\n".join(["row,col,step", *by_square])) == FIVE


@pytest.mark.parametrize("piece", ["N", "Nx", "Kt", "S", "C"])
def test_the_letter_of_the_piece_is_not_a_column(piece):
    names = FIVE.format("algebraic").split()
    assert Tour.parse(" ".join(piece + name for name in names)) == FIVE
    moves = [f"{piece}{names[step - 1]}-{names[step]}" for step in range(1, len(names))]
    assert Tour.parse(" ".join(moves)) == FIVE


def test_r1c1_is_a_pair():
    assert Tour.parse(" ".join(f"R{row + 1}C{col + 1}" for row, col in FIVE)) == FIVE


def test_x_is_the_row_only_if_the_board_shows_it():
    text = " ".join(f"(x={row}, y={col})" for row, col in SMALL)
    assert Tour.parse(text, SMALL.board) == SMALL
    assert Tour.parse(text).board == Board(4, 3)


def numbers_of(tour, path, first):
    return [row * tour.board.cols + col + first for row, col in path]


def grid_of(tour, path):
    steps = {square: step for step, square in enumerate(path, 1)}
    return [steps.get(square, 0) for square in np.ndindex(tour.grid.shape)]


NUMERALS = {
    "a grid on one line": lambda tour, path: lines([grid_of(tour, path)]),
    "a flat list": lambda tour, path: f"Board: {grid_of(tour, path)}",
    "numbers from 0": lambda tour, path: lines([numbers_of(tour, path, 0)], " -> "),
    "numbers from 1": lambda tour, path: f"Tour 1: {numbers_of(tour, path, 1)};",
    "a number a line": lambda tour, path: lines([it] for it in numbers_of(tour, path, 1)),
    "wrapped": lambda tour, path: textwrap.fill(f"way = {numbers_of(tour, path, 0)}", 30),
    "moves by number": lambda tour, path: lines(itertools.pairwise(numbers_of(tour, path, 1)), "-"),
    "slashes": lambda tour, path: " ".join(f"{r + 1}/{c + 1}" for r, c in path),
    "dashes": lambda tour, path: ", ".join(f"{r}-{c}" for r, c in path),
    "colons": lambda tour, path: "".join(f"<{r}:{c}>\n" for r, c in path),
    "nothing but spaces": lambda tour, path: lines([sum(path, ())]),
    "hops": lambda tour, path: " ".join(f"hop{(*a, *b)}" for a, b in itertools.pairwise(path)),
    "under the size": lambda tour, path: lines([tour.grid.shape, grid_of(tour, path)]),
    "numbered numbers": lambda tour, path: lines(enumerate(numbers_of(tour, path, 1), 1), ": "),
    "numbered moves": lambda tour, path: "".join(
        f"Move {n}: {a} {b} -> {c} {d}\n"
        for n, ((a, b), (c, d)) in enumerate(itertools.pairwise(path), 1)
    ),
    "tight hops": lambda tour, path: NUMERALS["hops"](tour, path).replace(", ", ","),
    "sentences": lambda tour, path: "".join(
        f"from {a} {b} to {c} {d}\n" for (a, b), (c, d) in itertools.pairwise(path)
    ),
}


@pytest.mark.parametrize("form", NUMERALS)
@pytest.mark.parametrize("tour", [SMALL, FIVE, CHESS, HOLED], ids=repr)
def test_bare_numbers_on_a_known_board(tour, form):
    path = list(tour)
    for around in ("{}", "Week 3, exercise 12\n{}\nTime: 4 ms"):
        assert Tour.parse(around.format(NUMERALS[form](tour, path)), tour.board) == tour
    with pytest.raises(InvalidTourError, match="only its last is unvisited"):
        Tour.parse(NUMERALS[form](tour, path[:-1]), tour.board)
    path[4], path[5] = path[5], path[4]
    with pytest.raises(InvalidTourError, match="not a knight's move"):
        Tour.parse(NUMERALS[form](tour, path), tour.board)


def test_a_short_line_among_tours_by_number_is_not_skipped():
    right = lines([numbers_of(FIVE, FIVE, 1)])
    assert [it.tour for it in read_tours(right * 3, Given(FIVE.board))] == [FIVE] * 3
    with pytest.raises(InputError, match="line 3: 5 numbers fit neither"):
        list(read_tours(right * 2 + lines([right.split()[:5]]), Given(FIVE.board)))


@pytest.mark.parametrize(
    ("mark", "title", "board"),
    [
        *itertools.product([".", "0", "-1", "_"], ["\n"], [None, FIVE.board]),
        *itertools.product(["0"], ["After move {}:\n"], [None, FIVE.board]),
        *zip("0._0", ["", "-----\n", "{}\n", "\x1b[2J\x1b[H"], [FIVE.board] * 4, strict=True),
    ],
)
def test_the_board_after_every_move_gets_one_verdict(mark, title, board):
    def frames(depths):
        grids = (np.where(depth < FIVE.grid, mark, FIVE.grid.astype(str)) for depth in depths)
        text = "".join(title.format(at) + lines(grid, " ", 2) for at, grid in enumerate(grids))
        return [it.tour for it in read_tours(text, Given(board))]

    assert frames(range(26)) == [FIVE]
    assert frames([*range(1, 9), 7, 6, *range(7, 26)]) == [FIVE]
    assert frames(range(1, 25)) == [None]
    assert frames([12, 25]) == [None, FIVE]


def test_finished_grids_that_are_nearly_alike_are_each_judged():
    board = Board(4, holes=["a1", "d1"])
    tours = list(iter_tours(board))
    assert [it.tour for it in read_tours("\n\n".join(map(str, tours)), Given(board))] == tours
    right = SMALL.grid.tolist()
    wrong = [[4, 1, 7, 10], *right[1:]]
    text = "\n".join(map(GRIDS["chess labels"], (wrong, right)))
    assert [it.tour for it in read_tours(text, Given())] == [None, SMALL]


def test_a_table_of_jumps_above_a_grid_is_no_row():
    assert Tour.parse(f"dx: 2 1 -1 -2 -2 -1 1 2\n{CHESS}") == CHESS


@pytest.mark.parametrize("side", [(1, 4), (1, 5), (4, 1), (2, 2), (2, 3)], ids=str)
def test_every_short_list_on_a_tiny_board(side):
    cells = list(np.ndindex(side))
    for squares in itertools.combinations(cells, 3):
        board = Board(side, holes=set(cells) - set(squares), leaper=[(0, 1), (0, 2)])
        for tour in iter_tours(board):
            for text in (str(list(tour)), lines(tour), lines(tour.squares + 1, ",")):
                assert Tour.parse(text, board) == tour
