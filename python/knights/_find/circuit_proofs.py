"""Proofs that a circuit has no Hamiltonian cycle, which an exact search would be slow to find."""

import numpy as np

from knights._errors import NoTourError
from knights._find.circuit import Circuit
from knights._find.context import Context
from knights._find.merging import Merger
from knights._find.race import Racer
from knights._model.graph import GraphProblem
from knights._obstacles.graphs import pieces_without_each

_EDGE_SECONDS = 3e-7  # to look for cuts


def refuse_without_cover(
    problem: GraphProblem, circuit: Circuit, stuck: int, context: Context
) -> None:
    """Raise `NoTourError`, if it can be shown that no cover gives `stuck` its two partners."""
    if not circuit.is_bipartite:
        if (in_double := Merger(_doubled(circuit), context).cover()) is None:
            return
        stuck = in_double % circuit.size
    graph = problem.graph
    ends = "" if problem.closed else ", or one at each end of the tour"
    reason = f"there is no way to give every {graph.noun} two moves, one in and one out{ends}"
    if problem.given():
        reason = f"with the given {graph.nouns} at their steps, {reason}"
    if stuck < problem.size:
        reason += f": {graph.name(stuck)} can have its share only if another goes short"
    raise NoTourError(reason)


def _doubled(circuit: Circuit) -> Circuit:
    """Two copies, with every edge led across. It is bipartite, and has a cover if one copy has."""
    offsets = np.concatenate([circuit.offsets[:-1], circuit.offsets + len(circuit.targets)])
    targets = np.concatenate([circuit.targets + circuit.size, circuit.targets])
    return Circuit(2 * circuit.size, True, offsets, targets)


def look_for_cuts(problem: GraphProblem, circuit: Circuit) -> Racer:
    """A cycle stays in one piece when a vertex is taken out. Withdraws if the circuit does too."""
    yield _EDGE_SECONDS * len(circuit.targets)
    pieces = pieces_without_each([circuit.neighbours(vertex) for vertex in range(circuit.size)])
    for vertex, number in enumerate(pieces[: problem.size]):
        if number is not None and number > 1:
            raise NoTourError(
                f"{problem.graph.name(vertex)} is the only way to some of the "
                f"{problem.graph.nouns}, so a tour could not both reach them and go on"
            )
    return None
