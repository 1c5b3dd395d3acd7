"""Work folders that hold layers. Those that hold slices are in test_slices.py."""

import errno
import json
import random
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from types import SimpleNamespace

import pytest

from knights import Board, InputError, LimitError, count_table, count_tours
from knights._sweep import files, plan

BOARD, COUNT = (6, 9), 3374967940  # closed: OEIS A175881
MANIFEST = "knights-count.json"


class Stop(Exception):
    pass


@pytest.fixture(autouse=True)
def small_chunks_on_disk(monkeypatch, no_slices):
    monkeypatch.setattr(plan, "CUTTING", plan.CUTTING._replace(chunk_cost=100_000))


def count(folder, **options):
    return count_tours(BOARD, closed=True, workdir=folder, **options)


def chunks_by_layer(folder):
    layers = {}
    for path, chunk in sorted(files.chunk_files(folder), key=lambda pair: pair[1]):
        layers.setdefault(chunk.layer, []).append(path)
    return layers


def stop_within_a_layer(folder):
    """Returns the files of a whole layer, and the few that were made of the next."""

    def watch(fraction):
        if len(chunks_by_layer(folder).get(27, ())) >= 2:
            raise Stop

    with ThreadPoolExecutor(1) as pool, pytest.raises(Stop):
        count(folder, threads=1, executor=pool, progress=watch)
    layers = chunks_by_layer(folder)
    assert list(layers) == [26, 27]
    for path in layers[27][2:]:
        path.unlink()
    return layers[26], layers[27][:2]


def record_saved_chunks(monkeypatch):
    saved, save = [], files.FileStore.save

    def recording_save(store, chunk, data, arena):
        saved.append(chunk)
        save(store, chunk, data, arena)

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
    monkeypatch.delattr(plan.Plan, "__init__")
    assert count(str(folder), memory=1) == COUNT


@pytest.mark.kernel
def test_long_counts_survive_the_disk(tmp_path):
    expected = count_tours((3, 200), backend="python")
    assert count_tours((3, 200), workdir=tmp_path) == expected > 2**200


def test_no_tours_and_tables(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("knights._count.method.find_obstacle", lambda problem: None)
        for _ in range(2):
            assert count_tours(5, closed=True, workdir=tmp_path / "none") == 0
    assert count_table(5, workdir=tmp_path / "table").sum() == 1728


def test_resuming_goes_on_from_the_last_chunk(tmp_path, monkeypatch):
    _, made = stop_within_a_layer(tmp_path)
    saved = record_saved_chunks(monkeypatch)
    assert count(tmp_path, threads=5, memory="1GB") == COUNT
    assert min(saved).layer == 27
    assert min(saved).first == int(made[-1].stem.split("-")[-1])


@pytest.mark.parametrize("memory", ["5MB", "7MB", "1GB"])
@pytest.mark.parametrize("seed", range(3))
def test_resuming_with_other_allowances_and_executors(tmp_path, seed, memory):
    chance, stops = random.Random(seed), 0

    def stop_now_and_then(fraction):
        if chance.random() < 0.01:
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
    monkeypatch.setattr(plan, "CUTTING", plan.Cutting(7777, 5, 3))
    saved = record_saved_chunks(monkeypatch)
    assert count(tmp_path) == COUNT
    assert min(saved).layer == 27


def test_killed_again_and_again(tmp_path):
    script = f"""
import os, knights, knights._sweep.slicing
knights._sweep.slicing.Slicing.survey = lambda *arguments: None
def die(fraction, calls=[]):
    calls.append(fraction)
    if len(calls) == 120:
        os._exit(9)
print(knights.count_tours((7, 8), closed=True, workdir={str(tmp_path)!r}, progress=die))
"""
    runs = []
    while len(runs) < 40 and (not runs or runs[-1].returncode == 9):
        runs.append(subprocess.run([sys.executable, "-c", script], capture_output=True, text=True))
    assert len(runs) > 2
    assert runs[-1].stdout == "34524432316\n"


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
    (tmp_path / MANIFEST).write_text(json.dumps({"version": 3, "checksum": ""}))
    with pytest.raises(InputError, match=r"format version 3.*upgrade"):
        count(tmp_path)


def test_on_processes(tmp_path):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        assert count(tmp_path, executor=pool) == COUNT


@pytest.fixture
def released(tmp_path):
    """Holds work folders that were written in version 1 of the format."""
    with zipfile.ZipFile(Path(__file__).parent / "data" / "work-folders-v1.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("name", "board", "start", "next_pattern", "expected"),
    [
        ("listed", Board(7, 8), (0, 0), 4204, 2886686152751),
        ("long", Board(3, 60, holes=["a1"]), None, 0, 9504472038662203251016985316708),
    ],
)
def test_released_folders_go_on_where_they_stopped(
    released, name, board, start, next_pattern, expected, monkeypatch
):
    last_stored = max(chunk for _, chunk in files.chunk_files(released / name))
    saved = record_saved_chunks(monkeypatch)
    assert count_tours(board, start, workdir=released / name) == expected
    assert min(saved) > last_stored
    assert min(saved).first == next_pattern


def test_a_released_folder_gives_its_answer_without_counting(released, monkeypatch):
    monkeypatch.delattr(plan.Plan, "__init__")
    assert count_tours(6, closed=True, workdir=released / "finished") == 9862
