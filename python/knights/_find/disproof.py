"""The counting sweep as a proof: on a narrow board, it soon shows that the count is 0.

It never gives a tour, so limiting its laps by the clock cannot change which tour is found.
"""

from knights._backtrack.count import STEPS_PER_SECOND
from knights._errors import LimitError, NoTourError, SearchTimeout
from knights._find.context import Context
from knights._find.race import Racer
from knights._model.cycles import cycle_graph
from knights._model.graph import AnyProblem
from knights._run.settings import make_settings

_FIRST_SECONDS = 0.03
_GROWTH = 3  # a sweep that is cut short must begin again, so the laps grow quickly


def disprove(problem: AnyProblem, context: Context) -> Racer:
    slowness = STEPS_PER_SECOND["compiled"] / STEPS_PER_SECOND[context.backend]
    seconds = _FIRST_SECONDS
    while True:
        yield seconds
        from knights._sweep import prepare_sweep

        timeout = max(0, min(slowness * seconds, context.deadline.remaining()))
        settings = make_settings("sweep", context.backend, timeout=timeout)
        try:
            graph = cycle_graph(problem, settings.allowance())
            if prepare_sweep(graph, settings).count(lambda fraction: None):
                return None  # another racer must find it
            raise NoTourError("an exhaustive count of the tours comes to 0")
        except SearchTimeout:
            context.deadline.check()
            seconds *= _GROWTH
        except LimitError:
            return None
