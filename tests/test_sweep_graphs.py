"""The sweep on graphs that no board gives: parallel edges, odd cycles and hubs."""

import math
import random
from collections import Counter
from itertools import combinations, pairwise, permutations

import numpy as np
import pytest

from knights._model.cycles import CycleGraph
from knights._run.settings import make_settings
from knights._sweep import prepare_sweep


def swept(graph, backend):
    settings = make_settings("sweep", backend, threads=1, memory="1GiB")
    return prepare_sweep(graph, settings).count(lambda fraction: None)


def brute_force(graph):
    edges = Counter(map(frozenset, graph.edges.tolist()))
    total = 0
    for path in permutations(range(graph.size)):
        if set(graph.ends) <= {path[0], path[-1]}:
            moves = pairwise(path if graph.is_open else (*path, path[0]))
            total += math.prod(edges[frozenset(move)] for move in moves)
    return total // (2 if graph.is_open else 2 * graph.size)


def random_graph(seed):
    chance = random.Random(seed)
    size = chance.randint(3, 6)
    edges = [chance.sample(range(size), 2) for _ in range(chance.randint(2, 30))]
    is_open = chance.random() < 0.7
    ends = chance.sample(range(size), is_open * chance.randint(0, 2))
    return CycleGraph(size, np.array(edges, np.int32), is_open, tuple(ends))


def test_parallel_edges_make_different_cycles(backend):
    graphs = [random_graph(seed) for seed in range(150)]
    expected = [brute_force(graph) for graph in graphs]
    assert [swept(graph, backend) for graph in graphs] == expected
    assert sum(map(bool, expected)) > 100


@pytest.mark.kernel
@pytest.mark.parametrize("size", [11, 12])
def test_vertices_with_more_edges_than_a_turn_takes(size):
    edges = np.array(list(combinations(range(size), 2)), np.int32)
    assert swept(CycleGraph(size, edges), "compiled") == math.factorial(size - 1) // 2
    assert swept(CycleGraph(size, edges, True, (0,)), "compiled") == math.factorial(size - 1)


def test_a_graph_with_no_edges(backend):
    assert swept(CycleGraph(3, np.zeros((0, 2), np.int32), True), backend) == 0
