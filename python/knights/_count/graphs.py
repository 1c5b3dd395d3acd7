"""Counts the tours of a caller's own graph, by the same choice of method as for a board."""

from knights._count.method import Backtracking, Counter, Known, choose_method, unless_endless
from knights._errors import InputError
from knights._model.graph import GraphProblem
from knights._model.labelled import LabelledGraph
from knights._obstacles.graphs import graph_obstacle
from knights._run.progress import Progress, reporting
from knights._run.settings import Settings

_TINY_VERTICES = 6  # even with every edge, they are searched sooner than a sweep is planned


def count_on_graph(
    graph: LabelledGraph, problem: GraphProblem, settings: Settings, progress: Progress
) -> int:
    with reporting(progress, problem) as report:
        count = choose_graph_counter(graph, problem, settings).count(report)
        report(1.0)
    return count


def choose_graph_counter(
    graph: LabelledGraph, problem: GraphProblem, settings: Settings
) -> Counter:
    sweep_only = settings.method == "sweep" or (settings.workdir or settings.executor) is not None
    if sweep_only and problem.clues:
        raise InputError(
            "the sweep knows no step numbers, so it cannot use clues on a graph; "
            "count with method 'backtrack' or 'auto', and no workdir or executor"
        )
    if graph_obstacle(graph, problem):
        return Known(0)
    if graph.size == 1:
        return Known(1)
    search = Backtracking(problem, settings)
    if problem.clues:
        return search if settings.method == "backtrack" else unless_endless(search)
    return choose_method(search, problem, graph.size <= _TINY_VERTICES, sweep_only)
