import pytest

from knights import Board, find_tour


@pytest.mark.parametrize("format", ["grid", "algebraic", "pairs", "json", "csv"])
def test_prints_the_tour_that_find_tour_gives(knights, format):
    tour = find_tour((6, 7), "b2", closed=True, seed=3)
    done = knights(f"find 6x7 --start b2 --closed --seed 3 --format {format}")
    assert done == (0, tour.format(format) + "\n", "")


def test_writes_text_or_a_picture_by_the_ending(knights, tmp_path):
    tour = find_tour(Board(7, holes=["d4"]))
    for name, expected in ("tour.txt", f"{tour}\n"), ("tour.svg", tour.svg()):
        assert knights(f"find 7 --holes d4 -o {name}")[:2] == (0, "")
        assert (tmp_path / name).read_text(encoding="utf-8") == expected


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([7, "--closed"], 1, "there is no such tour: every move changes colour"),
        ([8, "--seed", -1], 2, "seed must be"),
        ([100_000], 3, "too large"),
        ([100, "--timeout", 0], 3, "gave up"),
    ],
)
def test_a_failure_says_why_and_leaves_the_file(knights, tmp_path, arguments, status, words):
    file = tmp_path / "tour.txt"
    file.write_text("precious")
    found, _, remarks = knights(f"find {' '.join(map(str, arguments))} -o tour.txt")
    assert found == status
    assert words in remarks
    assert file.read_text() == "precious"
