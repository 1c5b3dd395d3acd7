"""Puzzles as text: writes them with their solutions and rules, and reads the rules back."""

import re
from collections.abc import Callable, Mapping, Sequence

from knights._errors import InputError
from knights._model.board import WRAPS, Board
from knights._model.piece import KNIGHT, name_of, read_piece
from knights._model.problem import Problem
from knights._model.squares import Square
from knights._model.tour import Tour
from knights._text.reading import Given

KEY = "# is a hole"  # a line that settles what a drawing in . and # means
SOLUTIONS = "Solutions, with the clues in brackets"  # the line that ends the puzzles on a sheet

_JOINED = {"left-right": "left or right edge", "top-bottom": "top or bottom edge", "torus": "edges"}


def puzzle_text(board: Board, clues: Mapping[int, Square]) -> str:
    steps = {square: str(step) for step, square in clues.items()}
    table = _table(board, lambda square: steps.get(square, "."))
    # Where holes are about as common as empty squares, a reader could take either for the other.
    is_doubtful = board.holes and 2 * len(board.holes) + len(clues) >= board.rows * board.cols - 1
    return f"{table}\n{KEY}" if is_doubtful else table


def _solution_text(solution: Tour, clues: Mapping[int, Square]) -> str:
    """The grid, with the clues in brackets."""
    steps = {at: f"[{n}]" if n in clues else f"{n} " for n, at in enumerate(solution, 1)}
    return _table(solution.board, steps.__getitem__, hole="# ")


def rules_of(problem: Problem) -> str:
    """One line, with everything that the solver needs to be told."""
    board, last = problem.board, problem.size
    leaps = " or ".join(f"{short} by {long}" for short, long in board.leapers)
    move = "a knight's move" if board.leapers == KNIGHT else f"a leap of {leaps}"
    rules = f"Fill in the numbers 1 to {last}, each {move} from the one before."
    if board.wrap:
        rules += f" Moves may cross the {_JOINED[board.wrap]}, and come back on the opposite side."
    if problem.closed:
        rules += f" The tour is closed: {last} is a move from 1."
    return rules


def with_rules(given: Given, text: str) -> Given:
    """Add what `rules_of` wrote in the text, however its lines were wrapped since."""

    def said(words: str) -> re.Match[str] | None:
        return re.search(words.replace(" ", r"\W+"), text)

    closed = given.closed or bool(said(r"tour is closed(?:\.|: [0-9]+ is a move from 1)"))
    wrap = next((wrap for wrap in WRAPS if said(f"may cross the {_JOINED[wrap]}")), None)
    rules = said(r"numbers 1 to ([0-9]{1,9}) each a (?s:(.{1,999}?)) from the one before")
    if rules is None:
        return given._replace(wrap=given.wrap or wrap, closed=closed)
    leaps = [",".join(leap) for leap in re.findall(r"([0-9]+)\s+by\s+([0-9]+)", rules[2])]
    leaper = read_piece(leaps or re.findall(r"^\w*", rules[2]))
    told = (given.board.leapers, given.board.wrap) if given.board else (given.leaper, given.wrap)
    if told[0] not in (None, leaper) or (told[1] != wrap and (told[1] or given.board)):
        raise InputError(
            f"the puzzle's rules are for the {name_of(leaper)} on a {wrap or 'plain'} board; "
            "leave out the --leaper, --wrap or --board that contradicts them"
        )
    return given._replace(leaper=leaper, wrap=wrap, closed=closed, size=int(rules[1]))


def sheet_text(puzzles: Sequence[tuple[Mapping[int, Square], Tour]], title: str, rules: str) -> str:
    """Each puzzle is given as its clues and its solution."""
    questions, answers = [f"{title}\n{rules}"], [SOLUTIONS]
    for number, (clues, solution) in enumerate(puzzles, 1):
        questions.append(f"Puzzle {number}\n{puzzle_text(solution.board, clues)}")
        answers.append(f"Solution {number}\n{_solution_text(solution, clues)}")
    return "\n\n".join(questions + answers) + "\n"


def _table(board: Board, cell_of: Callable[[Square], str], hole: str = "#") -> str:
    cells = [
        [hole if (row, col) in board.holes else cell_of((row, col)) for col in range(board.cols)]
        for row in range(board.rows)
    ]
    width = max(len(cell) for row in cells for cell in row)
    return "\n".join(" ".join(cell.rjust(width) for cell in row).rstrip() for row in cells)
