"""Holding a sweep to its limits, on either back end, and saying why one is refused."""

import math

from knights._errors import LimitError
from knights._model.cycles import CycleGraph, Vertices
from knights._run.allowance import ALLOW_MORE
from knights._run.machine import show_bytes, show_seconds
from knights._run.settings import Settings
from knights._sweep.orders import MAX_WIDTH, Orders

LONGEST_SECONDS = 3 * 3600  # for which "auto" will count in slices
VERTEX_BYTES = 700  # for its neighbours, and its place in the orders and splits

SMALLER = (
    "Try a board with a shorter side or a smaller graph, "
    "or look for one tour with find_tour (knights find)"
)


class Limits:
    def __init__(self, graph: CycleGraph, settings: Settings, taken: float = 0) -> None:
        self.graph = graph
        self.allowance = settings.allowance().less(taken + VERTEX_BYTES * graph.size)
        self.advice = ALLOW_MORE if self.allowance.is_given else SMALLER
        self._parallelism, self._worker_memory = settings.parallelism, settings.worker_memory
        is_asked_for = settings.method == "sweep" or settings.workdir is not None
        self.most_seconds = math.inf if is_asked_for else LONGEST_SECONDS * self._parallelism

    def require_for_planning(self, need: float) -> None:
        self.allowance.require(f"even planning to count the {self.graph.title}", need, self.advice)

    def widths(self, orders: Orders, order: Vertices) -> list[int]:
        """The number of vertices on the frontier after each turn, which must not be too many."""
        widths: list[int] = (orders.widths(order) + self.graph.is_open).tolist()
        if max(widths) > MAX_WIDTH:
            raise self.too_wide(max(widths))
        return widths

    def too_wide(self, width: int) -> LimitError:
        digits = rough_log_states(width) / math.log(10)
        need = show_bytes(10**digits) if digits < 20 else f"10^{digits:.0f} bytes"
        return LimitError(
            f"counting the {self.graph.title} would need roughly {need} of memory or more, "
            f"since the sweep's frontier has {width} vertices. {SMALLER}"
        )

    def too_large(self, need: float, advice: str) -> LimitError:
        if need == math.inf:
            return LimitError(
                f"counting the {self.graph.title} is past the limits of the sweep. {SMALLER}"
            )
        if self._worker_memory:
            return LimitError(
                f"counting the {self.graph.title} would need about {show_bytes(need)} of memory, "
                f"but a worker's thread may use {show_bytes(self._worker_memory)}. {advice}"
            )
        return self.allowance.refusal(f"counting the {self.graph.title}", need, advice)

    def too_long(self, need: float, seconds: float) -> LimitError:
        return self.too_large(
            need,
            f"In slices it would take at least {show_seconds(seconds / self._parallelism)}; "
            "to start it anyway, ask for method='sweep' (--method sweep) or give a work folder. "
            + self.advice,
        )


def rough_log_states(width: int) -> float:
    """The log of the number of states on a frontier, one in `width` / 2 having balanced colours."""

    def log_states(ends: int) -> float:  # C(width, ends) * 2^(width - ends) * (ends - 1)!!
        return (
            math.lgamma(width + 1)
            - math.lgamma(width - ends + 1)
            - math.lgamma(ends / 2 + 1)
            + (width - 1.5 * ends) * math.log(2)
        )

    terms = [log_states(ends) for ends in range(0, width + 1, 2)]
    largest = max(terms)
    return largest + math.log(sum(math.exp(term - largest) for term in terms) / max(1, width / 2))
