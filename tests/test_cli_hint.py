"""`knights hint`, and "no tour" as JSON."""

import json
from itertools import takewhile
from pathlib import Path

import pytest

import oracle
from knights import Board, NoTourError, find_tour, make_puzzle

MIDDLE = (0, 1), (1, 1)
GAMES = [
    (Board(3, 4), "3x4 --start a3", {"start": (0, 0)}),
    (Board(3, 4), "3x4 --start a3 --end a2", {"start": (0, 0), "end": (1, 0)}),
    (Board(3, 4), "3x4 --start a2 --clue 7=b3", {"start": (1, 0), "clues": {7: (0, 1)}}),
    (Board(2, 3, leaper="wazir"), "2x3 --leaper wazir", {}),
    (Board(2, 3, leaper="wazir"), "2x3 --leaper wazir --closed", {"closed": True}),
    (Board(2, 3, leaper="wazir"), "2x3 --leaper wazir --using b1-b2", {"using": [MIDDLE]}),
    (
        Board(2, 3, leaper="wazir"),
        "2x3 --leaper wazir --avoiding b1-b2",
        {"avoiding": [MIDDLE]},
    ),
    (
        Board(2, 3, leaper="king"),
        "2x3 --leaper king --closed --start b1 --using b1-a2",
        {"closed": True, "start": (1, 1), "using": [((1, 1), (0, 0))]},
    ),
]


def test_the_safe_moves_are_one_line(knights):
    assert knights("hint 8 d4 f5") == (0, "h6 g7 h4 g3 e7 e3 d6\n", "")
    assert knights("hint 8 5,4 --timeout 60 b3") == (0, "a1\n", "")
    assert all(knights(f"hint 8 {it}")[1] == "a1\n" for it in ("d4-b3", "d4,b3", "5,4, 6,2"))


def test_a_lost_game_names_the_move_that_lost_it(knights):
    status, output, _ = knights("hint 8 d4 b3 c5 e6 f8")
    assert (status, output.partition(":")[0]) == (1, "Lost at step 3, on c5")


@pytest.mark.parametrize(
    ("backend", "board", "options", "rules"),
    [
        *(pytest.param("compiled", *game, marks=pytest.mark.kernel) for game in GAMES),
        *(("python", *game) for game in (GAMES[2], GAMES[-1])),
    ],
)
def test_every_game_on_a_small_board(knights, backend, board, options, rules):
    tours = [tour for tour in oracle.all_tours(board) if oracle.fits(board, tour, **rules)]
    given = rules.get("clues", {}) | ({1: rules["start"]} if "start" in rules else {})
    assert tours

    def play(path):
        names = " ".join(map(board.name, path))
        status, output, _ = knights(f"hint {options} --json --backend {backend} {names}")
        record, steps = json.loads(output), range(1, len(path) + 1)
        onward = {it[len(path)] for it in tours if it[: len(path)] == path != it}
        alive = [*takewhile(lambda n: any(it[:n] == path[:n] for it in tours), steps)]
        assert sorted(map(tuple, record["safe_moves"])) == sorted(onward)
        if len(alive) == len(path):
            state = "open" if onward else "won"
            assert (status, record["state"], record["lost_by"]) == (0, state, None)
        else:
            lost = record["lost_by"]["step"], tuple(record["lost_by"]["square"])
            assert (status, record["state"], lost) == (
                1,
                "lost",
                (len(alive) + 1, path[len(alive)]),
            )
        for square in oracle.squares(board) if len(path) < len(alive) + 2 else ():
            is_move = square not in path and (not path or oracle.is_move(board, path[-1], square))
            if is_move and all((n == len(path) + 1) == (at == square) for n, at in given.items()):
                play([*path, square])

    play([])


def test_within_a_puzzle(knights):
    puzzle = make_puzzle(6, closed=True, seed=1)
    Path("puzzle").write_text(str(puzzle))
    names = puzzle.solution.format("algebraic").split()
    for steps in (0, 1, 20):
        assert knights(f"hint puzzle {' '.join(names[:steps])}")[:2] == (0, f"{names[steps]}\n")
    assert knights(f"hint puzzle {' '.join(names)}")[:2] == (0, "The tour is finished.\n")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("8 d4 d5", 2, "step 2: cannot move to d5"),
        ("8 d4 b3 c5 b3", 2, "step 4: cannot move to b3"),  # though the game is already lost
        ("8 d4 z9", 2, "step 2"),
        ("8 b3 --start a1", 2, "step 1 must be on a1"),
        ("8 d4 --using a1-a2", 2, "not a knight's move"),
        ("8 d4 --avoiding a1-b3 a1-c2", 1, "there is no such tour"),
        ("4 a1 b3", 1, "there is no such tour"),
        ("8 d4 --timeout 0", 3, "gave up"),
    ],
)
def test_what_gets_no_hint(knights, arguments, status, message):
    found, output, remarks = knights(f"hint {arguments}")
    assert (found, output, message in remarks) == (status, "", True)


@pytest.fixture
def no_tour():
    with pytest.raises(NoTourError) as caught:
        find_tour(5, closed=True)
    return {"version": 1, "tour": None, "reason": caught.value.reason}


@pytest.mark.parametrize(
    "command",
    [
        *(f"{command} --format json" for command in ("find", "list", "sample --count 2")),
        *(f"{command} --json" for command in ("puzzle", "hint")),
    ],
)
def test_no_tour_is_json_too(knights, command, no_tour):
    status, output, _ = knights(f"{command} 5 --closed")
    assert (status, json.loads(output)) == (1, no_tour)
    assert knights(f"{command} 5 --closed -o new.json")[:2] == (1, "")
    assert json.loads(Path("new.json").read_text()) == no_tour
    Path("old.json").write_text("precious")
    assert knights(f"{command} 5 --closed -o old.json")[:2] == (1, output)
    assert Path("old.json").read_text() == "precious"


def test_a_count_of_none_has_the_reason(knights, no_tour):
    record = json.loads(knights("count 5 --closed --json")[1])
    assert (record["count"], record["reason"]) == ("0", no_tour["reason"])
