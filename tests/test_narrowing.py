"""The search for a narrow order, where a graph comes without one."""

import random
from itertools import combinations, islice, product

import numpy as np
import pytest

from knights import Board, LimitError, SearchTimeout, count_tours, graphs
from knights._api.arguments import make_problem
from knights._api.labelled import Labelled
from knights._model.cycles import CycleGraph, cycle_graph
from knights._run.deadline import Deadline
from knights._run.settings import make_settings
from knights._sweep import orders
from knights._sweep.narrowing import Narrowing
from knights._sweep.orders import Orders


def shuffled(graph):
    return {vertex: graph[vertex] for vertex in random.Random(0).sample(list(graph), len(graph))}


def bare(graph):
    task = Labelled(shuffled(graph), directed=False).task(None, None, True, None, (), ())
    return CycleGraph(task.size, task.graph.edge_list())


def of_board(board):
    return cycle_graph(make_problem(board, None, None, True).task(), make_settings().allowance())


def width(graph):
    candidates = Orders(graph, Deadline())
    return int(candidates.widths(candidates.promising()[0]).max())


@pytest.fixture
def searches(monkeypatch):
    """Every search that is begun."""
    begun = []
    monkeypatch.setattr(orders, "Narrowing", lambda *it: begun.append(Narrowing(*it)) or begun[-1])
    return begun


@pytest.mark.parametrize("seed", range(30))
def test_every_order_has_each_vertex_once(seed):
    chance = random.Random(seed)
    size, share = chance.randint(3, 40), chance.choice([0, 0.05, 0.2, 0.65, 1])
    edges = [pair for pair in combinations(range(size), 2) if chance.random() < share]
    graph = CycleGraph(size, np.array(edges + edges[::3], np.int32).reshape(-1, 2))
    found = list(islice(Narrowing(graph.lists(), 4, Deadline()).orders(), 5))
    found += Orders(graph, Deadline(), slowness=0).promising()
    assert {tuple(sorted(order)) for order in found} == {tuple(range(size))}


@pytest.mark.parametrize(
    ("board", "by_rows"),
    [(Board(8), 16), (Board(6, 30), 12), (Board(14, leaper="wazir"), 14)],
    ids=str,
)
def test_a_shuffled_board_is_as_narrow_as_its_rows(board, by_rows):
    assert width(bare(board.graph())) <= by_rows


@pytest.mark.parametrize(
    ("board", "most"),
    [
        (Board(6, wrap="torus"), 15),
        (Board(6, leaper="gnu"), 15),
        (Board(9, holes=list(product(range(3, 6), repeat=2))), 14),
    ],
    ids=["torus", "gnu", "ring"],
)
def test_some_boards_have_far_narrower_orders_than_their_rows(board, most):
    graph = of_board(board)
    by_rows = min(Orders(graph, Deadline()).widths(order).max() for order in graph.orders())
    assert width(graph) <= most < by_rows - 1


def test_hubs_wait_even_when_they_alone_join_the_rest():
    paths = {(row, at): [(row, at + 1), "x", "y"] for row in range(2) for at in range(100)}
    assert width(bare(paths | {(row, 100): ["x", "y"] for row in range(2)})) <= 4


def test_the_effort_follows_the_count(searches):
    for board in Board(4, 6), Board(8):
        width(bare(board.graph()))
    quick, slow = searches
    assert 30 * quick.seconds < slow.seconds < orders.MOST_SEARCH_SECONDS


def test_a_whole_rectangle_is_not_searched(searches):
    assert width(of_board(Board(8))) == 16
    assert not searches


def test_a_hopeless_graph_is_soon_refused(searches):
    cube = {corner: [corner ^ 1 << bit for bit in range(9)] for corner in range(1 << 9)}
    with pytest.raises(LimitError, match="the sweep's frontier has"):
        graphs.count_tours(cube, closed=True)
    assert searches[0].seconds < 1.1 * orders.LAST_CHANCE_SECONDS


def test_the_search_can_be_stopped():
    deadline = Deadline()
    found = Narrowing(bare(Board(8).graph()).lists(), 4, deadline).orders()
    assert len(list(islice(found, 3))) == 3
    deadline.seconds = 0
    deadline.restart()
    with pytest.raises(SearchTimeout):
        next(found)


@pytest.mark.kernel
def test_published_counts_of_shuffled_graphs():
    king = shuffled(Board(8, leaper="king").graph())
    assert graphs.count_tours(king, closed=True) == 961742089476282321684  # OEIS A140519
    assert graphs.count_tours(shuffled(Board(6, 8).graph()), closed=True) == 55488142
    cube = {corner: [corner ^ 1 << bit for bit in range(5)] for corner in range(32)}
    assert graphs.count_tours(cube, closed=True) == 906545760  # OEIS A066037


def test_the_knight_on_a_4x4_torus_walks_a_tesseract(backend):
    torus = Board(4, wrap="torus")
    assert count_tours(torus, closed=True, method="sweep", backend=backend) == 1344  # A066037
