import json
import signal

import pytest

from knights import count_tours
from knights._run.machine import show_bytes
from knights._run.settings import make_settings
from terminal import on_terminal


@pytest.fixture
def _usual_pace(monkeypatch):
    """Spares each estimate its trial of this machine's speed."""
    monkeypatch.setattr("knights._ask.estimate.pace", lambda settings: 1)


def test_the_bare_count(cli):
    run = cli("count", 6, "--start", "a1")
    assert (run.returncode, run.stdout, run.stderr) == (0, "524486\n", "")


def test_the_convention_is_a_remark(knights):
    _, output, remarks = knights("count 6 --closed")
    assert output == "9862\n"
    assert "each closed tour counts once" in remarks


def test_no_tour_is_a_count_with_a_reason(knights):
    status, output, remarks = knights("count 101 --closed")
    assert (status, output) == (0, "0\n")
    assert "colour" in remarks


def test_every_digit_is_printed(knights, monkeypatch):
    monkeypatch.setattr("knights._cli.count.count_task", lambda *_: 10**5000)  # past Python's limit
    assert knights("count 8")[1] == "1" + "0" * 5000 + "\n"


def test_json(knights):
    result = json.loads(knights("count 3x46 --closed --json")[1])
    assert result["count"] == "10145938076107491328"
    assert (result["rows"], result["cols"], result["closed"]) == (3, 46, True)


def test_tables(knights, tmp_path):
    assert knights("count 3x4 --table")[1] == "2 0 0 2\n4 0 0 4\n2 0 0 2\n"
    assert knights("count 3 --holes b2 --table")[1] == "2 2 2\n2 . 2\n2 2 2\n"
    assert json.loads(knights("count 3x4 --table --json")[1])["table"][1][0] == "4"
    knights("count 5 --table -o counts.svg")
    assert ">304<" in (tmp_path / "counts.svg").read_text()


def test_a_board_file_with_clues(knights):
    output = knights("count -", "1 0 0 0 0\n0 0 2 0 0\n" + "0 0 0 0 0\n" * 3)[1]
    assert int(output) == count_tours(5, (0, 0), clues={2: (1, 2)}) == 152


@pytest.mark.usefixtures("_usual_pace")
def test_an_estimate_does_not_count(knights, tmp_path):
    estimate = json.loads(knights("count 8 --start a1 --estimate --json --memory 1GiB")[1])
    assert 2**28 < estimate["memory_bytes"] < 2**30
    assert estimate["slices"] > 1
    assert estimate["seconds"] > 1
    long = json.loads(knights("count 8x20 --closed --estimate --json --memory 1GB --workdir w")[1])
    assert long["memory_bytes"] <= 1e9 < long["disk_bytes"] < 1e12
    assert not (tmp_path / "w").exists()
    lines = knights("count 6 --closed --estimate")[1].splitlines()
    assert [line.split(":")[0] for line in lines] == ["memory", "disk", "time"]


@pytest.mark.usefixtures("_usual_pace")
@pytest.mark.parametrize("arguments", ["6x14", "6x14 --moves", "6x8 --backend python"])
def test_an_estimate_says_if_its_count_would_be_refused(knights, arguments):
    status, _, refusal = knights(f"count {arguments} --memory 70MiB")
    estimate = json.loads(knights(f"count {arguments} --memory 70MiB --estimate --json")[1])
    assert status == 3
    assert estimate["refusal"] in refusal
    assert f"about {show_bytes(estimate['memory_bytes'])} of memory" in refusal
    assert "would be refused" in knights(f"count {arguments} --memory 70MiB --estimate")[1]
    enough = f"count {arguments} --memory {estimate['memory_bytes'] + 1} --estimate --json"
    assert json.loads(knights(enough)[1])["refusal"] is None


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("6x8 --closed", "past the limits of the sweep"),
        ("6x8 --closed --json", "past the limits of the sweep"),
        ("3x300000 --memory 100MiB", "even planning"),
    ],
)
def test_an_estimate_that_cannot_be_made_is_refused(knights, monkeypatch, arguments, words):
    monkeypatch.setattr("knights._sweep.estimate.ENDS_LIMIT", 4)
    status, output, remarks = knights(f"count {arguments} --estimate")
    assert (status, output) == (3, "")
    assert words in remarks


def test_threads_that_the_machine_lacks_save_no_time():
    assert make_settings(threads=1000).parallelism == make_settings().threads


def test_a_long_count_says_so_as_it_starts(knights, monkeypatch):
    assert "should take" not in knights("count 6x8 --closed")[2]
    monkeypatch.setattr("knights._cli.count._LONG_SECONDS", 1e-6)
    assert knights("count 6x7 --table")[2].count("should take about") == 1


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([12], 3, "would need roughly"),
        (["8x12", "--closed", "--timeout", 0.2, "--memory", "8GB"], 3, "gave up after 0.2 s"),
        ([0], 2, "at least 1, not 0"),
        ([6, "--start", "z9"], 2, "off the 6x6 board"),
        ([6, "--table", "--start", "a1"], 2, "takes no --start"),
        ([6, "--memory", "much"], 2, "not 'much'"),
    ],
)
def test_a_failure_leaves_the_output_file(knights, tmp_path, arguments, status, message):
    output = tmp_path / "count.txt"
    output.write_text("earlier")
    found, _, remarks = knights(f"count {' '.join(map(str, arguments))} -o count.txt")
    assert (found, output.read_text()) == (status, "earlier")
    assert message in remarks


def test_a_bar_on_a_terminal_and_ctrl_c():
    with on_terminal("count", "7x100", "--closed", "--threads", 1, "--memory", "8GB") as terminal:
        terminal.expect("Counting closed tours of 7x100")
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.finish() == 130
        assert "Traceback" not in terminal.shown
