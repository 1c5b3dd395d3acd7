"""Stopping the SAT solver in the middle of a search that would not end."""

import signal
import threading
from itertools import combinations

import pytest

from knights import SearchTimeout
from knights._finders import sat
from knights._run.deadline import Deadline

pytest.importorskip("pysat")


@pytest.fixture
def endless_turns(monkeypatch):
    monkeypatch.setattr(sat, "_FIRST_PROPAGATIONS", 10**15)


def pigeonholes(deadline):
    formula = sat._Formula(deadline)
    pigeons = [[formula.variable() for _ in range(20)] for _ in range(21)]
    for pigeon in pigeons:
        formula.any_of(pigeon)
    for one, other in combinations(pigeons, 2):
        for mine, theirs in zip(one, other, strict=True):
            formula.any_of([-mine, -theirs])
    return formula


def test_the_solver_ends_its_turn_and_says_how_long_it_took():
    assert 0 < next(pigeonholes(Deadline(60)).solve()) < 0.1


def test_a_turn_ends_even_if_the_solver_ignores_its_budget(monkeypatch):
    monkeypatch.setattr("pysat.solvers.Minisat22.prop_budget", lambda solver, budget: None)
    turns = pigeonholes(Deadline(60)).solve()
    assert next(turns) > 0
    assert next(turns) > 0


def test_a_time_out_stops_the_solver(endless_turns):
    deadline = Deadline()
    formula = pigeonholes(deadline)
    deadline.seconds = 0.1
    deadline.restart()
    with pytest.raises(SearchTimeout):
        next(formula.solve())


def test_ctrl_c_stops_the_solver_and_works_again(endless_turns):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        for _ in range(2):
            formula = pigeonholes(Deadline())
            threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
            with pytest.raises(KeyboardInterrupt):
                next(formula.solve())
    finally:
        signal.signal(signal.SIGINT, previous)
