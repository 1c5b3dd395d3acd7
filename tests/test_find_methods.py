"""Faults in one of `find_tour`'s methods that the others would hide, by deciding first."""

import pytest

import oracle
from knights import Board
from knights._api.arguments import make_problem
from knights._backtrack.driver import Backtracker
from knights._finders.merging import make_circuit
from knights._finders.race import Context, disprove, first_tour, run_laps
from knights._finders.sat import solve_by_sat
from knights._run.deadline import Deadline


@pytest.fixture
def context(backend):
    return Context(0, Deadline(60), backend)


def test_a_search_that_runs_out_of_work_denies_no_tour(context):
    task = make_problem(20, (0, 0)).task()
    searches = (Backtracker(task, "warnsdorff", context.backend) for _ in range(20))
    paths = [first_tour(run_laps(it, most_work=2**power)) for power, it in enumerate(searches)]
    assert paths[0] is None
    assert oracle.is_tour(Board(20), map(task.graph.square, paths[-1].tolist()), (0, 0))


def test_the_sweep_does_not_deny_an_only_tour(context):
    wishes = {"board": Board(2, 3, leaper=(0, 1)), "start": (0, 0), "end": (1, 0)}
    assert len(oracle.all_tours(**wishes)) == 1
    assert first_tour(disprove(make_problem(**wishes).task(), context)) is None


def test_a_sweep_that_is_cut_short_denies_no_tour(context, monkeypatch):
    monkeypatch.setattr("knights._finders.race._FIRST_SWEEP_SECONDS", 1e-9)
    assert first_tour(disprove(make_problem((3, 7)).task(), context)) is None


def test_a_sweep_that_is_refused_denies_no_tour(context):
    assert first_tour(disprove(make_problem(30).task(), context)) is None


@pytest.mark.parametrize("step", [3, 7, 10])
def test_the_solver_closes_a_tour_that_has_a_clue_midway(step, context):
    pytest.importorskip("pysat")
    wishes = {"board": Board(4, leaper=(0, 1)), "closed": True, "clues": {step: (1, 1)}}
    task = make_problem(**wishes).task()
    path = first_tour(solve_by_sat(task, make_circuit(task), context))
    assert oracle.is_tour(path=map(task.graph.square, path.tolist()), **wishes)
