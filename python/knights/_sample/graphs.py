"""Samples the tours of a caller's own graph."""

from typing import Any

from knights._count.graphs import choose_graph_counter
from knights._errors import NoTourError
from knights._model.graph import GraphProblem
from knights._model.labelled import LabelledGraph
from knights._obstacles.graphs import graph_obstacle
from knights._run.progress import Progress, reporting
from knights._sample.drawing import by_searching, by_sweeping, is_sweep, shuffled
from knights._sample.request import Request

POINTER_BYTES = 8


def sample_on_graph(
    graph: LabelledGraph, problem: GraphProblem, request: Request, progress: Progress
) -> list[tuple[Any, ...]]:
    with reporting(progress, problem, "Sampling") as report:
        if reason := graph_obstacle(graph, problem):
            raise NoTourError(reason)
        lottery = request.lottery(problem, graph.size, POINTER_BYTES)
        if not lottery.count:
            return []
        counter = choose_graph_counter(graph, problem, request.settings)
        if is_sweep(counter):
            batches = by_sweeping(counter, problem, lottery, report)
        else:
            batches = by_searching(counter, problem, request.settings.backend, lottery, report)
        tours = shuffled(batches, graph.tours, lottery)
        report(1.0)
    return tours
