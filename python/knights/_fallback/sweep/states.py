"""The sweep as a dictionary of frontier states. It shares no tables with the compiled one.

A state gives each frontier vertex a *mate*: itself while it has no edge, the far end of its path
while it has one, and FULL once it has two. A finished cycle is a state like any other, and is
counted only after the last turn, because a vertex that is full may still forbid it: the start does
so unless its own turn joins it to the apex.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple, TypeAlias

FULL = -1
STATES_PER_TICK = 4096

State: TypeAlias = tuple[int, ...]
Tick: TypeAlias = Callable[[float, int], None]  # is given the vertices done, and the states held


class Turn(NamedTuple):
    vertex: int
    frontier: list[int]
    next_frontier: list[int]
    fresh: dict[int, int]  # the mates of the vertices that it brings to the frontier
    all_seen: bool
    choices: list[list[tuple[int, ...]]]
    pressed: list[tuple[int, int]]  # vertices with under two edges to come, and how many

    def successors(self, state: State) -> Iterator[tuple[tuple[int, ...], State]]:
        """The far ends of the edges that the vertex may take, and the state after each choice."""
        vertex, frontier, next_frontier, fresh, all_seen, choices, pressed = self
        before = dict(zip(frontier, state, strict=True)) | fresh
        for edges, mates, closed in _outcomes(before, vertex, choices[_missing(before, vertex)]):
            if closed and not (all_seen and set(mates.values()) == {FULL}):
                continue  # The cycle leaves out a vertex.
            if all(_missing(mates, u) <= left for u, left in pressed):
                yield edges, tuple([mates[u] for u in next_frontier])


def count_cycles(graph: list[list[int]], start: int | None, tick: Tick) -> int:
    """Count the Hamiltonian cycles that join `start`, if there is one, to the last vertex.

    `graph` has each vertex's later neighbours. `tick` is called often.
    """
    states: dict[State, int] = {(): 1}
    for turn in turns_of(graph, start):
        states = layer_after(turn, states, tick)
    return states.get((), 0)


def turns_of(graph: list[list[int]], start: int | None) -> Iterator[Turn]:
    edges_left = [0] * len(graph)
    for vertex, later in enumerate(graph):
        for end in (*later, *[vertex] * len(later)):
            edges_left[end] += 1

    frontier: list[int] = []
    for vertex, later in enumerate(graph):
        fresh = {u: u for u in (vertex, *later) if u not in frontier}
        next_frontier = sorted({*frontier, *later} - {vertex})
        all_seen = vertex + 1 + len(next_frontier) == len(graph)
        choices = _choices(later, len(graph) - 1 if vertex == start else None)
        for u in later:
            edges_left[u] -= 1
        pressed = [(u, edges_left[u]) for u in later if edges_left[u] < 2]
        yield Turn(vertex, frontier, next_frontier, fresh, all_seen, choices, pressed)
        frontier = next_frontier


def layer_after(
    turn: Turn, states: dict[State, int], tick: Tick, kept: int = 0
) -> dict[State, int]:
    """`kept` is how many states of earlier layers are still held."""
    following: dict[State, int] = defaultdict(int)
    for index, (state, ways) in enumerate(states.items()):
        if index % STATES_PER_TICK == 0:
            tick(turn.vertex + index / len(states), kept + len(states) + len(following))
        for _, successor in turn.successors(state):
            following[successor] += ways
    return following


def _choices(later: list[int], forced: int | None) -> list[list[tuple[int, ...]]]:
    """The ways to take no edge to later vertices, one, and two."""
    return [
        [edges for edges in combinations(later, count) if forced is None or forced in edges]
        for count in range(3)
    ]


def _missing(mates: dict[int, int], vertex: int) -> int:
    mate = mates[vertex]
    return 0 if mate == FULL else 2 if mate == vertex else 1


def _outcomes(
    before: dict[int, int], vertex: int, choices: list[tuple[int, ...]]
) -> Iterator[tuple[tuple[int, ...], dict[int, int], bool]]:
    """Each choice that is possible, the mates after it, and whether it closed a cycle."""
    for edges in choices:
        mates, closed = before.copy(), False
        for other in edges:
            own_end, other_end = mates[vertex], mates[other]
            if other_end == FULL:
                break
            mates[vertex] = mates[other] = FULL
            closed = own_end == other
            if not closed:
                mates[own_end], mates[other_end] = other_end, own_end
        else:
            yield edges, mates, closed
