"""The backtracker: the twin of `knightcore.backtrack.stack`, which takes exactly the same steps."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from knights._fallback.backtrack.endgame import ENDGAME_SQUARES, Endgame
from knights._fallback.backtrack.links import Links, Mark
from knights._fallback.backtrack.moves import Moves
from knights._fallback.backtrack.survey import FEWEST_SURVEYED, Survey
from knights._model.graph import NO_CELL


@dataclass(slots=True)
class _Frame:
    """One square of the path."""

    cell: int
    alive: bool  # False once pruning has shown that the path up to here leads to no tour
    mark: Mark | None  # where the links stood before this move, if it changed them
    allowed: list[int] = field(default_factory=list)  # legal and not pruned, in trying order
    tried: set[int] = field(default_factory=set)
    surveyed: bool = False


class Stack:
    """One search, over cells.

    `end` is the last cell, or -1, and `clues` maps the steps between the first and the last to
    cells. `one_way` keeps the tours whose second cell is below their last. `warnsdorff` tries the
    moves with the fewest onward moves first, and leaves ties as `moves` has them.
    """

    _links: Links  # made anew for each start

    def __init__(
        self,
        moves: Moves,
        *,
        end: int,
        clues: dict[int, int],
        closed: bool,
        one_way: bool,
        warnsdorff: bool,
        prune: bool,
    ) -> None:
        self._board = moves
        self._size = len(moves.squares)
        self._end = end
        self._clues = clues
        self._clue_cells = set(clues.values())
        self._closed = closed
        self._one_way = one_way
        self._warnsdorff = warnsdorff
        self._prune = prune and self._size > 2
        self._frames: list[_Frame] = []
        self._visited: set[int] = set()
        last_given = max(clues, default=1 + one_way)  # the endgame knows no steps
        self._endgame_depth = max(self._size - ENDGAME_SQUARES, last_given)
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
        """Search, keeping the first `floor` cells, and return the number of tours found.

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
        """Like `run`, but only to count, which leaves the last squares to the endgame."""
        before, last_work = self.tours, self.work + max_work
        while self.work < last_work:
            top = self._frames[-1]
            if self._prune and top.allowed and not top.tried and self.depth >= self._endgame_depth:
                endgame = Endgame(self._links, top.cell, self._unvisited())
                self.tours += endgame.count()
                self._other_work += endgame.work
                top.allowed = []
            elif self.depth > floor or self._untried():
                self.run(floor, 1, 1)
            else:
                break
        return self.tours - before

    def push(self, cell: int) -> None:
        """Make a legal move, whether or not it was tried or pruned."""
        if self._frames and cell not in self._legal_moves():
            raise ValueError("not a legal move")
        self._push(cell)

    def pop(self) -> int:
        """Undo the top move, which then counts as tried, and return its cell."""
        frame = self._frames[-1]
        if len(self._frames) > 1:
            self._frames[-2].tried |= {frame.cell}
        del self._frames[-1]  # Ctrl-C can follow a call, so there is none until the pop is counted
        self.pops += 1
        self._visited.remove(frame.cell)
        if frame.mark is not None:
            self._links.rewind(frame.mark)
        return frame.cell

    def cell_at(self, depth: int) -> int:
        return self._frames[depth - 1].cell

    def tried_at(self, depth: int) -> list[int]:
        """The cells that have been tried as the next after the one at `depth`."""
        frame = self._frames[depth - 1]
        return [cell for cell in self._board.targets[frame.cell] if cell in frame.tried]

    def untried_at(self, depth: int) -> list[int]:
        """The cells yet to be tried after the one at `depth`, with any that is being tried."""
        frame = self._frames[depth - 1]
        allowed = self._untried() if depth == self.depth else frame.allowed
        targets = self._board.targets[frame.cell]
        return [cell for cell in targets if cell in allowed and cell not in frame.tried]

    def moves(self) -> list[tuple[int, int]]:
        """Each legal move from the top, in trying order, with its number of onward moves."""
        return [(cell, self._onward(cell)) for cell in self._in_order(self._legal_moves())]

    def holds_tour(self) -> bool:
        if len(self._frames) < self._size:
            return False
        last = self._frames[-1].cell
        return self._may_end_on(self.cell_at(1), last) and (
            not self._one_way or self.cell_at(2) < last
        )

    def directions(self) -> bytes:
        """The direction of each move on the stack."""
        moves = zip(self._frames, self._frames[1:], strict=False)
        return bytes(self._board.landings[one.cell].index(other.cell) for one, other in moves)

    # Choosing a move

    def _untried(self) -> list[int]:
        top = self._frames[-1]
        if not top.tried:
            return top.allowed
        untried = [cell for cell in top.allowed if cell not in top.tried]
        if untried and self._wants_survey():
            survey = Survey(self._links, top.cell, self._unvisited(), self.depth, self._clues)
            viable = survey.viable_moves()
            self._other_work += survey.work
            top.allowed = untried = [cell for cell in untried if cell in viable]
            top.surveyed = True
        return untried

    def _wants_survey(self) -> bool:
        unvisited = self._size - len(self._frames)
        return self._prune and unvisited >= FEWEST_SURVEYED and not self._frames[-1].surveyed

    def _unvisited(self) -> set[int]:
        return set(self._board.squares) - self._visited

    def _legal_moves(self) -> list[int]:
        """The moves from the top to an unvisited square that break no clue."""
        targets = self._board.targets[self._frames[-1].cell]
        cells = [cell for cell in targets if cell not in self._visited]
        if not self._clues:
            return cells
        if (wanted := self._clues.get(len(self._frames) + 1)) is not None:
            return [cell for cell in cells if cell == wanted]
        return [cell for cell in cells if cell not in self._clue_cells]

    def _in_order(self, cells: list[int]) -> list[int]:
        return sorted(cells, key=self._onward) if self._warnsdorff and len(cells) > 1 else cells

    def _onward(self, cell: int) -> int:
        return sum(target not in self._visited for target in self._board.targets[cell])

    def _may_end_on(self, start: int, cell: int) -> bool:
        closes = self._size > 2 and cell in self._board.targets[start]
        return self._end in (NO_CELL, cell) and (closes or not self._closed)

    # Pushing

    def _push(self, cell: int, batch: NDArray[np.uint8] | None = None, row: int = 0) -> bool:
        """Make a move, and say whether it ends a tour. If interrupted, leave the path as it was."""
        depth = len(self._frames)
        try:
            if depth:
                self._extend(cell)
            else:
                self._place(_Frame(cell, not self._prune or self._begin_links(cell), None))
            is_tour = self.holds_tour()
            if is_tour and batch is not None:
                batch[row] = memoryview(self.directions())
        except BaseException:
            del self._frames[depth:]
            raise
        self.pushes += 1
        self.tours += is_tour
        return is_tour

    def _extend(self, cell: int) -> None:
        top = self._frames[-1]
        if self._prune and top.alive:
            mark = self._links.mark()
            self._place(_Frame(cell, self._extend_links(top.cell, cell), mark))
        else:
            self._place(_Frame(cell, top.alive, None))

    def _place(self, frame: _Frame) -> None:
        self._frames.append(frame)
        self._visited.add(frame.cell)
        if frame.alive:
            cells = self._legal_moves()
            if self._prune:
                possible = self._links.possible[frame.cell]
                cells = [cell for cell in cells if cell in possible]
            frame.allowed = self._in_order(cells)

    # Telling the links what is known

    def _begin_links(self, start: int) -> bool:
        """Draw what follows from the start, the ends and the clues. False if no tour is left."""
        colours = self._board.colours

        def has_colour_of_step(cell: int, step: int) -> bool:
            return colours[cell] == colours[start] ^ (step - 1) % 2

        if colours.count(colours[start]) != (self._size + 1) // 2:
            return False
        if not all(has_colour_of_step(cell, step) for step, cell in self._clues.items()):
            return False
        ends = [
            cell
            for cell in self._board.squares
            if cell not in self._clue_cells
            and has_colour_of_step(cell, self._size)
            and self._may_end_on(start, cell)
        ]
        self._links = Links(self._board, start, ends)
        return self._links.follow(self._links.apex, start) and all(
            self._links.follow(cell, self._clues[step + 1])
            for step, cell in self._clues.items()
            if step + 1 in self._clues
        )

    def _extend_links(self, origin: int, cell: int) -> bool:
        """Draw what follows from a move about to be pushed. False if no tour is left."""
        if self._one_way and len(self._frames) == 1 and not self._end_above(cell):
            return False
        return self._links.follow(origin, cell)

    def _end_above(self, second: int) -> bool:
        links = self._links
        for end in links.possible[links.apex] - {self.cell_at(1)}:
            if end <= second:
                if end in links.chosen[links.apex]:
                    return False
                links.rule_out(links.apex, end)
        return links.settle()
