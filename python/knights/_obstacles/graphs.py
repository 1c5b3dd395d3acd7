"""Proofs for a graph that has no board behind it. They take time in proportion to its edges."""

from knights._model.graph import GraphProblem
from knights._model.labelled import LabelledGraph


def graph_obstacle(graph: LabelledGraph, problem: GraphProblem) -> str | None:
    """Why `problem` has no tour, or None if no quick proof applies."""
    if problem.closed and graph.size < 3:
        return "a closed tour needs at least three vertices"
    return _piece_obstacle(graph, problem) or _colour_obstacle(graph, problem)


def _piece_obstacle(graph: LabelledGraph, problem: GraphProblem) -> str | None:
    """Taking a vertex out of a tour leaves one piece, or two if it is inside an open tour."""
    pieces = pieces_without_each(graph.lists)
    if None in pieces:
        one, other = graph.name(0), graph.name(pieces.index(None))
        return f"the graph is in pieces: no sequence of moves leads from {one} to {other}"
    for vertex, number in enumerate(pieces):
        is_end = vertex in (problem.start, problem.end)
        if number is not None and number > (1 if problem.closed or is_end else 2):
            role = "a closed tour" if problem.closed else f"a tour{' that ends there' * is_end}"
            return (
                f"without {graph.name(vertex)} the graph is in {number} pieces, "
                f"which is more than {role} can join"
            )
    given = problem.start, problem.end
    ends = [at for at, others in enumerate(graph.lists) if len(others) == 1 or at in given]
    if len(ends) > 2:
        names = ", ".join(map(graph.name, ends[:3]))
        return (
            f"a vertex with one neighbour must be an end, which makes at least three: {names}; "
            "but a tour has only two"
        )
    return None


def _colour_obstacle(graph: LabelledGraph, problem: GraphProblem) -> str | None:
    if graph.colours is None:
        return None
    fewer, more = sorted((ones := int(graph.colours.sum()), graph.size - ones))
    if more - fewer <= (0 if problem.closed else 1):
        return None
    return (
        f"every move goes between a set of {more} vertices and the other {fewer}, "
        f"and {'a closed' if problem.closed else 'a'} tour cannot take so many of each by turns"
    )


def pieces_without_each(lists: list[list[int]]) -> list[int | None]:
    """How many pieces each vertex's removal leaves; None for those that vertex 0 does not reach.

    In a depth-first search, a branch falls off with its parent if it has no edge to anything
    higher (Hopcroft and Tarjan, 1973).
    """
    depth = {0: 0}
    highest = [0] * len(lists)  # the least depth that an edge from the vertex's branch reaches
    cut_off = [0] * len(lists)
    path = [(0, iter(lists[0]))]
    while path:
        vertex, others = path[-1]
        for other in others:
            if other not in depth:
                depth[other] = highest[other] = len(path)
                path.append((other, iter(lists[other])))
                break
            highest[vertex] = min(highest[vertex], depth[other])
        else:
            path.pop()
            if path:
                parent = path[-1][0]
                cut_off[parent] += highest[vertex] >= depth[parent]
                highest[parent] = min(highest[parent], highest[vertex])
    return [cut_off[at] + (at > 0) if at in depth else None for at in range(len(lists))]
