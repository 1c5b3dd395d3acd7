"""Making puzzles and marking homework, as whole commands in a fresh process."""

import subprocess
import sys

import pytest

from knights import find_tour, iter_tours, make_puzzle


def knights(*arguments):
    command = [sys.executable, "-m", "knights", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.benchmark(group="puzzles")
def test_a_sheet_of_twenty(benchmark, tmp_path):
    sheet = tmp_path / "sheet.pdf"
    benchmark.pedantic(knights, ("puzzle", 8, "--count", 20, "--seed", 1, "-o", sheet))
    assert sheet.read_bytes().count(b"/Type /Page\n") == 6


@pytest.mark.benchmark(group="puzzles")
@pytest.mark.parametrize("side", [8, 9, pytest.param(10, marks=pytest.mark.long)])
def test_five_puzzles(benchmark, side):
    puzzles = benchmark.pedantic(lambda: [make_puzzle(side, seed=seed) for seed in range(5)])
    assert list(iter_tours(side, clues=puzzles[0].clues)) == [puzzles[0].solution]


@pytest.mark.benchmark(group="marking")
def test_two_hundred_files(benchmark, tmp_path):
    forms = ["grid", "algebraic", "pairs", "csv", "json"]
    for number in range(200):
        right = find_tour(8, seed=number).format(forms[number % 5]).encode()
        wrong = {0: b"", 1: bytes(range(256)) * 100, 2: right.replace(b"3", b"4")}
        (tmp_path / f"{number:03}").write_bytes(wrong.get(number % 20, right))
    done = benchmark.pedantic(knights, ("check", tmp_path, "--board", 8), rounds=3)
    assert done.stdout.endswith("200 files: 170 tours right, 10 faulty, 20 unreadable.\n")
