"""Exact search by a SAT solver, from the optional python-sat package."""

from collections.abc import Generator, Iterable, Iterator
from itertools import combinations, count, pairwise

import numpy as np

from knights._errors import NoTourError
from knights._find.circuit import Circuit, Layout, is_exact
from knights._find.job import Job
from knights._find.merging import Merger
from knights._find.turns import Turns
from knights._model.problem import Problem
from knights._obstacles.steps import given_steps
from knights._run.deadline import Deadline

_POLL_SECONDS = 0.05
_MOST_MOVES = 10  # a square's eight, and two to the handle

_FIRST_PROPAGATIONS = 100_000
_LARGEST_BUDGET = 2**31 - 1  # a C long, on Windows
_PROPAGATION_SECONDS = 1.5e-7
_IMPORT_SECONDS = 0.02
_VERTEX_SECONDS = 2e-4  # to write the clauses of a vertex's edges
_PLACE_SECONDS = 1e-5  # to write those of one step on one square
_COVER_SECONDS = 5e-6  # for each vertex, to read a cover and bar its cycles


def solve_by_sat(problem: Problem, layout: Layout, circuit: Circuit, job: Job) -> Turns:
    """The formula is large, so it is written only once the other methods have had as long."""
    if is_exact(problem):
        yield _IMPORT_SECONDS + _VERTEX_SECONDS * circuit.size
        return (yield from _ByEdges(layout, circuit, job).run())
    yield _IMPORT_SECONDS + _PLACE_SECONDS * problem.size**2
    return (yield from _BySteps(problem, layout, job).run())


class _Formula:
    """Clauses in a solver that time-outs and Ctrl-C can stop.

    MiniSat looks for an interruption before every decision, and releases the GIL. It runs on a
    thread of its own, because on the main thread python-sat would take over the Ctrl-C handler.
    """

    def __init__(self, deadline: Deadline) -> None:
        from pysat.solvers import Minisat22

        self._solver = Minisat22()
        self._deadline = deadline
        self._variables = count(1)
        self._paid = 0  # propagations

    def variable(self) -> int:
        return next(self._variables)

    def any_of(self, literals: Iterable[int]) -> None:
        self._deadline.check()
        self._solver.add_clause(list(literals))

    def one_of(self, literals: list[int]) -> None:
        self.any_of(literals)
        so_far = [self.variable() for _ in literals]  # this literal or an earlier one is true
        for literal, seen in zip(literals, so_far, strict=True):
            self.any_of([-literal, seen])
        for literal, (seen_before, seen) in zip(literals[1:], pairwise(so_far), strict=True):
            self.any_of([-seen_before, seen])
            self.any_of([-seen_before, -literal])

    def two_of(self, literals: list[int]) -> None:
        for left_out in literals:
            self.any_of(literal for literal in literals if literal != left_out)
        for three in combinations(literals, 3):
            self.any_of(-literal for literal in three)

    def solve(self) -> Generator[float, None, set[int]]:
        """Take turns, and return the true literals of a solution."""
        while True:
            # The solver restarts at each turn, so the turns grow with the work done.
            is_satisfied = self._solve_within(_FIRST_PROPAGATIONS + self._paid // 2)
            if is_satisfied is False:
                raise NoTourError(
                    "an exhaustive search, by a SAT solver, ruled out every possibility"
                )
            if is_satisfied:
                return set(self._solver.get_model())
            yield self.unpaid_seconds()

    def unpaid_seconds(self) -> float:
        """The solver's time since this was last asked."""
        before, self._paid = self._paid, self._propagations()
        return _PROPAGATION_SECONDS * (self._paid - before)

    def _propagations(self) -> int:
        return int(self._solver.accum_stats()["propagations"])

    def _solve_within(self, propagations: int) -> bool | None:
        from concurrent.futures import ThreadPoolExecutor, wait

        enough = self._propagations() + propagations
        self._solver.clear_interrupt()
        self._solver.prop_budget(min(propagations, _LARGEST_BUDGET))
        with ThreadPoolExecutor(1) as pool:
            try:
                outcome = pool.submit(self._solver.solve_limited, expect_interrupt=True)
                while wait([outcome], _POLL_SECONDS).not_done:
                    self._deadline.check()
                    # On Windows, python-sat sets only the low half of the budget's 64 bits.
                    if self._propagations() >= enough:
                        self._solver.interrupt()
            except BaseException:
                self._solver.interrupt()
                raise
        is_satisfied: bool | None = outcome.result()
        return is_satisfied


class _ByEdges:
    """A variable for each edge. A solution is a cover, whose short cycles are then barred."""

    def __init__(self, layout: Layout, circuit: Circuit, job: Job) -> None:
        self._layout = layout
        self._merger = Merger(circuit, job)
        self._formula = formula = _Formula(job.deadline)
        self._edges: list[dict[int, int]] = []  # by vertex and neighbour
        for vertex in range(circuit.size):
            edges = {
                other: self._edges[other][vertex] if other < vertex else formula.variable()
                for other in circuit.neighbours(vertex)
            }
            self._edges.append(edges)
            if len(edges) <= _MOST_MOVES:
                formula.two_of(list(edges.values()))
            else:  # a tip of the handle, whose edge along the handle is forced
                formula.one_of([edge for other, edge in edges.items() if other < circuit.squares])

    def run(self) -> Turns:
        while True:
            true = yield from self._formula.solve()
            links = [[to for to, edge in edges.items() if edge in true] for edges in self._edges]
            self._merger.links[:] = links
            if self._merger.merge(patience=0):
                return self._layout.tour(self._merger.path())
            # Barring the merged cycles too saves many rounds: they are the ones that resist.
            for cycle in {*_cycles(links), *_cycles(self._merger.links.tolist())}:
                self._formula.any_of(self._exits(cycle))
            yield self._formula.unpaid_seconds() + _COVER_SECONDS * len(links)

    def _exits(self, cycle: frozenset[int]) -> Iterator[int]:
        for vertex in sorted(cycle):
            yield from (edge for to, edge in self._edges[vertex].items() if to not in cycle)


def _cycles(links: list[list[int]]) -> Iterator[frozenset[int]]:
    seen: set[int] = set()
    for first in range(len(links)):
        cycle, vertex = [], first
        while vertex not in seen:
            seen.add(vertex)
            cycle.append(vertex)
            one, other = links[vertex]
            vertex = other if one in seen else one
        if cycle:
            yield frozenset(cycle)


class _BySteps:
    """A variable for each step on each square of its colour, which is what clues speak of."""

    def __init__(self, problem: Problem, layout: Layout, job: Job) -> None:
        self._layout = layout
        self._formula = formula = _Formula(job.deadline)
        size = problem.size
        given = {step - 1: layout.vertex(square) for step, square in given_steps(problem)}
        known_step, known_vertex = min(given.items())
        # By vertex: 0 if it is on the even steps, counted from 0, and 1 if on the odd.
        parities = (layout.colours ^ layout.colours[known_vertex] ^ known_step % 2).tolist()
        self._steps = steps = [
            {vertex: formula.variable() for vertex in range(size) if parities[vertex] == step % 2}
            for step in range(size)
        ]
        for step, vertex in given.items():
            formula.any_of([steps[step][vertex]] if vertex in steps[step] else [])
        for squares in steps:
            formula.one_of(list(squares.values()))
        for vertex in range(size):
            formula.one_of([squares[vertex] for squares in steps[parities[vertex] :: 2]])
        neighbours = layout.neighbours.tolist()
        for earlier, later in pairwise([*steps, steps[0]] if problem.closed else steps):
            for here, there in (earlier, later), (later, earlier):
                for vertex, variable in here.items():
                    onward = [there[other] for other in neighbours[vertex] if other in there]
                    formula.any_of([-variable, *onward])

    def run(self) -> Turns:
        true = yield from self._formula.solve()
        path = [vertex for step in self._steps for vertex, used in step.items() if used in true]
        return self._layout.tour(np.array(path, np.int32))
