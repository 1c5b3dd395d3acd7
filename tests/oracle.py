"""The definitions, written as plainly as possible, sharing no code with the package."""


def is_move(board, one, other):
    def gaps(axis, side, is_joined):
        """How far apart the two are, going round a joined board any number of times."""
        gap, longest = one[axis] - other[axis], max(map(max, board.leapers))
        rounds = longest // side + 1 if is_joined else 0
        return {abs(gap + times * side) for times in range(-rounds, rounds + 1)}

    if board.wrap is None:
        return tuple(sorted((abs(one[0] - other[0]), abs(one[1] - other[1])))) in board.leapers
    downs = gaps(0, board.rows, board.wrap in ("top-bottom", "torus"))
    acrosses = gaps(1, board.cols, board.wrap in ("left-right", "torus"))
    leaps = {tuple(sorted((down, across))) for down in downs for across in acrosses}
    return tuple(one) != tuple(other) and not leaps.isdisjoint(board.leapers)


def squares(board):
    cells = [(row, col) for row in range(board.rows) for col in range(board.cols)]
    return [cell for cell in cells if cell not in board.holes]


def moves_of(tour, closed=False):
    """Each with its two squares in reading order."""
    route = [*tour, tour[0]] if closed else tour
    return {tuple(sorted(route[step : step + 2])) for step in range(len(route) - 1)}


def is_tour(board, path, *wishes, **more):
    path = [tuple(square) for square in path]
    return (
        sorted(path) == squares(board)
        and all(is_move(board, path[i - 1], path[i]) for i in range(1, len(path)))
        and fits(board, path, *wishes, **more)
    )


def fits(board, tour, start=None, end=None, closed=False, clues=None, using=(), avoiding=()):
    """Whether a tour of the board is of the kind that is asked for."""
    return (
        start in (None, tour[0])
        and end in (None, tour[-1])
        and (not closed or (len(tour) >= 3 and is_move(board, tour[-1], tour[0])))
        and all(tour[step - 1] == square for step, square in (clues or {}).items())
        and all(tuple(sorted(move)) in moves_of(tour, closed) for move in using)
        and not any(tuple(sorted(move)) in moves_of(tour, closed) for move in avoiding)
    )


def select(board, tours, start=None, end=None, closed=False, clues=None, **moves):
    """Those of the board's `tours` that fit; a cycle once if no step is given."""
    fitting = [tour for tour in tours if fits(board, tour, start, end, closed, clues, **moves)]
    if closed and start is None and end is None and not clues:
        return [tour for tour in fitting if tour[0] == min(tour) and tour[1] < tour[-1]]
    return fitting


def uses(board, tours, closed=False):
    """For every move of the board, how many of these tours make it."""
    cells = squares(board)
    counts = {(a, b): 0 for a in cells for b in cells if a < b and is_move(board, a, b)}
    for tour in tours:
        for move in moves_of(tour, closed):
            counts[move] += 1
    return counts


def all_tours(board, start=None, end=None, closed=False, clues=None, **wishes):
    """Every tour that `select` keeps, by recursion with no pruning."""
    cells = squares(board)
    moves = {cell: [other for other in cells if is_move(board, cell, other)] for cell in cells}

    def extend(path):
        if len(path) == len(cells):
            yield path
        for square in moves[path[-1]]:
            if square not in path:
                yield from extend([*path, square])

    paths = (path for first in cells if start in (None, first) for path in extend([first]))
    return select(board, paths, start, end, closed, clues, **wishes)
