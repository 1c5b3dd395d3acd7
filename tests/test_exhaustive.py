"""Every small problem, put to every engine, against the oracle.

`pytest --exhaustive` runs the `WHOLE` check. Otherwise a seeded `SHARE` of it runs.

To check more, add a line to `SHAPES`, `LEAPERS`, `VARIANTS`, `METHODS` or `CHECKS`.
"""

import functools
import random
from collections import Counter
from itertools import combinations, islice, permutations, product
from typing import NamedTuple

import pytest

import oracle
from knights import Board, NoTourError, count_moves, count_table, count_tours, find_tour, iter_tours
from knights._api.arguments import make_problem
from knights._proofs import find_obstacle
from problems import RESOURCES, WRAPS, some_moves
from splitting import counts_by_every_cut, graph_for, in_zones

pytestmark = pytest.mark.usefixtures("no_repeated_sweeps")

SHAPES = [(4, 4), (3, 6), (6, 3)]  # Each stands for every rectangle that fits within it.
LEAPERS = [(1, 2), (0, 1)]
# These have far more tours, so each comes with the most squares that the oracle is quick on.
VARIANTS = [
    *((leaper, wrap, 12) for leaper in ("knight", "wazir") for wrap in WRAPS[:2]),
    ("knight", "torus", 9),
    ("wazir", "torus", 12),
    ("gnu", None, 12),
    ("king", None, 9),
    *((leaper, wrap, 6) for leaper in ("gnu", "king") for wrap in WRAPS),
]
VARIANT_STRIDE = 4  # the share takes one in so many of their rectangles
METHODS = ["auto", "sweep", "backtrack"]
MOST_HOLES = 2
BATCHES = 15  # Each test takes several rectangles, since some give it nothing to check.

# Most small problems have no tour, so a sample's size is a number with tours and a number without.
ALL = (None, None)
PAIRS_OF_ENDS = (4, 4)
CASES_WITH_MOVES = (8, 2)  # of each board, which come again with moves to use and to avoid


class Extent(NamedTuple):
    """The sizes of a run's samples."""

    holed_boards: tuple  # of each rectangle
    cases: tuple  # of each board
    cases_without_proofs: tuple  # of each board; with no proofs, every case costs a whole sweep
    cases_split: tuple  # of each board; every case costs dozens of sweeps


WHOLE = Extent(holed_boards=ALL, cases=ALL, cases_without_proofs=(2, 10), cases_split=(3, 1))
SHARE = Extent(holed_boards=(2, 1), cases=(3, 1), cases_without_proofs=(0, 1), cases_split=(1, 0))


class Case(NamedTuple):
    """A problem, and the oracle's answer."""

    board: Board
    wishes: dict
    tours: list


def check_count(case, backend, method):
    count = count_tours(case.board, **case.wishes, method=method, backend=backend, **RESOURCES)
    assert count == len(case.tours)


def check_listing(case, backend):
    tours = iter_tours(case.board, **case.wishes, backend=backend)
    assert sorted(map(list, tours)) == sorted(case.tours)


def check_finding(case, backend):
    try:
        tour = find_tour(case.board, **case.wishes, backend=backend)
    except NoTourError:
        assert not case.tours
    else:
        assert oracle.is_tour(case.board, tour, **case.wishes)


def check_moves(case, backend, method):
    uses = count_moves(case.board, **case.wishes, method=method, backend=backend, **RESOURCES)
    assert uses == oracle.uses(case.board, case.tours, case.wishes["closed"])


def check_table(case, backend, method):
    board, wishes, _ = case
    if "start" not in wishes:
        starts = Counter(tour[0] for tour in tours_of(board) if oracle.fits(board, tour, **wishes))
        expected = [[starts[row, col] for col in range(board.cols)] for row in range(board.rows)]
        table = count_table(board, **wishes, method=method, backend=backend, **RESOURCES)
        assert table.tolist() == expected


def check_splits(case, backend):
    counts = counts_by_every_cut(graph_for(case.board, **case.wishes), most_splits=2)
    assert {cut: count for cut, count in counts.items() if count != len(case.tours)} == {}


def by(methods, *checks):
    return [functools.partial(check, method=method) for check in checks for method in methods]


ENGINES = [method for method in METHODS if method != "auto"]  # to which "auto" hands its work
ENGINE_CHECKS = [*by(ENGINES, check_count), check_listing, check_finding]
CHECKS = [*ENGINE_CHECKS, *by(["auto"], check_count), *by(ENGINES, check_table, check_moves)]


@functools.cache
def tours_of(board):
    return oracle.all_tours(board)


def sample(population, has_tours, sizes, seed):
    """Some members that have tours and some that have none, the same on every run."""
    shuffled = random.Random(str(seed)).sample(population, len(population))
    with_tours = (member for member in shuffled if has_tours(member))
    without = (member for member in shuffled if not has_tours(member))
    return [*islice(with_tours, sizes[0]), *islice(without, sizes[1])]


def with_holes(rectangle):
    """The rectangle less each set of holes, from none up, that leaves a square."""
    squares = oracle.squares(rectangle)
    return [
        Board(
            rectangle.rows,
            rectangle.cols,
            holes=holes,
            leaper=rectangle.leapers,
            wrap=rectangle.wrap,
        )
        for number in range(min(MOST_HOLES + 1, len(squares)))
        for holes in combinations(squares, number)
    ]


def cases_of(board):
    """No end given, every start, every end and some pairs of them, each closed and not.

    Some of those come again with a few moves that are required or forbidden.
    """
    squares, tours = oracle.squares(board), tours_of(board)
    joined = {(tour[0], tour[-1]) for tour in tours}
    pairs = sample(list(permutations(squares, 2)), joined.__contains__, PAIRS_OF_ENDS, board)
    all_ends = [
        {},
        *({"start": square} for square in squares),
        *({"end": square} for square in squares),
        *({"start": start, "end": end} for start, end in pairs),
    ]
    all_wishes = [ends | {"closed": closed} for ends in all_ends for closed in (False, True)]
    cases = [Case(board, wishes, oracle.select(board, tours, **wishes)) for wishes in all_wishes]
    chance = random.Random(str(board))
    for _, wishes, fitting in sample(cases, lambda case: case.tours, CASES_WITH_MOVES, board):
        moves = wishes | some_moves(board, fitting, wishes["closed"], chance)
        cases.append(Case(board, moves, oracle.select(board, fitting, **moves)))
    return cases


RECTANGLES = [
    Board(rows, cols, leaper=leaper)
    for rows, cols in product(range(1, max(map(max, SHAPES)) + 1), repeat=2)
    if any(rows <= most_rows and cols <= most_cols for most_rows, most_cols in SHAPES)
    for leaper in LEAPERS
]
VARIANT_RECTANGLES = [
    Board(rows, cols, leaper=leaper, wrap=wrap)
    for leaper, wrap, most_squares in VARIANTS
    for rows, cols in product(range(1, 6), repeat=2)
    if rows <= cols and rows * cols <= most_squares
]


@pytest.fixture
def extent(request):
    return WHOLE if request.config.getoption("exhaustive") else SHARE


@pytest.fixture(params=range(BATCHES))
def boards(request, extent):
    stride = 1 if extent is WHOLE else VARIANT_STRIDE
    batch = []
    for rectangle in (RECTANGLES + VARIANT_RECTANGLES[::stride])[request.param :: BATCHES]:
        _, *holed = with_holes(rectangle)
        batch += [rectangle, *sample(holed, tours_of, extent.holed_boards, rectangle)]
    return batch


def sample_cases(boards, sizes, backend):
    """Each back end gets its own, since the code that they share is tried by both."""
    for board in boards:
        yield from sample(cases_of(board), lambda case: case.tours, sizes, (board, backend))


def reaches_an_engine(case):
    return case.tours or not find_obstacle(make_problem(case.board, **case.wishes).task())


def run(checks, cases, backend):
    cases = list(cases)
    assert cases
    for case, check in product(cases, checks):
        try:
            check(case, backend)
        except Exception as error:
            error.add_note(f"The case is {case.board} with {case.wishes}.")
            raise


def test_every_answer_is_the_oracles(boards, extent, backend):
    cases = sample_cases(boards, extent.cases, backend)
    run(CHECKS, cases if backend == "compiled" else filter(reaches_an_engine, cases), backend)


@pytest.mark.usefixtures("no_quick_proofs")
def test_the_engines_need_no_quick_proofs(boards, extent, backend):
    run(ENGINE_CHECKS, sample_cases(boards, extent.cases_without_proofs, backend), backend)


def test_every_split_and_slicing_gives_the_oracles_count(boards, extent):
    boards = [board for board in boards if len(oracle.squares(board)) > 2]
    boards = boards if extent is WHOLE else boards[::2]
    run([check_splits], sample_cases(boards, extent.cases_split, "compiled"), "compiled")


@pytest.mark.kernel
def test_the_zones_add_up_to_the_oracles_count(boards, monkeypatch):
    in_zones(monkeypatch)
    for board in boards:
        assert count_tours(board, method="sweep") == len(tours_of(board)), board


@pytest.mark.usefixtures("no_quick_proofs")
def test_the_quick_proofs_can_be_turned_off():
    with pytest.raises(NoTourError) as refusal:
        find_tour(4)
    assert "classical result" not in refusal.value.reason


def test_no_quick_proof_denies_any_ends_that_a_tour_has(boards):
    assert any(map(tours_of, boards))
    for board in boards:
        for tour in {(tour[0], tour[-1]): tour for tour in tours_of(board)}.values():
            closings = {False, oracle.fits(board, tour, closed=True)}
            for wishes in product((None, tour[0]), (None, tour[-1]), closings):
                assert find_obstacle(make_problem(board, *wishes).task()) is None, (board, wishes)
