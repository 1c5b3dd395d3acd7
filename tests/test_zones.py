"""A count with both ends free may be a sum over the places of those ends."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import splitting
from knights import Board, LimitError, count_tours, graphs
from knights._run.settings import make_settings
from knights._sweep import compiled, prepare_sweep
from knights._sweep.splits import by_zones
from splitting import graph_for

BOARD, COUNT = (6, 7), 779938932  # OEIS A306281


class Stop(Exception):
    pass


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
def test_the_parts_add_up_whichever_vertices_are_upper(board, wishes, backend):
    graph, settings = graph_for(board, **wishes), make_settings("sweep", backend)
    expected, half = count_tours(board, **wishes, method="backtrack"), graph.size // 2
    assert expected
    for upper in [0], list(range(half)), random.Random(0).sample(range(graph.size), half):
        parts = [
            (prepare_sweep(part, settings), times) for _, part, times in by_zones(graph, upper)
        ]
        assert sum(times * it.count(lambda fraction: None) for it, times in parts) == expected


def test_parts_that_are_mirror_images_are_counted_once():
    def times(board):
        graph = graph_for(board)
        return [times for *_, times in by_zones(graph, range(graph.size // 2))]

    assert times(Board(10, 9)) == [2, 1, 1]
    assert times(Board(8)) == [2, 2]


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
        def stop_in_the_second(fraction):
            if any(tmp_path.glob("upper-lower/*.slice")):
                raise Stop

        with pytest.raises(Stop):
            count_tours(BOARD, workdir=tmp_path, progress=stop_in_the_second)
        assert "answer" in json.loads((tmp_path / "upper-upper/knights-count.json").read_text())
        monkeypatch.undo()
        assert count_tours(BOARD, workdir=tmp_path) == COUNT
        assert "answer" in json.loads((tmp_path / "lower-upper/knights-count.json").read_text())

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
