"""`knights.graphs`, against the permutations of small graphs and published counts."""

import math
import subprocess
import sys
from itertools import combinations, islice, pairwise, permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knights
from knights import Board, InputError, LimitError, NoTourError, SearchTimeout, graphs

pytestmark = pytest.mark.kernel

CALLS = [getattr(graphs, name) for name in graphs.__all__]
PETERSEN = {at: [(at + 1) % 5, (at - 1) % 5, at + 5] for at in range(5)} | {
    at + 5: [(at + 2) % 5 + 5, (at - 2) % 5 + 5, at] for at in range(5)
}


def is_tour(graph, path, start=None, end=None, closed=False, clues=None):
    route = [*path, path[0]] if closed else path
    return (
        len(path) == len(graph)
        and set(path) == set(graph)
        and all(other in graph[one] or one in graph[other] for one, other in pairwise(route))
        and not (closed and len(path) < 3)
        and start in (None, path[0])
        and end in (None, path[-1])
        and all(path[step - 1] == vertex for step, vertex in (clues or {}).items())
    )


def clique(vertices):
    return {vertex: list(vertices) for vertex in vertices}


def wheel(spokes):
    rim = {at: [(at + 1) % spokes, (at - 1) % spokes, "hub"] for at in range(spokes)}
    return rim | {"hub": list(rim)}


def box(*sides):
    """The knight's moves in any number of dimensions."""
    cells = set(product(*map(range, sides)))
    zeros = [0] * (len(sides) - 2)
    jumps = {jump for a, b in product((1, -1), (2, -2)) for jump in permutations([a, b, *zeros])}
    return {
        cell: cells & {tuple(map(sum, zip(cell, jump, strict=True))) for jump in jumps}
        for cell in sorted(cells)
    }


@st.composite
def small_problems(draw):
    chance = draw(st.randoms(use_true_random=True))
    vertices = list(range(chance.choice([1, 2, 3, 4, 5, 6, 6, 7, 7, 7])))
    graph, density = {vertex: [] for vertex in vertices}, chance.choice([0.3, 0.5, 0.7, 0.9])
    for one, other in combinations(vertices, 2):
        if chance.random() < density:
            graph[one].append(other)
    chance.shuffle(vertices)
    given = {step: at for step, at in enumerate(vertices, 1) if chance.random() < 0.2}
    wishes = {"start": given.pop(1, None), "end": given.pop(len(vertices), None)}
    return graph, wishes | {"closed": chance.random() < 0.4, "clues": chance.choice([given, {}])}


@settings(max_examples=200)
@given(small_problems(), st.sampled_from(["compiled", "python"]))
def test_every_answer_is_that_of_the_permutations(problem, backend):
    graph, wishes = problem
    expected = [path for path in permutations(graph) if is_tour(graph, path, **wishes)]
    if wishes == {"start": None, "end": None, "closed": True, "clues": {}}:
        expected = [path for path in expected if path[0] == 0 and path[1] < path[-1]]
    options = wishes | {"directed": False, "backend": backend}
    assert sorted(graphs.iter_tours(graph, **options)) == expected
    for method in ["auto", "backtrack"] + ["sweep"] * (not wishes["clues"]):
        assert graphs.count_tours(graph, **options, method=method) == len(expected)
    if expected:
        assert is_tour(graph, graphs.find_tour(graph, **options), **wishes)
    else:
        with pytest.raises(NoTourError):
            graphs.find_tour(graph, **options)


@pytest.mark.parametrize(
    ("graph", "tours"), [({"a": []}, [("a",)]), ({"a": "b", "b": "a"}, [("a", "b"), ("b", "a")])]
)
def test_the_smallest_graphs(graph, tours, backend):
    assert list(graphs.iter_tours(graph, backend=backend)) == tours
    assert graphs.count_tours(graph, backend=backend) == len(tours)
    assert graphs.count_tours(graph, closed=True, backend=backend) == 0


def test_loops_repeats_and_vertices_that_are_only_neighbours():
    graph = {0: [0, "x", "x", (1, 2)], "x": iter([0, (1, 2)])}
    assert list(graphs.iter_tours(graph, closed=True, directed=False)) == [(0, "x", (1, 2))]


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ({0: [1, 2], 1: [2], 2: []}, "vertex 0 lists vertex 1"),
        ({0: [1], 1: [0, 2], 2: [1, 0]}, "vertex 2 lists vertex 0"),
        ({0: [1, 2], 1: [0, 2]}, "vertex 0 lists vertex 2"),
    ],
)
def test_an_edge_from_one_side_alone_needs_directed_false(call, graph, words):
    with pytest.raises(InputError, match=f"{words} .* directed=False"):
        call(graph, closed=True)
    answer = call(graph, closed=True, directed=False)
    assert answer == 1 if call is graphs.count_tours else list(answer)


@pytest.mark.parametrize("method", ["sweep", "backtrack"])
def test_known_counts(method, backend):
    def count(graph, **wishes):
        return graphs.count_tours(graph, **wishes, method=method, backend=backend)

    assert (count(PETERSEN), count(PETERSEN, closed=True)) == (240, 0)
    assert count(clique(range(9)), closed=True) == math.factorial(8) // 2
    assert count(Board(5).graph()) == 1728
    assert count(wheel(64), closed=True) == 64


def test_the_endgame_leaves_vertices_with_many_neighbours_to_the_stack(backend):
    assert graphs.count_tours(wheel(20), 0, method="backtrack", backend=backend) == (
        graphs.count_tours(wheel(20), 0, method="sweep")
    )


def test_a_dense_count_can_be_stopped(backend):
    with pytest.raises(SearchTimeout):
        graphs.count_tours(clique(range(25)), method="backtrack", backend=backend, timeout=0.1)


def test_a_hub_stops_only_the_backtracker():
    graph = wheel(65)
    assert graphs.count_tours(graph, closed=True) == 65
    assert is_tour(graph, graphs.find_tour(graph, closed=True), closed=True)
    for call, options in (graphs.iter_tours, {}), (graphs.count_tours, {"method": "backtrack"}):
        with pytest.raises(LimitError, match="64 neighbours, but vertex 'hub' has 65"):
            call(graph, **options)


def test_a_graph_too_wide_to_sweep_and_too_large_to_search():
    with pytest.raises(LimitError):
        graphs.count_tours(clique(range(50)), timeout=60)


def test_a_boards_graph_lists_as_the_board_does():
    board = Board(5, holes=["a1"])
    tours = knights.iter_tours(board, order="fixed")
    assert list(graphs.iter_tours(board.graph(), order="fixed")) == list(map(tuple, tours))


def test_the_knight_in_a_box(backend):
    graph = box(4, 4, 4)
    tours = {graphs.find_tour(graph, closed=True, seed=seed, backend=backend) for seed in range(3)}
    tours.update(islice(graphs.iter_tours(graph, closed=True, backend=backend), 3))
    assert len(tours) == 6
    assert all(is_tour(graph, tour, closed=True) for tour in tours)


def test_networkx_graphs():
    networkx = pytest.importorskip("networkx")
    assert graphs.count_tours(networkx.dodecahedral_graph(), closed=True) == 30
    assert graphs.count_tours(networkx.MultiGraph([(0, 1), (0, 1), (1, 2), (2, 2)])) == 2
    for directed in None, False:
        with pytest.raises(InputError, match="graph is directed"):
            graphs.count_tours(networkx.DiGraph([(0, 1), (1, 0)]), directed=directed)


BOW_TIE = clique(range(19, 40)) | {at: range(20) for at in range(19)}


@pytest.mark.parametrize(
    ("graph", "wishes", "words"),
    [
        ({0: [1], 2: [3]}, {}, "no sequence of moves leads from vertex 0 to vertex 2"),
        (BOW_TIE, {"closed": True}, "without vertex 19 the graph is in 2 pieces"),
        (BOW_TIE, {"end": 19}, "more than a tour that ends there can join"),
        ({0: [1, 2, 3]}, {}, "without vertex 0 the graph is in 3 pieces"),
        ({0: [1, 3], 1: [2, 4], 2: [0, 5]}, {}, "at least three: vertex 3, vertex 4, vertex 5"),
        ({at: range(9, 20) for at in range(9)}, {}, "a set of 11 vertices and the other 9"),
        (BOW_TIE, {"start": 0, "end": 1}, "vertex 19 is the only way to some of the vertices"),
        (clique(range(9)) | {at: range(9) for at in range(9, 20)}, {}, "every vertex two moves"),
        (PETERSEN, {"closed": True}, "exhaustive"),
    ],
)
def test_reasons(graph, wishes, words):
    with pytest.raises(NoTourError, match=words):
        graphs.find_tour(graph, **wishes, directed=False)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    ("graph", "wishes", "words"),
    [
        ({}, {}, "graph is empty"),
        ([(0, 1), (1, 2)], {}, "must map each vertex to its neighbours"),
        (8, {}, "must map each vertex"),
        (Board(5), {}, r"pass its \.graph\(\)"),
        ({0: 1}, {}, "the neighbours of 0 must be a list of vertices, not 1"),
        ({"Oslo": "Bergen"}, {}, "the neighbours of 'Oslo' must be a list"),
        ({(0, 0): [[0, 1]]}, {}, "a vertex must be hashable"),
        (PETERSEN, {"start": 10}, "start must be a vertex of the graph, not 10"),
        (PETERSEN, {"end": [1]}, "end must be a vertex"),
        (PETERSEN, {"start": 0, "end": 0}, "start and end are both vertex 0"),
        (PETERSEN, {"clues": {11: 0}}, "from 1 to 10"),
        (PETERSEN, {"closed": "yes"}, "closed must be True or False"),
        (PETERSEN, {"directed": "no"}, "directed must be True or False"),
        (PETERSEN, {"directed": True}, "directed=True is not supported yet"),
    ],
)
def test_bad_arguments(call, graph, wishes, words):
    with pytest.raises(InputError, match=words):
        call(graph, **wishes)


def test_the_sweep_takes_no_clues():
    with pytest.raises(InputError, match="cannot use clues on a graph"):
        graphs.count_tours(PETERSEN, clues={3: 0}, method="sweep")


def test_a_work_folder_belongs_to_one_graph(tmp_path):
    assert graphs.count_tours(PETERSEN, workdir=tmp_path) == 240
    with pytest.raises(InputError):
        graphs.count_tours(wheel(9), workdir=tmp_path)


def test_the_module_needs_no_import_of_its_own():
    code = "import knights; print(knights.graphs.count_tours({0: [1], 1: [0]}))"
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"2"]
