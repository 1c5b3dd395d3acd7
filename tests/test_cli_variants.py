"""`--wrap`, pieces with several leaps and `--jumps`, through every command."""

import json
import math
import re
from itertools import pairwise

import pytest

from knights import Board, Search, Tour, count_tours, find_tour, iter_tours, parse_board
from knights._io.canvas import move_outline, path_outline
from knights._io.write import FORMATS
from svg_reading import elements

VARIANTS = {
    "--wrap torus": Board(3, 4, wrap="torus"),
    "--wrap left-right": Board(3, 4, wrap="left-right"),
    "--leaper king": Board(3, 4, leaper="king"),
    "--leaper 1,2+1,3 --wrap top-bottom": Board(3, 4, leaper="gnu", wrap="top-bottom"),
}
each_variant = pytest.mark.parametrize(("options", "board"), VARIANTS.items(), ids=VARIANTS)

TABLE = [(-1, 2), (2, 1), (1, 2), (-2, 1), (-2, -1), (-1, -2), (1, -2), (2, -1)]
WORDS = " ".join(f"{down},{across}" for down, across in TABLE)


@each_variant
def test_counting_and_searching(knights, options, board):
    first = next(iter_tours(board, "a1"))
    assert knights(f"count - {options}", "....\n....\nS...")[1] == f"{count_tours(board, 'a1')}\n"
    assert knights(f"list 3x4 --start a1 --limit 1 {options}")[1] == f"{first}\n"
    assert knights(f"watch 3x4 --start a1 {options}")[1].endswith(f"{first}\n")
    assert "Tour from a1" in knights(f"dialog 3x4 {options}", "a1")[1]


@each_variant
@pytest.mark.parametrize("format", FORMATS)
def test_a_tour_is_checked_and_drawn_on_its_board(knights, options, board, format):
    text = knights(f"find 3x4 --closed --format {format} {options}")[1]
    record = json.loads(knights(f"check - --json --closed {options}", text)[1])
    assert (record["valid"], record.get("wrap")) == (True, board.wrap)
    assert knights(f"draw - --board 3x4 {options}", text)[:2] == (0, Tour.parse(text, board).svg())
    assert (knights("check - --closed", text)[0] == 0) == (format == "json")


@each_variant
def test_a_puzzle_has_one_solution_under_its_rules(knights, options, board):
    sheet = knights(f"puzzle 3x4 --seed 1 {options}")[1]
    rules = sheet.splitlines()[1]
    assert ("opposite side" in rules, "a leap of" in rules) == (bool(board.wrap), not board.leaper)
    assert count_tours(board, clues=parse_board(sheet)[1]) == 1


def pieces(outline):
    """Each straight piece of some path data, as its two ends."""
    found = []
    for command, numbers in re.findall("([MLl])([^MLl]+)", outline):
        values = list(map(float, re.findall(r"-?[\d.]+", numbers)))
        for point in map(complex, values[::2], values[1::2]):
            if command == "M":
                here = point
            else:
                found.append((here, here := point + here * (command == "l")))
    return found


def test_a_move_leaves_one_side_and_enters_the_other():
    cylinder, torus = Board(5, wrap="left-right"), Board(5, wrap="torus")
    assert move_outline(cylinder, (0, 4), (1, 1)) == "M4 0L4.5 0.25M-0.5 0.25L1 1"
    assert move_outline(torus, (4, 4), (0, 1)) == "M4 4L4.5 4.25M-0.5 4.25L0 4.5M0 -0.5L1 0"


@pytest.mark.parametrize("wrap", ["left-right", "top-bottom", "torus"])
@pytest.mark.parametrize(
    ("sides", "leaper"), [((5, 6), (1, 2)), ((3, 4), (1, 2)), ((5, 6), (2, 3))]
)
def test_every_move_is_a_whole_leap_within_the_board(sides, leaper, wrap):
    board = Board(sides, leaper=leaper, wrap=wrap)
    for start, ends in board.graph().items():
        for end in ends:
            drawn = pieces(move_outline(board, start, end))
            assert (drawn[0][0], drawn[-1][1]) == (complex(*start[::-1]), complex(*end[::-1]))
            assert sum(abs(b - a) for a, b in drawn) == pytest.approx(math.hypot(*leaper), abs=0.01)
            assert all(
                -0.5 <= it.real <= board.cols - 0.5 and -0.5 <= it.imag <= board.rows - 0.5
                for piece in drawn
                for it in piece
            )


@pytest.mark.parametrize("leaper", [(1, 2), (1, 6 * 10**8 + 2)])
def test_a_path_and_its_knight_go_the_way_of_its_moves(leaper):
    tour = find_tour(Board(5, 6, wrap="torus", leaper=[leaper, (0, 1)]), "c3")
    moves = [move_outline(tour.board, *move) for move in pairwise(tour)]
    assert pieces(path_outline(tour, range(len(tour) - 1))) == pieces("".join(moves))
    [motion] = elements(tour.svg(animate=True), "animateMotion")
    assert pieces(motion.get("path"))[-1][1] + complex(2, 2) == complex(*tour.end[::-1])


def test_faulty_tours_and_searches_cross_the_edge_too(knights):
    crossing = move_outline(Board(5, wrap="torus"), (4, 0), (3, 3))
    assert crossing in knights("draw - --board 5 --wrap torus", "a1 d2 b1 b2")[1]
    search = Search(Board(5, wrap="torus"), "a1")
    search.push("d2")
    assert crossing in search.svg()


@pytest.mark.parametrize("table", [WORDS, str(TABLE).replace(" ", "")])
def test_a_move_table(knights, table):
    tour = next(iter_tours(5, "a1", order="fixed", jumps=TABLE))
    assert tour != next(iter_tours(5, "a1", order="fixed"))
    assert knights(f"list --jumps {table} 5 --start a1 --order fixed --limit 1")[1] == f"{tour}\n"
    assert knights(f"watch 5 --start a1 --jumps={table} --order fixed")[1].endswith(f"{tour}\n")
    labelled = knights(f"dialog 5 --jumps {table} --order fixed", "a1")[1]
    assert Tour.parse(labelled) == tour


def test_a_move_table_alone_gives_a_plain_programs_tour_and_steps(knights):
    search = Search((3, 7), "a1", order="fixed", jumps=TABLE, prune=False)
    tour, (pushes, pops, _) = search.next_tour(), search.stats
    options = f"3x7 --start a1 --jumps {WORDS}"
    stats = f"knights: pushes {pushes}, pops {pops}, tours 1\n"
    assert knights(f"list {options} --limit 1 --stats") == (0, f"{tour}\n", stats)
    assert knights(f"list {options} --limit 1") == (0, f"{tour}\n", "")
    assert knights(f"watch {options}")[1].endswith(f"{pushes}, pops {pops}; moves: none\n{tour}\n")
    assert Tour.parse(knights(f"dialog 3x7 --jumps {WORDS}", "a1")[1]) == tour
    pruned = knights(f"list {options} --limit 1 --stats --order fixed")[2]
    assert ("--no-prune" in pruned, stats in pruned) == (True, False)


@pytest.mark.parametrize("command", ["list 4", "watch 4", "dialog 4 --order fixed"])
def test_a_bad_move_table(knights, command):
    status, _, remarks = knights(f"{command} --jumps 2,1 -1,2")
    assert status == 2
    assert "but it lacks (-2, 1)" in remarks
