"""Count, list and find knight's tours.

>>> import knights
>>> knights.count_tours(6, closed=True)
9862
>>> print(knights.find_tour((3, 4), start="a3", end="a2"))
 1  4  7 10
12  9  2  5
 3  6 11  8

Functions:
    count_tours     the exact number of tours
    approximate_count
                    about how many, with an error, on boards too large to count
    count_table     the number from each square
    count_moves     the number that use each move
    count_sequence  the number for each length of a strip
    sample_tours    random tours, each as likely as any other
    iter_tours      every tour, one at a time
    find_tour       one tour, or the reason why there is none
    make_puzzle     a few steps of a tour that settle the rest
    parse_board     a board and its clues, from a drawing
    to_array        many tours as one NumPy array
    backend         whether the compiled core is in use

Classes:
    Board           a rectangle, its holes, and the piece that moves on it
    Tour            a tour, to check, write, read or draw
    Approximation   a count and its standard error
    Search          the backtracker's stack, to watch or steer

A board is 8, (6, 8), "6x8" or a Board. A square is "b6", or (row, col) from 0 at the top left.
`knights.graphs` counts, samples, lists and finds the tours of any graph.
"""

# To read the source, begin with the backtracker in `_backtrack`, its stack in `_api/search.py`, and
# the pure Python twin of its kernel in `_fallback`. docs/code-map.md has the rest.

import lazy_loader as _lazy_loader

# The public names are in `__init__.pyi`. Each is imported at its first use, so that the command can
# catch Ctrl-C while NumPy loads.
_load, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    value = _load(name)
    from knights._api import hide_annotations

    hide_annotations(value)
    return value
