"""`knights.graphs`, against the permutations of small graphs and published counts."""

import math
import subprocess
import sys
import typing
from collections import Counter
from itertools import combinations, islice, pairwise, permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knights
from knights import Board, InputError, LimitError, NoTourError, SearchTimeout, graphs
from problems import RESOURCES

pytestmark = pytest.mark.kernel

CALLS = [getattr(graphs, name) for name in graphs.__all__]
PETERSEN = {at: [(at + 1) % 5, (at - 1) % 5, at + 5] for at in range(5)} | {
    at + 5: [(at + 2) % 5 + 5, (at - 2) % 5 + 5, at] for at in range(5)
}


def moves_of(path, closed, directed):
    moves = set(pairwise([*path, path[0]] if closed else path))
    return moves if directed else {tuple(sorted(move)) for move in moves}


def is_tour(
    graph,
    path,
    start=None,
    end=None,
    closed=False,
    clues=None,
    using=(),
    avoiding=(),
    directed=False,
):
    route = [*path, path[0]] if closed else path
    return (
        len(path) == len(graph)
        and set(path) == set(graph)
        and all(b in graph[a] or (a in graph[b] and not directed) for a, b in pairwise(route))
        and not (closed and len(path) < (2 if directed else 3))
        and start in (None, path[0])
        and end in (None, path[-1])
        and all(path[step - 1] == vertex for step, vertex in (clues or {}).items())
        and all(move in moves_of(path, closed, directed) for move in using)
        and not any(move in moves_of(path, closed, directed) for move in avoiding)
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
    directed, density = chance.random() < 0.4, chance.choice([0.3, 0.5, 0.7, 0.9])
    pairs = (permutations if directed else combinations)(vertices, 2)
    moves = [move for move in pairs if chance.random() < density]
    graph = {vertex: [other for one, other in moves if one == vertex] for vertex in vertices}
    chance.shuffle(vertices)
    given = {step: at for step, at in enumerate(vertices, 1) if chance.random() < 0.2}
    marked = chance.sample(moves, min(len(moves), chance.choice([0, 0, 1, 2, 3])))
    return graph, {
        "start": given.pop(1, None),
        "end": given.pop(len(vertices), None),
        "closed": chance.random() < 0.4,
        "clues": chance.choice([given, {}]),
        "using": marked[::2],
        "avoiding": marked[1::2],
        "directed": directed,
    }


@settings(max_examples=200)
@given(small_problems(), st.sampled_from(["compiled", "compiled", "python"]))
def test_every_answer_is_that_of_the_permutations(problem, backend):
    graph, wishes = problem
    closed, directed = wishes["closed"], wishes["directed"]
    moves = {(one, other) for one in graph for other in graph[one]}
    moves |= set() if directed else {move[::-1] for move in moves}
    walks = (path for path in permutations(graph) if moves.issuperset(pairwise(path)))
    expected = [path for path in walks if is_tour(graph, path, **wishes)]
    if closed and (wishes["start"], wishes["end"], wishes["clues"]) == (None, None, {}):
        expected = [path for path in expected if path[0] == 0 and (directed or path[1] < path[-1])]
    uses = {(one, other): 0 for one in graph for other in graph[one]}
    uses |= Counter(move for path in expected for move in moves_of(path, closed, directed))
    options = wishes | {"backend": backend}
    assert sorted(graphs.iter_tours(graph, **options)) == expected
    if expected:
        assert is_tour(graph, graphs.find_tour(graph, **options), **wishes)
    else:
        with pytest.raises(NoTourError):
            graphs.find_tour(graph, **options)
    options |= RESOURCES
    for method in ["auto", "backtrack"] + ["sweep"] * (not wishes["clues"]):
        assert graphs.count_tours(graph, **options, method=method) == len(expected)
    for method in ["backtrack", "auto" if wishes["clues"] else "sweep"]:
        assert graphs.count_moves(graph, **options, method=method) == uses
        if expected:
            assert {*graphs.sample_tours(graph, **options, method=method, count=9)} <= {*expected}


def whirling(side):
    """The knight's moves that go one way round the centre."""

    def is_onward(one, other):
        (a, b), (c, d) = ((2 * row + 1 - side, 2 * col + 1 - side) for row, col in (one, other))
        return a * d > b * c

    moves = Board(side).graph()
    return {one: [other for other in moves[one] if is_onward(one, other)] for one in moves}


@pytest.mark.parametrize("method", ["sweep", "backtrack"])
def test_whirling_tours(method):
    # Knuth, The Art of Computer Programming, pre-fascicle 8a, answer 229.
    assert graphs.count_tours(whirling(8), closed=True, directed=True, method=method) == 1120


def test_finding_follows_the_arcs_of_a_large_graph(backend):
    arcs = {at: [(at + 1) % 300, (at + 7) % 300, (at - 4) % 300] for at in range(300)}
    for wishes in {}, {"closed": True}, {"start": 5, "closed": True}, {"end": 5}:
        tour = graphs.find_tour(arcs, **wishes, directed=True, backend=backend, timeout=60)
        assert is_tour(arcs, tour, **wishes, directed=True)


def test_a_reason_explains_the_ways_in_and_out():
    with pytest.raises(NoTourError, match=r"as a way in and a way out.* the way into vertex 0 has"):
        graphs.find_tour({0: [1], 1: [2], 2: [1]}, closed=True, directed=True)


def test_the_sweep_takes_a_run_of_clues():
    clues = {1: 0, 2: 1, 3: 2}
    tours = list(graphs.iter_tours(PETERSEN, clues=clues))
    assert graphs.count_tours(PETERSEN, clues=clues, method="sweep") == len(tours) > 0
    assert {*graphs.sample_tours(PETERSEN, clues=clues, method="sweep", count=200)} == {*tours}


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
    if call is graphs.approximate_count:
        answer, call = answer.value, graphs.count_tours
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
    arcs = networkx.DiGraph([(0, 1), (1, 2)])
    assert graphs.count_tours(arcs) == graphs.count_tours(arcs, directed=True) == 1
    with pytest.raises(InputError, match="graph is directed, but directed=False"):
        graphs.count_tours(arcs, directed=False)
    with pytest.raises(InputError, match="graph is undirected, but directed=True"):
        graphs.count_tours(arcs.to_undirected(), directed=True)


BOW_TIE = clique(range(19, 40)) | {at: range(20) for at in range(19)}


@pytest.mark.parametrize(
    ("graph", "wishes", "words"),
    [
        (clique(range(3)) | {3: [4]}, {}, "no sequence of moves leads from vertex 0 to vertex 3"),
        (BOW_TIE, {"closed": True}, "without vertex 19 the graph is in 2 pieces"),
        (BOW_TIE, {"end": 19}, "more than a tour that ends there can join"),
        ({0: range(7), 1: [2], 3: [4], 5: [6]}, {}, "without vertex 0 the graph is in 3 pieces"),
        ({0: [1, 3], 1: [2, 4], 2: [0, 5]}, {}, "vertex 3, vertex 4 and vertex 5 have only one"),
        ({at: range(9, 20) for at in range(9)}, {}, "the graph has 11 of one and 9 of the other"),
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
        (PETERSEN, {"using": 3}, "using must be a list of moves, not 3"),
        (PETERSEN, {"using": (0, 1)}, "each move in using must be a pair of vertices, not 0"),
        (PETERSEN, {"avoiding": [(0, 10)]}, "each end of a move in avoiding must be a vertex"),
        (PETERSEN, {"avoiding": [(0, 2)]}, "from vertex 0 to vertex 2, but the graph has none"),
        (PETERSEN, {"using": [(0, 1)], "avoiding": [(1, 0)]}, "in both using and avoiding"),
        ({0: [1]}, {"using": [(1, 0)], "directed": True}, "but the graph has none"),
    ],
)
def test_bad_arguments(call, graph, wishes, words):
    with pytest.raises(InputError, match=words):
        call(graph, **wishes)


def test_the_sweep_takes_no_scattered_clues():
    with pytest.raises(InputError, match="knows no step numbers"):
        graphs.count_tours(PETERSEN, clues={3: 0}, method="sweep")


def test_a_work_folder_belongs_to_one_graph(tmp_path):
    assert graphs.count_tours(PETERSEN, workdir=tmp_path) == 240
    with pytest.raises(InputError):
        graphs.count_tours(wheel(9), workdir=tmp_path)


@pytest.mark.parametrize("call", [*CALLS, knights.count_tours, knights.count_sequence])
def test_the_types_that_a_signature_hides_can_be_read(call):
    assert typing.get_type_hints(call)["closed"] is bool


def test_the_module_needs_no_import_of_its_own():
    code = "import knights; print(knights.graphs.count_tours({0: [1], 1: [0]}))"
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"2"]
