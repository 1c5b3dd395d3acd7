"""Work folders on the shared file systems of clusters, whose faults are imitated here."""

import errno
import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from knights import InputError, count_tours
from knights._sweep import files


def count(folder, **options):
    return count_tours(6, closed=True, workdir=folder, **options)


def refuse_locks(monkeypatch, code):
    def refuse(descriptor, operation):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_folder_without_locks_is_used_with_a_warning(tmp_path, monkeypatch, code):
    refuse_locks(monkeypatch, code)
    with pytest.warns(RuntimeWarning, match="has no locks.*no other count"):
        assert count(tmp_path) == 9862


def test_another_failure_to_lock_is_named(tmp_path, monkeypatch):
    refuse_locks(monkeypatch, errno.EIO)
    with pytest.raises(InputError, match=f"cannot use .*{os.strerror(errno.EIO)}"):
        count(tmp_path)


def hide_files(monkeypatch, folder, listings):
    """Each file in the folder seems to be missing until that many listings have shown it."""
    shown = Counter()
    iterdir = Path.iterdir

    def listing(path):
        paths = list(iterdir(path))
        shown.update(paths)
        return iter(paths)

    def is_hidden(path):
        return path.parent == folder and shown[path] < listings

    def open_unless_hidden(path, mode="r", *arguments, open=Path.open, **options):
        if "r" in mode and is_hidden(path):
            raise FileNotFoundError(errno.ENOENT, "No such file or directory")
        return open(path, mode, *arguments, **options)

    monkeypatch.setattr(files, "_POLL_SECONDS", 0)
    monkeypatch.setattr(Path, "iterdir", listing)
    monkeypatch.setattr(Path, "open", open_unless_hidden)
    exists = Path.exists
    monkeypatch.setattr(Path, "exists", lambda path: not is_hidden(path) and exists(path))


@pytest.mark.parametrize("listings", [1, 3])
def test_files_that_seem_missing_are_looked_for_again(tmp_path, monkeypatch, listings):
    hide_files(monkeypatch, tmp_path, listings)
    with ThreadPoolExecutor(1) as pool:
        assert count(tmp_path, executor=pool) == 9862


def test_a_listed_file_that_never_appears_is_missing(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    hide_files(monkeypatch, tmp_path, float("inf"))
    monkeypatch.setattr(files, "STALE_SECONDS", 0.01)
    assert not files.is_there(tmp_path / "file")
