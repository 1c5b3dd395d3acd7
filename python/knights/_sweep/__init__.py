"""Counting a graph's Hamiltonian cycles without visiting them. See docs/sweep.md."""

from collections.abc import Generator
from typing import Protocol

from knights._model.cycles import CycleGraph, Edges
from knights._run.lottery import Lottery
from knights._run.progress import Report
from knights._run.settings import Cost, Settings


class Sweep(Protocol):
    @property
    def cost(self) -> Cost:
        """Raises `LimitError` if the graph is too wide even to plan."""

    @property
    def seconds(self) -> float:
        """The estimate for one thread, once the limits have been checked."""

    def check_limits(self) -> None:
        """Raises `LimitError` unless the count fits."""

    def count(self, report: Report) -> int: ...

    def sample(self, lottery: Lottery, report: Report) -> Generator[Edges, None, None]:
        """The cycles that the lottery draws, in batches; none if the graph has none."""


def prepare_sweep(graph: CycleGraph, settings: Settings) -> Sweep:
    """No work is done yet. The fallback's sweep is another algorithm, with a driver of its own."""
    if settings.backend == "compiled":
        from knights._sweep.compiled import CompiledSweep

        return CompiledSweep(graph, settings)
    from knights._sweep.fallback import FallbackSweep

    return FallbackSweep(graph, settings)
