"""Pruning by counting: the twin of `knightcore.backtrack.matching`, which explains it.

A *cover* gives every vertex two links, in one cycle or several. A link in no cover is in no tour.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import TypeAlias

from knights._fallback.backtrack.links import Links

Arrows: TypeAlias = dict[int, set[int]]


def rule_out_uncovered(links: Links, cells: set[int], end_colour: int) -> bool:
    """Rule out links at `cells`, which hold all undecided ones. False if no cover is left."""
    left = {cell for cell in cells if links.colours[cell] == end_colour}
    lack = {vertex: 2 - len(links.chosen[vertex]) for vertex in (*cells, links.apex)}
    # Arrows lead from the left by unused links, and back by used ones.
    arrows = {vertex: links.undecided(vertex) if vertex in left else set() for vertex in lack}

    for source in left:
        for _ in range(lack[source]):
            path = _path(arrows, source, lambda vertex: lack[vertex] > 0 and vertex not in left)
            if path is None:
                return False
            lack[path[-1]] -= 1
            for one, other in pairwise(path):
                arrows[one].remove(other)
                arrows[other].add(one)

    component = _components(arrows)
    for cell in left:
        for other in arrows[cell]:
            if component[cell] != component[other]:
                links.rule_out(cell, other)
    return links.settle()


def _path(arrows: Arrows, source: int, is_goal: Callable[[int], bool]) -> list[int] | None:
    """A shortest path to a goal."""
    paths, seen = [[source]], {source}
    for path in paths:
        for vertex in arrows[path[-1]] - seen:
            if is_goal(vertex):
                return [*path, vertex]
            seen.add(vertex)
            paths.append([*path, vertex])
    return None


def _components(arrows: Arrows) -> dict[int, int]:
    """A name for each vertex's strongly connected component: all that it reaches both ways."""
    backwards: Arrows = {vertex: set() for vertex in arrows}
    for vertex, targets in arrows.items():
        for target in targets:
            backwards[target].add(vertex)
    component: dict[int, int] = {}
    unplaced = set(arrows)
    while unplaced:
        root = unplaced.pop()
        members = _reach(backwards, root, _reach(arrows, root, unplaced))
        component.update(dict.fromkeys(members, root))
        unplaced -= members
    return component


def _reach(arrows: Arrows, source: int, within: set[int]) -> set[int]:
    reached, waiting = {source}, [source]
    while waiting:
        found = (arrows[waiting.pop()] & within) - reached
        reached |= found
        waiting += found
    return reached
