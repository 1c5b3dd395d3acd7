from pathlib import Path

import pytest

from knights import Board, Tour, sample_tours


def test_it_prints_the_tours_of_the_call(knights):
    status, output, remarks = knights("sample 6 --closed --count 300 --seed 1")
    tours = sample_tours(6, closed=True, count=300, seed=1)
    assert (status, remarks) == (0, "")
    assert output == "\n\n".join(map(str, tours)) + "\n"


@pytest.mark.parametrize("format", ["grid", "algebraic", "pairs", "json"])
@pytest.mark.parametrize("board", ["1", "3x7"])
def test_tours_from_many_starts(knights, backend, board, format):
    output = knights(f"sample {board} --count 20 --seed 1 --format {format} --backend {backend}")[1]
    tours = sample_tours(board, count=20, seed=1, backend=backend)
    assert output.split() == " ".join(tour.format(format) for tour in tours).split()


def test_formats_and_files(knights):
    command = "sample 3x5 --leaper king --wrap left-right --end a1 --count 9 --seed 2"
    assert knights(f"{command} --format json -o tours.jsonl") == (0, "", "")
    board = Board(3, 5, leaper="king", wrap="left-right")
    lines = Path("tours.jsonl").read_text().splitlines()
    assert [*map(Tour.parse, lines)] == sample_tours(board, end="a1", count=9, seed=2)
    assert knights("sample 5 --count 2 --format classic")[1].endswith("End at:2\n")


def test_one_tour_by_default(knights):
    assert Tour.parse(knights("sample 5 --clue 13=c3")[1]).grid[2, 2] == 13


def test_failures_have_their_statuses_and_leave_no_file(knights):
    for arguments, status, words in [
        ("5 --closed", 1, "closed"),
        ("5 --count -1", 2, "count must be"),
        ("6 --count 99999999999", 3, "Draw fewer"),
        ("8 --clue 20=e4", 3, "scattered clues"),
        ("8 --timeout 0", 3, "gave up"),
    ]:
        outcome = knights(f"sample {arguments} -o tours.txt")
        assert outcome[:2] == (status, "")
        assert words in outcome[2]
        assert not Path("tours.txt").exists()
    assert knights("sample 5 -o tour.svg")[0] == 2
