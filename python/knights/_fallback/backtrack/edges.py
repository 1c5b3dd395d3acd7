"""Pruning by deduction, as in `knightcore.backtrack.edges`.

With its start and its end joined to one more vertex, the *apex*, a tour is a cycle in which every
vertex uses two edges. So a vertex with two possible edges uses both, one with two chosen edges
loses the others, and a chain of chosen edges may not close before it holds every vertex.
"""

from collections.abc import Iterable
from typing import NamedTuple

from knights._fallback.backtrack.moves import Moves


class Mark(NamedTuple):
    """A moment to go back to: how many edges had been chosen, and how many ruled out."""

    choices: int
    losses: int


class Edges:
    """What is known of each edge, for tours from `start` to one of `ends`."""

    def __init__(self, moves: Moves, start: int, ends: Iterable[int]) -> None:
        self.colours = moves.colours
        self.apex = moves.size
        # By vertex. The possible edges include the chosen ones.
        self.possible = [*map(set, moves.targets), {start, *ends}]
        self.chosen: list[set[int]] = [set() for _ in self.possible]
        self._mate = list(range(self.apex + 1))  # at either tip of a chain, the other tip
        for end in self.possible[self.apex]:
            self.possible[end].add(self.apex)

        self._cycle_length = moves.size + 1
        self._choices: list[tuple[int, int, int, int]] = []  # each edge, and its mates before
        self._losses: list[tuple[int, int]] = []
        self._tight = [  # vertices with at most two possible edges, yet to be looked at
            vertex for vertex in range(self.apex + 1) if len(self.possible[vertex]) <= 2
        ]

    def follow(self, one: int, other: int) -> bool:
        """Choose an edge and draw the consequences. False if no tour is left."""
        if other not in self.possible[one]:
            return False
        if other not in self.chosen[one]:
            self._choose(one, other)
        return self.settle()

    def rule_out(self, one: int, other: int) -> None:
        """Drop an edge that is possible but not chosen. Call `settle` afterwards."""
        self._losses.append((one, other))
        for vertex, lost in (one, other), (other, one):
            self.possible[vertex].remove(lost)
            if len(self.possible[vertex]) <= 2:
                self._tight.append(vertex)

    def settle(self) -> bool:
        """Apply the rules until none applies. False if no tour is left."""
        while self._tight:
            vertex = self._tight[-1]
            if len(self.possible[vertex]) < 2:
                return False
            if len(self.chosen[vertex]) == 2:
                self._tight.pop()
            else:
                self._choose(vertex, self.undecided(vertex).pop())
        return True

    def undecided(self, vertex: int) -> set[int]:
        return self.possible[vertex] - self.chosen[vertex]

    def mark(self) -> Mark:
        return Mark(len(self._choices), len(self._losses))

    def rewind(self, mark: Mark) -> None:
        self._tight.clear()
        while len(self._losses) > mark.losses:
            one, other = self._losses.pop()
            self.possible[one].add(other)
            self.possible[other].add(one)
        while len(self._choices) > mark.choices:
            one, other, tip, other_tip = self._choices.pop()
            self.chosen[one].remove(other)
            self.chosen[other].remove(one)
            self._mate[tip], self._mate[other_tip] = one, other

    def _choose(self, one: int, other: int) -> None:
        tip, other_tip = self._mate[one], self._mate[other]
        self._choices.append((one, other, tip, other_tip))
        self._mate[tip], self._mate[other_tip] = other_tip, tip
        self.chosen[one].add(other)
        self.chosen[other].add(one)
        for vertex in one, other:
            if len(self.chosen[vertex]) == 2:
                for spare in self.undecided(vertex):
                    self.rule_out(vertex, spare)
        could_close = tip in self.possible[other_tip] and tip not in self.chosen[other_tip]
        if could_close and len(self._choices) + 1 < self._cycle_length:
            self.rule_out(tip, other_tip)
