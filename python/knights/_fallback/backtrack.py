"""The backtracker in Python. It takes exactly the steps of `knightcore.backtrack`.

Ctrl-C can strike at any call. So a push or a pop changes the frames and the tallies with no call
between the two, which leaves them as they were after some whole step.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from knights._fallback.pruning import ENDGAME_SIZE, FEWEST_SURVEYED, Edges, Endgame, Mark, Survey

NO_VERTEX = -1

_WIDEST_PRUNED = 62  # moves from one vertex, as in the compiled stack


class Moves:
    """The moves of a graph, by the `ranks` of their targets and then in the order of `ties`."""

    def __init__(
        self,
        neighbours: NDArray[np.int32],
        width: int,
        colours: NDArray[np.int8] | None,
        ranks: NDArray[np.int64],
        ties: NDArray[np.int32],
    ) -> None:
        self.size, self.width = len(neighbours), width
        self.colours: list[int] | None = None if colours is None else colours.tolist()
        self.landings: list[list[int]] = neighbours.tolist()  # by vertex and direction
        rank_of = ranks.tolist().__getitem__
        self.targets: list[list[int]] = [
            sorted((target for target in targets if target != NO_VERTEX), key=rank_of)
            for targets in neighbours[:, ties].tolist()
        ]


@dataclass(slots=True)
class _Frame:
    """One vertex of the path."""

    vertex: int
    alive: bool  # False once pruning has shown that the path up to here leads to no tour
    mark: Mark | None  # where the edges stood before this move, if it changed them
    allowed: list[int] = field(default_factory=list)  # legal and not pruned, in trying order
    tried: set[int] = field(default_factory=set)
    surveyed: bool = False


class Stack:
    """One search. The compiled `Stack` explains the arguments."""

    _edges: Edges  # made anew for each start

    def __init__(
        self,
        moves: Moves,
        *,
        end: int,
        clues: dict[int, int],
        required: Collection[tuple[int, int]],
        closed: bool,
        one_way: bool,
        warnsdorff: bool,
        prune: bool,
    ) -> None:
        self._graph = moves
        self._size = moves.size
        self._end = end
        self._clues = clues
        self._clue_vertices = set(clues.values())
        self._required: dict[int, set[int]] = {}  # by vertex
        for edge in required:
            for vertex, other in edge, edge[::-1]:
                self._required.setdefault(vertex, set()).add(other)
        self._closed = closed
        self._one_way = one_way
        self._warnsdorff = warnsdorff
        self._prune = prune and self._size > 2 and moves.width <= _WIDEST_PRUNED
        self._frames: list[_Frame] = []
        self._visited: set[int] = set()
        # The endgame knows no steps, nor what the first move says of the last.
        last_given = max(clues, default=1 + (one_way or (closed and bool(required))))
        self._endgame_depth = max(self._size - ENDGAME_SIZE, last_given)
        self.pushes = self.pops = self.tours = self._other_work = 0

    @property
    def depth(self) -> int:
        return len(self._frames)

    @property
    def work(self) -> int:
        """The cost of the search so far, in steps that would take as long."""
        return self.pushes + self.pops + self._other_work

    def run(
        self, floor: int, max_steps: int, max_work: int, batch: NDArray[np.uint8] | None = None
    ) -> int:
        """Search, keeping the first `floor` vertices, and return the number of tours found.

        It stops after `max_steps`, or after the step that brings its work to `max_work`. Each
        tour's directions fill a row of `batch`, and it also stops on the one that fills the last.
        """
        found, last_work = 0, self.work + max_work
        room = max_steps if batch is None else len(batch)
        for _ in range(max_steps):
            if found == room or self.work >= last_work:
                break
            if untried := self._untried():
                found += self._push(untried[0], batch, found)
            elif len(self._frames) > floor:
                self.pop()
            else:
                break
        return found

    def count(self, floor: int, max_work: int) -> int:
        """Like `run`, but only to count, which leaves the last vertices to the endgame."""
        before, last_work = self.tours, self.work + max_work
        while self.work < last_work:
            if endgame := self._endgame():
                self.tours += endgame.count()
                self._other_work += endgame.work
                self._frames[-1].allowed = []
            elif self.depth > floor or self._untried():
                self.run(floor, 1, 1)
            else:
                break
        return self.tours - before

    def push(self, vertex: int) -> None:
        """Make a legal move, whether or not it was tried or pruned."""
        if self._frames and vertex not in self._legal_moves(self._frames[-1].vertex, self.depth):
            raise ValueError("not a legal move")
        self._push(vertex)

    def pop(self) -> int:
        """Undo the top move, which then counts as tried, and return its vertex."""
        frame = self._frames[-1]
        if len(self._frames) > 1:
            self._frames[-2].tried |= {frame.vertex}
        del self._frames[-1]
        self.pops += 1
        self._visited.remove(frame.vertex)
        if frame.mark is not None:
            self._edges.rewind(frame.mark)
        return frame.vertex

    def vertex_at(self, depth: int) -> int:
        return self._frames[depth - 1].vertex

    def tried_at(self, depth: int) -> list[int]:
        """The vertices that have been tried as the next after the one at `depth`."""
        frame = self._frames[depth - 1]
        return [vertex for vertex in self._graph.targets[frame.vertex] if vertex in frame.tried]

    def untried_at(self, depth: int) -> list[int]:
        """The vertices yet to be tried after the one at `depth`, with any that is being tried."""
        frame = self._frames[depth - 1]
        allowed = self._untried() if depth == self.depth else frame.allowed
        targets = self._graph.targets[frame.vertex]
        return [vertex for vertex in targets if vertex in allowed and vertex not in frame.tried]

    def moves(self) -> list[tuple[int, int]]:
        """Each legal move from the top, in trying order, with its number of onward moves."""
        legal = self._legal_moves(self._frames[-1].vertex, self.depth)
        return [(vertex, self._onward(vertex)) for vertex in self._in_order(legal)]

    def holds_tour(self) -> bool:
        return len(self._frames) == self._size and self._is_tour(self._frames)

    def directions(self) -> bytes:
        """The direction of each move on the stack."""
        return self._directions(self._frames)

    def _is_tour(self, frames: list[_Frame]) -> bool:
        """Whether a path through every vertex has the ends that are asked for."""
        first, last = frames[0].vertex, frames[-1].vertex
        if not self._may_end_on(first, last) or (self._one_way and frames[1].vertex > last):
            return False
        return not self._closed or self._owed_at_start(first, frames[1].vertex) <= {last}

    def _directions(self, frames: list[_Frame]) -> bytes:
        landings = self._graph.landings
        return bytes(landings[one.vertex].index(other.vertex) for one, other in pairwise(frames))

    def _endgame(self) -> Endgame | None:
        top = self._frames[-1]
        if not self._prune or not top.allowed or top.tried or self.depth < self._endgame_depth:
            return None
        endgame = Endgame(self._edges, top.vertex, self._unvisited(), self._required)
        return None if endgame.is_too_dense() else endgame

    # Choosing a move

    def _untried(self) -> list[int]:
        top = self._frames[-1]
        if not top.tried:
            return top.allowed
        untried = [vertex for vertex in top.allowed if vertex not in top.tried]
        if untried and self._wants_survey():
            survey = Survey(self._edges, top.vertex, self._unvisited(), self.depth, self._clues)
            viable = survey.viable_moves()
            self._other_work += survey.work
            top.allowed = untried = [vertex for vertex in untried if vertex in viable]
            top.surveyed = True
        return untried

    def _wants_survey(self) -> bool:
        unvisited = self._size - len(self._frames)
        return self._prune and unvisited >= FEWEST_SURVEYED and not self._frames[-1].surveyed

    def _unvisited(self) -> set[int]:
        return set(range(self._size)) - self._visited

    def _legal_moves(self, top: int, depth: int) -> list[int]:
        """The moves from `top`, at `depth`, to an unvisited vertex that break no rule."""
        targets = self._graph.targets[top]
        vertices = [vertex for vertex in targets if vertex not in self._visited]
        # A required move that is yet to be made comes next, unless it can close the tour.
        owed = top in self._required and self._required[top] - self._visited
        if owed and not (self._closed and depth == 1):
            vertices = [vertex for vertex in vertices if {vertex} == owed]
        if not self._clues:
            return vertices
        if (wanted := self._clues.get(depth + 1)) is not None:
            return [vertex for vertex in vertices if vertex == wanted]
        return [vertex for vertex in vertices if vertex not in self._clue_vertices]

    def _in_order(self, vertices: list[int]) -> list[int]:
        return (
            sorted(vertices, key=self._onward)
            if self._warnsdorff and len(vertices) > 1
            else vertices
        )

    def _onward(self, vertex: int) -> int:
        return sum(target not in self._visited for target in self._graph.targets[vertex])

    def _may_end_on(self, start: int, vertex: int) -> bool:
        closes = self._size > 2 and vertex in self._graph.targets[start]
        return self._end in (NO_VERTEX, vertex) and (closes or not self._closed)

    def _owed_at_start(self, start: int, second: int) -> set[int]:
        """The start's required moves but for the first, which are left to close the tour."""
        return self._required.get(start, set()) - {second} if self._closed else set()

    # Pushing

    def _push(self, vertex: int, batch: NDArray[np.uint8] | None = None, row: int = 0) -> bool:
        """Make a move, and say whether it ends a tour."""
        depth = len(self._frames) + 1
        frame = self._frame_for(vertex)
        self._visited.add(vertex)
        if frame.alive:
            legal = self._legal_moves(vertex, depth)
            if self._prune:
                possible = self._edges.possible[vertex]
                legal = [target for target in legal if target in possible]
            frame.allowed = self._in_order(legal)
        is_tour = depth == self._size and self._is_tour([*self._frames, frame])
        if is_tour and batch is not None:
            batch[row] = memoryview(self._directions([*self._frames, frame]))
        self._frames += [frame]
        self.pushes += 1
        self.tours += is_tour
        return is_tour

    def _frame_for(self, vertex: int) -> _Frame:
        if not self._frames:
            return _Frame(vertex, not self._prune or self._begin_edges(vertex), None)
        top = self._frames[-1]
        if not (self._prune and top.alive):
            return _Frame(vertex, top.alive, None)
        mark = self._edges.mark()
        return _Frame(vertex, self._extend_edges(top.vertex, vertex), mark)

    # Telling the edges what is known

    def _begin_edges(self, start: int) -> bool:
        """Draw what follows from all that is asked of a tour. False if none is left."""
        colours = self._graph.colours

        def colour_fits(vertex: int, step: int) -> bool:
            return colours is None or colours[vertex] == colours[start] ^ (step - 1) % 2

        if colours and colours.count(colours[start]) != (self._size + 1) // 2:
            return False
        if not all(colour_fits(vertex, step) for step, vertex in self._clues.items()):
            return False
        ends = [
            vertex
            for vertex in range(self._size)
            if vertex not in self._clue_vertices
            and colour_fits(vertex, self._size)
            and self._may_end_on(start, vertex)
        ]
        self._edges = Edges(self._graph.targets, colours, start, ends)
        known = [(self._edges.apex, start)]
        known += [
            (at, self._clues[step + 1])
            for step, at in self._clues.items()
            if step + 1 in self._clues
        ]
        known += [
            (vertex, other)
            for vertex, others in self._required.items()
            for other in others
            if not (self._closed and start in (vertex, other))  # the first move, or the last
        ]
        return all(self._edges.follow(*edge) for edge in known)

    def _extend_edges(self, origin: int, vertex: int) -> bool:
        """Draw what follows from a move about to be pushed. False if no tour is left."""
        if len(self._frames) == 1 and not self._narrow_ends(origin, vertex):
            return False
        return self._edges.follow(origin, vertex)

    def _narrow_ends(self, start: int, second: int) -> bool:
        """Draw what the first move says of the last. False if no tour is left."""
        edges = self._edges
        if not all(edges.follow(edges.apex, end) for end in self._owed_at_start(start, second)):
            return False
        for end in edges.possible[edges.apex] - {start} if self._one_way else ():
            if end <= second:
                if end in edges.chosen[edges.apex]:
                    return False
                edges.rule_out(edges.apex, end)
        return edges.settle()
