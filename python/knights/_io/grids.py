"""Finds the grids of step numbers in a text, cuts off what is round them, and judges each."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from knights._errors import InputError
from knights._io.reading import Given, Reading, are_mostly_moves, faulty_reading, until_repeated
from knights._io.tables import (
    Table,
    is_axis,
    paragraphs_of,
    plain_width,
    read_table,
    without_side_labels,
)
from knights._io.tokens import (
    ALGEBRAIC,
    BRACKETS_TO_SPACES,
    FEW,
    FOLD,
    HOLES,
    LARGEST,
    TITLE,
    UNVISITED,
    WORD,
    Line,
    Numbers,
    Passage,
    cells_in,
    count_numbers,
    line_ends,
    number_in,
    steps_among,
    table_lines,
)
from knights._model.layout import Layout, attacks, presence, square_count
from knights._model.squares import Square, describe
from knights._model.walk import NO_MOVE, PIECE, Attempt, Fault, Walk, directions_along, tour_along
from knights._run.checks import shown

_PROMPT = rf"(?i)(?=.*?{WORD}).*(?:[:?>=]|{WORD}[.!\]]*+(?= ))| *+(?:>|//)"
_AFTERWORD = rf"(?i)(?<=[0-9]) ++(?:<-|=|\(?{WORD})\D*+[0-9]*+\D*+$"
_LABEL = r"^( *+(?:[0-9]++|[a-zA-Z]))[-=>]++"
_WORDLESS = "[0-9 ,.|]*+"
_MOST_CUTS = 32
_SURE, _RIGHT = 3, 4  # the two highest values of `_merit`
_EMPTY = -1  # which is also how many programs mark a square that they never came to

# The plain grids of a series: rows that may be ruled or in brackets, or a nested list.
_RULE = r"\n[+|][-+|]*?---[-+|]*+(?=\n)"
_PLAIN_ROW = rf"(?:{_RULE})?+\n\[?+[0-9 .#,;|\t]{{5,}}+\]?+(?=\n)"
_NESTED_ROW = rf"[ {FOLD}]*+\[(?:[ ,{FOLD}]*+[0-9.#]++){{3,}}+[ {FOLD}]*+\],?+"
_PLAIN_GRID = rf"((?:{_PLAIN_ROW}){{3,}}+(?:{_RULE})?+|\[(?:{_NESTED_ROW}){{3,}}+\s*+\],?+ *+)"
_PLAIN_START = rf"\n\[?+[0-9 .#,;|\t]{{5}}|\[[ {FOLD}]*+\["  # which is far quicker to look for
_GAP = rf"(?i)(?:\n(?:{TITLE})? *+)++"


def read_grids(passages: list[Passage], given: Given) -> tuple[list[Reading], list[Passage]]:
    """Also gives the passages that are not *frames*, which show a later grid as it was before."""
    paragraphs = list(_grids_among(passages, given.board))
    frames, readings = set[int](), list[Reading]()
    for rows, later in itertools.pairwise(paragraphs):
        frames.update(row.passage for row in (rows if _is_frame(rows, later, given) else ()))
    paragraphs = [rows for rows in paragraphs if rows[-1].passage not in frames]
    if paragraphs[1:] and any(len(it) > 2 and len(it[1].tokens()) > 2 for it in paragraphs):
        # Beside a real grid, lone numbers and empty boards are of no interest.
        paragraphs = [it for it in paragraphs if len(_steps_of(it)) > 2]
    if given.puzzles:
        answers = [_as_answer(rows, passages, given) for rows in paragraphs]
        paragraphs = [rows for rows, it in zip(paragraphs, answers, strict=True) if not it]
        readings += itertools.chain(*answers)
    for grid in until_repeated(paragraphs, _steps_of) if paragraphs else ():
        rows = list(itertools.chain(*grid))
        whole = _best_cut(rows, passages, given)
        is_settled = _merit(whole) == _RIGHT and len(whole[0].passages) >= len(rows) - 1
        readings += whole if is_settled else _stacked(rows, passages, given) or whole
    return readings, [passage for at, passage in enumerate(passages) if at not in frames]


def _grids_among(passages: list[Passage], board: Layout | None) -> Iterator[list[Line]]:
    """A known board also tells apart grids with no more than a lone number between them."""
    for rows in paragraphs_of(_rows_of(passages)):
        full = [row for row in rows if row.tokens()[1:]] if board and rows[board.rows :] else []
        widths = {len(row.tokens()) for row in full}
        if board and widths == {board.cols} and len(full) % board.rows == 0:
            yield from (full[at : at + board.rows] for at in range(0, len(full), board.rows))
        else:
            yield rows


def _is_frame(rows: list[Line], later: list[Line], given: Given) -> bool:
    """Whether the later grid is this unfinished one after a move, or after moves are taken back."""
    if len(rows) != len(later) or len(rows) < 2:
        return False
    old, new = (
        {(step, at) for at, row in enumerate(grid) for step in row.steps()}
        for grid in (rows, later)
    )
    is_next = new != old and len(new - old) <= 1
    return is_next and (len(old) < FEW or any(it.is_unfinished for it in _read_rows(rows, given)))


def _as_answer(rows: list[Line], passages: list[Passage], given: Given) -> list[Reading]:
    """To a puzzle, a grid of its board with no step twice is an answer, however empty it is."""
    found = _best_cut(rows, passages, given)
    if len(found) != 1 or found[0].kind != "grid":
        return []
    steps = found[0].attempt.steps.tolist() if found[0].attempt else []
    return [found[0]._replace(is_sure=True)] if len(set(steps)) == len(steps) else []


def _stacked(rows: list[Line], passages: list[Passage], given: Given) -> list[Reading]:
    """Several grids, if the rows begin to repeat the steps and each part is surely a grid."""
    parts = [it for it in until_repeated(rows, lambda row: _steps_of([row])) if it[1:]]
    if len(parts) < 2:
        return []
    readings = [reading for part in parts for reading in _best_cut(part, passages, given)]
    return readings if _merit(readings) >= _SURE else []


def _best_cut(rows: list[Line], passages: list[Passage], given: Given) -> list[Reading]:
    best: list[Reading] = []
    for cut in itertools.islice(_trimmings(rows), _MOST_CUTS):
        used = [passages[row.passage] for row in cut]
        found = [reading._replace(passages=used) for reading in _read_rows(cut, given)]
        if _merit(best := max(best, found, key=_merit)) == _RIGHT:
            break
    return best


def _merit(readings: list[Reading]) -> int:
    """The worst reading's score: a point each for being plausible, readable, sure and right."""
    merits = (1 + bool(it.board) + it.is_sure + bool(it.tour) for it in readings)
    return min(merits, default=0)


def _rows_of(passages: list[Passage]) -> Iterator[Line]:
    """The lines that may be rows, without the words beside them or a mark after their labels."""
    for at, passage in enumerate(passages):
        rows = "squares" if _is_list(passage) else passage.text
        for number, text, *_ in table_lines(rows, passage.line):
            if not re.fullmatch(_WORDLESS, text):
                row = re.sub(_AFTERWORD, "", text)
                row = row[prompt.end() :] if (prompt := re.match(_PROMPT, row[:200])) else row
                if row != text and count_numbers(row) >= FEW:
                    text = row
                    if prompt:  # like a title, it ends the paragraph above
                        yield Line(number, "prompt")
            yield Line(number, re.sub(_LABEL, r"\1 ", text), passage=at)


def _is_list(passage: Passage) -> bool:
    """Two or three columns may be squares or steps. Squares repeat numbers; steps do not."""
    if passage.size <= FEW or passage.wording.spelling == ALGEBRAIC:
        return passage.size > FEW
    number = "(?<!-)[1-9][0-9]*" if passage.wording.numbers == 3 else "(?<!-)[0-9]+"
    numbers = re.findall(number, passage.text[:10_000])
    return len(set(numbers)) <= 0.6 * len(numbers)


def _steps_of(paragraph: list[Line]) -> set[int]:
    cells = [cell for row in paragraph for cell in row.tokens()]
    return set() if len(paragraph) == 1 and is_axis(cells) else set(steps_among(cells))


def _trimmings(rows: list[Line]) -> Iterator[list[Line]]:
    """All the rows, and then fewer: a first or last row with few new steps may be a heading."""
    yield rows
    times = Counter(step for row in rows for step in row.steps())

    def worth(edge: int) -> tuple[int, int]:
        cells = rows[edge].tokens()
        return sum(times[it] == 1 and it <= len(times) for it in steps_among(cells)), len(cells)

    while len(rows) > 2 and worth(edge := min((0, -1), key=worth))[0] < FEW:
        cut, rows = rows[edge], rows[1:] if edge == 0 else rows[:-1]
        cells, steps = cut.tokens(), cut.steps()
        is_row = len(cells) == len(rows[edge].tokens()) and all(times[it] == 1 for it in steps)
        if is_row and any(re.fullmatch(UNVISITED, cell) for cell in cells):
            return  # It has unvisited squares, and what is left could pass for a smaller tour.
        times -= Counter(steps)
        if cut.passage != rows[edge].passage:  # a passage is read whole, or not at all
            yield rows


def _read_rows(rows: list[Line], given: Given) -> list[Reading]:
    """Several grids, if the columns begin to repeat the steps; else one, if it is plausible."""
    try:
        table, board = read_table(rows), given.board
        # Blank edges are a margin, unless they fill out the board or lie round just a few steps.
        fits = board and table.shape == (board.rows, board.cols)
        if not (fits if board else min(table.trimmed().shape) < FEW):
            table = table.trimmed()
        whole = _judge_table(table, given)
        parts = [] if whole.tour else _side_by_side(table)
        if len(parts) > 1 and all(min(part.shape) > 1 for part in parts):
            readings = [_judge_table(part, given) for part in parts]
            if all(reading.is_sure for reading in readings):
                return readings
    except InputError as error:
        whole = Reading(rows[0].number, "", error)
    return [whole] if whole.is_sure or whole.tour else _if_plausible(whole, rows, given)


def _if_plausible(reading: Reading, rows: list[Line], given: Given) -> list[Reading]:
    """The reading, if the rows fit the given board or make a table of mostly different steps."""
    cells = [cell for row in rows for cell in row.tokens()]
    numbers, shape = steps_among(cells), (len(rows), len(cells) / len(rows))
    steps = {number for number in numbers if number <= len(cells) + 1}
    if min(shape) > 1 and len(steps) > 0.6 * len(numbers):
        return [reading._replace(is_sure=len(steps) > max(3 * FEW, 0.7 * len(cells)))]
    return [reading] if given.board and shape == (given.board.rows, given.board.cols) else []


def _side_by_side(table: Table) -> list[Table]:
    columns = list(zip(*table.cells, strict=True))
    sides = until_repeated(columns, lambda column: set(steps_among(column)))
    parts = [table._replace(cells=list(map(list, zip(*side, strict=True)))) for side in sides]
    return [without_side_labels(part).trimmed() for part in parts]


def _judge_table(table: Table, given: Given) -> Reading:
    steps = np.array(list(map(_steps_of_row, table.cells, table.lines)))
    if (steps == _EMPTY).all():
        raise InputError("the grid has no step numbers")
    marks = {it: table.cells[it[0]][it[1]][:1].lower() for it in _squares_with(steps, _EMPTY)}
    are_holes = len(used := set(marks.values())) == 1 and used <= set(given.hole_marks)
    holes = [square for square, mark in marks.items() if are_holes or mark in HOLES]
    reading = read_steps(steps, given.board_for(*table.shape, holes), table.lines[0])
    if table.doubt and not reading.tour:
        raise InputError(table.doubt)
    return reading._replace(form=f"{reading.form}, {table.turned}") if table.turned else reading


def read_steps(steps: Numbers, board: Layout, line: int) -> Reading:
    form = "a grid of {}x{}".format(*steps.shape)
    if (placed := _placed_on(board, steps)) is None:
        fault = Fault("the grid is {}x{}, not {}x{}".format(*steps.shape, board.rows, board.cols))
        own = _attempt_on(Layout(*steps.shape, leaper=board.leapers, wrap=board.wrap), steps)
        reading = faulty_reading(line, form, fault, own)._replace(board=board)
        return reading._replace(is_sure=are_mostly_moves(*_jumps_in(steps), board))
    if _zeros_are_unvisited(placed, board):
        placed = np.where(placed, placed, _EMPTY)
    first = 0 if (placed == 0).any() else 1
    form, found = f"{form}, numbered from {first}", _tour_of(board, placed, first)
    if isinstance(found, Walk):
        reading = Reading(line, form, found, board)
    else:
        reading = faulty_reading(line, form, found, _attempt_on(board, placed))
    is_sure = len(reading.tour or ()) > FEW or are_mostly_moves(*_jumps_in(steps), board)
    return reading._replace(kind="grid", is_sure=is_sure)


def _attempt_on(board: Layout, steps: Numbers) -> Attempt:
    return Attempt(board, steps[steps != _EMPTY], np.argwhere(steps != _EMPTY))


def _jumps_in(steps: Numbers) -> tuple[Numbers, Numbers]:
    """The square of each step and that of the next, where the grid has both."""
    order = steps.argsort(axis=None)
    squares: Numbers = np.stack(np.unravel_index(order, steps.shape), axis=1)
    follows = np.diff(steps.ravel()[order]) == 1
    return squares[:-1].compress(follows, axis=0), squares[1:].compress(follows, axis=0)


def _steps_of_row(cells: list[str], line: int) -> Numbers:
    try:
        return np.minimum(np.fromiter(map(int, cells), np.int64), LARGEST)
    except (ValueError, OverflowError):
        return np.array([_step_in(cell, line) for cell in cells], np.int64)


def _step_in(cell: str, line: int) -> int:
    if (step := number_in(cell)) is not None:
        return step
    if re.fullmatch(rf"{UNVISITED}|#*|h", cell):
        return _EMPTY
    raise InputError(f"line {line}: {shown(cell)} is neither a step number nor a hole (#)")


def _zeros_are_unvisited(steps: Numbers, board: Layout) -> bool:
    """Whether 0 means no step: the others run from 1, and there are more zeros or none leads on."""
    zeros, numbered = _squares_with(steps, 0), np.sort(steps[steps > 0])
    if not (zeros and len(numbered)) or (numbered != np.arange(1, len(numbered) + 1)).any():
        return len(zeros) > FEW and len(numbered) > 0
    return len(zeros) > 1 or not attacks(board, zeros[0], _squares_with(steps, 1)[0])


def _placed_on(board: Layout, steps: Numbers) -> Numbers | None:
    """The steps on the whole board, whose edges a grid leaves out if they are all blank holes."""
    if not board.holes or steps.size < square_count(board):
        return steps if steps.shape == (board.rows, board.cols) else None
    present = presence(board)
    if steps.shape != present.shape:
        sides = [np.any(present, axis=axis) for axis in (1, 0)]
        margins = [(side.argmax(), np.flip(side).argmax()) for side in sides]
        steps = np.pad(steps, margins, constant_values=_EMPTY)
    return np.where(present | steps, steps, _EMPTY) if steps.shape == present.shape else None


def _tour_of(board: Layout, steps: Numbers, first: int) -> Walk | Fault:
    cells = np.flatnonzero(steps != _EMPTY)
    indexes = steps.ravel()[cells] - first
    times = np.bincount(indexes[(indexes >= 0) & (indexes < len(cells))], minlength=len(cells))
    if not times.all():
        return Fault(_numbering_fault(board, steps, first, times))
    ordered = np.empty_like(cells)
    ordered[indexes] = cells
    return tour_along(board, np.stack(np.divmod(ordered, board.cols), axis=1), first)


def _numbering_fault(board: Layout, steps: Numbers, first: int, times: Numbers) -> str:
    """`times` counts the cells that hold each of the steps that there should be."""

    def places(step: int) -> list[str]:
        return [describe(square, board.rows) for square in _squares_with(steps, step)[:3]]

    missing = first + int(times.argmin())
    fault = f"step {missing} is missing"
    if times.max() > 1:
        step = first + int((times > 1).argmax())
        one, *others = places(step)
        return f"step {step} is on {one} and again on {' and '.join(others)}, and {fault}"
    if missing > first:
        fault += f" after step {missing - 1} on {places(missing - 1)[0]}"
    beside = [step for step in (missing - 1, missing + 1) if step >= first]
    neighbours = [square for step in beside for square in _squares_with(steps, step)]
    for empty in _squares_with(steps, _EMPTY):
        if neighbours and all(attacks(board, empty, square) for square in neighbours):
            return f"{fault}; it would fit on {describe(empty, board.rows)}, which is empty"
    stray = steps.min() if steps.min() < _EMPTY else steps.max()
    fault += f"; {places(stray)[0]} holds {stray}"
    if first == 0 and stray == len(times):
        fault += f" and {places(0)[0]} holds 0"
    return f"{fault}, but there are {len(times):,} numbered squares"


def _squares_with(steps: Numbers, step: int) -> list[Square]:
    return [divmod(cell, steps.shape[1]) for cell in np.flatnonzero(steps == step).tolist()]


# Many grids at once


def read_series(text: str, given: Given) -> tuple[list[Reading], str]:
    """Reads at once the full grids of a long series, and leaves only their line ends in the text.

    It takes a plain grid only from between two more on other lines, or from an array that is the
    whole text. Then no other text bears on how it is read or on its place among the readings, and
    `read_grids` would take twenty times as long to find the same.
    """
    parts = re.split(_PLAIN_GRID, text) if re.search(_PLAIN_START, text) else []
    if len(parts) < 7:
        return [], text
    is_array = "".join("".join(parts[::2]).split()) == "[]"
    is_gap = [is_array or re.fullmatch(_GAP, part) is not None for part in parts[::2]]
    starts = list(itertools.accumulate(map(line_ends, parts), initial=1))[1::2]
    lines, grids = zip(*map(_plain_rows, starts, parts[1::2]), strict=True)

    def shape_of(at: int) -> tuple[int, int]:
        stands_apart = is_gap[at] and is_gap[at + 1]
        return grids[at].count("\n"), plain_width(grids[at]) if stands_apart else 0

    readings = []
    for (rows, cols), run in itertools.groupby(range(len(grids)), shape_of):
        if not cols or len(places := list(run)) < 3:
            continue
        found, each = [], max(1, PIECE // (rows * cols))
        for batch in (places[done : done + each] for done in range(0, len(places), each)):
            steps = cells_in("".join(grids[at] for at in batch).replace("|", " "))
            found += _read_full(steps.reshape(-1, rows, cols), [lines[at] for at in batch], given)
        if is_array and sum(map(bool, found)) == len(grids):
            return list(filter(None, found)), ""
        for before, own, after, at in zip(found, found[1:], found[2:], places[1:], strict=False):
            if before and own and after and before.line < own.line < after.line:
                readings.append(own)
                parts[2 * at + 1] = FOLD * line_ends(parts[2 * at + 1])
                parts[2 * at + 2] = re.sub(r"\n *(?=\n|$)", FOLD, parts[2 * at + 2])
    return readings, "".join(parts) if readings else text


def _plain_rows(line: int, grid: str) -> tuple[int, str]:
    """The line of the first row, and the rows without rules or brackets, each after a line end."""
    if grid[0] == "[":
        line += line_ends(grid[: grid.index("[", 1)])
        rows = "\n".join(["", *re.findall(r"\[([^\]]*+)", grid[1:])])
    else:
        line += 2 if re.match(_RULE, grid) else 1
        rows = re.sub(_RULE, "", grid + "\n")[:-1]
    return line, rows.translate(BRACKETS_TO_SPACES)


def _read_full(grids: Numbers, lines: list[int], given: Given) -> list[Reading | None]:
    """None for a grid unless it has each step once, and is surely meant as a tour."""
    count, rows, cols = grids.shape
    try:
        board = given.board_for(rows, cols)
    except InputError:
        return [None] * count
    # Rows of fewer numbers could be squares, and so bear on how the lists in the text are read.
    if (board.rows, board.cols) != (rows, cols) or (present := presence(board)).sum(1).min() <= FEW:
        return [None] * count
    steps = grids[:, present]
    order, firsts = steps.argsort(axis=1), steps.min(axis=1)
    paths = np.argwhere(present).astype(np.int32).take(order, axis=0)
    directions = directions_along(board, paths)
    is_full = (
        np.isin(firsts, (0, 1))
        & (np.diff(np.take_along_axis(steps, order, axis=1)) == 1).all(axis=1)
        & (grids[:, ~present] == _EMPTY).all(axis=1)
    )

    def read(at: int) -> Reading | None:
        if NO_MOVE in (moves := directions[at].tobytes()):
            return reading if (reading := read_steps(grids[at], board, lines[at])).is_sure else None
        tour = Walk(board, (paths.item(at, 0, 0), paths.item(at, 0, 1)), moves)
        form = f"a grid of {rows}x{cols}, numbered from {firsts.item(at)}"
        return Reading(lines[at], form, tour, board, "grid", is_sure=True)

    return [read(at) if full else None for at, full in enumerate(is_full.tolist())]
