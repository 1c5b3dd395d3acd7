"""The compiled core against the fallback, on the tasks of `knights bench`."""

import pytest

from knights._cli.bench import WORKLOADS

RESULTS = {
    "backtracking": 641_576,  # moves made
    "listing": 10_000,
    "count by backtracking": 37_568,  # OEIS A083386
    "count by sweep": 9_862,  # OEIS A001230
    "finding": 9_998,  # squares visited
}


@pytest.mark.benchmark(group="back ends, one thread", min_rounds=2)
@pytest.mark.parametrize("backend", ["compiled", "python"])
@pytest.mark.parametrize("task", WORKLOADS, ids=lambda task: task.name)
def test_back_end(benchmark, task, backend):
    benchmark.extra_info.update(task=task.name, work=task.work, backend=backend)
    assert benchmark(task.run, backend) == RESULTS[task.name]
