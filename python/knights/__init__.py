"""Count, list and find knight's tours."""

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
    "Search",
    "SearchTimeout",
    "Tour",
    "__version__",
    "backend",
    "count_table",
    "count_tours",
    "find_tour",
    "iter_tours",
    "parse_board",
]

if TYPE_CHECKING:
    from knights._count import count_table, count_tours
    from knights._errors import (
        InputError,
        InvalidTourError,
        KnightsError,
        LimitError,
        NoTourError,
        SearchTimeout,
    )
    from knights._find import find_tour
    from knights._model.board import Board
    from knights._model.tour import Tour
    from knights._run.backend import backend
    from knights._search import Search, iter_tours
    from knights._text import parse_board
    from knights._version import __version__
else:
    _MODULE_OF = {
        "Board": "_model.board",
        "InputError": "_errors",
        "InvalidTourError": "_errors",
        "KnightsError": "_errors",
        "LimitError": "_errors",
        "NoTourError": "_errors",
        "Search": "_search",
        "SearchTimeout": "_errors",
        "Tour": "_model.tour",
        "__version__": "_version",
        "backend": "_run.backend",
        "count_table": "_count",
        "count_tours": "_count",
        "find_tour": "_find",
        "iter_tours": "_search",
        "parse_board": "_text",
    }

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__} - {"TYPE_CHECKING", "__dir__", "__getattr__"})
