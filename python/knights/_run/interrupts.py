"""Keeps Ctrl-C from cutting a write or an import in two."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uninterrupted(patience: float | None = None) -> Iterator[None]:
    """Put off Ctrl-C to the end of the block, unless the program has a handler of its own for it.

    A block that can get stuck, as behind a full pipe, needs a `patience`. It is interrupted that
    many seconds after Ctrl-C, or by a second one.
    """
    usual, this_thread = signal.getsignal(signal.SIGINT), threading.current_thread()
    if usual is not signal.default_int_handler or this_thread is not threading.main_thread():
        yield
        return
    was_pressed = False
    reminder = threading.Timer(patience or 0, _interrupt, [threading.get_ident()])

    def put_off(*_: object) -> None:
        nonlocal was_pressed
        was_pressed = True
        if patience is not None:
            signal.signal(signal.SIGINT, usual)
            reminder.start()

    signal.signal(signal.SIGINT, put_off)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        reminder.cancel()
        if was_pressed:
            raise KeyboardInterrupt


def _interrupt(thread: int) -> None:
    if hasattr(signal, "pthread_kill"):  # elsewhere it takes a second Ctrl-C
        signal.pthread_kill(thread, signal.SIGINT)
