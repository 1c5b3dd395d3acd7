"""The formats that we write."""

import itertools
import json

import numpy as np
import pytest

from knights import Board, InputError, Tour, iter_tours
from knights._io.write import FORMATS, LIST_FORMATS, TourWriter, encode_tour
from knights._model.squares import algebraic
from knights._model.walk import as_batch
from samples import CHESS, HOLED, RING, SMALL, lines, snake

pytestmark = pytest.mark.kernel


def expected(tour, format):
    """Each format, written as plainly as possible."""
    board, digits = tour.board, len(str(len(tour)))
    steps = {square: step for step, square in enumerate(tour, 1)}
    grid = [[steps.get((r, c), ".") for c in range(board.cols)] for r in range(board.rows)]
    match format:
        case "grid":
            return lines(grid, " ", digits)
        case "csv":
            return lines(grid, ",")
        case "classic":
            return lines(grid, "", max(3, digits + 1))
        case "algebraic":
            return lines([[algebraic(square, board.rows) for square in tour]])
        case "pairs":
            return lines([[f"{row + 1},{col + 1}" for row, col in tour]])
    record = {"version": 1, "rows": board.rows, "cols": board.cols, "holes": sorted(board.holes)}
    record |= {"leaper": board.leaper, "squares": list(tour)}
    return json.dumps(record, separators=(",", ":")) + "\n"


def test_the_grid_is_the_default():
    assert str(SMALL) == SMALL.format() == " 1  4  7 10\n12  9  2  5\n 3  6 11  8"


@pytest.mark.parametrize("format", ["classic", "GRID", None])
def test_unknown_formats(format):
    with pytest.raises(InputError, match="format must be one of 'grid', 'algebraic'"):
        SMALL.format(format)


@pytest.mark.parametrize("format", FORMATS)
def test_each_format(format, backend):
    for tour in (Tour(1, ["a1"]), RING, CHESS, HOLED, snake(5, 1), snake(2, 710)):
        assert b"".join(encode_tour(tour, format, backend)).decode() == expected(tour, format)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("sides", [(16, 17), (17, 16)])
def test_a_huge_tour_comes_in_pieces(format, sides, backend, monkeypatch):
    for module in ("knights._io.write", "knights._model.walk"):
        monkeypatch.setattr(f"{module}.PIECE", 256)
    tour = snake(*sides)
    pieces = list(encode_tour(tour, format, backend))
    assert len(pieces) > 1
    assert b"".join(pieces).decode() == expected(tour, format)


@pytest.mark.parametrize("format", LIST_FORMATS)
@pytest.mark.parametrize("board", [Board(8), Board(10), HOLED.board], ids=repr)
def test_a_stream_of_batches(board, format, backend):
    start = next(iter_tours(board)).start
    tours = list(itertools.islice(iter_tours(board, start), 12))
    directions = np.concatenate([as_batch(tour) for tour in tours])
    writer = TourWriter(board, format, backend)
    pieces = [
        piece for batch in np.split(directions, [0, 1, 9]) for piece in writer.encode(start, batch)
    ]
    texts = [expected(tour, format) for tour in tours]
    if format == "classic":
        texts = [f"{text}Now Count:{count}\n\n" for count, text in enumerate(texts, 1)]
        texts.append(f"End at:{len(tours)}\n")
    between = "\n" if format in ("grid", "csv") else ""
    assert b"".join([*pieces, writer.ending()]).decode() == between.join(texts)


def test_a_tour_that_is_longer_than_a_real_piece():
    tour = snake(256, 257)
    for format in ("grid", "algebraic"):
        assert b"".join(encode_tour(tour, format)).decode() == expected(tour, format)


def test_each_piece_holds_whole_tours_and_the_count_keeps_up(backend):
    writer = TourWriter(CHESS.board, "classic", backend)
    writer.count = 2**32
    for piece in writer.encode(CHESS.start, as_batch(CHESS).repeat(2500, axis=0)):
        assert piece.endswith(b"Now Count:%d\n\n" % writer.count)
    assert writer.ending() == b"End at:%d\n" % (2**32 + 2500)
