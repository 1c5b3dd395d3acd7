"""Walks back through the layers of `states`, to the cycles that have given numbers, or *tickets*.

A state's partial tours are numbered source by source, in the order in which they were added up.
"""

from collections import defaultdict
from collections.abc import Callable

from knights._fallback.sweep.states import STATES_PER_TICK, State, Tick, layer_after, turns_of


def draw_cycles(
    graph: list[list[int]],
    start: int | None,
    draw: Callable[[int], list[int]],
    tick: Tick,
    tick_back: Tick,
) -> list[list[int]]:
    """The cycle of each ticket that `draw` gives for their number, as the ends of edge after edge.

    Turns cannot be undone, so each is made again to see which states lead to those wanted.
    """
    turns = list(turns_of(graph, start))
    layers: list[dict[State, int]] = [{(): 1}]
    kept = 0
    for turn in turns:
        layers.append(layer_after(turn, layers[-1], tick, kept))
        kept += len(layers[-2])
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
