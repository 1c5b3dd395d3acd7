"""Pruning by counting. `knightcore.backtrack.matching` explains it.

A *cover* gives every vertex two edges, in one cycle or several. An edge in no cover is in no
tour.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import TypeAlias

from knights._fallback.backtrack.edges import Edges

Arrows: TypeAlias = dict[int, set[int]]


def rule_out_uncovered(edges: Edges, vertices: set[int], left: set[int]) -> bool:
    """Rule out edges at `vertices`, which hold all undecided ones. False if no cover is left.

    `left` has those of the end's colour.
    """
    lack = {vertex: 2 - len(edges.chosen[vertex]) for vertex in (*vertices, edges.apex)}
    # Arrows lead from the left by unused edges, and back by used ones.
    arrows = {vertex: edges.undecided(vertex) if vertex in left else set() for vertex in lack}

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
    for vertex in left:
        for other in arrows[vertex]:
            if component[vertex] != component[other]:
                edges.rule_out(vertex, other)
    return edges.settle()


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
