"""Random small problems for the backtracker's property tests, most of which have tours."""

import random

from hypothesis import strategies as st

import oracle
from knights import Board

LEAPERS = [(1, 2), (1, 2), (1, 2), (0, 1), (0, 1), (1, 1), (1, 3), (0, 2), (2, 3), (2, 4)]
SEVERAL_LEAPS = ["king", "gnu", "0,1+1,2", "1,2+2,2", "0,2+1,1"]
WRAPS = ["left-right", "top-bottom", "torus"]
SHAPES = [
    (3, 12, (1, 2)),
    (4, 8, (1, 2)),
    (5, 6, (1, 2)),
    (6, 6, (1, 2)),
    (4, 7, (0, 1)),
    (4, 10, (1, 2)),
]

# These spare a tiny count from asking the system what it has, which takes as long as the count.
RESOURCES = {"threads": 1, "memory": "1GiB"}


@st.composite
def problems(draw, most_squares=14, leapers=LEAPERS, wraps=(None,)):
    """Keyword arguments for `iter_tours`: the squares of a random walk, with some of its steps."""
    rows, cols = draw(st.integers(1, 5)), draw(st.integers(1, 6))
    whole = Board(
        rows, cols, leaper=draw(st.sampled_from(leapers)), wrap=draw(st.sampled_from(wraps))
    )
    cells = oracle.squares(whole)
    chance = draw(st.randoms(use_true_random=True))
    walk = [chance.choice(cells)]
    while len(walk) < most_squares:
        onward = [c for c in cells if c not in walk and oracle.is_move(whole, walk[-1], c)]
        if not onward:
            break
        walk.append(chance.choice(onward))
    if chance.random() < 0.15:  # a stray square, which often leaves no tour
        walk = list(dict.fromkeys([*walk, chance.choice(cells)]))
    if chance.random() < 0.1:
        chance.shuffle(walk)
    share = chance.choice([0, 0, 0.15, 0.5])
    return {
        "board": Board(rows, cols, holes={*cells} - {*walk}, leaper=whole.leapers, wrap=whole.wrap),
        "start": walk[0] if chance.random() < 0.5 else None,
        "end": walk[-1] if chance.random() < 0.3 else None,
        "closed": chance.random() < (0.7 if oracle.is_move(whole, walk[0], walk[-1]) else 0.1),
        "clues": {step: cell for step, cell in enumerate(walk, 1) if chance.random() < share},
    }


def variants():
    """Such problems with joined edges or several leaps, whose graphs may have odd cycles."""
    return problems(9, LEAPERS, WRAPS) | problems(8, SEVERAL_LEAPS, [None, None, *WRAPS])


def larger_problem(seed, shapes=SHAPES):
    """A problem of 24 to 40 squares, enough for every kind of pruning, that has a tour."""
    chance = random.Random(seed)
    rows, cols, leaper = chance.choice(shapes)
    whole = Board(rows, cols, leaper=leaper)
    cells = oracle.squares(whole)
    moves = {cell: [c for c in cells if oracle.is_move(whole, cell, c)] for cell in cells}
    walk = []
    while len(walk) < 24:
        walk = [chance.choice(cells)]
        while onward := [cell for cell in moves[walk[-1]] if cell not in walk]:
            walk.append(min(onward, key=lambda c: len({*moves[c]} - {*walk}) + 2 * chance.random()))
    share = chance.choice([0, 0, 0.05, 0.1, 0.3])
    return {
        "board": Board(rows, cols, holes=set(cells) - set(walk), leaper=leaper),
        "start": walk[0] if chance.random() < 0.7 else None,
        "end": walk[-1] if chance.random() < 0.3 else None,
        "closed": walk[0] in moves[walk[-1]],
        "clues": {step: cell for step, cell in enumerate(walk, 1) if chance.random() < share},
    }


def some_moves(board, tours, closed, chance):
    """`using` and `avoiding`, which mostly leave at least one of these tours."""
    every = list(oracle.uses(board, []))
    made = oracle.moves_of(chance.choice(tours), closed) if tours else set(every)
    if chance.random() < 0.2:
        made = {move for move in every if chance.random() < 0.5}
    pools = [move for move in every if move in made], [move for move in every if move not in made]
    using, avoiding = (chance.sample(it, min(len(it), chance.randrange(4))) for it in pools)
    return {"using": using, "avoiding": avoiding}
