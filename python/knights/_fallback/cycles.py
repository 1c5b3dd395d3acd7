"""Covers by cycles, with the terms and the random choices of `knightcore.cycles`."""

from collections.abc import Callable
from itertools import islice

import numpy as np
from numpy.typing import NDArray

NONE = -1

_MULTIPLIER = 6364136223846793005
_INCREMENT = 1442695040888963407


class Cover:
    """A pass over a large graph takes seconds here, so each calls `heartbeat`, which may raise."""

    def __init__(
        self,
        offsets: NDArray[np.int32],
        targets: NDArray[np.int32],
        partners: NDArray[np.int32],
        seed: int,
        heartbeat: Callable[[], object],
    ) -> None:
        self._heartbeat = heartbeat
        self._offsets = offsets.data
        self._targets = targets.data
        self._partners = partners.reshape(-1).data  # the partners of v are at 2v and 2v + 1
        self._size = len(partners)
        self._random = seed
        self._work = 0

    def fill(self, vertex: int, work: int) -> tuple[int, bool]:
        self._work = 0
        while vertex < self._size and self._work < work:
            if NONE not in self._partners_of(vertex):
                vertex += 1
            elif not self._augment(vertex, NONE, self._size):
                return vertex, True
        return vertex, False

    def pass_on(self, vertex: int) -> None:
        self._augment(vertex, NONE, self._size, makes_room=True)

    def merge(self) -> int:
        leader = self._label()
        cycles = len(set(leader))
        for vertex in range(self._size):
            if cycles == 1:
                break
            self._heartbeat()
            for other in self._neighbours(vertex):
                mine, theirs = _cycle_of(leader, vertex), _cycle_of(leader, other)
                if mine != theirs and self._join(vertex, other):
                    leader[theirs] = mine
                    cycles -= 1
        return cycles

    def shake(self, odds: int, least_reach: int) -> None:
        exits = self._exits()
        reach = least_reach + 2 * self._size // (len(exits) // odds + 1)
        for vertex, other in exits:
            if self._below(odds) == 0:
                self._force(vertex, other, reach)

    def walk(self, vertex: int, previous: int, order: NDArray[np.int32]) -> None:
        for step in range(len(order)):
            self._heartbeat()
            order[step] = vertex
            previous, vertex = vertex, self._onward(vertex, previous)

    # Partners

    def _neighbours(self, vertex: int) -> list[int]:
        return self._targets[self._offsets[vertex] : self._offsets[vertex + 1]].tolist()

    def _partners_of(self, vertex: int) -> tuple[int, int]:
        return self._partners[2 * vertex], self._partners[2 * vertex + 1]

    def _onward(self, vertex: int, previous: int) -> int:
        first, second = self._partners_of(vertex)
        return second if first == previous else first

    def _repartner(self, vertex: int, old: int, new: int) -> None:
        self._partners[2 * vertex + (self._partners[2 * vertex] != old)] = new

    def _below(self, bound: int) -> int:
        self._random = (self._random * _MULTIPLIER + _INCREMENT) % 2**64
        return (self._random >> 32) * bound >> 32

    # Alternating paths

    def _augment(self, origin: int, avoided: int, reach: int, makes_room: bool = False) -> bool:
        came_from = {origin: origin}
        queue = [origin]
        for vertex in islice(queue, reach):
            self._heartbeat()
            self._work += 1
            neighbours = self._neighbours(vertex)
            skip = self._below(len(neighbours))
            for other in neighbours[skip:] + neighbours[:skip]:
                if other == avoided or other in came_from or other in self._partners_of(vertex):
                    continue
                came_from[other] = vertex
                if NONE in self._partners_of(other):
                    self._swap_path(origin, other, came_from)
                    return True
                for partner in self._partners_of(other):
                    if partner not in came_from:
                        came_from[partner] = other
                        queue.append(partner)
        if not makes_room or len(queue) == 1:
            return False
        partner = queue[1 + self._below(len(queue) - 1)]
        goal = came_from[partner]
        self._repartner(partner, goal, NONE)
        self._repartner(goal, partner, NONE)
        self._swap_path(origin, goal, came_from)
        return True

    def _swap_path(self, origin: int, goal: int, came_from: dict[int, int]) -> None:
        other, dropped = goal, NONE
        while True:
            vertex = came_from[other]
            self._repartner(other, dropped, vertex)
            if vertex == origin:
                self._repartner(vertex, NONE, other)
                return
            self._repartner(vertex, came_from[vertex], other)
            other, dropped = came_from[vertex], vertex

    def _force(self, one: int, other: int, reach: int) -> None:
        if other in self._partners_of(one):
            return
        mine = self._partners_of(one)[self._below(2)]
        theirs = self._partners_of(other)[self._below(2)]
        changes = (one, mine, other), (other, theirs, one), (mine, one, NONE), (theirs, other, NONE)
        for vertex, old, new in changes:
            self._repartner(vertex, old, new)
        if not self._augment(theirs, other, reach):
            for vertex, old, new in changes:
                self._repartner(vertex, new, old)

    # Cycles

    def _label(self) -> list[int]:
        leader = [NONE] * self._size
        for first in range(self._size):
            previous, vertex = NONE, first
            while leader[vertex] == NONE:
                self._heartbeat()
                leader[vertex] = first
                previous, vertex = vertex, self._onward(vertex, previous)
        return leader

    def _join(self, one: int, other: int) -> bool:
        for mine in self._partners_of(one):
            for theirs in self._neighbours(mine):
                if theirs in self._partners_of(other):
                    self._repartner(one, mine, other)
                    self._repartner(other, theirs, one)
                    self._repartner(mine, one, theirs)
                    self._repartner(theirs, other, mine)
                    return True
        return False

    def _exits(self) -> list[tuple[int, int]]:
        leader = self._label()
        exits = []
        for vertex, cycle in enumerate(leader):
            self._heartbeat()
            exits += [(vertex, to) for to in self._neighbours(vertex) if leader[to] != cycle]
        return exits


def _cycle_of(leader: list[int], vertex: int) -> int:
    while leader[vertex] != vertex:
        leader[vertex] = leader[leader[vertex]]
        vertex = leader[vertex]
    return vertex
