"""Counting a graph's Hamiltonian cycles without visiting them. See docs/sweep.md."""

from collections import Counter
from collections.abc import Generator
from typing import Protocol

from knights._errors import LimitError
from knights._model.cycles import CycleGraph, Edges
from knights._model.graph import Edge
from knights._run.lottery import Lottery
from knights._run.progress import Report
from knights._run.settings import Cost, Settings


class IrregularError(LimitError):
    """Some graphs are not alike enough to share a sweep."""


class Sweep(Protocol):
    def cost(self, of_uses: bool = False) -> Cost:
        """Raises `LimitError` unless it fits: a `RefusalError`, if it could at least be planned."""

    def count(self, report: Report) -> int:
        """In tours, and not cycles."""

    def uses(self, report: Report) -> tuple[int, Counter[Edge]]:
        """The cycles; and how many join each two vertices, of which one may be the apex."""

    def sample(self, lottery: Lottery, report: Report) -> Generator[Edges, None, None]:
        """The cycles that the lottery draws, in batches; none if the graph has none."""


def prepare_sweep(graph: CycleGraph, settings: Settings) -> Sweep:
    """No work is done yet. The fallback's sweep is another algorithm, with a driver of its own."""
    if settings.backend == "compiled":
        from knights._sweep.compiled import CompiledSweep

        return CompiledSweep(graph, settings)
    from knights._sweep.fallback import FallbackSweep

    return FallbackSweep(graph, settings)
