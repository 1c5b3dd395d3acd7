"""The terminal's alternate screen, given back however the program ends or is suspended."""

import os
import signal
import sys
from typing import Any, Self

_ENTER = "\x1b[?1049h\x1b[?25l"  # the alternate screen, with no cursor
_LEAVE = "\x1b[0m\x1b[?25h\x1b[?1049l"
_HOME, _CLEAR_LINE, _CLEAR_BELOW = "\x1b[H", "\x1b[K", "\x1b[J"
_WINDOWS_ESCAPES = 0x1 | 0x4  # ENABLE_PROCESSED_OUTPUT and ENABLE_VIRTUAL_TERMINAL_PROCESSING


def is_screen() -> bool:
    """Whether standard output is a terminal that can be redrawn."""
    if sys.stdout is None or not sys.stdout.isatty() or os.environ.get("TERM") == "dumb":
        return False
    return _turn_on_escape_sequences(sys.stdout.fileno())


def _turn_on_escape_sequences(descriptor: int) -> bool:
    """A Windows console prints them as they are until it is asked, and an old one refuses."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt
        from ctypes import wintypes

        console, mode = wintypes.HANDLE(msvcrt.get_osfhandle(descriptor)), wintypes.DWORD()
        kernel32 = ctypes.windll.kernel32
        return bool(
            kernel32.GetConsoleMode(console, ctypes.byref(mode))
            and kernel32.SetConsoleMode(console, mode.value | _WINDOWS_ESCAPES)
        )
    return True


def styled(text: str, style: str) -> str:
    """`text` with the given SGR parameters, unless NO_COLOR is set."""
    return text if os.environ.get("NO_COLOR") else f"\x1b[{style}m{text}\x1b[0m"


class Screen:
    def __enter__(self) -> Self:
        self._handlers: dict[int, Any] = {}
        for name in ("SIGQUIT", "SIGTSTP"):
            number = getattr(signal, name, None)
            if number is not None and signal.getsignal(number) == signal.SIG_DFL:
                self._handlers[number] = signal.signal(number, self._give_way)
        _send(_ENTER)
        return self

    def __exit__(self, *exception: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        _send(_LEAVE)

    def draw(self, lines: list[str]) -> None:
        _send(_HOME + f"{_CLEAR_LINE}\n".join(lines) + _CLEAR_BELOW)

    def _give_way(self, number: int, frame: object) -> None:
        """Let the signal do what it would have done, and come back if the program goes on."""
        _send(_LEAVE)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        signal.signal(number, self._give_way)
        _send(_ENTER)


def _send(text: str) -> None:
    """Unbuffered, since a signal handler may not re-enter a buffered stream."""
    data = text.encode()
    while data:
        data = data[os.write(sys.stdout.fileno(), data) :]
