"""The `knights` command: parsing, exit statuses and the terminal. No algorithms.

Ctrl-C gives a traceback until `main` is entered, so this module imports nothing before then.
"""


def main(argv: list[str] | None = None) -> int:
    try:
        from knights._run.interrupts import uninterrupted

        with uninterrupted():  # an import can swallow Ctrl-C, or turn it into an ImportError
            from knights._cli.program import run
        return run(argv)
    except KeyboardInterrupt:
        from knights._cli.output import Status, remark

        remark("interrupted")
        return Status.INTERRUPTED
