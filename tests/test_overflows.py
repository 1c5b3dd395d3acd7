"""Whatever outgrows its memory is cut, and goes on. Here chunks are refused room at random."""

import gc
import random
import time
import weakref
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

import pytest

import splitting
from knights import Board, LimitError, count_moves, count_tours, iter_tours, sample_tours
from knights._run.lottery import Lottery
from knights._sweep import sampling, slices
from knights._sweep.arena import Arena

PROBLEMS = [
    ({"board": (6, 7)}, 779938932),  # OEIS A306281
    ({"board": (6, 7), "start": "a1"}, 57968982),
    ({"board": (7, 6), "closed": True}, 1067638),  # A175881
]


@pytest.fixture(autouse=True)
def always_a_smaller_way(monkeypatch):
    """The slices of boards so small take nearly as much as the whole, in the estimate."""
    uncut, staged = slices.Slicer._uncut, slices.Slicer.stage

    def halved_by_each_level(slicer, node, memory):
        fixed = len(node.piece.degrees.replace("x", ""))
        return uncut(slicer, node, memory)._replace(memory=2.0 ** (24 - fixed))

    def with_forks_that_just_fit(slicer, node, bounds):
        stage = staged(slicer, node, bounds)
        return stage._replace(memory=bounds.memory) if stage.parts else stage

    splitting.in_halves(monkeypatch)
    monkeypatch.setattr(slices.Slicer, "_uncut", halved_by_each_level)
    monkeypatch.setattr(slices.Slicer, "stage", with_forks_that_just_fit)


def overflow_at_random(monkeypatch, seed):
    chance = random.Random(seed)
    numbers = list(accumulate(chance.randint(1, most) for most in (10, 15, 15)))
    splitting.with_random_forks(monkeypatch, seed)
    return splitting.outgrowing(monkeypatch, numbers), numbers[-1]


@pytest.mark.parametrize("way", ["here", "in a folder", "on an executor"])
@pytest.mark.parametrize("seed", range(len(PROBLEMS)))
def test_counts(seed, way, monkeypatch, tmp_path):
    (problem, expected), fractions = PROBLEMS[seed], []
    asked, last = overflow_at_random(monkeypatch, f"{seed} {way}")
    with ThreadPoolExecutor(1) as pool:
        options = {"in a folder": {"workdir": tmp_path}, "on an executor": {"executor": pool}}
        count = count_tours(**problem, **options.get(way, {}), progress=fractions.append)
    assert count == expected
    assert len(asked) >= last or way == "in a folder"
    assert fractions == sorted(fractions)
    assert sum(fraction > 0.999 for fraction in fractions) <= 3 + len(fractions) / 10


@pytest.mark.parametrize("seed", range(3))
def test_layers_that_were_to_stay_in_memory_go_to_the_disk(seed, monkeypatch, tmp_path):
    stored = splitting.files.Shelving.stored
    splitting.keep_layers_on_disk(monkeypatch)
    monkeypatch.setattr(splitting.files.Shelving, "stored", stored)
    asked = splitting.outgrowing(monkeypatch, {10 + seed, 20})
    assert count_tours(**PROBLEMS[seed][0], workdir=tmp_path, threads=1) == PROBLEMS[seed][1]
    assert len(asked) > 20


@pytest.mark.parametrize("seed", range(3))
def test_moves(seed, monkeypatch):
    problem = [{"board": (5, 6)}, {"board": (5, 6), "start": "a1"}, {"board": 6, "closed": True}][
        seed
    ]
    expected = count_moves(**problem, method="backtrack")
    asked, last = overflow_at_random(monkeypatch, seed)
    assert count_moves(**problem, method="sweep") == expected
    assert len(asked) > last


@pytest.mark.parametrize("seed", range(3))
def test_every_tour_still_has_equally_many_tickets(seed, monkeypatch):
    problem = (
        {"board": Board(4, leaper="king"), "closed": True}
        if seed
        else {"board": (5, 6), "start": "a1"}
    )
    monkeypatch.setattr(Lottery, "draw", lambda self, total: list(range(total)))
    asked, last = overflow_at_random(monkeypatch, seed)
    drawn = Counter(sample_tours(**problem, method="sweep", threads=1))
    assert set(drawn) == set(iter_tours(**problem))
    assert len(set(drawn.values())) == 1
    assert len(asked) > last


@pytest.mark.parametrize("levels", [0, 2])
@pytest.mark.parametrize("number", [5, 30, 45])
def test_a_seed_repeats_a_sample_whether_or_not_its_threads_overflow(number, levels, monkeypatch):
    splitting.in_slices(monkeypatch, levels)
    expected = sample_tours((6, 7), "a1", count=30, seed=1, threads=2)
    asked = splitting.outgrowing(monkeypatch, {number})
    assert sample_tours((6, 7), "a1", count=30, seed=1, threads=2) == expected
    assert len(asked) > number


def test_tickets_stand_when_their_slice_is_cut(monkeypatch):
    draws, draw, sweep = [], Lottery.draw, sampling.draw_from_slice

    def outgrowing_at_the_end(halves, leaf, *rest):
        drawn = sweep(halves, leaf, *rest)
        if leaf.node.piece == halves.whole:
            raise MemoryError
        return drawn

    monkeypatch.setattr(Lottery, "draw", lambda *it: draws.append(it[1]) or draw(*it))
    monkeypatch.setattr(sampling, "draw_from_slice", outgrowing_at_the_end)
    assert len(sample_tours((6, 7), "a1", count=30)) == 30
    assert len(draws) == 1


@pytest.mark.parametrize("call", [count_tours, count_moves, sample_tours])
def test_what_has_outgrown_its_room_leaves_it_free(call, monkeypatch):
    """It must not wait for the garbage collector, or the slices after it would outgrow it too."""
    pieces, blank, smaller, left = [], Arena.blank, slices.Slicer.smaller, []

    def watched(arena, size):
        pieces.append(weakref.ref((piece := blank(arena, size)).obj))
        return piece

    def looking(*arguments):
        for _ in range(100):  # The threads may still have to drop the calls that were withdrawn.
            if any(piece() is not None for piece in pieces):
                time.sleep(0.01)
        left.append(sum(piece() is not None for piece in pieces))
        return smaller(*arguments)

    monkeypatch.setattr("knights._sweep.arena.SMALL", 1)
    monkeypatch.setattr("knights._sweep.advance.SHARED_SECONDS", 1e-4)
    monkeypatch.setattr(Arena, "blank", watched)
    monkeypatch.setattr(slices.Slicer, "smaller", looking)
    splitting.outgrowing(monkeypatch, {40, 50} if call is sample_tours else {40})
    gc.disable()
    try:
        call((6, 7), "a1", threads=2, memory="1GiB")
    finally:
        gc.enable()
    assert left
    assert pieces
    assert not any(left)


@pytest.mark.parametrize("call", [count_tours, count_moves, sample_tours])
def test_what_cannot_be_cut_small_enough_stops(call, monkeypatch):
    splitting.outgrowing(monkeypatch, range(10**9))
    with pytest.raises(LimitError, match="outgrew"):
        call(5, method="sweep")


def test_a_worker_that_cannot_cut_its_task_small_enough_stops_the_count(monkeypatch):
    splitting.outgrowing(monkeypatch, range(10**9))
    with ThreadPoolExecutor(1) as pool, pytest.raises(LimitError, match="outgrew"):
        count_tours(5, executor=pool)
