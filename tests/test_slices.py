"""Halves and slices: every way to cut a count gives the same number."""

import json
import math
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import permutations
from multiprocessing import get_context
from pathlib import Path

import pytest

import splitting
from knights import Board, InputError, LimitError, SearchTimeout, count_tours
from knights._sweep import choice, routes
from knights._sweep.plan import TooWideError
from knights._sweep.slices import Slicer
from splitting import counts_by_every_cut, graph_for, halves_of, slices_by, splits_of, tours_in

BOARD, COUNT = (6, 8), 55488142  # closed: OEIS A175881


class Stop(Exception):
    pass


@pytest.fixture
def small_slices(monkeypatch):
    splitting.in_slices(monkeypatch, 3)


@pytest.fixture
def counted_slices(monkeypatch):
    return splitting.counted_slices(monkeypatch)


def count(folder, board=BOARD, closed=True, **options):
    return count_tours(board, closed=closed, workdir=folder, threads=1, **options)


def stop_after(folder, slices, **problem):
    def watch(fraction):
        if len(list(folder.glob("*.slice"))) >= slices:
            raise Stop

    with pytest.raises(Stop):
        count(folder, progress=watch, **problem)
    return sorted(folder.glob("*.slice"))


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("board", "ends", "expected"),
    [
        (Board(3, leaper="king"), {"closed": True}, 16),  # A symmetry keeps only one of its halves.
        (Board(5), {}, 1728),
        (Board(5), {"start": "c3"}, 64),
        (Board(5, 6), {"start": "a1"}, 4542),
        (Board(6), {"closed": True}, 9862),
        (Board(6), {"start": "a1", "end": "b3"}, 9862),
        (Board(4, leaper="king"), {"closed": True}, 2830),  # OEIS A140519
        (Board(5, leaper="wazir"), {}, 8648),  # A096969
    ],
    ids=str,
)
def test_every_split_mirror_and_slicing_agrees(board, ends, expected):
    counts = counts_by_every_cut(graph_for(board, **ends), most_splits=2)
    assert len(counts) > 3
    assert set(counts.values()) == {expected}


@pytest.mark.usefixtures("no_quick_proofs", "small_slices")
@pytest.mark.parametrize("length", [5, 6])
def test_a_board_in_two_pieces_has_no_tour_although_each_piece_has_one(length):
    board = Board(2, length, holes=[(0, 2), (1, 2)], leaper="wazir")
    assert count_tours(board, closed=True, method="sweep") == 0


def test_mirrors_and_shared_edges_are_among_those():
    splits = [split for split, _ in counts_by_every_cut(graph_for(Board(4, leaper="king")))]
    assert {split.image is None for split in splits} == {False, True}
    assert any(split.top.shared for split in splits)


@pytest.mark.parametrize(
    ("board", "ends", "expected", "weights"),
    [
        (Board(5), {}, 1728, {1, 2, 4}),
        (Board(5), {"start": "c3"}, 64, {1, 2}),
        (Board(5, 7), {}, 1245736, {1, 2, 4}),
    ],
    ids=str,
)
def test_a_slice_stands_for_its_flips_whichever_levels_come_first(board, ends, expected, weights):
    graph = graph_for(board, **ends)
    halves = halves_of(graph, next(split for split in splits_of(graph) if split.flip))
    kept = [level for level, image in enumerate(halves.split.flip) if image not in (None, level)]
    uneven = [level for level, image in enumerate(halves.split.flip) if image is None]
    assert uneven
    seen = set()
    for levels in permutations([kept[0], kept[len(kept) // 2], uneven[0]]):
        pieces = slices_by(halves, levels)
        assert tours_in(graph, halves, pieces) == expected
        seen.update(piece.weight for piece in pieces)
    assert seen == weights


def test_a_long_board_is_only_split_across_its_short_side():
    splits = splits_of(graph_for(Board(8, 32), closed=True))
    assert 16 <= max(len(split.top.separator) for split in splits) <= 20


@pytest.mark.parametrize("refusal", [TooWideError(), LimitError("too large")], ids=repr)
def test_a_rival_split_that_cannot_be_planned_just_loses(monkeypatch, refusal):
    tried, plan = [], choice.Halves

    def only_the_first(graph, split, limits):
        tried.append(split)
        if len(tried) > 1:
            raise refusal
        return plan(graph, split, limits)

    monkeypatch.setattr(choice, "Halves", only_the_first)
    monkeypatch.setattr(choice, "SPLIT_SECONDS", 0)
    monkeypatch.setattr(choice, "PLANNING_SHARE", math.inf)
    assert count_tours(6, closed=True, method="sweep") == 9862
    assert len(tried) == 2


@pytest.mark.parametrize("threads", [1, 16])
def test_a_count_that_does_not_fit_is_sliced(threads, counted_slices):
    assert count_tours(7, memory="80MiB", threads=threads) == 165575218320
    assert len(counted_slices) > 1


FORKED = [
    (Board(5, 7), {}, 1245736),  # with a mirror and a flip
    (Board(6), {"closed": True}, 9862),
    (Board(5, 6), {"start": "a1"}, 4542),  # with neither
    (Board(4, leaper="king"), {"closed": True}, 2830),  # with shared edges
]


@pytest.mark.kernel
@pytest.mark.parametrize(("board", "ends", "expected"), FORKED, ids=str)
def test_forks_anywhere_change_nothing(board, ends, expected, monkeypatch, counted_slices):
    splitting.in_slices(monkeypatch, 4)
    for seed, split in enumerate(splitting.some_splits(graph_for(board, **ends), 2)):
        splitting.across(monkeypatch, split)
        splitting.with_random_forks(monkeypatch, seed)
        assert count_tours(board, **ends, method="sweep") == expected
    assert len({node.held for node in counted_slices}) > 2


@pytest.mark.parametrize(("board", "ends", "expected"), FORKED, ids=str)
def test_a_worker_cuts_its_task_further(board, ends, expected, monkeypatch, counted_slices):
    """A task with a fork, which no worker had made, once counted 0."""
    splitting.in_slices(monkeypatch, 5)
    splitting.with_random_forks(monkeypatch, 0)
    monkeypatch.setattr(routes, "SHORTEST_SLICE", 0)
    tasks, uncut = [], Slicer._uncut

    def shortened_by_cutting(slicer, node, memory):
        fixed = len(node.piece.degrees.replace("x", ""))
        return uncut(slicer, node, memory)._replace(seconds=3.0**-fixed)

    monkeypatch.setattr(Slicer, "_uncut", shortened_by_cutting)

    class Pool(ThreadPoolExecutor):
        def submit(self, call):
            tasks.append(call)
            return super().submit(call)

    with Pool(1) as pool:
        assert count_tours(board, **ends, executor=pool, threads=4, memory="4GiB") == expected
    assert len(counted_slices) > len(tasks) > 1


def test_a_long_board_is_not_cut_into_tasks_that_are_each_as_long_as_the_whole(counted_slices):
    with ThreadPoolExecutor(2) as pool:
        count_tours((5, 100), closed=True, executor=pool, threads=2)
    assert len(counted_slices) == 1


def test_planning_slices_keeps_to_the_time_out(monkeypatch):
    splitting.in_slices(monkeypatch, 16)
    monkeypatch.setattr("knights._sweep.slices.SAMPLE", math.inf)
    with pytest.raises(SearchTimeout):
        count_tours(8, closed=True, method="sweep", timeout=0.2)


@pytest.mark.usefixtures("small_slices")
class TestInAFolder:
    def test_only_unfinished_slices_are_counted_again(self, tmp_path, counted_slices):
        assert count(tmp_path / "whole") == COUNT
        slices = len(counted_slices)
        stop_after(tmp_path, 3)
        counted_slices.clear()
        assert count(tmp_path) == COUNT
        assert len(counted_slices) == slices - 3 > 0
        assert not list(tmp_path.glob("*.slice"))

    @pytest.mark.parametrize("levels", [0, 1, 5])
    def test_it_resumes_with_slices_of_another_size(self, tmp_path, monkeypatch, levels):
        stop_after(tmp_path, 3)
        monkeypatch.undo()
        splitting.in_slices(monkeypatch, levels)
        assert count(tmp_path) == COUNT

    def test_it_keeps_its_levels_when_the_planner_would_choose_others(self, tmp_path, monkeypatch):
        stop_after(tmp_path, 3)
        monkeypatch.setattr(choice.Halves, "levels", [11, 0, 10, 1, 9, 2, 8, 3, 7, 4, 6, 5])
        assert count(tmp_path) == COUNT

    def test_it_resumes_with_its_flip(self, tmp_path):
        stop_after(tmp_path, 3, board=(7, 5), closed=False)
        *_, flip = json.loads((tmp_path / "knights-count.json").read_text())["split"]
        assert flip
        assert count(tmp_path, (7, 5), closed=False) == 1245736

    def test_a_file_that_comes_back_is_not_added_to_a_slice_that_holds_it(
        self, tmp_path, monkeypatch
    ):
        hidden = {path: path.read_bytes() for path in stop_after(tmp_path, 3)}
        for path in hidden:
            path.unlink()
        monkeypatch.undo()
        with monkeypatch.context() as patch:
            patch.setattr("knights._sweep.folder.WorkFolder.finish", lambda self, answer: answer)
            assert count(tmp_path) == COUNT
        for path, line in hidden.items():
            path.write_bytes(line)
        assert count(tmp_path) == COUNT

    @pytest.mark.parametrize(
        "damage",
        [
            lambda text: b"",
            lambda text: text[:-5],
            lambda text: text.replace(b" 0x", b" 0x1"),
            lambda text: b"\xff" + text,
        ],
    )
    def test_a_damaged_slice_is_counted_again(self, tmp_path, damage):
        path = stop_after(tmp_path, 3)[0]
        path.write_bytes(damage(path.read_bytes()))
        assert count(tmp_path) == COUNT

    def test_a_slice_of_another_count_is_not_trusted(self, tmp_path):
        stop_after(tmp_path, 3)
        (tmp_path / "knights-count.json").unlink()
        assert count_tours((6, 7), closed=True, workdir=tmp_path) == 1067638

    def test_another_count_is_refused(self, tmp_path):
        stop_after(tmp_path, 1)
        with pytest.raises(InputError, match="another count"):
            count_tours(6, workdir=tmp_path)


def test_killed_again_and_again(tmp_path):
    script = f"""
import os, pathlib, knights, pytest, splitting
splitting.in_slices(pytest.MonkeyPatch(), 3)
folder = pathlib.Path({str(tmp_path)!r})
before = len(list(folder.glob("*.slice")))
def die(fraction):
    if len(list(folder.glob("*.slice"))) > before + 9:
        os._exit(9)
print(knights.count_tours({BOARD}, closed=True, workdir=folder, threads=1, progress=die))
"""
    runs, command = [], [sys.executable, "-c", script]
    while len(runs) < 40 and (not runs or runs[-1].returncode == 9):
        runs.append(subprocess.run(command, capture_output=True, cwd=Path(__file__).parent))
    assert len(runs) > 1
    assert int(runs[-1].stdout) == COUNT


class TestOnAnExecutor:
    def test_processes_need_no_folder(self):
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            assert count_tours((7, 8), closed=True, executor=pool) == 34524432316

    def test_a_bug_in_a_task_is_raised_as_itself(self, monkeypatch):
        monkeypatch.setattr("knights._sweep.slices.count_slice", lambda *arguments: 1 // 0)
        with ThreadPoolExecutor(2) as pool, pytest.raises(ZeroDivisionError):
            count_tours(BOARD, closed=True, executor=pool)

    def test_a_failed_executor_is_named(self):
        pool = ThreadPoolExecutor(2)
        pool.shutdown()
        with pytest.raises(LimitError, match="executor failed"):
            count_tours(BOARD, closed=True, executor=pool)
