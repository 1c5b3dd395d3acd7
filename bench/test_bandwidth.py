"""The machine's memory bandwidth, which bounds the sweep. NumPy's loops release the GIL."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from knights import count_tours
from knights._sweep.store import MemoryStore

WORDS = 2**26  # 512 MiB, far more than a cache holds

pytestmark = [
    pytest.mark.benchmark(group="memory bandwidth"),
    pytest.mark.parametrize("threads", [1, 2], ids=["one thread", "two threads"]),
]


def test_read(benchmark, threads):
    parts = np.ones((threads, WORDS // threads), np.uint64)
    benchmark.extra_info.update(label="read", bytes_moved=parts.nbytes)
    with ThreadPoolExecutor(threads) as pool:
        assert benchmark(lambda: sum(pool.map(np.sum, parts))) == WORDS


def test_copy(benchmark, threads):
    sources = np.ones((threads, WORDS // threads), np.uint64)
    targets = sources + 1  # written, so that its pages exist before the timing
    benchmark.extra_info.update(label="copy (read plus written)", bytes_moved=2 * sources.nbytes)
    with ThreadPoolExecutor(threads) as pool:
        benchmark(lambda: list(pool.map(np.copyto, targets, sources)))
    assert targets.sum() == WORDS


@pytest.mark.long
def test_sweep(benchmark, threads, monkeypatch):
    """The least that a sweep can move: each chunk written once, and read once."""
    sizes, save = [], MemoryStore.save

    def measured_save(store, chunk, data, arena):
        sizes.append(len(data))
        save(store, chunk, data, arena)

    monkeypatch.setattr(MemoryStore, "save", measured_save)
    options = {"closed": True, "threads": threads, "progress": False}
    assert benchmark.pedantic(count_tours, (8,), options) == 13_267_364_410_532  # OEIS A001230
    benchmark.extra_info.update(label="the layers of 8x8 closed", bytes_moved=2 * sum(sizes))
