"""Connects a command to a Dask cluster, and says when its workers or its scheduler have gone."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from knights._cli.output import remark
from knights._errors import InputError, LimitError

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 10
CLOSE_SECONDS = 1
POLL_SECONDS = 1.0


@contextmanager
def connected(address: str, seconds_left: float) -> Iterator[object]:
    """A Dask client."""
    client, done = (
        _connect(address, min(CONNECT_SECONDS, max(seconds_left, 0.1))),
        threading.Event(),
    )
    try:
        has_workers = bool(client.nthreads())
        if not has_workers:
            remark(f"the scheduler at {address} has no workers yet; waiting for one")
        threading.Thread(
            target=_watch_workers, args=(client, address, has_workers, done), daemon=True
        ).start()
        yield client
    except Exception as error:
        # Whichever call was using the connection fails, each with an error of its own.
        if client.status == "running":
            raise
        raise LimitError(
            f"lost the scheduler at {address}; "
            "with a work folder, run the same count to go on from where it was"
        ) from error
    finally:
        done.set()
        with suppress(OSError):  # A scheduler that is cut off would never answer.
            client.close(timeout=CLOSE_SECONDS)


def _connect(address: str, seconds: float) -> "Client":
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask, which the extra knights[dask] installs") from None

    logging.disable()  # Dask logs failures as tracebacks, through several loggers, even at exit.
    try:
        return distributed.Client(address, timeout=seconds, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


def _watch_workers(
    client: "Client", address: str, has_workers: bool, done: threading.Event
) -> None:
    with suppress(Exception):  # If the scheduler is lost, the count itself will find out.
        while not done.wait(POLL_SECONDS):
            had_workers, has_workers = has_workers, bool(client.nthreads())
            if had_workers and not has_workers and client.status == "running":
                remark(f"the scheduler at {address} has lost all its workers; waiting for one")
