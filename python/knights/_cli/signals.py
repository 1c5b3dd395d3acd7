"""Makes `kill`, or the closing of the terminal, stop a command as Ctrl-C does."""

import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

# One that was ignored from the start, as under nohup, stays so.
TERMINATING = [
    number
    for number in signal.Signals
    if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL
]


class Termination:
    """A handler that acts once: `timeout` sends its signal twice, and the clean-up must go on."""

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
