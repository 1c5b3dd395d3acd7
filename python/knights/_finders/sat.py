"""Exact search by a SAT solver, from the optional python-sat package."""

import functools
from collections.abc import Generator, Iterable, Iterator
from importlib.machinery import PathFinder
from importlib.util import find_spec
from itertools import combinations, count, islice, pairwise

import numpy as np

from knights._errors import NoTourError
from knights._finders.merging import Circuit, Merger
from knights._finders.race import Context, Racer
from knights._model.task import Task
from knights._run.deadline import Deadline

_POLL_SECONDS = 0.05
_MOST_SPELLED_OUT = 10  # edges of a vertex; so few are solved a fifth sooner without counters

_FIRST_PROPAGATIONS = 100_000
_LARGEST_BUDGET = 2**31 - 1  # a C long, on Windows
_PROPAGATION_SECONDS = 1.5e-7
_IMPORT_SECONDS = 0.02
_VERTEX_SECONDS = 2e-4  # to write the clauses of a vertex's edges
_PLACE_SECONDS = 1e-5  # to write those of one step on one vertex
_COVER_SECONDS = 5e-6  # for each vertex, to read a cover and bar its cycles


def has_solver() -> bool:
    """Another package is called pysat too, and importing that one is slow and writes files."""
    package = find_spec("pysat")
    folders = package.submodule_search_locations if package else None
    return PathFinder.find_spec("pysat.solvers", folders or []) is not None


def solve_by_sat(task: Task, circuit: Circuit, context: Context) -> Racer:
    """The formula is large, so it is written only once the other racers have had as long."""
    if circuit.is_exact:
        yield _IMPORT_SECONDS + _VERTEX_SECONDS * circuit.size
        yield from _ByEdges(circuit, context).run()
    else:
        yield _IMPORT_SECONDS + _PLACE_SECONDS * task.size**2
        yield from _BySteps(task, context).run()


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

    def exactly(self, number: int, literals: list[int]) -> None:
        variables, clauses = _cardinality(number, len(literals))
        ours = [0, *literals, *islice(self._variables, variables - len(literals))]
        ours += [-literal for literal in reversed(ours[1:])]  # so that -k indexes the negation
        for clause in clauses:
            self.any_of([ours[literal] for literal in clause])

    def solve(self) -> Generator[float, None, set[int]]:
        """Run laps, and return the true literals of a solution."""
        while True:
            # The solver restarts at each lap, so the laps grow with the work done.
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


@functools.lru_cache(64)
def _cardinality(number: int, length: int) -> tuple[int, list[list[int]]]:
    """How many variables, and which clauses, make exactly `number` of the first `length` true."""
    from pysat.card import CardEnc

    if length < number:
        return length, [[]]
    variables = list(range(1, length + 1))
    if number == 2 and length <= _MOST_SPELLED_OUT:
        at_least = [[*others] for others in combinations(variables, length - 1)]
        return length, at_least + [[-a, -b, -c] for a, b, c in combinations(variables, 3)]
    formula = CardEnc.equals(variables, number)
    return formula.nv, formula.clauses


class _ByEdges:
    """A variable for each edge. A solution is a cover, whose short cycles are then barred."""

    def __init__(self, circuit: Circuit, context: Context) -> None:
        self._merger = Merger(circuit, context)
        self._formula = formula = _Formula(context.deadline)
        self._edges: list[dict[int, int]] = []  # by vertex and neighbour
        for vertex in range(circuit.size):
            edges = {
                other: self._edges[other][vertex] if other < vertex else formula.variable()
                for other in circuit.neighbours(vertex)
            }
            self._edges.append(edges)
            formula.exactly(2, list(edges.values()))

    def run(self) -> Racer:
        while True:
            true = yield from self._formula.solve()
            partners = [[to for to, edge in edges.items() if edge in true] for edges in self._edges]
            self._merger.partners[:] = partners
            if self._merger.merge(patience=0):
                yield self._merger.path()
                return
            # Barring the merged cycles too saves many rounds: they are the ones that resist.
            for cycle in {*_cycles(partners), *_cycles(self._merger.partners.tolist())}:
                self._formula.any_of(self._exits(cycle))
            yield self._formula.unpaid_seconds() + _COVER_SECONDS * len(partners)

    def _exits(self, cycle: frozenset[int]) -> Iterator[int]:
        for vertex in sorted(cycle):
            yield from (edge for to, edge in self._edges[vertex].items() if to not in cycle)


def _cycles(partners: list[list[int]]) -> Iterator[frozenset[int]]:
    seen: set[int] = set()
    for first in range(len(partners)):
        cycle, vertex = [], first
        while vertex not in seen:
            seen.add(vertex)
            cycle.append(vertex)
            one, other = partners[vertex]
            vertex = other if one in seen else one
        if cycle:
            yield frozenset(cycle)


class _BySteps:
    """A variable for each step on each vertex that may have it, which is what clues speak of."""

    def __init__(self, task: Task, context: Context) -> None:
        self._formula = formula = _Formula(context.deadline)
        size = task.size
        given = {step - 1: vertex for step, vertex in task.given().items()}
        known_step, known_vertex = min(given.items())
        # Two colours keep each vertex to every second step, from the one in `first_steps`.
        stride, first_steps = 1, [0] * size
        if (colours := task.graph.colours) is not None:
            stride, first_steps = 2, (colours ^ colours[known_vertex] ^ known_step % 2).tolist()
        self._steps = steps = [
            {at: formula.variable() for at in range(size) if first_steps[at] == step % stride}
            for step in range(size)
        ]
        for step, vertex in given.items():
            formula.any_of([steps[step][vertex]] if vertex in steps[step] else [])
        for places in steps:
            formula.exactly(1, list(places.values()))
        for vertex, first in enumerate(first_steps):
            formula.exactly(1, [places[vertex] for places in steps[first::stride]])
        neighbours = task.graph.neighbours.tolist()
        for earlier, later in pairwise([*steps, steps[0]] if task.closed else steps):
            for here, there in (earlier, later), (later, earlier):
                for vertex, variable in here.items():
                    onward = [there[other] for other in neighbours[vertex] if other in there]
                    formula.any_of([-variable, *onward])
        for step, here in enumerate(steps):
            beside = [at % size for at in (step - 1, step + 1) if task.closed or 0 <= at < size]
            for one, other in sorted(task.required):
                if one in here:
                    partners = [steps[at][other] for at in beside if other in steps[at]]
                    formula.any_of([-here[one], *partners])

    def run(self) -> Racer:
        true = yield from self._formula.solve()
        path = [vertex for step in self._steps for vertex, used in step.items() if used in true]
        yield np.array(path, np.int32)
