"""What the command says when a cluster's workers, or its scheduler, go away."""

import subprocess
import sys
import threading

import pytest

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster():
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, **options
    ) as it:
        yield it


def test_it_says_that_the_workers_have_gone_and_then_the_scheduler(cluster):
    address, release = cluster.scheduler_address, threading.Event()
    [worker] = cluster.workers.values()
    worker.executor.submit(release.wait, 60)  # Its one thread is busy, so the count cannot end.
    arguments = "count", "7x8", "--closed", "--scheduler", address, "--timeout", "60"
    command = [sys.executable, "-m", "knights", *arguments]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            assert "each closed tour counts once" in run.stderr.readline()
            cluster.sync(worker.close, executor_wait=False)
            gone = run.stderr.readline()
        finally:
            release.set()
            cluster.close()
        remarks, out = run.stderr.read(), run.stdout.read()
    assert (
        gone == f"knights: the scheduler at {address} has lost all its workers; waiting for one\n"
    )
    assert remarks.startswith(f"knights: lost the scheduler at {address}; ")
    assert (run.returncode, out, remarks.count("\n")) == (3, "", 1)
