"""Faults in one of `find_tour`'s methods that the others would hide, by deciding first."""

import pytest

import oracle
from knights import Board
from knights._find import disproof
from knights._find.circuit import Layout, make_circuit
from knights._find.job import Job
from knights._find.restarts import backtrack
from knights._find.sat import solve_by_sat
from knights._find.turns import take_turns
from knights._model.problem import make_problem
from knights._run.deadline import Deadline


@pytest.fixture
def job(backend):
    return Job(0, Deadline(60), backend)


def alone(method):
    """The method's tour, or None if it withdraws."""
    return take_turns([(method, 1)])


def test_a_search_that_runs_out_of_work_denies_no_tour(job):
    problem = make_problem(20, (0, 0))
    tours = [alone(backtrack(problem, job, most_work=2**power)) for power in range(20)]
    assert tours[0] is None
    assert oracle.is_tour(problem.board, tours[-1], problem.start)


def test_the_sweep_does_not_deny_an_only_tour(job):
    wishes = {"board": Board(2, 3, leaper=(0, 1)), "start": (0, 0), "end": (1, 0)}
    assert len(oracle.all_tours(**wishes)) == 1
    assert alone(disproof.disprove(make_problem(**wishes), job)) is None


def test_a_sweep_that_is_cut_short_denies_no_tour(job, monkeypatch):
    monkeypatch.setattr(disproof, "_FIRST_SECONDS", 1e-9)
    assert alone(disproof.disprove(make_problem((3, 7)), job)) is None


def test_a_sweep_that_is_refused_denies_no_tour(job):
    assert alone(disproof.disprove(make_problem(30), job)) is None


@pytest.mark.parametrize("step", [3, 7, 10])
def test_the_solver_closes_a_tour_that_has_a_clue_midway(step, job):
    pytest.importorskip("pysat")
    wishes = {"board": Board(4, leaper=(0, 1)), "closed": True, "clues": {step: (1, 1)}}
    problem, layout = make_problem(**wishes), Layout(wishes["board"])
    tour = alone(solve_by_sat(problem, layout, make_circuit(layout, problem), job))
    assert oracle.is_tour(path=tour, **wishes)
