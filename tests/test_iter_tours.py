from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

import oracle
from knights import Board, InputError, LimitError, SearchTimeout, iter_tours

pytestmark = pytest.mark.kernel


def test_tours_come_start_by_start_in_reading_order():
    tours = list(iter_tours(5))
    assert len(set(tours)) == len(tours) == 1728
    assert [tour.start for tour in tours] == sorted(tour.start for tour in tours)
    assert all(oracle.is_tour(Board(5), tour) for tour in tours[::17])


def test_a_cycle_comes_once_unless_a_square_is_given(backend):
    cycles = [list(tour) for tour in iter_tours((3, 10), closed=True, backend=backend)]
    assert len(cycles) == 16
    assert all(path[0] == (0, 0) and path[1] < path[-1] for path in cycles)
    assert len(list(iter_tours((3, 10), "a1", closed=True, backend=backend))) == 32


def test_the_board_of_one_square_has_one_tour(backend):
    assert [list(tour) for tour in iter_tours(1, backend=backend)] == [[(0, 0)]]


def test_boards_past_127_squares(backend):
    tours = list(islice(iter_tours(20, (3, 4), closed=True, backend=backend), 5))
    assert len(set(tours)) == 5
    assert oracle.is_tour(Board(20), tours[-1], start=(3, 4), closed=True)


@pytest.mark.parametrize(
    "arguments",
    [{"order": "best"}, {"timeout": -1}, {"backend": "gpu"}, {"start": (8, 0)}, {"closed": 1}],
)
def test_bad_arguments_are_refused_before_the_first_tour_is_asked_for(arguments):
    with pytest.raises(InputError, match=next(iter(arguments))):
        iter_tours(8, **arguments)


def test_a_board_past_the_limit_is_refused_unless_a_proof_settles_it():
    with pytest.raises(LimitError, match="1,048,576 squares"):
        iter_tours(100_000)
    assert list(iter_tours(100_001, closed=True)) == []


def test_a_time_out_is_not_taken_for_the_end(backend):
    tours, found, messages = iter_tours((3, 7), timeout=0, backend=backend), [], set()
    for _ in range(1000):
        try:
            found.append(next(tours, None))
        except SearchTimeout as error:
            messages.add(str(error))
    assert [tour for tour in found if tour] == list(iter_tours((3, 7)))
    assert messages == {"gave up after 0 s without an answer; for one tour, try find_tour"}


def test_threads_may_share_an_iterator():
    tours = iter_tours((5, 6), "a1")
    with ThreadPoolExecutor(4) as pool:
        found = [tour for part in pool.map(list, [tours] * 4) for tour in part]
    assert len(set(found)) == len(found) == 4542


def test_the_time_allowed_is_for_each_tour(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("knights._run.deadline.time.monotonic", lambda: now[0])
    tours = 0
    for _ in iter_tours(5, timeout=1):
        now[0] += 10  # time that the caller spends
        tours += 1
    assert tours == 1728


def test_calls_from_several_threads_at_once():
    with ThreadPoolExecutor(4) as pool:
        lists = list(pool.map(lambda _: list(iter_tours((5, 6), "a1")), range(8)))
    assert len(lists[0]) == 4542
    assert all(tours == lists[0] for tours in lists)
