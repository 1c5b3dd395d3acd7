"""The sweep against Graphillion, on one thread each. It needs --long and the package graphillion.

Graphillion is given the edges in reading order, since its own order is slower on the king's board
and takes over 3 GiB on the grid. The sweep finds its own. Neither's import is timed.
"""

import time

import pytest

from knights import Board, graphs

LEAST_RATIO = 20


def by_graphillion(graph):
    graphillion = pytest.importorskip("graphillion")
    graphillion.GraphSet.omp_set_num_threads(1)
    edges = [(one, other) for one in graph for other in sorted(graph[one]) if one < other]
    began = time.perf_counter()
    graphillion.Universe.set_universe(edges, traversal="as-is")
    count = graphillion.GraphSet.cycles(is_hamilton=True).len()
    return time.perf_counter() - began, count


@pytest.mark.long
@pytest.mark.benchmark(group="closed tours, against Graphillion")
@pytest.mark.parametrize(
    "board", [Board(14, leaper="wazir"), Board(8, leaper="king")], ids=["14x14 grid", "8x8 king"]
)
def test_cycles(benchmark, board):
    graph = board.graph()
    theirs, expected = by_graphillion(graph)
    times = []

    def count():
        began = time.perf_counter()
        assert graphs.count_tours(graph, closed=True, threads=1) == expected
        times.append(time.perf_counter() - began)

    benchmark.pedantic(count, rounds=3, warmup_rounds=1)
    ratio = theirs / min(times)
    benchmark.extra_info["label"] = f"{ratio:.0f} times as fast as its {theirs:.1f} s"
    assert ratio >= LEAST_RATIO
