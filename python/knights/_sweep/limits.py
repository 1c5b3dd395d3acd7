"""Holding a sweep to its limits, on either back end, and saying why one is refused."""

import math

from knights._errors import LimitError
from knights._model.cycles import CycleGraph, Vertices
from knights._run.machine import ALLOW_MORE, SPARE_BYTES, show_bytes, show_seconds
from knights._run.settings import Cost, RefusalError, Settings
from knights._sweep.orders import MAX_WIDTH, Orders

LONGEST_SECONDS = 3 * 3600  # for which "auto" will count in slices
VERTEX_BYTES, EDGE_BYTES = 240, 80  # in the lists of neighbours, the orders and the splits

WAY_OUT = (
    "For a figure with an error bar, use approximate_count (knights count --approximate); "
    "for nearly uniform tours, sample_tours(exact=False) (knights sample --approximate)"
)


class Limits:
    def __init__(self, graph: CycleGraph, settings: Settings, taken: float = 0) -> None:
        self.graph, self.settings, self.deadline = graph, settings, settings.deadline
        own = VERTEX_BYTES * graph.size + EDGE_BYTES * len(graph.edges)
        self.allowance = settings.allowance().less(taken + max(0, own - SPARE_BYTES))
        self.advice = f"{ALLOW_MORE}. {WAY_OUT}" if self.allowance.is_given else WAY_OUT
        is_asked_for = settings.method == "sweep" or settings.workdir is not None
        self.most_seconds = math.inf if is_asked_for else LONGEST_SECONDS * settings.parallelism

    @property
    def room(self) -> float:
        """For the count itself; on a cluster, for each thread of it."""
        return self.settings.worker_memory or self.allowance.room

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
            f"since the sweep's frontier has {width} vertices. {WAY_OUT}"
        )

    def past_the_sweep(self, work: str) -> LimitError:
        return LimitError(
            f"{work} the {self.graph.title} is past the limits of the sweep. {WAY_OUT}"
        )

    def refusal(
        self, work: str, cost: Cost, advice: str, too_long: float | None = None
    ) -> RefusalError:
        """For want of the memory in this `cost`, without which it may just take `too_long`."""
        if too_long is not None:
            advice = f"In slices it {self._would_take(too_long)}. {advice}"
        allowed = str(self.allowance)
        if worker_memory := self.settings.worker_memory:
            allowed = f"a worker's thread may use {show_bytes(worker_memory)}"
        need = f"would need about {show_bytes(cost.memory)} of memory"
        return RefusalError(f"{work} the {self.graph.title} {need}, but {allowed}. {advice}", cost)

    def time_refusal(self, cost: Cost) -> RefusalError:
        work = f"counting the {self.graph.title}"
        return RefusalError(f"{work} {self._would_take(cost.seconds)}. {self.advice}", cost)

    def _would_take(self, seconds: float) -> str:
        return (
            f"would take at least {show_seconds(seconds / self.settings.parallelism)}; to start "
            "it anyway, ask for method='sweep' (--method sweep) or give a work folder"
        )

    def disk_refusal(self, cost: Cost, free: float) -> RefusalError:
        return RefusalError(
            f"counting the {self.graph.title} would need about {show_bytes(cost.disk)} of disk, "
            f"but {self.settings.workdir} has room for {show_bytes(free)}. "
            "Free some space, or move the folder to a larger disk",
            cost,
        )

    def outgrown(self, advice: str) -> LimitError:
        allowed = show_bytes(self.settings.worker_memory or self.allowance.total)
        return LimitError(
            f"the count outgrew its estimate, and the {allowed} of memory that it may use. {advice}"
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
