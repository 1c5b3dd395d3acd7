"""`count --approximate` and `sample --approximate`."""

import io
import json
import re
from itertools import count
from pathlib import Path

import pytest

from knights import SearchTimeout, approximate_count, sample_tours

pytestmark = pytest.mark.kernel

TEN = "count 10 --closed --approximate --error 5%"


def test_it_prints_the_figure_of_the_call(knights):
    about = approximate_count(10, "a1", using=["d4-f5"], error=0.05, seed=1)
    output = knights("count 10 --start a1 --using d4-f5 --approximate --seed 1 --error 5%")[1]
    assert output == f"{about}\n"
    assert re.fullmatch(r"[0-9.]+e[0-9]+ ± [0-9.]+%\n", output)


def test_no_file_can_be_taken_for_an_exact_count(knights, monkeypatch):
    monkeypatch.setattr("knights._cli.count.approximate_task", lambda *_: (10642 * 10**22, 0.0432))
    digits, _, percent = knights(TEN)[1].split()
    record = json.loads(knights(f"{TEN} --json")[1])
    assert "count" not in record
    assert (record["approximate_count"], f"{record['error']:.1%}") == (digits, percent)
    knights(f"{TEN} -o about.csv")
    heading, row = Path("about.csv").read_text().splitlines()
    assert heading == "rows,cols,approximate_count,error"
    assert row == f"10,10,{digits},{record['error']}"


def test_a_quicker_exact_count_says_so(knights):
    assert knights("count 5 --start a1 --approximate") == (
        0,
        "304\n",
        "knights: this count is exact, as that was quicker\n",
    )
    record = json.loads(knights("count 11 --closed --approximate --json")[1])
    assert (record["approximate_count"], record["error"]) == ("0", 0)
    assert "colour" in record["reason"]


def test_a_time_out_gives_the_figure_so_far(knights, monkeypatch):
    assert knights("count 12 --approximate --timeout 0")[:2] == (3, "")
    runs = count()

    def out_of_time(runner, done):
        if next(runs) == 40:
            raise SearchTimeout

    monkeypatch.setattr("knights._crowd._Runner.show", out_of_time)
    status, output, remarks = knights("count 10 --closed --approximate --error 0.002 --seed 1")
    assert (status, "e26 ± " in output) == (0, True)
    assert "time ran out before the error came down to 0.2%" in remarks


@pytest.mark.parametrize(
    ("encoding", "is_terminal", "sign"),
    [
        ("utf-8", True, "±".encode()),
        ("cp437", True, b"\xf1"),
        ("ascii", True, b"+/-"),
        ("ascii", False, "±".encode()),
    ],
)
def test_the_sign_on_any_terminal(knights, monkeypatch, encoding, is_terminal, sign):

    monkeypatch.setattr("knights._cli.count.approximate_task", lambda *_: (106 * 10**24, 0.01))
    monkeypatch.setattr("sys.stdout", screen := io.TextIOWrapper(io.BytesIO(), encoding))
    monkeypatch.setattr(screen, "isatty", lambda: is_terminal)
    knights("count 10 --approximate")
    assert screen.buffer.getvalue() == b"1.06e26 %b 1.0%%\n" % sign


def test_samples(knights):
    status, output, _ = knights("sample 12 --closed --approximate --count 2 --seed 1")
    tours = sample_tours(12, closed=True, count=2, seed=1, exact=False)
    assert (status, output) == (0, "\n\n".join(map(str, tours)) + "\n")


@pytest.mark.parametrize("command", ["count", "sample"])
def test_nothing_approximate_is_given_unasked(knights, command):
    status, output, remarks = knights(f"{command} 20 --closed")
    assert (status, output) == (3, "")
    assert f"knights {command} --approximate" in remarks


@pytest.mark.parametrize(
    ("command", "message"),
    [
        *(
            (f"count 12 --approximate {option}", f"takes no {option.split()[0]}")
            for option in (
                *("--table", "--moves", "--estimate", "--distinct", "--symmetry half-turn"),
                *("--workdir work", "--scheduler nowhere"),
            )
        ),
        ("count 12 --approximate --method sweep", "takes no method"),
        ("sample 12 --approximate --method sweep", "takes no method"),
        ("count 12 --approximate --clue 20=e4", "only for the first steps and the last"),
        ("count 12 --approximate --error 5", "between 0 and 1"),
        ("count 12 --approximate --error 0", "between 0 and 1"),
        ("count 12 --approximate -o about.svg", "only a table can be drawn"),
        ("count 12x1..20 --approximate", "takes no --approximate"),
        ("count 6 --error 0.1", "takes no --error; add --approximate"),
        ("count 6 --seed 0", "takes no --seed; add --approximate"),
    ],
)
def test_what_has_no_meaning_is_refused(knights, command, message):
    status, output, remarks = knights(command)
    assert (status, output, [*Path().iterdir()]) == (2, "", [])
    assert message in remarks
