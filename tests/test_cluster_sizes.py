"""A count is sized from a cluster's own workers."""

import json
import threading

import pytest

from knights import InputError, LimitError, SearchTimeout, count_tours
from knights._run import cluster as sizing
from knights._run.settings import make_settings

distributed = pytest.importorskip("distributed")

GIB = 1 << 30


@pytest.fixture
def cluster(monkeypatch):
    """It has no workers yet. They run in this process, which their limits must leave room for."""
    monkeypatch.setattr(sizing, "GATHER_SECONDS", 0)
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, processes=False, **options) as it:
        yield it


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster, set_as_default=False) as it:
        yield it


@pytest.fixture
def add_worker(cluster):
    workers = []

    def add(threads=1, limit=0):
        async def start():
            options = {"nthreads": threads, "memory_limit": limit, "host": "127.0.0.1"}
            return await distributed.Worker(
                cluster.scheduler_address, dashboard_address="127.0.0.1:0", **options
            )

        workers.append(cluster.sync(start))

    yield add
    for worker in workers:
        cluster.sync(worker.close)


def size_of(executor, **options):
    settings = make_settings(executor=executor, **options)
    return settings.threads, settings.worker_memory


def test_the_smallest_of_many_workers_sets_the_memory(client, add_worker):
    for threads in 1, 1, 1, 1, 1, 1, 128:
        add_worker(threads, 4 * GIB)
    expected = 134, sizing.WORKER_SHARE * 4 * GIB / 128
    assert size_of(client) == size_of(client.get_executor()) == expected
    assert size_of(client, threads=3, memory=GIB) == (3, GIB)
    with pytest.raises(LimitError, match=r"a worker's thread may use 22\.4 MiB"):
        count_tours((6, 30), executor=client.get_executor())


def test_workers_with_no_limit_share_their_machine(client, add_worker, monkeypatch):
    monkeypatch.setattr(sizing, "free_memory", lambda: 10 * GIB)
    add_worker(2)
    add_worker(3)
    assert size_of(client) == (5, 2 * GIB)


def test_an_empty_cluster_is_waited_for(client, add_worker, monkeypatch):
    with pytest.raises(SearchTimeout):
        size_of(client, timeout=0)
    arrival, wait = threading.Thread(target=add_worker, args=(4, 4 * GIB)), sizing._wait_for_workers
    monkeypatch.setattr(sizing, "_wait_for_workers", lambda *it: arrival.start() or wait(*it))
    assert size_of(client) == (4, sizing.WORKER_SHARE * GIB)
    arrival.join()


def test_a_worker_that_cannot_count_is_named(client, add_worker, monkeypatch):
    def missing(backend):
        raise ModuleNotFoundError("No module named 'knights'")

    monkeypatch.setattr(sizing, "choose_backend", missing)
    add_worker()
    with pytest.raises(InputError, match=r"worker at tcp://127.*No module.*install knights"):
        count_tours(6, executor=client)


def test_an_estimate_is_for_the_cluster(cluster, add_worker, cli):
    add_worker(16, 4 * GIB)
    command = "count", 8, "--closed", "--estimate", "--scheduler", cluster.scheduler_address
    estimate = json.loads(cli(*command, "--json").stdout)
    assert estimate["threads"] == 16
    assert estimate["memory_bytes"] <= sizing.WORKER_SHARE * 4 * GIB / 16
    assert "(179 MiB may be used by each thread)" in cli(*command).stdout
