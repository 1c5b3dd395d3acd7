"""The arena is where a sweep's memory is measured, with the gaps between its chunks."""

import pytest

from knights._sweep.arena import SMALL, Arena


def test_a_gap_counts_until_a_piece_fits_it():
    arena = Arena(5 * SMALL)
    pieces = [arena.blank(2 * SMALL), arena.blank(SMALL)]
    del pieces[0]
    with pytest.raises(MemoryError):
        arena.blank(3 * SMALL)
    pieces += [arena.blank(2 * SMALL), arena.blank(SMALL), arena.blank(SMALL)]
    with pytest.raises(MemoryError):
        arena.blank(SMALL)


def test_gaps_that_touch_become_one():
    arena = Arena(3 * SMALL)
    pieces = [arena.blank(SMALL) for _ in range(3)]
    for place in 0, 1, 0:
        del pieces[place]
    assert len(arena.blank(3 * SMALL)) == 3 * SMALL


def test_a_piece_lasts_as_long_as_any_view_of_it():
    arena = Arena()
    view = arena.copy(b"a" * SMALL)[8:]
    arena.copy(b"b" * SMALL)
    assert view == b"a" * (SMALL - 8)


def test_a_full_arena_uses_a_freed_piece_rather_than_touch_the_end_of_a_region():
    mebibyte, arena = 1 << 20, Arena()
    pieces = [arena.blank(3 * mebibyte) for _ in range(100)]
    arena.room = 300 * mebibyte
    del pieces[-1]
    assert len(arena.blank(mebibyte)) == mebibyte


def test_a_piece_larger_than_any_region_takes_the_room_of_empty_ones(monkeypatch):
    monkeypatch.setattr("knights._sweep.arena.REGION_BYTES", (4 * SMALL, 4 * SMALL))
    monkeypatch.setattr("knights._sweep.arena.HUGE_PAGE", 0)
    arena = Arena(12 * SMALL)
    kept, *pieces = (arena.copy(b"a" * SMALL) for _ in range(12))
    del pieces
    with pytest.raises(MemoryError):
        arena.blank(9 * SMALL)
    assert len(arena.blank(8 * SMALL)) == 8 * SMALL
    assert kept == b"a" * SMALL
