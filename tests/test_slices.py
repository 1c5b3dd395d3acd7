"""Halves and slices: every way to cut a count gives the same number."""

import json
import math
import subprocess
import sys
import weakref
import zipfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import islice, permutations
from multiprocessing import get_context
from pathlib import Path

import pytest

from knights import Board, InputError, LimitError, count_tours
from knights._run.allowance import OutgrownError
from knights._sweep import compiled, in_slices
from knights._sweep.folder import WorkFolder
from knights._sweep.plan import TooWideError
from knights._sweep.planner import Planner
from knights._sweep.slicing import Bounds, Slicing
from splitting import counts_by_every_cut, graph_for, halves_of, slices_by, splits_of, tours_in

BOARD, COUNT = (6, 8), 55488142  # closed: OEIS A175881


class Stop(Exception):
    pass


@pytest.fixture
def small_slices(monkeypatch):
    monkeypatch.setattr("knights._sweep.planner.SPLIT_SECONDS", 0)
    monkeypatch.setattr(compiled, "SAVE_SECONDS", 0.0025)
    monkeypatch.setattr(compiled, "SHORTEST_SLICE", 1e-9)
    monkeypatch.setattr(compiled, "WASTEFUL", math.inf)


@pytest.fixture
def counted_slices(monkeypatch):
    plans, count_slice = [], in_slices.count_slice
    monkeypatch.setattr(
        in_slices, "count_slice", lambda plan, *rest: plans.append(plan) or count_slice(plan, *rest)
    )
    return plans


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
        assert tours_in(halves, pieces) == expected
        seen.update(piece.weight for piece in pieces)
    assert seen == weights


def test_a_long_board_is_only_split_across_its_short_side():
    splits = splits_of(graph_for(Board(8, 32), closed=True))
    assert 16 <= max(len(split.top.separator) for split in splits) <= 20


@pytest.mark.usefixtures("small_slices")
@pytest.mark.parametrize("refusal", [TooWideError(), LimitError("too large")], ids=repr)
def test_a_rival_split_that_cannot_be_planned_just_loses(monkeypatch, refusal):
    tried, across = [], Planner.across

    def only_the_first(planner, split):
        tried.append(split)
        if len(tried) > 1:
            raise refusal
        return across(planner, split)

    monkeypatch.setattr(Planner, "across", only_the_first)
    monkeypatch.setattr("knights._sweep.planner.PLANNING_SHARE", math.inf)
    assert count_tours(6, closed=True, method="sweep") == 9862
    assert len(tried) == 2


@pytest.mark.parametrize("threads", [1, 16])
def test_a_count_that_does_not_fit_is_sliced(threads, counted_slices):
    assert count_tours((7, 8), "a1", memory="110MiB", threads=threads) == 2886686152751
    assert len(counted_slices) > 1


@pytest.mark.usefixtures("small_slices")
def test_only_the_slice_in_hand_has_its_plan_in_memory(tmp_path, monkeypatch):
    plans, alive, count_slice = [], [], in_slices.count_slice

    def watched(plan, *rest):
        alive.append(sum(earlier() is not None for earlier in plans))
        plans.append(weakref.ref(plan.stored.plan))
        return count_slice(plan, *rest)

    monkeypatch.setattr(in_slices, "count_slice", watched)
    assert count(tmp_path) == COUNT
    assert len(alive) > 3
    assert not any(alive)


@pytest.mark.parametrize("error", [OutgrownError, MemoryError])
def test_slices_on_an_executor_are_cut_again_among_those_that_finish(monkeypatch, error):
    fitted, count_slice = [], in_slices.count_slice

    def outgrowing(plan, *rest):
        fitted.append(plan.memory(1) < 30 << 20)
        if plan.memory(1) >= 30 << 20:
            raise error
        return count_slice(plan, *rest)

    monkeypatch.setattr(in_slices, "count_slice", outgrowing)
    with ThreadPoolExecutor(2) as pool:
        assert count_tours(7, memory="130MiB", threads=2, executor=pool) == 165575218320
    assert set(fitted) == {False, True}


@pytest.fixture(params=["here", "on an executor"])
def executor(request):
    with ThreadPoolExecutor(1) as pool:
        yield None if request.param == "here" else pool


def test_a_slice_that_outgrows_and_cannot_be_cut_stops_the_count(monkeypatch, executor):
    monkeypatch.setattr("knights._sweep.estimate.LAYER_SLACK", 0.01)
    monkeypatch.setattr("knights._run.allowance.memory_in_use", lambda: 2**40)
    monkeypatch.setattr(Slicing, "can_cut", lambda *arguments: False)
    with pytest.raises(LimitError, match="outgrew"):
        count_tours((7, 8), "a1", memory="100MiB", threads=1, executor=executor)


def test_a_slice_that_outgrows_its_estimate_is_cut_again(monkeypatch, counted_slices, executor):
    monkeypatch.setattr("knights._sweep.estimate.LAYER_SLACK", 0.7)
    monkeypatch.setattr("knights._run.allowance.memory_in_use", lambda: 2**40)
    fractions = []
    options = {"memory": "130MiB", "threads": 1, "executor": executor}
    assert count_tours((7, 8), "a1", **options, progress=fractions.append) == 2886686152751
    assert counted_slices[0].seconds > counted_slices[1].seconds
    assert fractions == sorted(fractions)
    at_the_end = sum(fraction > 0.999 for fraction in fractions)
    # An executor reports only as each slice ends, and the count reports once more.
    assert at_the_end < len(fractions) / 10 if executor is None else at_the_end <= 2


class TestASecondSurvey:
    @pytest.fixture
    def slicing(self, monkeypatch):
        monkeypatch.setattr("knights._sweep.slicing.PLANNING_SHARE", math.inf)  # try every level
        graph = graph_for(BOARD, closed=True)
        return Slicing(halves_of(graph, next(iter(splits_of(graph)))))

    def bounds(self, slicing, share):
        return Bounds(1, math.inf, share * slicing.plan(slicing.halves.whole).seconds)

    @pytest.mark.parametrize("finished", [1, 2])
    def test_counts_each_cycle_once(self, slicing, finished):
        done = [it.piece for it in islice(slicing.slices(self.bounds(slicing, 0.9)), finished)]
        smaller = self.bounds(slicing, 0.5)
        assert slicing.survey(smaller)
        rest = [it.piece for it in slicing.slices(smaller, {piece.degrees for piece in done})]
        assert rest
        assert tours_in(slicing.halves, done + rest) == COUNT

    def test_keeps_the_levels_that_a_folder_has_recorded(self, slicing):
        recorded = slicing.settle()
        assert slicing.survey(self.bounds(slicing, 0.5))
        assert slicing.levels == recorded


@pytest.mark.usefixtures("small_slices")
class TestInAFolder:
    def test_only_unfinished_slices_are_counted_again(self, tmp_path, counted_slices):
        assert count(tmp_path / "whole") == COUNT
        slices = len(counted_slices)
        stop_after(tmp_path, 3)
        counted_slices.clear()
        assert count(tmp_path) == COUNT
        assert len(counted_slices) == slices - 3
        assert not list(tmp_path.glob("*.slice"))

    @pytest.mark.parametrize("seconds", [0.002, 0.004, math.inf])
    def test_it_resumes_with_slices_of_another_size(self, tmp_path, monkeypatch, seconds):
        stop_after(tmp_path, 3)
        monkeypatch.setattr(compiled, "SAVE_SECONDS", seconds)
        assert count(tmp_path) == COUNT

    def test_it_resumes_with_its_flip(self, tmp_path):
        stop_after(tmp_path, 3, board=(7, 5), closed=False)
        *_, flip = json.loads((tmp_path / "knights-count.json").read_text())["split"]
        assert flip
        assert count(tmp_path, (7, 5), closed=False) == 1245736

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


@pytest.mark.parametrize(
    ("name", "board", "ends", "expected"),
    [("mirrored", BOARD, {"closed": True}, COUNT), ("lopsided", (6, 7), {"start": "a1"}, 57968982)],
)
def test_stored_folders_of_version_2_go_on(tmp_path, monkeypatch, name, board, ends, expected):
    with zipfile.ZipFile(Path(__file__).parent / "data" / "work-folders-v2.zip") as archive:
        archive.extractall(tmp_path)
    stored = {path.read_text().split()[0] for path in (tmp_path / name).glob("*.slice")}
    counted = set()
    monkeypatch.setattr(WorkFolder, "save_slice", lambda self, degrees, _: counted.add(degrees))
    assert count_tours(board, **ends, workdir=tmp_path / name) == expected
    assert len(counted) > 1
    assert len(stored - counted) == 3


def test_killed_again_and_again(tmp_path):
    script = f"""
import os, pathlib, knights
from knights._sweep import compiled
compiled.SAVE_SECONDS, compiled.SHORTEST_SLICE, compiled.WASTEFUL = 0.1, 1, 100
folder = pathlib.Path({str(tmp_path)!r})
before = len(list(folder.glob("*.slice")))
def die(fraction):
    if len(list(folder.glob("*.slice"))) > before + 2:
        os._exit(9)
print(knights.count_tours((7, 8), closed=True, workdir=folder, threads=1, progress=die))
"""
    runs = []
    while len(runs) < 40 and (not runs or runs[-1].returncode == 9):
        runs.append(subprocess.run([sys.executable, "-c", script], capture_output=True, text=True))
    assert len(runs) > 1
    assert runs[-1].stdout == "34524432316\n"


class TestOnAnExecutor:
    def test_processes_need_no_folder(self):
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            assert count_tours((7, 8), closed=True, executor=pool) == 34524432316

    def test_a_bug_in_a_task_is_raised_as_itself(self, monkeypatch):
        monkeypatch.setattr(in_slices, "count_slice", lambda *arguments: 1 // 0)
        with ThreadPoolExecutor(2) as pool, pytest.raises(ZeroDivisionError):
            count_tours(BOARD, closed=True, executor=pool)

    def test_a_failed_executor_is_named(self):
        pool = ThreadPoolExecutor(2)
        pool.shutdown()
        with pytest.raises(LimitError, match="executor failed"):
            count_tours(BOARD, closed=True, executor=pool)
