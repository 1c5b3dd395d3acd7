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
    count_table     the number from each square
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
    Search          the backtracker's stack, to watch or steer

A board is 8, (6, 8), "6x8" or a Board. A square is "b6", or (row, col) from 0 at the top left.
`knights.graphs` counts, samples, lists and finds the tours of any graph.
"""

# Each name is imported at its first use, so that the command can catch Ctrl-C while NumPy loads.
# Even `typing` would delay that, and type checkers know this constant by its name.
TYPE_CHECKING = False

__all__ = [
    "Board",
    "InputError",
    "InvalidTourError",
    "KnightsError",
    "LimitError",
    "NoTourError",
    "Puzzle",
    "Search",
    "SearchTimeout",
    "Tour",
    "__version__",
    "backend",
    "count_sequence",
    "count_table",
    "count_tours",
    "find_tour",
    "iter_tours",
    "make_puzzle",
    "parse_board",
    "sample_tours",
    "to_array",
]

if TYPE_CHECKING:
    from knights import graphs as graphs
    from knights._count import count_table, count_tours
    from knights._count.sequence import count_sequence
    from knights._errors import (
        InputError,
        InvalidTourError,
        KnightsError,
        LimitError,
        NoTourError,
        SearchTimeout,
    )
    from knights._find import find_tour
    from knights._model.arrays import to_array
    from knights._model.board import Board
    from knights._model.tour import Tour
    from knights._puzzle import Puzzle, make_puzzle
    from knights._run.backend import backend
    from knights._sample import sample_tours
    from knights._search import Search, iter_tours
    from knights._text.boards import parse_board
    from knights._version import __version__
else:
    _MODULE_OF = {
        "Board": "_model.board",
        "InputError": "_errors",
        "InvalidTourError": "_errors",
        "KnightsError": "_errors",
        "LimitError": "_errors",
        "NoTourError": "_errors",
        "Puzzle": "_puzzle",
        "Search": "_search",
        "SearchTimeout": "_errors",
        "Tour": "_model.tour",
        "__version__": "_version",
        "backend": "_run.backend",
        "count_sequence": "_count.sequence",
        "count_table": "_count",
        "count_tours": "_count",
        "find_tour": "_find",
        "iter_tours": "_search",
        "make_puzzle": "_puzzle",
        "parse_board": "_text.boards",
        "sample_tours": "_sample",
        "to_array": "_model.arrays",
    }

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name == "graphs":
            return import_module(f"{__name__}.graphs")
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
        import_module(f"{__name__}._run.signatures").hide_annotations(value)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__} - {"TYPE_CHECKING", "__dir__", "__getattr__"})
