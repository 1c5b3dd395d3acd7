"""Pruning by clues. `knightcore.backtrack.timetable` explains it.

A *walk* keeps to the clues and the chosen edges as a tour does, but may repeat vertices. An edge
in no walk is in no tour.
"""

from collections import defaultdict
from typing import TypeAlias

from knights._fallback.backtrack.edges import Edges

Crossings: TypeAlias = dict[int, set[int]]  # for each vertex, some of its edges


def rule_out_unwalked(
    edges: Edges, top: int, unvisited: set[int], depth: int, clues: dict[int, int]
) -> bool:
    """Rule out edges beyond `top`, which stands at `depth`. False if no tour is left."""
    free = unvisited - set(clues.values())
    arrivals: list[Crossings] = [{top: edges.chosen[top] - unvisited}]
    for step in range(depth + 1, depth + 1 + len(unvisited)):
        fitting = {clues[step]} if step in clues else free
        arrivals.append(defaultdict(set))
        for vertex, origins in arrivals[-2].items():
            for target in _partners(edges, vertex, origins) & fitting:
                arrivals[-1][target].add(vertex)

    walked: Crossings = defaultdict(set)
    departures: Crossings = {vertex: {edges.apex} for vertex in edges.possible[edges.apex]}
    for arrived in reversed(arrivals):
        earlier: Crossings = defaultdict(set)
        for vertex in departures.keys() & arrived.keys():
            if origins := _partners(edges, vertex, departures[vertex]) & arrived[vertex]:
                walked[vertex] |= origins | departures[vertex]
                for origin in origins:
                    earlier[origin].add(vertex)
        departures = earlier

    for vertex in (top, *unvisited):
        if edges.chosen[vertex] - walked[vertex]:
            return False
        for other in edges.possible[vertex] - walked[vertex]:
            edges.rule_out(vertex, other)
    return edges.settle()


def _partners(edges: Edges, vertex: int, given: set[int]) -> set[int]:
    """The edges that `vertex` may use together with one of `given`, which is not empty."""
    possible, chosen = edges.possible[vertex], edges.chosen[vertex]
    if len(chosen) == 1 and chosen.isdisjoint(given):
        return chosen
    return possible if len(given) > 1 else possible - given
