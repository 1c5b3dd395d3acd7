"""Work folders that hold layers. Those that hold slices are in test_slices.py."""

import errno
import json
import random
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import pytest

import splitting
from knights import InputError, LimitError, count_table, count_tours
from knights._sweep import files, halves

BOARD, COUNT = (6, 9), 3374967940  # closed: OEIS A175881
MANIFEST = "knights-count.json"
LAYER = 18  # has several chunks


class Stop(Exception):
    pass


@pytest.fixture(autouse=True)
def small_chunks_on_disk(monkeypatch):
    splitting.in_halves(monkeypatch)
    splitting.keep_layers_on_disk(monkeypatch, chunk_cost=100_000)


def count(folder, **options):
    return count_tours(BOARD, closed=True, workdir=folder, **options)


class Place(NamedTuple):
    layer: int
    first: int
    stop: int


def place_of(path):
    return Place(*map(int, path.stem.split("-")[1:]))


def chunks_by_layer(folder):
    layers = {}
    for path in sorted(folder.glob("*.chunk"), key=place_of):
        layers.setdefault(place_of(path).layer, []).append(path)
    return layers


def stop_within_a_layer(folder):
    """Returns the files of a whole layer, and the few that were made of the next."""

    def watch(fraction):
        if len(chunks_by_layer(folder).get(LAYER, ())) >= 2:
            raise Stop

    with ThreadPoolExecutor(1) as pool, pytest.raises(Stop):
        count(folder, threads=1, executor=pool, progress=watch)
    layers = chunks_by_layer(folder)
    assert list(layers) == [LAYER - 1, LAYER]
    for path in layers[LAYER][2:]:
        path.unlink()
    return layers[LAYER - 1], layers[LAYER][:2]


def record_saved_chunks(monkeypatch):
    saved, save = [], files.FileStore.save

    def recording_save(store, chunk, *rest):
        saved.append(place_of(store._path(chunk)))
        save(store, chunk, *rest)

    monkeypatch.setattr(files.FileStore, "save", recording_save)
    return saved


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[-9] ^= 1
    path.write_bytes(data)


DAMAGES = {
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:-8]),
    "emptied": lambda path: path.write_bytes(b""),
    "flipped": flip_a_bit,
    "deleted": Path.unlink,
}


@pytest.mark.kernel
def test_a_finished_folder_keeps_only_its_answer(tmp_path, monkeypatch):
    folder = tmp_path / "new" / "folder"
    assert count(folder) == COUNT
    assert sorted(contents(folder)) == [MANIFEST, "knights-count.lock"]
    monkeypatch.delattr(halves.Halves, "__init__")
    assert count(str(folder), memory=1) == COUNT


@pytest.mark.kernel
def test_long_counts_survive_the_disk(tmp_path):
    expected = count_tours((3, 200), backend="python")
    assert count_tours((3, 200), workdir=tmp_path) == expected > 2**200


def test_no_tours_and_tables(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("knights._ask.count.find_obstacle", lambda problem: None)
        for _ in range(2):
            assert count_tours(5, closed=True, workdir=tmp_path / "none") == 0
    assert count_table(5, workdir=tmp_path / "table").sum() == 1728


def test_resuming_goes_on_from_the_last_chunk(tmp_path, monkeypatch):
    _, made = stop_within_a_layer(tmp_path)
    saved = record_saved_chunks(monkeypatch)
    assert count(tmp_path, threads=5, memory="1GB") == COUNT
    assert min(saved).layer == LAYER
    assert min(saved).first == int(made[-1].stem.split("-")[-1])


@pytest.mark.parametrize("memory", ["60MiB", "1GB"])
@pytest.mark.parametrize("seed", range(3))
def test_resuming_with_other_allowances_and_executors(tmp_path, seed, memory):
    chance, stops = random.Random(seed), 0

    def stop_now_and_then(fraction):
        if chance.random() < 0.1:
            raise Stop

    with ThreadPoolExecutor(2) as pool:
        while True:
            options = chance.choice([{"memory": memory}, {"threads": 3}, {"executor": pool}])
            try:
                assert count(tmp_path, progress=stop_now_and_then, **options) == COUNT
                break
            except Stop:
                stops += 1
    assert stops


def test_a_folder_keeps_its_cuts_when_the_tuning_changes(tmp_path, monkeypatch):
    stop_within_a_layer(tmp_path)
    splitting.keep_layers_on_disk(monkeypatch, chunk_cost=7777)
    saved = record_saved_chunks(monkeypatch)
    assert count(tmp_path) == COUNT
    assert min(saved).layer == LAYER


def test_killed_again_and_again(tmp_path):
    script = f"""
import os, knights, pytest, splitting
splitting.keep_layers_on_disk(pytest.MonkeyPatch(), chunk_cost=100_000, every=2)
def die(fraction, calls=[]):
    calls.append(fraction)
    if len(calls) == 25:
        os._exit(9)
print(knights.count_tours({BOARD}, closed=True, workdir={str(tmp_path)!r}, progress=die))
"""
    runs, command = [], [sys.executable, "-c", script]
    while len(runs) < 40 and (not runs or runs[-1].returncode == 9):
        runs.append(subprocess.run(command, capture_output=True, cwd=Path(__file__).parent))
    assert len(runs) > 2
    assert int(runs[-1].stdout) == COUNT


@pytest.mark.parametrize("seed", range(3))
def test_resuming_when_other_layers_stay_in_memory(tmp_path, seed, monkeypatch):
    """From a corner there is no mirror, so the folder has layers of both halves."""
    chance, count, stops = random.Random(seed), None, 0

    def stop_now_and_then(fraction):
        if chance.random() < 0.06:
            raise Stop

    while count is None:
        splitting.keep_layers_on_disk(monkeypatch, 20_000, every=chance.choice([1, 2, 7, 99]))
        try:
            count = count_tours((6, 7), "a1", workdir=tmp_path, progress=stop_now_and_then)
        except Stop:
            stops += 1
            assert len(chunks_by_layer(tmp_path)) <= 5
    assert (count, stops > 0) == (57968982, True)


def test_only_what_does_not_fit_goes_to_the_disk(tmp_path, monkeypatch):
    monkeypatch.undo()
    monkeypatch.setattr("knights._sweep.routes.can_spill", lambda settings: False)  # as quick here
    saved = record_saved_chunks(monkeypatch)
    count = count_tours((6, 19), closed=True, workdir=tmp_path, memory="64MiB", threads=1)
    assert count == 4314151246752166099728445868  # OEIS A175881
    assert 3 < len({place.layer for place in saved}) < 6 * 19 / 3


def test_a_long_board_that_fits_still_saves_a_layer_now_and_then(tmp_path, monkeypatch):
    monkeypatch.undo()
    monkeypatch.setattr("knights._sweep.routes.SAVE_SECONDS", 0)
    monkeypatch.setattr("knights._sweep.routes.SHORTEST_SLICE", 0)
    saved = record_saved_chunks(monkeypatch)
    assert count_tours((3, 400), workdir=tmp_path) == count_tours((3, 400))
    assert 10 < len({place.layer for place in saved}) < 30


@pytest.mark.parametrize("damage", DAMAGES)
class TestDamage:
    def test_is_mended_while_the_sources_remain(self, tmp_path, damage):
        _, made = stop_within_a_layer(tmp_path)
        DAMAGES[damage](made[0])
        assert count(tmp_path) == COUNT

    def test_is_otherwise_named(self, tmp_path, damage):
        sources, _ = stop_within_a_layer(tmp_path)
        intact = sources[-1].read_bytes()
        DAMAGES[damage](sources[-1])
        with pytest.raises(InputError, match=f"{sources[-1].name} is missing or damaged.*again"):
            count(tmp_path)
        sources[-1].write_bytes(intact)
        assert count(tmp_path) == COUNT

    def test_to_the_manifest(self, tmp_path, damage):
        stop_within_a_layer(tmp_path)
        DAMAGES[damage](tmp_path / MANIFEST)
        with pytest.raises(InputError, match=f"{MANIFEST} is (damaged|gone)"):
            count(tmp_path)


def test_a_chunk_under_another_name_is_not_trusted(tmp_path):
    _, made = stop_within_a_layer(tmp_path)
    made[1].write_bytes(made[0].read_bytes())
    assert count(tmp_path) == COUNT


def test_an_edited_answer_is_not_trusted(tmp_path):
    count(tmp_path)
    manifest = tmp_path / MANIFEST
    manifest.write_text(manifest.read_text().replace(hex(COUNT), hex(COUNT + 1)))
    with pytest.raises(InputError, match="damaged"):
        count(tmp_path)


def test_a_full_disk(tmp_path, monkeypatch):
    def fail(path, target):
        raise OSError(errno.ENOSPC, "No space left on device")

    stop_within_a_layer(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", fail)
        with pytest.raises(LimitError, match=r"is full.*run the same count"):
            count(tmp_path)
    assert not list(tmp_path.glob("*.partial"))
    assert count(tmp_path) == COUNT


def test_a_small_disk_is_refused_beforehand(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=1000))
    with pytest.raises(LimitError, match=r"MiB of disk, but .* has room for"):
        count(tmp_path)


@pytest.mark.parametrize("other", [{"board": (6, 8), "closed": True}, {"board": BOARD}])
def test_a_folder_of_another_problem_is_left_alone(tmp_path, other):
    stop_within_a_layer(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="another count, of the closed tours of 6x9"):
        count_tours(**other, workdir=tmp_path)
    assert contents(tmp_path) == before


def test_tables_and_counts_do_not_share_a_folder(tmp_path):
    count_table(5, workdir=tmp_path / "table")
    count_tours(5, workdir=tmp_path / "count")
    for call, board, name in [
        (count_tours, 5, "table"),
        (count_table, 6, "table"),
        (count_table, 5, "count"),
    ]:
        with pytest.raises(InputError, match="belongs to another count"):
            call(board, workdir=tmp_path / name)


def test_a_folder_that_vanishes(tmp_path):
    folder = tmp_path / "work"
    with pytest.raises(InputError, match="has gone"):
        count(folder, progress=lambda fraction: shutil.rmtree(folder, ignore_errors=True))


def test_a_failed_executor_says_how_to_go_on(tmp_path):
    with ThreadPoolExecutor(2) as pool, pytest.raises(LimitError, match="run the same count"):
        count(tmp_path, executor=pool, progress=lambda done: done > 0.5 and pool.shutdown())
    assert count(tmp_path) == COUNT


def test_a_folder_in_use_is_refused(tmp_path, cli):
    refusals = []

    def intrude(fraction):
        if not refusals:
            with pytest.raises(InputError, match="another count is using"):
                count(tmp_path)
            refusals.append(cli("count", "6x9", "--closed", "--workdir", tmp_path))

    assert count(tmp_path, progress=intrude) == COUNT
    assert refusals[0].returncode == 2
    assert "another count is using" in refusals[0].stderr


def test_other_files_are_never_touched(tmp_path):
    names = ["notes.txt", "knights-1.chunk", "knights-mine.partial", "1-0-1.chunk"]
    for name in names:
        (tmp_path / name).write_text(name)
    assert count(tmp_path) == COUNT
    assert [(tmp_path / name).read_text() for name in names] == names


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"cannot use .* as a work folder"):
        count(tmp_path / "file")


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / MANIFEST).write_text(json.dumps({"version": 4, "checksum": ""}))
    with pytest.raises(InputError, match=r"format version 4.*upgrade"):
        count(tmp_path)


def test_on_processes(tmp_path):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        assert count(tmp_path, executor=pool) == COUNT
