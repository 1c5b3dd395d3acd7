import json

import pytest

from knightcore.sweep import lanes
from knights import count_tours
from knights._cli import bench, main
from knights._run import backend


@pytest.fixture
def tasks(monkeypatch):
    """Takes the place of the real tasks, which bench/ runs and checks."""
    tasks = []
    monkeypatch.setattr(bench, "WORKLOADS", tasks)
    monkeypatch.setattr(bench, "REPEAT_SECONDS", 0)
    return tasks


def test_the_table_has_both_times_their_ratio_and_what_differs(tasks, monkeypatch, capsys):
    seconds = {"compiled": 0.02, "python": 3.0}
    monkeypatch.setattr(bench, "_best_time", lambda run, backend: (7, seconds[backend]))
    tasks.append(bench.Workload("counting", "a board", "the method", None))
    assert main(["bench"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "one thread each      compiled      python   ratio",
        "counting: a board     20.0 ms  3,000.0 ms    150x",
        "",
        f"The compiled sweep's halves meet in the {lanes.FORMS[0]} kernel.",
        "",
        "What differs, apart from the language:",
        "  counting: the method",
    ]


def test_json_reports_a_run_on_each_back_end(tasks, capsys):
    used = []

    def count(backend):
        used.append(backend)
        return count_tours((3, 4), backend=backend)

    tasks.append(bench.Workload("counting", "3x4", "nothing", count))
    assert main(["bench", "--json"]) == 0
    [row] = json.loads(capsys.readouterr().out)["rows"]
    assert used == ["compiled", "python"]
    assert row["name"] == "counting"
    assert row["ratio"] == row["python_seconds"] / row["compiled_seconds"]


def test_csv_has_a_row_for_each_task(tasks, monkeypatch, tmp_path):
    monkeypatch.setattr(bench, "_best_time", lambda run, backend: (7, 2.0))
    tasks.append(bench.Workload("counting", "1,000 tours", "nothing", None))
    assert main(["bench", "-o", str(tmp_path / "times.csv")]) == 0
    assert (tmp_path / "times.csv").read_text().splitlines() == [
        "name,work,difference,compiled_seconds,python_seconds,ratio",
        'counting,"1,000 tours",nothing,2.0,2.0,1.0',
    ]


def test_no_time_is_given_for_results_that_differ(tasks, capsys):
    tasks.append(bench.Workload("naming", "its own name", "everything", len))
    with pytest.raises(AssertionError, match="disagree on its own name: 8 and 6"):
        main(["bench"])
    assert not capsys.readouterr().out


def test_it_needs_the_compiled_core(monkeypatch, capsys):
    monkeypatch.setattr(backend, "_import_failure", lambda: "not built")
    assert main(["bench"]) == 2
    assert "missing (not built)" in capsys.readouterr().err
