"""Forks that wait on the disk, and layers that spill to it."""

import errno
import itertools
import shutil
import tempfile

import pytest

import splitting
from knights import Board, InputError, LimitError, count_tours
from knights._sweep import routes, spilling
from knights._sweep.arena import Arena
from splitting import graph_for, splits_of

PROBLEMS = [
    (Board(5, 7), {}, 1245736),  # with a mirror and a flip
    (Board(6), {"closed": True}, 9862),
    (Board(5, 6), {"start": "a1"}, 4542),  # with neither
    (Board(6), {}, 6637920),
]


class Stop(Exception):
    pass


@pytest.fixture
def files(monkeypatch):
    """Those that a count opens for its chunks."""
    opened, temporary = [], tempfile.TemporaryFile

    def recording(**options):
        opened.append(temporary(**options))
        return opened[-1]

    monkeypatch.setattr(tempfile, "TemporaryFile", recording)
    return opened


@pytest.fixture
def forks_on_disk(monkeypatch):
    splitting.in_slices(monkeypatch, 4)
    splitting.keep_forks_on_disk(monkeypatch, 0)


def count(folder, **options):
    return count_tours(6, closed=True, workdir=folder, **options)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("board", "ends", "expected"), PROBLEMS, ids=str)
def test_each_side_may_fork_anywhere(board, ends, expected, seed, files, monkeypatch, tmp_path):
    splitting.in_slices(monkeypatch, 4)
    splitting.keep_forks_on_disk(monkeypatch, seed)
    if seed:
        graph = graph_for(board, **ends)
        lopsided = next(split for split in splits_of(graph) if split.image is None)
        splitting.across(monkeypatch, lopsided.with_earlier_edges(graph))
    assert count_tours(board, **ends, workdir=tmp_path) == expected
    assert files
    assert all(file.closed for file in files)
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".lock"}


@pytest.mark.usefixtures("forks_on_disk")
def test_zones_have_forks_on_disk_too(files, monkeypatch, tmp_path):
    splitting.in_zones(monkeypatch)
    assert count_tours((5, 6), workdir=tmp_path) == 37568
    assert files
    assert any(tmp_path.glob("ends-*"))


@pytest.mark.usefixtures("forks_on_disk")
def test_a_layer_that_outgrows_the_memory_spills_and_no_slice_is_cut(files, monkeypatch, tmp_path):
    splitting.in_small_chunks(monkeypatch, 2000)
    counted = splitting.counted_slices(monkeypatch)
    assert count(tmp_path / "roomy") == 9862
    pieces, forks = [node.piece for node in counted], len(files)

    is_full = itertools.cycle([False, False, True])
    monkeypatch.setattr(Arena, "used", property(lambda arena: next(is_full) * arena.room))
    asked = splitting.outgrowing(monkeypatch, range(0, 10**6, 7))
    assert count(tmp_path / "cramped") == 9862
    assert [node.piece for node in counted] == 2 * pieces
    assert len(files) > 3 * forks
    assert len(asked) > 7


@pytest.mark.usefixtures("forks_on_disk")
def test_a_count_that_is_stopped_goes_on_from_its_slices(monkeypatch, tmp_path):
    def watch(fraction):
        if len(list(tmp_path.glob("*.slice"))) >= 3:
            raise Stop

    with pytest.raises(Stop):
        count(tmp_path, progress=watch)
    done = {path.stem.removeprefix("knights-") for path in tmp_path.glob("*.slice")}
    counted = splitting.counted_slices(monkeypatch)
    assert count(tmp_path) == 9862
    assert counted
    assert done.isdisjoint(node.piece.degrees for node in counted)


@pytest.mark.usefixtures("forks_on_disk")
def test_a_chunk_that_the_disk_has_changed_is_never_counted(files, monkeypatch, tmp_path):
    def damage(fraction):
        for file in files:
            if not file.closed:
                file.seek(0)
                file.write(b"\xff")

    splitting.in_small_chunks(monkeypatch, 2000)
    with pytest.raises(InputError, match="gave back other data"):
        count(tmp_path, threads=1, progress=damage)


@pytest.mark.usefixtures("forks_on_disk")
def test_a_full_disk_is_named(monkeypatch, tmp_path):
    def refusing(**options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", refusing)
    with pytest.raises(LimitError, match="is full"):
        count(tmp_path)


def test_forks_never_take_the_last_of_the_disk(files, monkeypatch, tmp_path):
    """It fills once the count has begun, which then goes on in memory."""
    usage, tried, save = shutil.disk_usage(tmp_path), [], spilling.SpillingStore.save

    def saving(*arguments):
        tried.append(True)
        monkeypatch.setattr(
            shutil, "disk_usage", lambda path: usage._replace(free=usage.free // 50)
        )
        save(*arguments)

    splitting.in_slices(monkeypatch, 4)
    monkeypatch.setattr(routes.Router, "_is_thrifty", lambda router, route: False)
    monkeypatch.setattr(routes.Router, "_rank", lambda router, route: -bool(route.forecast.disk))
    monkeypatch.setattr(spilling, "_turns_to_fork", lambda outline, *_: len(outline.bytes) // 2)
    monkeypatch.setattr(spilling.SpillingStore, "save", saving)
    assert count(tmp_path) == 9862
    assert tried
    assert not files
