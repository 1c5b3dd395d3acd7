"""The lines of moves, as SVG path data in which the square (row, col) is the point (col, row).

A move across a joined edge leaves the board on one side and enters it on the other.
"""

import functools
import itertools
import math

import numpy as np
from numpy.typing import NDArray

from knights._model.board import Board, shifts_of
from knights._model.piece import Jump, jumps_of
from knights._model.squares import Square
from knights._model.tour_check import PathArray, directions_along


def path_outline(board: Board, path: PathArray, origin: Square = (0, 0)) -> str:
    """The moves of a legal path, measured from `origin`."""
    shifts, directions = shifts_of(board), directions_along(board, path)
    words: NDArray[np.bytes_] = np.array([b" %d %d" % (across, down) for down, across in shifts])

    def straight(first: int, last: int) -> str:
        moves = words[directions[first:last]].tobytes().replace(b"\0", b"")
        return f"l{moves.replace(b' -', b'-').decode().lstrip()}" if moves else ""

    row, col = path[0] - origin
    parts, done = [f"M{col} {row}"], 0
    if board.wrap:
        crosses = np.array([_jump_for(board, shift) != shift for shift in shifts])
        for move in np.flatnonzero(crosses[directions]).tolist():
            jump = _jump_for(board, shifts[directions[move]])
            parts += straight(done, move), _crossing(board, path[move].tolist(), jump, origin)
            done = move + 1
    return "".join(parts) + straight(done, len(directions))


def move_outline(board: Board, start: Square, end: Square) -> str:
    """One legal move."""
    jump = _jump_for(board, (end[0] - start[0], end[1] - start[1]))
    return f"M{start[1]} {start[0]}{_crossing(board, start, jump, (0, 0))}"


@functools.lru_cache(1024)
def _jump_for(board: Board, shift: Jump) -> Jump:
    """The jump to draw for a shift: itself if that is one, or else the shortest that has it."""
    jumps = jumps_of(board.leapers)
    if shift in jumps:
        return shift
    fitting = [jump for jump in jumps if shift in shifts_of(board, (jump,))]
    down, across = min(fitting, key=lambda jump: math.hypot(*jump))
    # Whole laps of the board are left out.
    return int(math.fmod(down, board.rows)), int(math.fmod(across, board.cols))


def _crossing(board: Board, start: Square, jump: Jump, origin: Square) -> str:
    """The line onwards from `start`, which is cut wherever it meets an edge."""
    axes = list(zip(start, jump, (board.rows, board.cols), strict=True))
    cuts = {
        ((side if length > 0 else 0) - 0.5 - at) / length
        for at, length, side in axes
        if not 0 <= at + length < side
    }

    def point(share: float, within: float) -> str:
        """The point that far along, moved by the sides that bring `within` onto the board."""
        row, col = (
            at + share * length - (at + within * length + 0.5) // side * side
            for at, length, side in axes
        )
        return f"{round(col - origin[1], 3):.10g} {round(row - origin[0], 3):.10g}"

    return "".join(
        (f"M{point(begin, (begin + end) / 2)}" if begin else "")
        + f"L{point(end, (begin + end) / 2)}"
        for begin, end in itertools.pairwise([0, *sorted(cuts), 1])
    )
