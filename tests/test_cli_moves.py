"""`--using`, `--avoiding` and `count --moves`, and the options of a range of lengths."""

import json
from pathlib import Path

import pytest

import oracle
from knights import Board, Tour, count_tours

BOARD = Board(3, 7)
MOVES = "--using d2-b1 --avoiding 1,6-3,5 --using c3-e2"
RULES = {"using": [((1, 3), (2, 1)), ((0, 2), (1, 4))], "avoiding": [((0, 5), (2, 4))]}
TOURS = oracle.select(BOARD, oracle.all_tours(BOARD), **RULES)
USES = oracle.uses(BOARD, TOURS)
NAMED = [f"{BOARD.name(one)}-{BOARD.name(other)} {tours}" for (one, other), tours in USES.items()]


@pytest.mark.parametrize("method", ["sweep", "backtrack"])
def test_counts_keep_to_the_moves(knights, backend, method):
    count = f"count 3x7 {MOVES} --method {method} --backend {backend}"
    assert 0 < int(knights(count)[1]) == len(TOURS) < count_tours(BOARD)
    starts = [sum(tour[0] == square for tour in TOURS) for square in oracle.squares(BOARD)]
    assert [*map(int, knights(f"{count} --table")[1].split())] == starts
    assert knights(f"{count} --moves")[1].splitlines() == NAMED


@pytest.mark.parametrize(
    ("command", "different"),
    [
        ("list", len(TOURS)),
        ("find", 1),
        ("sample --count 300 --seed 1", len(TOURS)),
        ("sample --count 300 --seed 1 --approximate", len(TOURS)),
    ],
)
def test_tours_keep_to_the_moves(knights, command, different):
    lines = knights(f"{command} 3x7 {MOVES} --format algebraic")[1].splitlines()
    tours = {tuple(Tour.parse(line)) for line in lines}
    assert len(tours) == different
    assert tours <= set(map(tuple, TOURS))


def test_moves_on_a_drawn_board(knights):
    assert knights(f"count - {MOVES}", ".......\n" * 3)[1] == f"{len(TOURS)}\n"


def test_moves_that_no_tour_has_get_a_reason(knights):
    three = "8 --using d4-b3 d4-c2 d4-e2"
    assert knights(f"find {three}")[0] == knights(f"list {three}")[0] == 1
    record = json.loads(knights(f"count {three} --moves --json")[1])
    assert {move["count"] for move in record["moves"]} == {"0"}
    assert "only two moves at a square" in record["reason"]


def test_the_use_of_each_move_in_every_format(knights):
    for ending in ("csv", "json", "svg"):
        assert knights(f"count 3x7 {MOVES} --moves -o moves.{ending}")[:2] == (0, "")
    assert Path("moves.csv").read_text().replace(",", " ").splitlines() == ["move count", *NAMED]
    record = json.loads(Path("moves.json").read_text())
    uses = {tuple(map(tuple, it["move"])): it["count"] for it in record["moves"]}
    assert uses == {move: str(tours) for move, tours in USES.items()}
    assert record["avoiding"] == [[[0, 5], [2, 4]]]
    picture = Path("moves.svg").read_text()
    assert all(f"<title>{line.replace(' ', ': ')}<" in picture for line in NAMED)
    pytest.importorskip("resvg_py")
    assert knights(f"count 3x7 {MOVES} --moves -o moves.png")[:2] == (0, "")
    assert Path("moves.png").read_bytes().startswith(b"\x89PNG")


def test_a_long_count_keeps_every_digit_in_csv(knights):
    knights("count 3x46 --closed --moves -o moves.csv")
    assert Path("moves.csv").read_text().splitlines()[1] == "a3-c2,10145938076107491328"


@pytest.mark.kernel
def test_an_estimate_is_for_the_moves_that_are_asked_for(knights, monkeypatch):
    monkeypatch.setattr("knights._ask.estimate.pace", lambda settings: 1)

    def memory(options):
        return json.loads(knights(f"count 7x8 {options} --estimate --json")[1])["memory_bytes"]

    assert memory("--closed --moves") > memory("--closed")
    assert memory("--closed --using a1-b3 --avoiding a1-c2") == 0


@pytest.mark.parametrize(
    ("options", "too_short"),
    [
        ("--wrap left-right --closed", 0),
        ("--start a1", 0),
        ("--end e1", 4),
        ("--holes a1 --start b1", 0),
        ("--clue 1=a1 --clue 2=c2", 0),
        ("--clue 24=a1", 7),  # the last step, on only the longest board
        ("--using d2-f1 --avoiding a2-c1", 5),
    ],
)
def test_a_range_takes_the_options_of_one_count(knights, options, too_short):
    lengths = range(3, 9)
    each = [0 if n <= too_short else int(knights(f"count 3x{n} {options}")[1]) for n in lengths]
    lines = knights(f"count 3x3..8 {options} --json")[1].splitlines()
    assert [(it["cols"], int(it["count"])) for it in map(json.loads, lines)] == [
        *zip(lengths, each, strict=True)
    ]
    assert any(each)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("count 6 --using a1-a2", "that is not a knight's move"),
        ("find 6 --using a1 b3", "such as 'a1-b3'"),
        ("list 6 --using a1-b3 --avoiding b3-a1", "in both using and avoiding"),
        ("sample 6 --holes a1 --avoiding a1-b3", "is a hole"),
        ("list 6 --using a1-b3 --distinct", "a turn or a reflection would change"),
        ("count 6 --moves --table", "takes no --moves"),
        ("count 6 --moves --distinct", "takes no --distinct"),
        ("count 6 --moves --symmetry half-turn", "takes no --symmetry"),
        ("count 6 --moves --estimate -o moves.svg", "with no --estimate"),
        ("count 6 --moves -o moves.pdf", "cannot write .pdf"),
        ("count 3x1..9 --moves", "takes no --moves"),
        ("count 3x1..9 --estimate", "takes no --estimate"),
        ("count 3x1..9 --start j1", "off the 3x9 board"),
    ],
)
def test_what_has_no_meaning_is_refused(knights, command, message):
    status, output, remarks = knights(command)
    assert (status, output, [*Path().iterdir()]) == (2, "", [])
    assert message in remarks
