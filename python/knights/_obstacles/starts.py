"""Puts the quick proofs at the service of the engines, which know nothing of boards."""

from knights._model.graph import BoardGraph, GraphProblem, on_graph
from knights._model.problem import Problem
from knights._obstacles import find_obstacle
from knights._obstacles.distances import distance_obstacle


def with_proofs(problem: Problem, graph: BoardGraph) -> GraphProblem:
    """The problem on its board's graph, able to tell from which starts there is surely no tour."""

    def is_hopeless(start: int) -> bool:
        begun = problem._replace(start=graph.square(start))
        # Distance may rule out nearly every start, and does so without a look at the whole board.
        return begun.start == begun.end or bool(distance_obstacle(begun) or find_obstacle(begun))

    return on_graph(problem, graph)._replace(is_hopeless=is_hopeless)
