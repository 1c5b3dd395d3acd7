"""Pruning by clues: the twin of `knightcore.backtrack.timetable`, which explains it.

A *walk* keeps to the clues and the chosen links as a tour does, but may repeat squares. A link in
no walk is in no tour.
"""

from collections import defaultdict
from typing import TypeAlias

from knights._fallback.backtrack.links import Links

Crossings: TypeAlias = dict[int, set[int]]  # for each vertex, some of its links


def rule_out_unwalked(
    links: Links, top: int, unvisited: set[int], depth: int, clues: dict[int, int]
) -> bool:
    """Rule out links beyond `top`, which stands at `depth`. False if no tour is left."""
    free = unvisited - set(clues.values())
    arrivals: list[Crossings] = [{top: links.chosen[top] - unvisited}]
    for step in range(depth + 1, depth + 1 + len(unvisited)):
        fitting = {clues[step]} if step in clues else free
        arrivals.append(defaultdict(set))
        for cell, origins in arrivals[-2].items():
            for target in _partners(links, cell, origins) & fitting:
                arrivals[-1][target].add(cell)

    walked: Crossings = defaultdict(set)
    departures: Crossings = {cell: {links.apex} for cell in links.possible[links.apex]}
    for arrived in reversed(arrivals):
        earlier: Crossings = defaultdict(set)
        for cell in departures.keys() & arrived.keys():
            if origins := _partners(links, cell, departures[cell]) & arrived[cell]:
                walked[cell] |= origins | departures[cell]
                for origin in origins:
                    earlier[origin].add(cell)
        departures = earlier

    for cell in (top, *unvisited):
        if links.chosen[cell] - walked[cell]:
            return False
        for other in links.possible[cell] - walked[cell]:
            links.rule_out(cell, other)
    return links.settle()


def _partners(links: Links, cell: int, given: set[int]) -> set[int]:
    """The links that `cell` may use together with one of `given`, which is not empty."""
    possible, chosen = links.possible[cell], links.chosen[cell]
    if len(chosen) == 1 and chosen.isdisjoint(given):
        return chosen
    return possible if len(given) > 1 else possible - given
