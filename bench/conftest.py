"""Benchmarks. Each case checks its answer. Those marked `long` need that option."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import psutil
import pytest

from knights import count_tours
from memory import peak_memory


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="also run the cases that take minutes")
    parser.addoption("--against", metavar="COMMIT", help="also time its whole commands")


def pytest_configure(config):
    config.addinivalue_line("markers", "long: takes minutes or gigabytes, so it needs --long")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("long"):
        marked = [item for item in items if item.get_closest_marker("long")]
        config.hook.pytest_deselected(items=marked)
        items[:] = [item for item in items if item not in marked]


def pytest_benchmark_update_machine_info(machine_info):
    machine_info["memory_bytes"] = psutil.virtual_memory().total


@pytest.fixture
def count_alone(benchmark):
    """Times one `count_tours` in a fresh process, and records that process's peak memory."""

    def count(board, **options):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            process.submit(count_tours, 5, method="sweep").result()  # start-up is not timed
            result = benchmark.pedantic(
                lambda: process.submit(count_tours, board, progress=False, **options).result()
            )
            benchmark.extra_info["peak_bytes"] = process.submit(peak_memory).result()
        return result

    return count


@pytest.fixture(autouse=True)
def _no_silent_fallback(monkeypatch):
    monkeypatch.setenv("KNIGHTS_BACKEND", "compiled")
