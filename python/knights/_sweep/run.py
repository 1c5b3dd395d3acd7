"""The driver: runs a plan's passes in turn, and gives back the last layer."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import accumulate

from knightcore.sweep.layers import Layer
from knights._run.progress import Report
from knights._sweep.dispatch import Dispatcher
from knights._sweep.passes import Pass
from knights._sweep.plan import Plan
from knights._sweep.store import Store


def run_passes(
    plan: Plan,
    passes: Iterable[Pass],
    store: Store,
    dispatcher: Dispatcher,
    seconds: Sequence[float],
    report: Report,
    first: int = 0,
) -> None:
    """`seconds` weights the progress by what each layer after `first` is expected to take."""
    done_after = [0.0, *accumulate(seconds)]
    for base, last, tasks in passes:
        parts = sum(plan.part_count(layer + 1) for layer in range(base, last))
        done_then = done_after[last - first]
        each = (done_then - done_after[base - first]) / parts
        with (
            store.during_pass(base, last, tasks),
            closing(dispatcher.run(plan, tasks, store)) as done,
        ):
            for count, task in enumerate(done, 1):
                store.finish(task)
                report((done_then - each * (len(tasks) - count)) / done_after[-1])


def stored_layer(plan: Plan, layer: int, store: Store, dispatcher: Dispatcher) -> Layer:
    arena, transition = dispatcher.tools.arena, plan.transitions[layer - 1]
    chunks = [(chunk.first, chunk.stop, store.load(chunk, arena)) for chunk in plan.chunks(layer)]
    return Layer(transition.target, transition.width, chunks)
