"""A count with both ends free may be a sum over the places of those ends."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import splitting
from knights import Board, LimitError, count_tours, graphs
from knights._run.deadline import Deadline
from knights._run.settings import make_settings
from knights._sweep import compiled, prepare_sweep
from knights._sweep.orders import Orders
from knights._sweep.zones import bands_of, terms_of
from splitting import graph_for

BOARD, COUNT = (6, 7), 779938932  # OEIS A306281


class Stop(Exception):
    pass


def answered(folder):
    manifests = folder.glob("ends-*/knights-count.json")
    return [path for path in manifests if "answer" in json.loads(path.read_text())]


@pytest.fixture
def in_zones(monkeypatch):
    splitting.in_zones(monkeypatch)
    splitting.in_slices(monkeypatch, 2)


@pytest.mark.parametrize(
    ("board", "wishes"),
    [
        (Board(3, 8), {}),
        (Board(4, 5), {"avoiding": [("a1", "b3")]}),
        (Board(4, 5), {"using": [("a1", "b3")]}),
        (Board(4, 5, holes=["a1", "b1"]), {}),
        (Board(4, leaper=(0, 1), wrap="torus"), {}),
    ],
    ids=str,
)
def test_the_parts_add_up_whatever_the_bands(board, wishes, backend):
    graph, settings = graph_for(board, **wishes), make_settings("sweep", backend)
    expected, order = count_tours(board, **wishes, method="backtrack"), list(range(graph.size))
    assert expected
    random.Random(0).shuffle(order)
    for bands in (
        bands_of(Orders(graph, settings.deadline)),
        [order[x::4] for x in range(4)],
        [[], order[:1], order[1:], []],
    ):
        terms = [(prepare_sweep(it.graph, settings), it.times) for it in terms_of(graph, bands)]
        assert sum(times * it.count(lambda fraction: None) for it, times in terms) == expected


def test_parts_that_are_mirror_images_are_counted_once():
    def times(board):
        graph = graph_for(board)
        return [it.times for it in terms_of(graph, bands_of(Orders(graph, Deadline())))]

    assert times(Board(10, 9)) == [2, 2, 1, 1]
    assert times(Board(8)) == [2, 2, 2]


@pytest.mark.usefixtures("in_zones")
class TestInZones:
    def test_here_and_on_an_executor(self):
        fractions = []
        assert count_tours(BOARD, progress=fractions.append) == COUNT
        assert fractions == sorted(fractions)
        with ThreadPoolExecutor(2) as pool:
            assert count_tours(BOARD, executor=pool) == COUNT

    def test_a_graph(self):
        assert graphs.count_tours(Board(5, 6).graph(), method="sweep") == 37568

    def test_a_folder_keeps_to_its_zones_and_their_answers(self, tmp_path, monkeypatch):
        def stop_in_the_third(fraction):
            if any(tmp_path.glob("ends-01-23/*.slice")):
                raise Stop

        with pytest.raises(Stop):
            count_tours(BOARD, workdir=tmp_path, progress=stop_in_the_third)
        assert len(answered(tmp_path)) == 2
        monkeypatch.undo()
        assert count_tours(BOARD, workdir=tmp_path) == COUNT
        assert len(answered(tmp_path)) == 4

    def test_the_limit_on_time_is_for_their_sum(self, monkeypatch):
        monkeypatch.setattr("knights._sweep.limits.LONGEST_SECONDS", 1e-6)
        sweep = compiled.CompiledSweep(graph_for(BOARD), make_settings())
        with pytest.raises(LimitError, match="tours of 6x7 would take at least"):
            sweep.count(lambda fraction: None)


def test_a_folder_that_began_whole_stays_whole(tmp_path, monkeypatch):
    def stop(fraction):
        if fraction > 0.5:
            raise Stop

    with pytest.raises(Stop):
        count_tours(BOARD, workdir=tmp_path, progress=stop)
    splitting.in_zones(monkeypatch)
    assert count_tours(BOARD, workdir=tmp_path) == COUNT
    assert not any(path.is_dir() for path in tmp_path.iterdir())
