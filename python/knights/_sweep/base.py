"""What the compiled sweep and the plain one share: the orders, and the refusals."""

import math
from abc import ABC, abstractmethod
from functools import cached_property

from knights._errors import LimitError
from knights._model.board import require_at_most
from knights._model.problem import Problem
from knights._run.allowance import ALLOW_MORE, Allowance
from knights._run.machine import show_bytes
from knights._run.progress import Report
from knights._run.settings import Cost, Settings
from knights._sweep.graph import Order, has_apex
from knights._sweep.order import MAX_WIDTH, Orders

MAX_CELLS = 1 << 20
CELL_BYTES = 250  # for the table of neighbours, and the orders that are compared

SMALLER = "Try a board with a shorter side, or look for one tour with find_tour (knights find)"


class Sweep(ABC):
    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem = problem
        self.settings = settings

    @property
    @abstractmethod
    def cost(self) -> Cost:
        """Raises `LimitError` if the board is too wide even to plan."""

    @abstractmethod
    def check_limits(self) -> None:
        """Raise `LimitError` unless the count fits."""

    @abstractmethod
    def count(self, report: Report) -> int: ...

    @cached_property
    def allowance(self) -> Allowance:
        return self.settings.allowance()

    def require_for_planning(self, need: float) -> None:
        if need > self.allowance.room:
            advice = ALLOW_MORE if self.allowance.is_given else SMALLER
            raise self.allowance.refusal(f"even planning to count the {self.problem}", need, advice)

    @cached_property
    def candidates(self) -> Orders:
        require_at_most(self.problem.board, MAX_CELLS, "counting")
        self.require_for_planning(CELL_BYTES * self.problem.board.rows * self.problem.board.cols)
        return Orders(self.problem.board, self.settings.deadline)

    def widths(self, order: Order) -> list[int]:
        """The number of vertices on the frontier after each square."""
        widths: list[int] = (self.candidates.widths(order) + has_apex(self.problem)).tolist()
        if max(widths) > MAX_WIDTH:
            raise self.too_wide(max(widths))
        return widths

    def too_wide(self, width: int) -> LimitError:
        digits = rough_log_states(width) / math.log(10)
        need = show_bytes(10**digits) if digits < 20 else f"10^{digits:.0f} bytes"
        return LimitError(
            f"counting the {self.problem} would need roughly {need} of memory or more, "
            f"since the sweep's frontier has {width} vertices. {SMALLER}"
        )

    def too_large(self, need: float, advice: str) -> LimitError:
        return self.allowance.refusal(f"counting the {self.problem}", need, advice)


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
