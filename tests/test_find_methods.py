"""Faults in one of `find_tour`'s methods that the others would hide, by deciding first."""

import pytest

import oracle
from knights import Board
from knights._backtrack.driver import Backtracker
from knights._find import disproof
from knights._find.circuit import make_circuit
from knights._find.context import Context
from knights._find.race import race
from knights._find.restarts import run_laps
from knights._find.sat import solve_by_sat
from knights._model.graph import graph_of, on_graph
from knights._model.problem import make_problem
from knights._run.deadline import Deadline


@pytest.fixture
def context(backend):
    return Context(0, Deadline(60), backend)


def alone(method):
    """The method's tour, or None if it withdraws."""
    return race([(method, 1)])


def test_a_search_that_runs_out_of_work_denies_no_tour(context):
    problem = make_problem(20, (0, 0))
    graph = graph_of(problem.board)
    searches = (
        Backtracker(on_graph(problem, graph), "warnsdorff", context.backend) for _ in range(20)
    )
    tours = [alone(run_laps(search, most_work=2**power)) for power, search in enumerate(searches)]
    assert tours[0] is None
    assert oracle.is_tour(problem.board, graph.tour(tours[-1]), problem.start)


def test_the_sweep_does_not_deny_an_only_tour(context):
    wishes = {"board": Board(2, 3, leaper=(0, 1)), "start": (0, 0), "end": (1, 0)}
    assert len(oracle.all_tours(**wishes)) == 1
    assert alone(disproof.disprove(make_problem(**wishes), context)) is None


def test_a_sweep_that_is_cut_short_denies_no_tour(context, monkeypatch):
    monkeypatch.setattr(disproof, "_FIRST_SECONDS", 1e-9)
    assert alone(disproof.disprove(make_problem((3, 7)), context)) is None


def test_a_sweep_that_is_refused_denies_no_tour(context):
    assert alone(disproof.disprove(make_problem(30), context)) is None


@pytest.mark.parametrize("step", [3, 7, 10])
def test_the_solver_closes_a_tour_that_has_a_clue_midway(step, context):
    pytest.importorskip("pysat")
    wishes = {"board": Board(4, leaper=(0, 1)), "closed": True, "clues": {step: (1, 1)}}
    graph = graph_of(wishes["board"])
    problem = on_graph(make_problem(**wishes), graph)
    tour = graph.tour(alone(solve_by_sat(problem, make_circuit(problem), context)))
    assert oracle.is_tour(path=tour, **wishes)
