"""The `knights` command: parsing, exit statuses and the terminal. No algorithms.

Ctrl-C gives a traceback until `main` is entered, so this module imports nothing before then.
"""


def main(argv: list[str] | None = None) -> int:
    try:
        import gc
        import os

        from knights._run.interrupts import uninterrupted

        # NumPy's threads for linear algebra would spin beside ours, with nothing to do.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # The modules live as long as the process, so collecting among them, now or at exit, would
        # only add a tenth to a short command.
        gc.disable()
        with uninterrupted():  # an import can swallow Ctrl-C, or turn it into an ImportError
            from knights._cli.program import run
        if argv is None:  # or else the process is a caller's
            gc.freeze()
        gc.enable()
        return run(argv)
    except KeyboardInterrupt:
        from knights._cli.output import Status, remark

        remark("interrupted")
        return Status.INTERRUPTED
