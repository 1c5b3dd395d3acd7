"""How the backtracker in Python prunes, and counts its last steps.

Each part is explained by its namesake in `knightcore.backtrack`.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple, TypeAlias

FEWEST_SURVEYED = 20  # unvisited vertices; fewer are searched sooner than surveyed
MOST_TIMED = 160  # vertices, for the two checks whose work may grow as the square of their number
MOST_MATCHED = 4096
ENDGAME_SIZE = 30  # which bounds the depth of recursion, and the size of the memo
MOST_NEIGHBOURS = 15
MOST_SPARE_EDGES = 40  # beyond one a vertex

Arrows: TypeAlias = dict[int, set[int]]  # for each vertex, the far ends of some of its edges


class Mark(NamedTuple):
    """A moment to go back to: how many edges had been chosen, and how many ruled out."""

    choices: int
    losses: int


class Edges:
    """What is known of each edge, for tours from `start` to one of `ends`.

    With its start and its end joined to one more vertex, the *apex*, a tour is a cycle in which
    every vertex uses two edges. So a vertex with two possible edges uses both, one with two chosen
    edges loses the others, and a chain of chosen edges may not close before it holds every vertex.
    """

    def __init__(
        self, targets: list[list[int]], colours: list[int] | None, start: int, ends: Iterable[int]
    ) -> None:
        self.colours = colours
        self.apex = len(targets)
        # By vertex. The possible edges include the chosen ones.
        self.possible = [*map(set, targets), {start, *ends}]
        self.chosen: list[set[int]] = [set() for _ in self.possible]
        self._mate = list(range(self.apex + 1))  # at either tip of a chain, the other tip
        for end in self.possible[self.apex]:
            self.possible[end].add(self.apex)

        self._cycle_length = self.apex + 1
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


class Survey:
    """A look at what is left beyond `top`, which stands at `depth`."""

    def __init__(
        self, edges: Edges, top: int, unvisited: set[int], depth: int, clues: dict[int, int]
    ) -> None:
        self._edges = edges
        self._top = top
        self._unvisited = unvisited
        self._depth = depth
        self._clues = clues
        self.work = 0  # in steps that would take as long

    def viable_moves(self) -> set[int]:
        """The moves that may still lead to a tour. The edges are left as they were."""
        edges = self._edges
        before, latest, alive = edges.mark(), None, True
        while alive and latest != edges.mark():
            latest = edges.mark()
            alive = self._narrow()
        moves = self._moves() if alive else set()
        edges.rewind(before)
        return moves

    def _moves(self) -> set[int]:
        return self._edges.possible[self._top] & self._unvisited

    def _narrow(self) -> bool:
        edges, top, unvisited = self._edges, self._top, self._unvisited
        count = len(unvisited) + 1
        self.work += 8 * count
        if not self._check_distances():
            return False
        if self._clues and count <= MOST_TIMED:
            self.work += count * count // 2
            if not rule_out_unwalked(edges, top, unvisited, self._depth, self._clues):
                return False
        if count > MOST_MATCHED or (colours := edges.colours) is None:
            return True
        vertices, end_colour = {top, *unvisited}, colours[top] ^ len(unvisited) % 2
        return rule_out_uncovered(
            edges, vertices, {vertex for vertex in vertices if colours[vertex] == end_colour}
        )

    def _check_distances(self) -> bool:
        """Rule out moves too far from the next clue. False if no tour is left."""
        step = min((step for step in self._clues if step > self._depth), default=0)
        distances = self._flood(self._clues[step] if step else min(self._moves()))
        if len(distances) < len(self._unvisited):
            return False
        for vertex in self._moves():
            if step and self._depth + 1 + distances[vertex] > step:
                if vertex in self._edges.chosen[self._top]:
                    return False
                self._edges.rule_out(self._top, vertex)
        return self._edges.settle()

    def _flood(self, source: int) -> dict[int, int]:
        """The distance to each unvisited vertex that `source` leads to."""
        distances, reached = {source: 0}, [source]
        for vertex in reached:
            for other in self._edges.possible[vertex] & self._unvisited:
                if other not in distances:
                    distances[other] = distances[vertex] + 1
                    reached.append(other)
        return distances


# The matching. A *cover* gives every vertex two edges, in one cycle or several. An edge in no cover
# is in no tour.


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


# The timetable. A *walk* keeps to the clues and the chosen edges as a tour does, but may repeat
# vertices. An edge in no walk is in no tour.


def rule_out_unwalked(
    edges: Edges, top: int, unvisited: set[int], depth: int, clues: dict[int, int]
) -> bool:
    """Rule out edges beyond `top`, which stands at `depth`. False if no tour is left."""
    free = unvisited - set(clues.values())
    arrivals: list[Arrows] = [{top: edges.chosen[top] - unvisited}]
    for step in range(depth + 1, depth + 1 + len(unvisited)):
        fitting = {clues[step]} if step in clues else free
        arrivals.append(defaultdict(set))
        for vertex, origins in arrivals[-2].items():
            for target in _partners(edges, vertex, origins) & fitting:
                arrivals[-1][target].add(vertex)

    walked: Arrows = defaultdict(set)
    departures: Arrows = {vertex: {edges.apex} for vertex in edges.possible[edges.apex]}
    for arrived in reversed(arrivals):
        earlier: Arrows = defaultdict(set)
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


class Endgame:
    """Counts the paths from `top` through all of `vertices` to an end, on sets of bits."""

    def __init__(
        self, edges: Edges, top: int, vertices: Collection[int], required: Mapping[int, set[int]]
    ) -> None:
        bits = {vertex: 1 << place for place, vertex in enumerate(vertices)}

        def bits_of(others: set[int]) -> int:
            return sum(bits.get(other, 0) for other in others)

        self._attacks = {bit: bits_of(edges.possible[vertex]) for vertex, bit in bits.items()}
        self._partners = {
            bits[at]: bits_of(others) for at, others in required.items() if at in bits
        }
        self._first_moves = bits_of(edges.possible[top])
        self._ends = bits_of(edges.possible[edges.apex])
        self._memo: dict[tuple[int, int], int] = {}
        self.work = 0

    def is_too_dense(self) -> bool:
        """Whether the count could take too long to do without a pause."""
        degrees = [around.bit_count() for around in self._attacks.values()]
        spare_edges = sum(degrees) // 2 - len(degrees)
        return max(degrees) > MOST_NEIGHBOURS or spare_edges > MOST_SPARE_EDGES

    def count(self) -> int:
        cornered = sum(bit for bit, around in self._attacks.items() if around.bit_count() <= 1)
        return self._count(sum(self._attacks), self._first_moves, cornered, self._ends)

    def _count(self, unvisited: int, moves: int, cornered: int, ends: int) -> int:
        """`cornered` vertices have at most one unvisited neighbour, so each comes next or last."""
        self.work += 1
        if last := cornered & ~moves:
            ends &= last
        if urgent := cornered & moves & ~ends:
            moves = urgent
        if not ends or last & (last - 1) or urgent & (urgent - 1):
            return 0
        if unvisited == moves and not moves & (moves - 1):
            return 1
        key = unvisited, moves
        if (tours := self._memo.get(key)) is not None:
            return tours
        tours, attacks, partners = 0, self._attacks, self._partners
        while moves:
            move = moves & -moves
            moves ^= move
            left = unvisited ^ move
            onward = rest = attacks[move] & left
            now_cornered = cornered & left
            while rest:
                vertex = rest & -rest
                rest ^= vertex
                if (attacks[vertex] & left).bit_count() <= 1:
                    now_cornered |= vertex
            if partners and (owed := partners.get(move, 0) & left):  # a required move comes next
                onward = 0 if owed & (owed - 1) else owed
            tours += self._count(left, onward, now_cornered, ends & left)
        self._memo[key] = tours
        return tours
