"""What the command has of its terminal: the standard streams, the screen, and signals."""

import errno
import io
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

_ENTER = "\x1b[?1049h\x1b[?25l"  # the alternate screen, with no cursor
_LEAVE = "\x1b[0m\x1b[?25h\x1b[?1049l"
_HOME, _CLEAR_LINE, _CLEAR_BELOW = "\x1b[H", "\x1b[K", "\x1b[J"


def standard_output() -> BinaryIO:
    if sys.stdout is None:
        raise OSError(errno.EBADF, "it is closed")
    return sys.stdout.buffer


def for_standard_output(text: str) -> bytes:
    """A terminal gets its own encoding. A pipe or a file gets UTF-8, on every system."""
    encoding = sys.stdout.encoding if sys.stdout and sys.stdout.isatty() else "utf-8"
    if not "±".encode(encoding, "ignore"):
        text = text.replace("±", "+/-")
    return text.encode(encoding, "backslashreplace")


def abandon(stream: TextIO | None) -> None:
    """Send what a stream still holds after a failed write to the null device.

    Python would otherwise try it again at exit, complain, and change the exit status to 120.
    """
    if stream is not None:
        with suppress(OSError), Path(os.devnull).open("wb") as null:
            os.dup2(null.fileno(), stream.fileno())


class Lossy(io.TextIOBase):
    """Standard error, which drops what cannot be written, as no remark is worth a result."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream

    @property
    def encoding(self) -> str:  # type: ignore[override]
        return getattr(self._stream, "encoding", "ascii")

    def isatty(self) -> bool:
        return self._stream is not None and self._stream.isatty()

    def write(self, text: str) -> int:
        if self._stream is not None:
            try:
                self._stream.write(text)
                self._stream.flush()
            except OSError:
                abandon(self._stream)
        return len(text)


def _unhandled(*names: str) -> list[signal.Signals]:
    """Those that this system has. One that was ignored from the start, as under nohup, stays so."""
    numbers = (number for number in signal.Signals if number.name in names)
    return [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]


TERMINATING = _unhandled("SIGTERM", "SIGHUP")


class Termination:
    """Makes `kill`, or the closing of the terminal, stop a command as Ctrl-C does.

    It acts once: `timeout` sends its signal twice, and the clean-up must go on.
    """

    has_come = False

    def __call__(self, *_: object) -> None:
        if not self.has_come:
            self.has_come = True
            on_ctrl_c = signal.getsignal(signal.SIGINT)  # which may put it off to a write's end
            if not callable(on_ctrl_c):  # a script's background jobs ignore Ctrl-C
                raise KeyboardInterrupt
            on_ctrl_c(signal.SIGINT, None)


@contextmanager
def handled(
    numbers: Iterable[int], handler: Callable[..., None] | signal.Handlers
) -> Iterator[None]:
    usual = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, before in usual.items():
            signal.signal(number, before)


def is_screen() -> bool:
    """Whether standard output is a terminal that can be redrawn."""
    if sys.stdout is None or not sys.stdout.isatty() or os.environ.get("TERM") == "dumb":
        return False
    if sys.platform == "win32":  # Its console must be asked for escapes, and an old one refuses.
        from colorama.winterm import enable_vt_processing

        return bool(enable_vt_processing(sys.stdout.fileno()))
    return True


def styled(text: str, style: str) -> str:
    """`text` with the given SGR parameters, unless NO_COLOR is set."""
    return f"\x1b[{style}m{text}\x1b[0m" if style and not os.environ.get("NO_COLOR") else text


@contextmanager
def alternate_screen() -> Iterator[Callable[[list[str]], None]]:
    """Yield a function that fills it. It is given back however the program ends or is suspended."""

    def give_way(number: int, frame: object) -> None:
        _send(_LEAVE)
        with handled([number], signal.SIG_DFL):
            signal.raise_signal(number)
        _send(_ENTER)

    try:
        with handled(_unhandled("SIGQUIT", "SIGTSTP"), give_way):
            _send(_ENTER)
            yield lambda lines: _send(_HOME + f"{_CLEAR_LINE}\n".join(lines) + _CLEAR_BELOW)
    finally:
        _send(_LEAVE)


def _send(text: str) -> None:
    """Unbuffered, since a signal handler may not re-enter a buffered stream."""
    data = text.encode()
    while data:
        data = data[os.write(sys.stdout.fileno(), data) :]
