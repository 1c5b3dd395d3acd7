import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import oracle
from knights import Board, InputError, Search, iter_tours
from knights._backtrack.stack import MOVE_ORDERS
from knights._fallback.pruning import Edges
from problems import larger_problem, problems
from test_backtrack import place_in_order

pytestmark = pytest.mark.kernel


class ListModel:
    """An unpruned search on plain lists."""

    def __init__(self, arguments, order):
        self.arguments, self.order = arguments, order
        self.board = arguments["board"]
        self.cells = oracle.squares(self.board)
        self.clues = {**arguments["clues"], 1: arguments["start"] or arguments["clues"].get(1)}
        last = self.clues.pop(len(self.cells), None) if len(self.cells) > 1 else None
        if len(self.cells) == 1:
            self.clues[1] = self.clues[1] or arguments["end"]
        self.clues = {step: square for step, square in self.clues.items() if square}
        self.cycles_once = arguments["closed"] and not (self.clues or last or arguments["end"])
        self.path, self.tried, self.pinned = [], [set()], []
        self.pushes = self.pops = self.tours = 0
        self.returned = False
        if 1 in self.clues:
            self.push(self.clues[1], by_hand=True)
            self.pushes = 0

    def legal(self):
        step = len(self.path) + 1
        squares = [
            square
            for square in self.cells
            if square not in self.path
            and (not self.path or oracle.is_move(self.board, self.path[-1], square))
            and all((at == step) == (clue == square) for at, clue in self.clues.items())
        ]
        return sorted(
            squares, key=lambda s: place_in_order(self.board, self.order, [*self.path, s])
        )

    def onward(self, square):
        return sum(oracle.is_move(self.board, square, c) for c in self.cells if c not in self.path)

    def untried(self):
        squares = self.cells[:1] if self.cycles_once and not self.path else self.legal()
        return [square for square in squares if square not in self.tried[-1]]

    def exhausted(self):
        return len(self.path) == max(self.pinned, default=0) and not self.untried()

    def tour(self):
        if not oracle.is_tour(path=self.path, **self.arguments):
            return None
        wrong_way = self.cycles_once and not self.pinned and self.path[1] > self.path[-1]
        return None if wrong_way else self.path

    def push(self, square, by_hand):
        self.path.append(square)
        self.tried.append(set())
        self.pinned += [len(self.path)] * by_hand
        self.pushes += 1
        self.tours += self.tour() is not None
        self.returned = False
        return square

    def pop(self):
        self.pinned = [depth for depth in self.pinned if depth < len(self.path)]
        self.tried.pop()
        self.tried[-1].add(self.path[-1])
        self.pops += 1
        return self.path.pop()

    def step(self):
        if untried := self.untried():
            return "push", self.push(untried[0], by_hand=False)
        return None if self.exhausted() else ("pop", self.pop())

    def next_tour(self, max_steps):
        while self.returned or not self.tour():
            if not max_steps or not self.step():
                return None
            max_steps -= 1
        self.returned = True
        return self.path


def listed(tour):
    return tour and list(tour)


def view(search):
    return search.path, search.moves(), listed(search.tour), search.exhausted, search.stats


class Searches(RuleBasedStateMachine):
    """Both back ends and a search that is never copied stay alike; unpruned, so does the model."""

    @initialize(
        arguments=problems() | st.integers(0, 99).map(larger_problem),
        order=st.sampled_from(MOVE_ORDERS),
        prune=st.booleans(),
    )
    def begin(self, arguments, order, prune):
        self.backends = "compiled", "compiled", "python"
        self.searches = [
            Search(**arguments, order=order, prune=prune, backend=b) for b in self.backends
        ]
        self.cells = oracle.squares(arguments["board"])
        self.model = None if prune or len(self.cells) > 14 else ListModel(arguments, order)

    def agree(self, on_search, on_model):
        results = [on_search(search) for search in self.searches]
        results += [on_model(self.model)] if self.model else []
        assert results == results[:1] * len(results)

    @rule(choice=st.integers(0, 40))
    def push(self, choice):
        if moves := self.searches[0].moves():
            square = moves[choice % len(moves)].square
            self.agree(lambda s: s.push(square) or s.top, lambda m: m.push(square, by_hand=True))

    @rule(choice=st.integers(0, 40))
    def push_illegally(self, choice):
        square = self.cells[choice % len(self.cells)]
        for search in self.searches:
            if square not in [move.square for move in search.moves()]:
                with pytest.raises(InputError):
                    search.push(square)

    @rule()
    def pop(self):
        if len(self.searches[0]):
            self.agree(Search.pop, ListModel.pop)

    @rule()
    def step(self):
        self.agree(Search.step, ListModel.step)

    @rule(steps=st.integers(0, 80))
    def next_tour(self, steps):
        self.agree(lambda s: listed(s.next_tour(steps)), lambda m: m.next_tour(steps))

    @rule(how=st.sampled_from([copy.copy, copy.deepcopy]))
    def copy(self, how):
        self.searches[1:] = map(how, self.searches[1:])

    @rule()
    def pickle_and_swap_back_ends(self):
        saved = [pickle.dumps(search) for search in self.searches]
        with pytest.MonkeyPatch.context() as patch:
            for index in (1, 2):
                patch.setenv("KNIGHTS_BACKEND", self.backends[index])
                self.searches[index] = pickle.loads(saved[3 - index])

    @invariant()
    def look_alike(self):
        def model_view(m):
            moves = [(square, m.onward(square), square in m.tried[-1]) for square in m.legal()]
            return m.path, moves, m.tour(), m.exhausted(), (m.pushes, m.pops, m.tours)

        self.agree(view, model_view)


TestSearches = Searches.TestCase
TestSearches.settings = settings(max_examples=100, stateful_step_count=25)


def test_a_search_gives_the_tours_of_iter_tours(backend):
    search = Search((3, 7), backend=backend)
    assert list(iter(search.next_tour, None)) == list(iter_tours((3, 7)))
    assert search.exhausted
    assert search.step() is None
    assert search.stats.pushes == search.stats.pops
    with pytest.raises(IndexError):
        search.pop()


def test_moves_made_by_hand_stay_and_clear_forgets_them(backend):
    search = Search(5, "a1", backend=backend)
    fresh = view(search)
    search.push("b3")
    assert len(list(iter(search.next_tour, None))) == 152
    assert search.path == [(4, 0), (2, 1)]
    assert np.array_equal(np.argwhere(search.grid), [(2, 1), (4, 0)])
    search.clear()
    assert view(search) == fresh


def test_a_half_played_closed_game_is_finished_whichever_way_it_began(backend):
    for opening in [(0, 0), (1, 2)], [(0, 0), (2, 1)], [(3, 3)]:
        search = Search(6, closed=True, backend=backend)
        for square in opening:
            search.push(square)
        assert search.next_tour().is_closed


@pytest.mark.parametrize(
    ("square", "why"),
    [
        ("a1", "visited at step 1"),
        ("h8", "not a knight's move from b3"),
        ("d4", "kept for step 9"),
        ("z9", "off the 8x8 board"),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(square, why):
    search = Search(8, "a1", clues={9: "d4"})
    search.push("b3")
    before = view(search)
    with pytest.raises(InputError, match=why):
        search.push(square)
    assert view(search) == before


@pytest.mark.parametrize("steps", [-1, 1.5, True, "3"])
def test_max_steps_must_be_a_whole_number(steps):
    with pytest.raises(InputError, match="max_steps"):
        Search().next_tour(steps)


# The last squares of two of the course report's tours.
@pytest.mark.parametrize(
    ("start", "pops", "end"),
    [((0, 0), 5, (7, 0)), ((0, 3), 5, (0, 0))],
)
def test_retreating_several_squares_at_each_dead_end(start, pops, end):
    search = Search(8, start, order="fixed", prune=False)
    while search.tour is None:
        if search.step().kind == "pop":
            for _ in range(pops - 1):
                search.pop()
    assert search.tour.end == end


SAVED_BY_VERSION_1 = (
    b"cknights\nSearch\n)\x81(Vversion\nI1\nVrows\nI3\nVcols\nI4\nVholes\n]Vleaper\nI1\nI2\n\x86"
    b"Vstart\nI0\nI0\n\x86Vend\nNVclosed\n\x89Vclues\n}Vorder\nVfixed\nVprune\n\x89"
    b"Vpath\n(I0\nI0\n\x86I2\nI1\n\x86lVtried\n(](I1\nI2\n\x86l]lVpinned\n(I1\nl"
    b"Vreturned\n\x89Vstats\nI2\nI1\nI0\n\x87db."
)


def test_version_1_still_loads():
    search = pickle.loads(SAVED_BY_VERSION_1)
    assert (search.path, search.stats) == ([(0, 0), (2, 1)], (2, 1, 0))
    assert search.pop() == (2, 1)
    assert search.exhausted


def test_a_pickle_names_nothing_private():
    search = Search(Board(5, holes=["c3"]), np.array([0, 0]), clues={np.int8(3): "c5"})
    search.next_tour(9)
    saved = pickle.dumps(search)
    assert b"knights._" not in saved
    assert b"knightcore" not in saved
    assert b"numpy" not in saved


@pytest.mark.parametrize(
    "damage",
    [
        {"version": 3},
        {"wrap": "sphere"},
        {"jumps": [(1, 2)]},
        {"path": [(0, 0), (1, 1)]},
        {"path": [(0, 0), (0, 0)]},
        {"path": [(0, 0), (9, 9)]},
        {"path": [(0, 2), (2, 1)]},
        {"path": None},
        {"tried": [[], [(2, 2)], []]},
        {"tried": [[]]},
        {"pinned": [3]},
        {"pinned": [2, 1]},
        {"stats": (1, 2)},
        {"stats": (1, 2, -3)},
        {"order": "best"},
        {"rows": 0},
    ],
    ids=str,
)
def test_a_damaged_search_is_refused(damage, backend, monkeypatch):
    monkeypatch.setenv("KNIGHTS_BACKEND", backend)
    saved = pickle.loads(SAVED_BY_VERSION_1).__getstate__() | damage
    with pytest.raises(InputError, match="saved search"):
        object.__new__(Search).__setstate__(saved)


@pytest.mark.parametrize("call", [1, 7, 50, 200])
def test_a_search_goes_on_rightly_after_ctrl_c_in_a_deduction(call, monkeypatch):
    search, rule_out, calls = Search((3, 8), backend="python"), Edges.rule_out, iter(range(10**9))

    def interrupted(links, one, other):
        if next(calls) == call:
            links.possible[one].clear()
            raise KeyboardInterrupt
        rule_out(links, one, other)

    monkeypatch.setattr(Edges, "rule_out", interrupted)
    tours = []
    with pytest.raises(KeyboardInterrupt):
        tours.extend(iter(search.next_tour, None))
    tours.extend(iter(search.next_tour, None))
    assert tours == list(iter_tours((3, 8)))


def test_ctrl_c_does_not_wait_for_the_repair_and_may_stop_that_too(monkeypatch):
    search, interruptions = Search((3, 8), backend="python"), []

    def interrupted(links, one, other):
        interruptions.append(one)
        links.possible[one].clear()
        raise KeyboardInterrupt

    tours = [search.next_tour()]
    with monkeypatch.context() as patch:
        patch.setattr(Edges, "rule_out", interrupted)
        for _ in range(2):
            with pytest.raises(KeyboardInterrupt):
                tours.extend(iter(search.next_tour, None))
    assert len(interruptions) == 2
    tours.extend(iter(search.next_tour, None))
    assert tours == list(iter_tours((3, 8)))


def test_threads_may_share_a_search():
    search = Search(5)
    with ThreadPoolExecutor(4) as pool:
        lists = pool.map(lambda _: list(iter(search.next_tour, None)), range(4))
        tours = [tour for tours in lists for tour in tours]
    assert len(set(tours)) == len(tours) == 1728


def test_a_search_draws_its_path_in_a_notebook():
    search = Search(8, "a1")
    search.step()
    assert "a path of 2 squares" in search._repr_svg_()
