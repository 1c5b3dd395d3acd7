"""`knights puzzle` and `knights hint`."""

import argparse
import re
from contextlib import nullcontext

from knights import _io
from knights._api.puzzle import Puzzle, make_puzzles
from knights._api.search import Search
from knights._ask.hints import losing_step, safe_vertices
from knights._cli.files import is_same_file, spare_inputs
from knights._cli.inputs import keywords, read_problem
from knights._cli.options import COMMANDS
from knights._cli.output import Output, Result, Status, choose_format, remark
from knights._errors import InputError, LimitError, SearchTimeout
from knights._model.board_graph import as_board_graph
from knights._model.layout import as_square
from knights._model.squares import algebraic
from knights._run.backend import choose_backend
from knights._run.checks import counted
from knights._run.deadline import Deadline
from knights._run.progress import Spinner

_BETWEEN_SQUARES = r",?\s+|[-,](?=[a-zA-Z])"  # d4 f5, d4-f5 or d4,f5; but 3,2 is one square


def puzzle(args: argparse.Namespace, output: Output) -> None:
    count, made = 1 if args.count is None else args.count, list[Puzzle]()
    with nullcontext() if args.solutions is None else _answer_key(args, output) as key:
        stream = make_puzzles(
            read_problem(args), count, args.show, args.seed, args.timeout, args.backend
        )
        try:
            for puzzle in stream:
                made.append(puzzle)
        except (KeyboardInterrupt, LimitError, SearchTimeout):
            if made:
                remark(f"the sheet has {counted(len(made), 'puzzle')} of the {count:,} asked for")
                _write_sheet(made, output, key)
            raise
        _write_sheet(made, output, key)


def _answer_key(args: argparse.Namespace, sheet: Output) -> Output:
    """Where `--solutions` go. It is guarded as `-o` is."""
    formats = args.format or "text", *COMMANDS["puzzle"].formats
    key = Output(args.solutions, choose_format(args.solutions, None, formats))
    if key.path == sheet.path or (sheet.path and is_same_file(sheet.path, args.solutions)):
        raise InputError("the solutions would go where the sheet does; give --solutions a new name")
    spare_inputs(key.path, args.board)
    key.expect_many()
    return key


def _write_sheet(made: list[Puzzle], output: Output, key: Output | None) -> None:
    figures = [_io.sheets.Figure(it.board, it.clues, it.solution) for it in made]

    def part(**halves: bool) -> Result:
        it = _io.sheets.Sheet(figures, made[0].closed, **halves)
        return Result(it.lines(), it.records(), picture=it.svg, pages=it.pages(), title=it.title)

    output.report(part(has_solutions=key is None))
    if key:
        key.report(part(has_puzzles=False))


def hint(args: argparse.Namespace, output: Output) -> Status:
    """To make a move that is to be avoided, or to pass by one that is required, loses the game."""
    problem, deadline = read_problem(args), Deadline(args.timeout)
    rules = problem._replace(using=frozenset(), avoiding=frozenset())
    search, board = Search(**keywords(rules, args)), problem.board
    if len(search):  # A given start is played like any other square.
        search.pop()
    for step, name in enumerate(filter(None, re.split(_BETWEEN_SQUARES, " ".join(args.played))), 1):
        square = as_square(board, name, f"step {step}")
        try:
            search.push(square)
        except InputError as error:
            raise InputError(f"step {step}: {error}") from None
    task, backend = problem.task(), choose_backend(args.backend)
    graph = as_board_graph(task.graph)
    path = [*map(graph.vertex, search.path)]
    moves = [graph.vertex(move.square) for move in search.moves()]
    lost_by = None
    with Spinner("looking for a way to finish"):
        if safe := [*map(graph.square, safe_vertices(task, path, moves, backend, deadline))]:
            state, line = "open", " ".join(algebraic(square, board.rows) for square in safe)
        elif loss := losing_step(task, path, backend, deadline):
            step, reason = loss
            square = search.path[step - 1]
            state, lost_by = "lost", {"step": step, "square": square, "reason": reason}
            line = f"Lost at step {step}, on {algebraic(square, board.rows)}: {reason}."
        else:
            state, line = "won", "The tour is finished."
    record = {"version": 1, "state": state, "safe_moves": safe, "lost_by": lost_by}
    output.report(Result([line], [record]))
    return Status.NO_TOUR if lost_by else Status.DONE
