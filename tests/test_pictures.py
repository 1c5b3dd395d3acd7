"""The pictures, read back as XML."""

import re

import numpy as np
import pytest

from knights import Board, InputError, Search, Tour
from knights._svg import heat_map
from samples import CHESS, CLOSED, HOLED, SMALL, snake
from svg_reading import elements, texts


def squares_along(outline):
    numbers = np.array(re.findall(r"-?\d+", outline), int).reshape(-1, 2)
    return [(row, col) for col, row in numbers.cumsum(axis=0).tolist()]


def drawn_path(svg):
    outlines = [path.get("d") for path in elements(svg, "path")]
    stretches = [squares_along(d) for d in outlines if re.fullmatch(r"M\d+ \d+l[-\d ]+", d)]
    return [stretches[0][0], *(square for stretch in stretches for square in stretch[1:])]


@pytest.mark.parametrize("tour", [SMALL, HOLED, CHESS, snake(1, 2), snake(90, 70)], ids=repr)
def test_the_line_follows_the_tour(tour):
    assert drawn_path(tour.svg()) == list(tour)


def test_each_number_stands_where_its_labels_say():
    places = {"steps": {}, "labels": {}}
    for index, text in enumerate(elements(SMALL.svg(), "text")):
        kind = "labels" if index < 7 else "steps"
        places[kind][text.text] = float(text.get("x")), float(text.get("y"))
    for step, name in enumerate(SMALL.format("algebraic").split(), 1):
        x, y = places["steps"][str(step)]
        assert x == places["labels"][name[0]][0]
        assert y == pytest.approx(places["labels"][name[1]][1], abs=2)


def test_numbers_are_left_out_when_they_would_be_too_small():
    assert "400" in texts(snake(20, 20).svg())
    assert len(texts(snake(100, 100).svg())) < 50


def test_corners_are_rounded_only_where_that_can_be_seen():
    assert 'stroke-linejoin="round"' in snake(100, 100).svg()
    assert 'stroke-linejoin="bevel"' in snake(400, 400).svg()


def test_ends_holes_and_the_closing_move():
    assert texts(SMALL.svg(), "title") == [
        "An open knight's tour of the 3x4 board, from a3 to a2",
        "end",
        "start",
    ]
    assert f'd="M{CLOSED.end[1]} {CLOSED.end[0]}L1 2"' in CLOSED.svg()
    assert not any("L" in path.get("d") for path in elements(SMALL.svg(), "path"))
    assert HOLED.svg().count("h1v1h-1z") == 4


def test_the_knight_runs_along_the_tour_without_a_script():
    svg = HOLED.svg(animate=True)
    [motion] = elements(svg, "animateMotion")
    assert np.array_equal(np.add(squares_along(motion.get("path")), HOLED.start), HOLED.squares)
    assert "script" not in svg
    assert "animate" not in HOLED.svg() + Tour(1, ["a1"]).svg(animate=True)
    with pytest.raises(InputError, match="animate must be True or False"):
        HOLED.svg("tour.svg")


def test_no_text_from_a_file_becomes_markup():
    assert Tour.parse(f"<script>alert('tour')</script>\n{SMALL}").svg() == SMALL.svg()


def test_notebooks_get_a_picture_or_a_summary():
    assert SMALL._repr_svg_() == SMALL.svg()
    assert texts(Board(2, 3)._repr_svg_()) == ["a", "b", "c", "1", "2"]
    for huge in (snake(201, 200), Board(10**9), Search(201)):
        assert "too large" in texts(huge._repr_svg_())[1]


def test_the_heat_map():
    table = np.array([[0, 5, 1_234_567], [10**15 + 1, 0, 10**5000]], object)
    svg = heat_map(Board(2, 3, holes=["b1"]), table)
    assert texts(svg)[5:10] == ["0", "5", "1,234,567", "1.00×10¹⁵", "1.00×10⁵⁰⁰⁰"]
    assert "a1: 1,000,000,000,000,001" in texts(svg, "title")
    fills = [rect.get("fill") for rect in elements(svg, "rect")]
    assert (fills[2], fills[5]) == (fills[6], fills[-1])  # the two ends of the legend
    assert fills[1] not in fills[2:]


@pytest.mark.parametrize("count", [0, 7])
def test_a_heat_map_of_equal_counts_has_no_legend(count):
    assert texts(heat_map(Board(2), np.full((2, 2), count, object)))[4:] == [str(count)] * 4
