"""Sharing a work folder: its lock, and seeing the files that other machines write to it."""

import errno
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from knights._errors import InputError

# NFS remembers for up to a minute that a file was missing, unless it is mounted otherwise.
STALE_SECONDS = 65.0
_POLL_SECONDS = 0.1

_IN_USE = {errno.EACCES, errno.EAGAIN}
_NO_LOCKS = {errno.EINVAL, errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP}

# A POSIX lock belongs to a process. So forked workers cannot keep it after the run is killed,
# but it does not tell threads apart either.
_held: set[Path] = set()
_held_lock = threading.Lock()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a lock that the system lifts when its holder dies, however it dies."""
    busy = InputError(
        f"another count is using the work folder {path.parent}; wait for it, or stop it first"
    )
    path = path.resolve()
    with _held_lock:
        if path in _held:
            raise busy
        _held.add(path)
    try:
        with path.open("ab") as file:
            try:
                _lock(file.fileno())
            except OSError as error:
                if error.errno in _IN_USE:
                    raise busy from None
                if error.errno not in _NO_LOCKS:
                    raise
                warnings.warn(
                    f"the file system of the work folder {path.parent} has no locks "
                    f"({error.strerror}), so take care that no other count uses it meanwhile",
                    RuntimeWarning,
                    stacklevel=1,
                )
            yield
    finally:
        _held.discard(path)


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def is_there(path: Path) -> bool:
    """Whether a file exists, even if this machine remembers that it did not.

    Listing the folder asks the server afresh, and on NFS also ends that memory. Where it does
    not, this waits for a file that is listed to show itself.
    """
    give_up = time.monotonic() + STALE_SECONDS
    while not path.exists():
        try:
            if path not in path.parent.iterdir() or time.monotonic() > give_up:
                return False
        except (FileNotFoundError, NotADirectoryError):
            return False
        if path.is_symlink():  # whose target is missing
            return False
        time.sleep(_POLL_SECONDS)
    return True
