"""Work folders that were stopped part of the way, in each version of the format, go on from there.

The archives were written by the release that had that version, and must never change.
"""

import zipfile
from pathlib import Path

import pytest

import splitting
from knights import Board, count_table, count_tours
from knights._sweep import halves
from test_workdir import place_of, record_saved_chunks

V1, V2, V3 = (f"work-folders-v{version}.zip" for version in (1, 2, 3))
RELEASE_2 = "release-2/stopped-folders.zip"
HOLED = Board(3, 60, holes=["a1"])


@pytest.fixture
def stored(tmp_path):
    def unpack(archive, name):
        with zipfile.ZipFile(Path(__file__).parent / "data" / archive) as folders:
            folders.extractall(tmp_path)
        return tmp_path / name

    return unpack


@pytest.mark.parametrize(
    ("archive", "name", "board", "wishes", "expected"),
    [
        (V1, "listed", (7, 8), {"start": "a7"}, 2886686152751),
        (V1, "long", HOLED, {}, 9504472038662203251016985316708),
        # Up to four layers were made in one pass, and only the last was stored.
        (RELEASE_2, "first-pass", (5, 10), {"start": "a1"}, 1427053294),
        (RELEASE_2, "pass", (5, 10), {"closed": True}, 13311268),
        (RELEASE_2, "long-pass", HOLED, {"start": "b3"}, 631469422445718189344882750156),
        (V3, "top", (5, 10), {"closed": True}, 13311268),
        (V3, "bottom", (5, 10), {"start": "a1"}, 1427053294),
    ],
)
def test_layers(stored, archive, name, board, wishes, expected, monkeypatch):
    folder = stored(archive, name)
    places = sorted(map(place_of, folder.glob("*.chunk")))
    saved, loaded, read = record_saved_chunks(monkeypatch), set(), Path.open
    monkeypatch.setattr(
        Path, "open", lambda path, *it, **more: loaded.add(path) or read(path, *it, **more)
    )
    assert count_tours(board, **wishes, workdir=folder) == expected
    assert not set(saved) & set(places)
    assert places[-1] in {place_of(path) for path in loaded if path.suffix == ".chunk"}
    assert name == "first-pass" or min(saved).layer > places[0].layer


@pytest.mark.parametrize("name", ["first-pass", "pass"])
def test_a_pass_that_is_finished_layer_by_layer(stored, name, no_slices):
    wishes, expected = (
        ({"closed": True}, 13311268) if name == "pass" else ({"start": "a1"}, 1427053294)
    )
    assert count_tours((5, 10), **wishes, workdir=stored(RELEASE_2, name)) == expected


@pytest.mark.parametrize(
    ("archive", "name", "call", "board", "wishes", "expected"),
    [
        (V2, "mirrored", count_tours, (6, 8), {"closed": True}, 55488142),
        (V2, "lopsided", count_tours, (6, 7), {"start": "a1"}, 57968982),
        (RELEASE_2, "slices", count_tours, 7, {}, 165575218320),
        (RELEASE_2, "table", lambda *it, **more: count_table(*it, **more).sum(), 6, {}, 6637920),
        (
            RELEASE_2,
            "symmetric",
            count_tours,
            (7, 10),
            {"closed": True, "symmetry": "half-turn"},
            19676804,
        ),
        (V3, "slices", count_tours, (7, 5), {}, 1245736),
    ],
)
def test_slices(stored, archive, name, call, board, wishes, expected, monkeypatch):
    folder = stored(archive, name)
    done = {path.read_text().split()[0] for path in folder.rglob("*.slice")}
    counted = splitting.counted_slices(monkeypatch)
    assert call(board, **wishes, workdir=folder) == expected
    assert len(counted) > 1 < len(done)
    assert not done & {node.piece.degrees for node in counted}


def test_an_answer_is_given_without_counting(stored, monkeypatch):
    monkeypatch.delattr(halves.Halves, "__init__")
    assert count_tours(6, closed=True, workdir=stored(V1, "finished")) == 9862
