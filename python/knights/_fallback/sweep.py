"""The sweep as a dictionary of frontier states. It is the reference for the compiled one.

A state gives each frontier vertex a *mate*: itself while it has no edge, the far end of its path
while it has one, and FULL once it has two. A finished cycle is a state like any other, and is
counted only after the last turn, because a vertex that is full may still forbid it: it does so if
its own turn has a forced edge.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple, TypeAlias

FULL = -1
STATES_PER_TICK = 4096

Forced: TypeAlias = set[tuple[int, int]]
State: TypeAlias = tuple[int, ...]
Tick: TypeAlias = Callable[[float, int], None]  # is given the vertices done, and the states held


class _Turn(NamedTuple):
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


def count_cycles(graph: list[list[int]], forced: Forced, tick: Tick) -> int:
    """Count the Hamiltonian cycles that have all the `forced` edges.

    `graph` has each vertex's later neighbours. `tick` is called often.
    """
    states: dict[State, int] = {(): 1}
    for turn in _each_turn(graph, forced):
        states = _layer_after(turn, states, tick)
    return states.get((), 0)


def _each_turn(graph: list[list[int]], forced: Forced) -> Iterator[_Turn]:
    edges_left = [0] * len(graph)
    for vertex, later in enumerate(graph):
        for end in (*later, *[vertex] * len(later)):
            edges_left[end] += 1

    frontier: list[int] = []
    for vertex, later in enumerate(graph):
        fresh = {u: u for u in (vertex, *later) if u not in frontier}
        next_frontier = sorted({*frontier, *later} - {vertex})
        all_seen = vertex + 1 + len(next_frontier) == len(graph)
        choices = _choices(later, {u for u in later if (vertex, u) in forced})
        for u in later:
            edges_left[u] -= 1
        pressed = [(u, edges_left[u]) for u in later if edges_left[u] < 2]
        yield _Turn(vertex, frontier, next_frontier, fresh, all_seen, choices, pressed)
        frontier = next_frontier


def _layer_after(
    turn: _Turn, states: dict[State, int], tick: Tick, kept: int = 0
) -> dict[State, int]:
    """`kept` is how many states of earlier layers are still held."""
    following: dict[State, int] = defaultdict(int)
    for index, (state, ways) in enumerate(states.items()):
        if index % STATES_PER_TICK == 0:
            tick(turn.vertex + index / len(states), kept + len(states) + len(following))
        for _, successor in turn.successors(state):
            following[successor] += ways
    return following


def _choices(later: list[int], forced: set[int]) -> list[list[tuple[int, ...]]]:
    """The ways to take no edge to later vertices, one, and two."""
    return [
        [edges for edges in combinations(later, count) if forced <= set(edges)]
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


# Going back through the layers


def _every_layer(
    graph: list[list[int]], forced: Forced, tick: Tick
) -> tuple[list[_Turn], list[dict[State, int]], int]:
    """The turns, the layers before and after them, and how many states those have."""
    turns, kept = list(_each_turn(graph, forced)), 0
    layers: list[dict[State, int]] = [{(): 1}]
    for turn in turns:
        layers.append(_layer_after(turn, layers[-1], tick, kept))
        kept += len(layers[-2])
    return turns, layers, kept


def count_uses(
    graph: list[list[int]], forced: Forced, tick: Tick, tick_back: Tick
) -> tuple[int, Counter[tuple[int, int]]]:
    """The cycles, and how many have each edge: the ways to reach it, times the ways to finish."""
    turns, layers, kept = _every_layer(graph, forced, tick)
    total, uses = layers.pop().get((), 0), Counter[tuple[int, int]]()
    finishes: dict[State, int] = {(): 1}
    for done, turn in enumerate(reversed(turns)):
        later, finishes, states = finishes, defaultdict(int), layers.pop()
        for index, (state, ways) in enumerate(states.items()):
            if index % STATES_PER_TICK == 0:
                tick_back(done + index / len(states), kept)
            for others, successor in turn.successors(state):
                if onward := later.get(successor):
                    finishes[state] += onward
                    for other in others:
                        uses[turn.vertex, other] += ways * onward
    return total, uses


def draw_cycles(
    graph: list[list[int]],
    forced: Forced,
    draw: Callable[[int], list[int]],
    tick: Tick,
    tick_back: Tick,
) -> list[list[int]]:
    """The cycle of each ticket that `draw` gives for their number, as the ends of edge after edge.

    A state's partial tours are numbered source by source, in the order in which they were added up.
    Turns cannot be undone, so each is made again to see which states lead to those wanted.
    """
    turns, layers, kept = _every_layer(graph, forced, tick)
    tickets = draw(layers.pop().get((), 0))
    cycles: list[list[int]] = [[] for _ in tickets]
    walkers: dict[State, list[tuple[int, int]]] = {(): [(t, x) for x, t in enumerate(tickets)]}

    for done, turn in enumerate(reversed(turns) if tickets else ()):
        waiting = {state: sorted(here, reverse=True) for state, here in walkers.items()}
        passed = dict.fromkeys(waiting, 0)
        walkers, states = defaultdict(list), layers.pop()
        for index, (state, ways) in enumerate(states.items()):
            if index % STATES_PER_TICK == 0:
                tick_back(done + index / len(states), kept)
            for others, successor in turn.successors(state):
                if here := waiting.get(successor):
                    before = passed[successor]
                    passed[successor] += ways
                    while here and here[-1][0] < before + ways:
                        ticket, cycle = here.pop()
                        cycles[cycle] += [end for other in others for end in (turn.vertex, other)]
                        walkers[state].append((ticket - before, cycle))
    return cycles
