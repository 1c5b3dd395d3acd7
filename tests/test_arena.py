"""The gaps between chunks count towards a sweep's memory."""

import pytest

from knights._sweep.arena import SMALL, Arena
from knights._sweep.plan import Chunk, Task
from knights._sweep.store import MemoryStore


def test_a_gap_is_idle_until_a_piece_fits_it():
    arena = Arena()
    pieces = [arena.blank(2 * SMALL), arena.blank(SMALL)]
    assert arena.idle == 0
    del pieces[0]
    pieces.append(arena.blank(3 * SMALL))
    assert arena.idle == 2 * SMALL
    pieces.append(arena.blank(SMALL))
    assert arena.idle == SMALL
    pieces.clear()
    pieces.append(arena.blank(7 * SMALL))
    assert arena.idle == 0


@pytest.mark.parametrize(("freed", "overflows"), [(SMALL, False), (4 * SMALL, True)])
def test_a_store_overflows_if_its_arena_does(freed, overflows):
    arena, calls = Arena(), []
    arena.blank(freed)
    store, task = MemoryStore(3 * SMALL, lambda: calls.append(1)), Task(Chunk(1, 0, 1), ())
    with store.during_pass(0, 1, [task]):
        store.save(task.target, bytes(SMALL), arena)
        store.finish(task)
    assert bool(calls) == overflows
