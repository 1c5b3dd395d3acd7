import pickle
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings

import oracle
from knights import (
    Board,
    InputError,
    LimitError,
    SearchTimeout,
    count_moves,
    count_table,
    count_tours,
    iter_tours,
    sample_tours,
)
from knights._sweep import advance
from knights._sweep.orders import Orders
from problems import RESOURCES, larger_problem, problems
from splitting import in_small_chunks

WAZIR = (0, 1)

PUBLISHED = [
    ((3, 10), True, 16),  # OEIS A070030
    ((3, 46), True, 10145938076107491328),
    ((5, 10), True, 13311268),  # A175855
    ((6, 6), True, 9862),  # A175881
    ((6, 19), True, 4314151246752166099728445868),
    ((7, 8), True, 34524432316),  # A193054
    ((4, 10), False, 2426224),  # A079137
    ((5, 5), False, 1728),  # A083386
    ((6, 6), False, 6637920),  # A306281
    ((6, 8), False, 49929787608),
    (Board(14, leaper=WAZIR), True, 56126499620491437281263608),  # A003763
]

# From an independent sweep in C++.
IRREGULAR = [
    (Board(6, 8, holes=[(2, 0)]), {"start": (4, 3)}, 77206306),
    (Board(5, 7, holes=[(0, 6)]), {"start": (3, 4), "closed": True}, 18618),
    (Board(7, 6, holes=[(2, 2), (4, 5), (6, 4), (6, 5)]), {"start": (3, 5), "end": (5, 4)}, 30182),
    (Board(4, 6, holes=[(3, 3), (3, 4)], leaper=WAZIR), {"start": (2, 3)}, 5),
]


@pytest.mark.kernel
class TestExactness:
    @pytest.mark.parametrize(("board", "closed", "expected"), PUBLISHED, ids=str)
    def test_published_counts(self, board, closed, expected):
        assert count_tours(board, closed=closed, method="sweep") == expected

    @pytest.mark.parametrize(("board", "ends", "expected"), IRREGULAR)
    def test_boards_with_holes(self, board, ends, expected):
        assert count_tours(board, **ends, method="sweep") == expected

    @settings(max_examples=150)
    @given(problems())
    def test_every_engine_agrees_with_brute_force(self, problem):
        problem = problem | {"clues": None}
        expected = len(oracle.all_tours(**problem))
        assert sum(1 for _ in iter_tours(**problem)) == expected
        for backend in ("compiled", "python"):
            for method in ("auto", "sweep", "backtrack"):
                count = count_tours(**problem, method=method, backend=backend, **RESOURCES)
                assert count == expected

    @pytest.mark.usefixtures("no_quick_proofs", "no_repeated_sweeps")
    @pytest.mark.parametrize("sides", [(1, 2), (2, 2), (2, 3), (3, 3), (3, 4)])
    @pytest.mark.parametrize("leaper", [(1, 2), WAZIR, (1, 1)])
    def test_sweeps_need_no_quick_proofs(self, sides, leaper, backend):
        board = Board(*sides, leaper=leaper)
        tours, options = oracle.all_tours(board), {"method": "sweep", "backend": backend}
        ends = None, *oracle.squares(board)[1:]
        for start, end, closed in product((None, (0, 0)), ends, (False, True)):
            count = count_tours(board, start, end=end, closed=closed, **options, **RESOURCES)
            assert count == len(oracle.select(board, tours, start, end, closed))

    @pytest.mark.parametrize("seed", range(40))
    def test_sweep_in_many_chunks_agrees_with_backtracking(self, seed, monkeypatch):
        in_small_chunks(monkeypatch, 2000)
        problem = larger_problem(seed) | {"clues": None}
        expected = count_tours(**problem, method="backtrack")
        assert expected > 0
        assert count_tours(**problem, method="sweep") == expected

    @pytest.mark.parametrize(
        ("board", "closed"),
        [((3, 400), True), ((3, 150), False), (Board(6, 120, leaper=WAZIR), True)],
        ids=str,
    )
    def test_long_counts_agree_with_python_integers(self, board, closed):
        count = count_tours(board, closed=closed)
        assert count.bit_length() > 4 * 54
        assert count == count_tours(board, closed=closed, backend="python")

    @pytest.mark.parametrize("threads", [1, 3, 16])
    def test_threads_change_nothing(self, threads, monkeypatch):
        in_small_chunks(monkeypatch, 50_000)
        assert count_tours((6, 15), closed=True, threads=threads) == 255967892553030600920

    def test_calls_from_several_threads(self):
        with ThreadPoolExecutor(6) as pool:
            counts = pool.map(lambda cols: count_tours((6, cols), closed=True), [7, 8, 9] * 4)
            assert list(counts) == [1067638, 55488142, 3374967940] * 4


@pytest.mark.parametrize(
    ("board", "ends", "expected"),
    [
        (Board(4, holes=["d1"]), {"start": "b4"}, 8),
        (Board(5), {"start": (4, 4)}, 304),
        (Board(3, 7), {"end": (1, 5)}, 28),
    ],
)
def test_a_start_that_is_swept_late_is_still_an_end_of_the_tour(board, ends, expected, backend):
    assert count_tours(board, **ends, method="sweep", backend=backend) == expected


@pytest.mark.usefixtures("no_quick_proofs")
@pytest.mark.parametrize("method", ["sweep", "backtrack"])
def test_a_cycle_in_each_of_two_pieces_is_no_tour(method, backend):
    board = Board(2, 5, holes=[(0, 2), (1, 2)], leaper=WAZIR)
    assert count_tours(board, closed=True, method=method, backend=backend) == 0


def test_the_chessboard():
    assert count_tours(8, closed=True) == 13267364410532


@pytest.mark.parametrize("sides", [(3, 46), (46, 3)])
def test_a_long_board_is_counted_either_way_round(sides):
    assert count_tours(sides, closed=True) == 10145938076107491328  # OEIS A070030


@pytest.mark.parametrize("ends", [{}, {"end": (1, 4)}, {"start": (0, 3), "end": (1, 4)}], ids=str)
def test_the_direction_of_the_sweep_changes_nothing(ends, backend, monkeypatch):
    """Left to itself, the sweep would turn a board and its transpose into the same graph."""
    board, cells = Board(3, 5, holes=[(0, 0), (2, 4)]), np.arange(15, dtype=np.int32).reshape(3, 5)
    expected = len(oracle.all_tours(board, **ends))
    assert expected > 0
    lines = [grid.ravel()[1:-1] - 1 for grid in (cells, cells.T)]  # The holes come first and last.
    orders = [line[::way] for line in lines for way in (1, -1)]
    monkeypatch.setattr(Orders, "promising", lambda self: [orders.pop()])
    counts = [count_tours(board, **ends, method="sweep", backend=backend) for _ in range(4)]
    assert counts == [expected] * 4
    assert not orders


def test_conventions():
    assert count_tours(6, (0, 0)) == count_tours(6, end=(0, 0)) == 524486
    assert count_tours(6, (0, 0), closed=True) == count_tours(6, end="c3", closed=True) == 19724
    assert count_tours(6, (0, 0), end=(1, 2), closed=True) == 9862
    assert count_tours(6, clues={1: (0, 0), 36: (1, 2)}, method="sweep") == 9862
    assert count_tours(6, (0, 0), clues={2: (1, 2)}) == 524486 // 2
    assert (count_tours(1), count_tours(1, closed=True)) == (1, 0)
    assert type(count_tours(np.int64(6), np.array([0, 0]), threads=np.int8(1))) is int


class TestTable:
    def test_published_table(self):
        table = count_table(5)
        assert table.dtype == object
        assert table[:3].tolist() == [[304, 0, 56, 0, 304], [0, 56, 0, 56, 0], [56, 0, 64, 0, 56]]

    @settings(max_examples=60)
    @given(problems())
    def test_each_entry_is_the_count_from_its_square(self, problem):
        del problem["start"]
        expected = np.zeros((problem["board"].rows, problem["board"].cols), int)
        for square in oracle.squares(problem["board"]):
            expected[square] = len(oracle.all_tours(start=square, **problem))
        assert count_table(**problem).tolist() == expected.tolist()


class TestLimits:
    @pytest.mark.parametrize("board", [12, 200, (12, 800)], ids=str)
    def test_hopeless_boards_say_what_they_would_need(self, board):
        with pytest.raises(LimitError, match=r"would need (about|roughly) .*approximate_count"):
            count_tours(board)

    def test_the_fallback_refuses_the_chessboard(self):
        with pytest.raises(LimitError, match="compiled back end needs far less"):
            count_tours(8, backend="python", memory="16GiB")

    def test_past_the_size_limit(self):
        with pytest.raises(LimitError, match="limit for counting is 1,048,576 squares"):
            count_tours(10**9)

    def test_a_small_allowance_suggests_a_work_folder(self):
        with pytest.raises(
            LimitError, match=r"191 MiB is allowed.*workdir.*MiB of memory.*GiB of disk"
        ):
            count_tours((8, 20), closed=True, memory="200MB")

    def test_auto_starts_no_slices_that_would_take_hours(self, monkeypatch):
        monkeypatch.setattr("knights._sweep.limits.LONGEST_SECONDS", 0.001)
        with pytest.raises(LimitError, match=r"In slices it would take.*method='sweep'"):
            count_tours((7, 8), memory="100MiB")
        assert count_tours((7, 8), closed=True) == 34524432316  # in one piece

    def test_a_count_that_outgrows_its_estimate_stops(self, monkeypatch):
        monkeypatch.setattr("knights._sweep.estimate.Course.peak", lambda *_, **__: 1)
        with pytest.raises(LimitError, match="outgrew"):
            count_tours(7, memory="65MiB", threads=1, method="sweep")

    def test_the_fallback_does_not_count_the_callers_memory(self, monkeypatch):
        monkeypatch.setattr("knights._sweep.fallback.FallbackSweep._most_states", 1)
        monkeypatch.setattr("knights._sweep.fallback.memory_in_use", lambda: 1 << 40)
        assert count_tours((3, 4), memory="1GiB", method="sweep", backend="python") == 16

    def test_the_fallback_stops_too(self, monkeypatch):
        monkeypatch.setattr("knights._sweep.fallback.FallbackSweep._most_states", 100)
        with pytest.raises(LimitError, match=r"outgrew.*compiled back end"):
            count_tours((5, 8), memory="10MB", method="sweep", backend="python")

    @pytest.mark.parametrize(
        ("board", "options", "refused"),
        [
            ((6, 30), {"memory": "100MiB"}, "counting"),
            ((5, 12), {"memory": "100MiB", "backend": "python", "method": "sweep"}, "counting"),
            ((3, 30000), {"memory": "60MiB"}, "planning"),
            (1000, {"memory": "60MiB"}, "planning"),
            (600, {"memory": "60MiB", "method": "backtrack"}, "searching"),
        ],
        ids=str,
    )
    def test_a_count_that_cannot_fit_does_not_start(self, board, options, refused):
        fractions = []
        with pytest.raises(LimitError, match=f"{refused} .* would need about"):
            count_tours(board, progress=fractions.append, timeout=30, **options)
        assert not any(fractions)

    @pytest.mark.parametrize("call", [count_tours, count_moves, sample_tours])
    def test_a_refusal_names_enough_for_the_work_that_was_asked(self, call):
        with pytest.raises(LimitError) as refusal:
            call((6, 12), closed=True, memory="1MiB")
        figure = re.search(r"would need about (\S+ MiB)", str(refusal.value))[1]
        assert call((6, 12), closed=True, memory=figure)
        assert type(pickle.loads(pickle.dumps(refusal.value))) is LimitError

    def test_a_table_is_counted_start_by_start_if_nothing_else_fits(self):
        assert count_table((6, 7), memory="60MiB", method="sweep").sum() == 779938932

    def test_moves_that_never_cross_need_less_memory(self):
        count = count_tours(Board(14, leaper=(0, 1)), closed=True, memory="70MiB", method="sweep")
        assert count == 56126499620491437281263608  # OEIS A003763

    @pytest.mark.parametrize(
        "options", [{}, {"start": "a1"}, {"start": "a1", "end": "b1"}], ids=["any", "one", "both"]
    )
    def test_the_estimate_is_near_the_largest_layer(self, options, monkeypatch):
        sizes, estimates, make_layer = [], [], advance.make_layer

        def measured(crew, leg, source, target, *rest):
            make_layer(crew, leg, source, target, *rest)
            sizes.append(sum(map(len, target.chunks.values())))
            estimates.append(leg.bytes)

        monkeypatch.setattr(advance, "make_layer", measured)
        count_tours((7, 8), **options)
        assert max(sizes) / 1.3 < max(estimates) < 2 * max(sizes)

    def test_auto_starts_no_endless_search(self):
        with pytest.raises(LimitError, match="method='backtrack'"):
            count_tours(8, "a1", clues={30: "d3"})

    def test_the_fallback_is_no_quicker_for_threads(self):
        with pytest.raises(LimitError, match="hours"):
            count_tours((6, 7), clues={20: "c3"}, backend="python", threads=16)

    def test_huge_allowances_are_no_limit(self):
        assert count_tours(6, closed=True, memory=10**400, timeout=10**400) == 9862

    def test_auto_backtracks_where_a_sweep_cannot_fit(self):
        assert count_tours(6, (0, 0), memory=1) == 524486

    @pytest.mark.parametrize("method", ["sweep", "backtrack"])
    def test_timeout(self, method, backend):
        board = (8, 12) if backend == "compiled" else (6, 12)
        with pytest.raises(SearchTimeout):
            count_tours(
                board, closed=True, method=method, backend=backend, timeout=0.3, memory="8GB"
            )


class TestProgress:
    @pytest.mark.parametrize("call", [count_tours, count_table])
    def test_fractions_rise_to_one(self, call, backend):
        fractions = []
        call((3, 12), method="sweep", backend=backend, progress=fractions.append)
        assert len(fractions) > 10
        assert fractions == sorted(fractions)
        assert 0 <= fractions[0] < fractions[-1] == 1

    def test_the_bar_says_what_is_counted(self, capsys):
        count_tours(6, "a1", progress=True)
        assert "Counting tours of 6x6 from a1" in capsys.readouterr().err

    def test_no_bar_off_a_terminal(self, capsys):
        assert not sys.stderr.isatty()
        count_tours(6)
        assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "fast"}, "'auto', 'sweep', 'backtrack', not 'fast'"),
        ({"backend": "c"}, "backend must be one of"),
        ({"threads": 0}, "threads must be a whole number of at least 1, not 0"),
        ({"threads": True}, "not True"),
        ({"memory": "lots"}, "'2GiB'.*not 'lots'"),
        ({"memory": -1}, "not -1"),
        ({"timeout": -1}, "timeout must be"),
        ({"timeout": float("nan")}, "timeout must be"),
        ({"progress": "yes"}, "progress must be"),
        ({"workdir": 3}, "workdir must be"),
        ({"executor": 3}, "executor must be"),
        ({"executor": ThreadPoolExecutor(), "backend": "python"}, "needs the compiled back end"),
        ({"workdir": "unused", "method": "backtrack"}, "backtracking cannot use one"),
        ({"workdir": "unused", "backend": "python"}, "needs the compiled back end"),
        ({"clues": {2: (1, 2)}, "method": "sweep"}, "knows no step numbers"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        count_tours(5, **arguments)
