"""The pictures, read back as XML."""

import itertools
import math
import re

import numpy as np
import pytest

from knights import Board, InputError, Search, Tour
from knights._io.pictures import heat_map, moves_map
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


def moves_of(board):
    return [
        (one, other) for one, others in board.graph().items() for other in others if one < other
    ]


def test_each_move_is_drawn_with_its_weight():
    most = 10**5000
    weights = [most, most - 1, most // 2, most // 4, most // 1000, 1, 0, 0]
    svg = moves_map(Board(3), dict(zip(moves_of(Board(3)), weights, strict=True)))
    figures = [word for word in texts(svg) if word in ("100", "99", "50", "25", "<1", "0")]
    assert figures == ["100", "99", "50", "25", "<1", "<1"]
    assert "1.00×10⁵⁰⁰⁰" in texts(svg)
    lines = [it for it in elements(svg, "path") if "L" in it.get("d")]
    widths = [float(line.get("stroke-width")) for line in lines]
    assert widths == sorted(widths)
    assert widths[-1] == pytest.approx(2 * widths[-3]) == pytest.approx(4 * widths[-4])
    assert lines[-1].get("d") == "M0 0L2 1"
    assert lines[-1].get("stroke") == elements(svg, "rect")[-1].get("fill")  # the legend's end
    assert len({line.get("stroke") for line in lines[:3]}) == 2  # unused moves are unlike the rest


@pytest.mark.parametrize(
    ("board", "has_figures"),
    [
        (Board(8), True),
        (Board(4, 5, holes=["c3"], wrap="left-right"), True),
        (Board(4, wrap="torus"), True),
        (Board(3, leaper="king"), True),
        (Board(5, leaper="gnu"), False),
        (Board(3, 60), False),
        (Board(1), False),
    ],
    ids=repr,
)
def test_the_figures_of_moves_never_overlap(board, has_figures):
    uses = {move: index for index, move in enumerate(moves_of(board), 1)}
    svg = moves_map(board, uses)
    names = {f"{board.name(one)}-{board.name(other)}: {n}" for (one, other), n in uses.items()}
    assert set(texts(svg, "title")[1:]) == names
    circles = [[float(it.get(key)) for key in ("cx", "cy", "r")] for it in elements(svg, "circle")]
    assert len(circles) >= len(uses) if has_figures else not circles
    for (*one, radius), (*other, _) in itertools.combinations(circles, 2):
        assert math.dist(one, other) > 2 * radius - 0.3
