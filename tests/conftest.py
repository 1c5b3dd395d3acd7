import dataclasses
import functools
import io
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import settings

import splitting
from knights._cli import main
from knights._proofs import find_obstacle
from knights._sweep import prepare_sweep
from knights._sweep.orders import Orders

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background jobs ignore Ctrl-C, and so would every command that the tests interrupt.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption(
        "--exhaustive",
        action="store_true",
        help="run the whole of test_exhaustive.py, in place of a seeded share",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if hasattr(item, "callspec") and item.callspec.params.get("backend") == "python":
            item.add_marker("fallback")


@pytest.fixture(params=[pytest.param("compiled", marks=pytest.mark.kernel), "python"])
def backend(request):
    return request.param


@pytest.fixture
def no_quick_proofs(monkeypatch):
    """Leaves the engines to find for themselves that there is no tour."""

    def by_definition_only(task):
        return "a closed tour needs three squares" if task.closed and task.size < 3 else None

    # Replacing the function's code reaches every module that imports it, now or later.
    monkeypatch.setattr(find_obstacle, "__code__", by_definition_only.__code__)


@pytest.fixture
def no_repeated_sweeps(monkeypatch):
    """Does once what many small problems have in common, where it has the very same input.

    A board's closed tours from any start are one graph to the sweep, as are those from a square
    and to it. The order of a sweep does not depend on the ends at all.
    """
    known, promising = {}, Orders.promising

    def once(work, graph, *more, names):
        key = graph.edges.tobytes(), *more, *(getattr(graph, name) for name in names)
        if key not in known:
            if len(known) > 100:  # Problems come board by board.
                known.clear()
            known[key] = work()
        return known[key]

    def shared_sweep(graph, settings):
        def prepare():
            sweep = prepare_sweep(graph, settings)
            run = functools.cache(lambda question: question(lambda fraction: None))
            return SimpleNamespace(
                cost=sweep.cost, count=lambda _: run(sweep.count), uses=lambda _: run(sweep.uses)
            )

        names = {field.name for field in dataclasses.fields(graph)} - {"edges", "title", "problem"}
        return once(prepare, graph, settings.backend, names=sorted(names))

    def shared_orders(orders):
        work = functools.partial(promising, orders)
        return [*once(work, orders._graph, orders._slowness, names=["size", "orders"])]

    monkeypatch.setattr("knights._ask.count.prepare_sweep", shared_sweep)
    monkeypatch.setattr(Orders, "promising", shared_orders)


@pytest.fixture
def no_slices(monkeypatch):
    """Makes every board like a long one, whose layers a work folder has to hold."""
    splitting.keep_layers_on_disk(monkeypatch)


@pytest.fixture
def cli():
    """Runs `knights` in a process of its own, and returns it finished, with its output as text."""

    def run(*arguments, stdin="", **options):
        command = [sys.executable, "-m", "knights", *map(str, arguments)]
        return subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", timeout=120, **options
        )

    return run


@pytest.fixture
def knights(capsys, monkeypatch, tmp_path):
    """Runs a command in this process, in an empty folder, and returns (status, output, remarks)."""
    monkeypatch.chdir(tmp_path)

    def run(command, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(str(stdin).encode())))
        return main(command.split()), *capsys.readouterr()

    return run
