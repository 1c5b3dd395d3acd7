"""Approximate counts and samples of a graph's cycles, by sweeps that keep a random crowd of states.

A *run* is one such sweep, and gives an unbiased estimate: `_fallback/crowd.py` shows how. This
module makes the look-ahead that steers a run, finds a crowd large enough for runs to agree, and
turns many runs into a count with its error, or into samples. docs/approximate.md has the method.
"""

import itertools
import math
import random
import threading
from collections import defaultdict, deque
from collections.abc import Generator
from contextlib import closing
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._errors import LimitError, SearchTimeout
from knights._model.cycles import CycleGraph, Edges
from knights._run.backend import Backend, kernel
from knights._run.deadline import Deadline
from knights._run.lottery import Lottery
from knights._run.machine import ALLOW_MORE
from knights._run.progress import Report
from knights._run.settings import Settings

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

MOST_EDGES, MOST_WIDTH = 100_000, 400
MOST_WORK = 2e9  # states times edges in one run, which is a minute or two

SIZES = 256, 1024, 4096, 16_384, 65_536, 262_144  # of a crowd, to be tried in turn
TRIAL_RUNS, TRIAL_RATIO = 16, 3  # A size will do if so many runs agree within this factor.
LEAST_RUNS = 32  # from which an error can be told
HEADROOM = 1.25  # times the best trial run, is the run whose sample is sure to be accepted

BELIEF_ROUNDS, VARIANCE_ROUNDS = 200, 30
MOST_ODDS = 1e5
LEAST_STIFFNESS = 0.3  # of an edge, against that of one with no neighbours
GIVE = 0.02  # the variance that the Gaussian model allows a degree, which keeps it invertible

STEP_SECONDS: dict[Backend, float] = {"compiled": 2e-8, "python": 3e-7}  # for each state

_STATES_PER_SLICE = 1 << 18
_REPORT_SECONDS = 0.05


class Measurement(NamedTuple):
    tours: int
    error: float = 0.0  # the standard error, as a share of `tours`; 0 only if that is exact


def seconds_for(graph: CycleGraph, error: float, samples: int, backend: Backend) -> float:
    """Roughly what one thread takes, to reach an error or to draw some samples."""
    variance = 4 + graph.size / 25  # of a run, times its size, as measured for the knight
    states = max(variance / error / error, SIZES[0] * (TRIAL_RUNS + LEAST_RUNS + 2 * samples))
    return states * len(graph.edges) * STEP_SECONDS[backend]


def estimate(
    graph: CycleGraph, error: float, chance: random.Random, settings: Settings, report: Report
) -> Measurement:
    """Runs until the error is at most `error`, or until time is up and the error can be told."""
    if not graph.tours_each or (order := order_of(graph)) is None:
        return Measurement(0)
    runner = _Runner(graph, order, chance, settings, report)
    size, trials = runner.try_sizes()
    if trials[0].exact is not None:
        return Measurement(trials[0].exact * graph.tours_each)

    # The trials were picked for agreeing, so they would make the error look too small.
    unit, runs, total, squares = trials[0].log_count, 0, 0.0, 0.0
    try:
        with closing(runner.runs(size)) as results:
            for runs, run in enumerate(results, 1):
                ratio = math.exp(run.log_count - unit)
                total, squares = total + ratio, squares + ratio**2
                reached = max(_error_of(runs, total, squares), 1 / (runs * size))
                if runs >= LEAST_RUNS and reached <= error:
                    break
                runner.show(min(runs / LEAST_RUNS, (error / reached) ** 2))
    except SearchTimeout:
        if runs < LEAST_RUNS or not total:
            raise
    return Measurement(_whole_exp(unit + math.log(graph.tours_each * total / runs)), reached)


def sample_cycles(
    graph: CycleGraph, lottery: Lottery, settings: Settings, report: Report
) -> Generator[Edges, None, None]:
    """Independent cycles, one at a time; none if it is proved that there are none.

    Each comes from a run of its own. Accepting runs in proportion to their counts would make the
    cycles exactly uniform, so all the bias lies in the rare runs that count above the ceiling.
    """
    if not graph.tours_each or (order := order_of(graph)) is None:
        return
    runner = _Runner(graph, order, lottery.chance, settings, report, held=lottery.bytes)
    size, trials = runner.try_sizes()
    if trials[0].exact == 0:
        return
    ceiling = max(run.log_count for run in trials) + math.log(HEADROOM)
    with closing(runner.runs(size, remembers=True)) as runs:
        accepted = (it for it in runs if lottery.chance.random() < math.exp(it.log_count - ceiling))
        for drawn, run in enumerate(itertools.islice(accepted, lottery.count), 1):
            runner.show(drawn / lottery.count)
            edges = np.minimum(runner.edges[run.taken], graph.apex)  # twin apexes become one
            yield edges[np.newaxis, edges[:, 0] != edges[:, 1]]


def _error_of(runs: int, total: float, squares: float) -> float:
    """The relative standard error of a mean. Dividing by `runs` - 3 allows for Student's t."""
    if runs <= 3 or not total:
        return math.inf
    return math.sqrt(max(runs * squares / total**2 - 1, 0) / (runs - 3))


def _whole_exp(power: float) -> int:
    shift = max(0, int(power / math.log(2)) - 52)
    return max(1, round(math.exp(power - shift * math.log(2)))) << shift


class _Run(NamedTuple):
    log_count: float
    exact: int | None  # the number of cycles, if no state was dropped
    taken: NDArray[np.intp] | None  # the edges of one cycle, if it remembers them


class _Runner:
    """Independent runs on one graph. Their results do not depend on the number of threads."""

    def __init__(
        self,
        graph: CycleGraph,
        order: list[int],
        chance: random.Random,
        settings: Settings,
        report: Report,
        held: float = 0,
    ) -> None:
        self._title, self._chance, self._settings = graph.title, chance, settings
        self._report, self._done = report, 0.0
        self._threads, self._held = settings.parallelism, held
        self.edges, is_forced = _edges_in_turn(graph, order)
        slots, stays = _seat(self.edges)
        self._width = int(slots.max()) + 1
        if self._width > MOST_WIDTH:
            raise _past_the_limit(graph, f"a frontier of {self._width:,} vertices", MOST_WIDTH)
        self._require_memory(SIZES[0])
        self._steps = _steps(self.edges, is_forced, slots, stays, settings.deadline)

    def show(self, done: float) -> None:
        self._done = max(self._done, done)
        self._report(self._done)

    def try_sizes(self) -> tuple[int, list[_Run]]:
        """The first size at which runs agree, with those runs; or one run that is exact.

        In too small a crowd a few rare runs hold the whole mean, and the error cannot be told.
        """
        for size in (it for it in SIZES if it * len(self.edges) <= MOST_WORK):
            self._require_memory(size)
            trials: list[_Run] = []
            with closing(self.runs(size)) as runs:
                for run in runs:
                    trials.append(run)
                    if run.exact is not None:
                        return size, [run]
                    logs = [it.log_count for it in trials]
                    if min(logs) == -math.inf or max(logs) - min(logs) > math.log(TRIAL_RATIO):
                        break
                    if len(trials) == TRIAL_RUNS:
                        return size, trials
        outcome = "die out" if max(logs) == -math.inf else "disagree"
        raise LimitError(
            f"the {self._title} are past the reach of approximation: even crowds of {size:,} "
            f"states {outcome}. That does not prove that there are none; "
            "look for one with find_tour (knights find)"
        )

    def runs(self, size: int, remembers: bool = False) -> Generator[_Run, None, None]:
        """Without end, and in the order of their starts, since quick runs are not typical."""
        from concurrent.futures import ThreadPoolExecutor, wait  # It would slow every start.

        seed, stop = self._chance.getrandbits(128), threading.Event()
        with ThreadPoolExecutor(self._threads, thread_name_prefix="knights") as pool:
            started = (
                pool.submit(self._run, size, remembers, np.random.default_rng([seed, serial]), stop)
                for serial in itertools.count()
            )
            try:
                pending = deque(itertools.islice(started, 2 * self._threads))
                while True:
                    self._settings.deadline.check()
                    if wait([pending[0]], _REPORT_SECONDS).done:
                        pending.append(next(started))
                        yield pending.popleft().result()
                    else:
                        self._report(self._done)
            finally:
                stop.set()

    def _run(
        self, size: int, remembers: bool, dice: "np.random.Generator", stop: threading.Event
    ) -> _Run:
        crowd = kernel("crowd", self._settings.backend).Crowd(self._steps, size, remembers)
        rolls, at_once = dice.random(len(self.edges)), max(1, _STATES_PER_SLICE // size)
        for first in range(0, len(rolls), at_once):
            if stop.is_set():
                raise InterruptedError  # Nobody is waiting for this run.
            crowd.advance(rolls[first : first + at_once])
        taken = None
        if remembers and crowd.population:
            ways, bits = crowd.survivors()
            picked = bits[dice.choice(len(ways), p=ways / ways.sum())]
            taken = np.flatnonzero(np.unpackbits(picked, bitorder="little"))
        return _Run(crowd.log_count, crowd.population if crowd.is_whole else None, taken)

    def _require_memory(self, size: int) -> None:
        steps, states = len(self.edges), self._threads * size
        need = self._held + steps * (2 * self._width + 500)
        need += states * (16 * self._width + steps // 4 + 200)  # enough for the fallback too
        self._settings.allowance().require(f"approximating the {self._title}", need, ALLOW_MORE)


def _past_the_limit(graph: CycleGraph, what: str, limit: int) -> LimitError:
    return LimitError(
        f"the {graph.title} are past the reach of approximation, with {what} where the limit is "
        f"{limit:,}. Look for one tour with find_tour (knights find)"
    )


def order_of(graph: CycleGraph) -> list[int] | None:
    """The vertices from the farthest to the nearest to some remote one; None if any is cut off.

    The look-ahead is worst where the frontier runs along a border, as in the last rows of a sweep
    by rows. This frontier is a little wider, but it shrinks into a corner. The two ends of a
    required edge come together, as if they were one vertex.
    """
    if len(graph.edges) > MOST_EDGES:
        raise _past_the_limit(graph, f"{len(graph.edges):,} moves", MOST_EDGES)
    neighbours, order, tied = graph.lists(), [0], defaultdict(list)
    for one, other in sorted(graph.required):
        tied[one].append(other)
        tied[other].append(one)
    for _ in range(2):
        order, seen = [order[-1]], {order[-1]}
        for vertex in order:
            new = sorted(set(neighbours[vertex]) - seen, key=lambda it: (len(neighbours[it]), it))
            found = dict.fromkeys(at for it in new for at in (it, *tied[it]) if at not in seen)
            order += found
            seen.update(found)
    return order[::-1] if len(order) == graph.size else None


def _edges_in_turn(graph: CycleGraph, order: list[int]) -> tuple[Edges, Flags]:
    """All the edges, with the apex's, and whether each is forced. None that is has a parallel."""
    apex, edges, forced = graph.apex, graph.edges.tolist(), set(graph.forced)
    forced.update((end, apex) for end in graph.ends)
    if graph.is_open and not graph.ends and graph.colours and graph.size % 2 == 0:
        # The ends differ in colour. An apex for each colour lets no state find that out too late.
        edges += [[vertex, apex + colour] for vertex, colour in enumerate(graph.colours)]
        edges.append([apex, apex + 1])
        forced.add((apex, apex + 1))
    elif graph.is_open:
        edges += [[vertex, apex] for vertex in graph.neighbours[apex]]
    is_forced = np.array([(one, other) in forced for one, other in edges])
    earlier, later = np.sort(np.argsort([*order, apex, apex + 1])[np.array(edges)]).T
    # The apex's forced edges go first, or a state could close its cycle early without seeing it.
    turns = np.lexsort((later, earlier, ~(is_forced & (later >= apex))))
    return _forced_early(np.array(edges, np.int32)[turns], is_forced[turns])


def _forced_early(edges: Edges, is_forced: Flags) -> tuple[Edges, Flags]:
    """Move each forced edge ahead of the free ones at its two ends.

    The look-ahead sees only degrees. It would favour states that a forced edge is bound to close
    into a short cycle, and in a directed graph the whole crowd would die of that.
    """
    first_turns = np.unique(edges, return_index=True)[1] // 2  # by vertex
    wanted = np.where(is_forced, first_turns[edges].min(axis=1), np.arange(len(edges)))
    turns = np.lexsort((~is_forced, wanted))
    return edges[turns], is_forced[turns]


def _seat(edges: Edges) -> tuple[Edges, Edges]:
    """For each end of each edge: its slot on the frontier, and whether it stays there."""
    left = np.bincount(edges.ravel()).tolist()
    slot_of: dict[int, int] = {}
    vacant: list[int] = []
    slots, stays = [], []
    for ends in edges.tolist():
        for end in ends:
            if end not in slot_of:
                slot_of[end] = vacant.pop() if vacant else len(slot_of)
            left[end] -= 1
        slots.append([slot_of[end] for end in ends])
        stays.append([left[end] > 0 for end in ends])
        vacant += [slot_of.pop(end) for end in ends if not left[end]]
    return np.array(slots, np.int32), np.array(stays, np.int32)


class Steps(NamedTuple):
    """What a run is told of the graph. Each array has a row for each edge, in turn.

    A state's *pull* is the sum of its degrees times `pulls`. The log of what a child gains in worth
    is `gains`, plus `curves` times the pull, its square, and the pull again if it takes the edge.
    """

    vertices: int
    slots: NDArray[np.int32]  # by end
    stays: NDArray[np.int32]  # by end
    pulls: NDArray[np.int16]  # by slot
    curves: Floats
    gains: Floats  # by the degrees of the ends, then by skip or take; -inf for the impossible


def _steps(edges: Edges, is_forced: Flags, slots: Edges, stays: Edges, deadline: Deadline) -> Steps:
    """Work out the look-ahead: a guess, from a state's degrees, at the ways to finish it.

    Belief propagation guesses the ways for each vertex by itself, and the product misses how they
    compete for the same neighbours. With Gaussian edges that can be worked out in full. So the
    product is multiplied by the Gaussian model's true answer, and divided by its own product.
    """
    odds = _beliefs(edges, is_forced, deadline)
    usage = odds.prod(axis=1) / (1 + odds.prod(axis=1)) + is_forced
    stiffness, variances = _gaussian_model(edges, usage)
    width = slots.max() // 8 * 8 + 8  # which suits vector instructions

    # These describe the edges that are still to come, so the work goes from the last to the first.
    ways = np.zeros((edges.max() + 1, 4))  # to finish a vertex, by its degree
    ways[:, 2] = 1
    spread = np.full(len(ways), GIVE)  # the variance of what a vertex will yet get
    usual = np.zeros(width)  # each slot's mean degree
    coupling = np.zeros((width, width))  # the inverse of the covariance of what the slots will get

    def log_guesses(ends: Edges, pair: Edges) -> Floats:
        """For each end and degree: belief propagation's own guess, over the Gaussian one."""
        with np.errstate(divide="ignore"):
            logs: Floats = np.log(ways[ends])
        logs += (usual[pair, None] - np.arange(4)) ** 2 / (2 * spread[ends, None])
        return logs

    pulls, curves = np.zeros((len(edges), width), np.int16), np.zeros((len(edges), 3))
    gains = np.zeros((len(edges), 3, 3, 2))
    for step in reversed(range(len(edges))):
        deadline.check()
        ends, pair = edges[step], slots[step]
        for slot in pair[stays[step] == 0]:
            coupling[slot] = coupling[:, slot] = 0
            coupling[slot, slot], usual[slot] = 1 / GIVE, 2

        after = log_guesses(ends, pair)
        if is_forced[step]:
            ways[ends, :3] = ways[ends, 1:]
        else:
            ways[ends, :3] += odds[step, :, None] * ways[ends, 1:]
        spread[ends] += variances[step]
        usual[pair] -= usage[step]
        before = np.nan_to_num(log_guesses(ends, pair)[:, :3, None], neginf=0)
        one, other = np.stack([after[:, :3], after[:, 1:]], axis=2) - before

        # One more edge changes the inverse by a matrix of rank one (Sherman and Morrison).
        push = coupling[pair].sum(axis=0)
        own = push[pair].sum()
        share = 1 / (stiffness[step] + own)
        coupling -= np.outer(push, share * push)
        unit = np.abs(push).max() / np.iinfo(np.int16).max
        pulls[step] = np.rint(push / unit)
        # With z = centre - unit * pull, the log gains surplus * z - (surplus² own + z² share) / 2.
        centre, surplus = unit * (pulls[step] @ usual), np.array([0, 1]) - usage[step]
        fixed = surplus * centre - (surplus**2 * own + centre**2 * share) / 2
        gains[step] = one[:, None] + other + fixed
        curves[step] = unit * (usage[step] + share * centre), -share * unit**2 / 2, -unit
    gains[is_forced, :, :, 0] = -math.inf
    return Steps(len(ways), slots, stays, pulls, curves, gains)


def _beliefs(edges: Edges, is_forced: Flags, deadline: Deadline) -> Floats:
    """For each end of each free edge, the odds that the rest of the graph gives it.

    Only degrees count here, so any cover by cycles is as good as a single cycle.
    """
    odds = np.ones(edges.shape) * ~is_forced[:, None]
    lacks = 2 - _at_vertices(edges, 1 - odds)
    for _ in range(BELIEF_ROUNDS):
        deadline.check()
        # The ways for a vertex to have one of its other edges, and to have two.
        singles = _at_vertices(edges, odds) - odds
        pairs = _at_vertices(edges, odds * singles) / 2 - odds * singles
        taking, skipping = np.where(lacks == 2, [singles, pairs], [lacks == 1, singles])
        wishes = (taking / skipping.clip(MOST_ODDS**-4)).clip(1 / MOST_ODDS, MOST_ODDS)
        odds = np.sqrt(odds * wishes[:, ::-1])  # Half a step at a time, or it may never settle.
    return odds


def _gaussian_model(edges: Edges, usage: Floats) -> tuple[Floats, Floats]:
    """Gaussian edges which, once the degrees are fixed, vary as much as the real ones.

    Returns each edge's stiffness, or inverse variance, when it is left alone; and for each end, its
    variance under the rest of the graph. The second is again by belief propagation.
    """
    wanted = 1 / (usage * (1 - usage)).clip(1e-9)
    variances = np.ones(edges.shape) / wanted[:, None]
    for _ in range(VARIANCE_ROUNDS):
        holds = 1 / (GIVE + _at_vertices(edges, variances) - variances)
        stiffness = np.maximum(wanted - holds.sum(axis=1), LEAST_STIFFNESS * wanted)
        variances = 1 / (stiffness[:, None] + holds[:, ::-1])
    return stiffness, variances


def _at_vertices(edges: Edges, values: Floats) -> Floats:
    """For each end of each edge, the sum of the values at all the ends on the same vertex."""
    return np.bincount(edges.ravel(), values.ravel())[edges].astype(float, copy=False)
