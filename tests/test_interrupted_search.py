"""`Search` and `iter_tours` under Ctrl-C, raised in turn wherever Python can raise it."""

import copy
import dis
import pickle
import sys
from collections import Counter
from functools import partial
from unittest.mock import Mock

import pytest

from knights import Board, Search, iter_tours
from knights._api.search import BoardSearch

pytestmark = pytest.mark.kernel

SQUARE = Board(2, leaper=(0, 1))
PROBLEMS = {
    "several starts": {"board": SQUARE},
    "a batch of several": {"board": Board(2, 3, leaper=(0, 1)), "start": "a1"},
    "one square": {"board": 1},
}
# The modules that hold a search's position. To them, Ctrl-C in any other is Ctrl-C in a call.
WATCHED = {
    "knights._api.search",
    "knights._ask.listing",
    "knights._backtrack.driver",
    "knights._fallback.backtrack",
}
VISITS = 2  # to each place; later ones are only further turns of the same loops


class CtrlC:
    """Interrupts one place a run: the start of a function, the end of a call, or a jump back."""

    def __init__(self):
        self.pressed = set()

    def runs(self):
        """Yield once for each place, until a run has come to no new one."""
        self.was_pressed = True
        while self.was_pressed:
            self.was_pressed, self.visits = False, Counter()
            yield
        assert len(self.pressed) > 3

    def call(self, function):
        """The function's result, or `KeyboardInterrupt`."""
        tracer = sys.gettrace()
        sys._getframe().f_trace_opcodes = True  # Python 3.12 traces none until some frame asks
        sys.settrace(None if self.was_pressed else self._enter)
        try:
            return function()
        except KeyboardInterrupt:
            return KeyboardInterrupt
        finally:
            sys.settrace(tracer)

    def _enter(self, frame, event, argument):
        if frame.f_globals["__name__"] not in WATCHED:
            return None
        previous = ""

        def trace(frame, event, argument):
            nonlocal previous
            if event == "opcode":
                current = _operation(frame)
                if previous.startswith("CALL") or "BACKWARD" in current:
                    self._visit(frame)
                previous = current
            return trace

        frame.f_trace, frame.f_trace_opcodes = trace, True
        if _operation(frame) == "RESUME":  # and not a generator that is being closed
            self._visit(frame)
        return trace

    def _visit(self, frame):
        place = frame.f_code, frame.f_lasti
        self.visits[place] += 1
        visit = place, self.visits[place]
        if self.visits[place] <= VISITS and visit not in self.pressed:
            self.pressed.add(visit)
            self.was_pressed = True
            raise KeyboardInterrupt


def _operation(frame):
    return dis.opname[frame.f_code.co_code[frame.f_lasti]]


def view(search):
    return search.path, search.stats, search.tour, search.moves(), search.exhausted


def rest(search):
    return list(iter(search.next_tour, None)), search.stats


@pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)
def test_iter_tours_loses_and_repeats_no_tour(problem, backend):
    expected, ctrl_c = list(iter_tours(**problem)), CtrlC()
    for _ in ctrl_c.runs():
        tours, found = iter_tours(**problem, backend=backend), []
        while (tour := ctrl_c.call(partial(next, tours, None))) is not None:
            found += [tour] * (tour is not KeyboardInterrupt)
        assert found == expected


@pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)
def test_next_tour_loses_and_repeats_no_tour_and_nor_does_a_pickle(problem, backend):
    (expected, stats), ctrl_c = rest(Search(**problem)), CtrlC()
    for _ in ctrl_c.runs():
        search, found = Search(**problem, backend=backend), []
        while (tour := ctrl_c.call(search.next_tour)) not in (None, KeyboardInterrupt):
            found.append(tour)
        for resumed in pickle.loads(pickle.dumps(search)), search:
            assert rest(resumed) == (expected[len(found) :], stats)


def test_the_repair_may_be_interrupted_too(backend, monkeypatch):
    expected, ctrl_c = rest(Search(SQUARE, "a1")), CtrlC()
    for _ in ctrl_c.runs():
        search = Search(SQUARE, "a1", backend=backend)
        with monkeypatch.context() as patch:
            patch.setattr(BoardSearch, "tour", Mock(side_effect=KeyboardInterrupt))
            with pytest.raises(KeyboardInterrupt):
                search.next_tour()
        ctrl_c.call(search.moves)
        assert rest(search) == expected


def push(search):
    search.push(search.moves()[-1].square)


@pytest.mark.parametrize(
    ("steps", "by_hand", "change"),
    [
        pytest.param(0, 0, Search.step, id="step to a start"),
        pytest.param(3, 0, Search.step, id="step to a tour"),
        pytest.param(4, 0, Search.step, id="step back from a tour"),
        pytest.param(1, 0, push, id="the first push by hand"),
        pytest.param(2, 1, push, id="push to a tour"),
        pytest.param(1, 0, Search.pop, id="pop the start"),
        pytest.param(1, 1, Search.pop, id="pop the only push by hand"),
        pytest.param(2, 1, Search.clear, id="clear"),
    ],
)
def test_any_other_change_is_made_whole_or_not_at_all(steps, by_hand, change, backend):
    original = Search(SQUARE, closed=True, backend=backend)
    for move in [Search.step] * steps + [push] * by_hand:
        move(original)
    before, after = copy.copy(original), copy.copy(original)
    change(after)
    outcomes, ctrl_c = [(view(search), rest(search)) for search in (before, after)], CtrlC()
    for _ in ctrl_c.runs():
        search = copy.copy(original)
        ctrl_c.call(partial(change, search))
        assert (view(search), rest(search)) in outcomes
