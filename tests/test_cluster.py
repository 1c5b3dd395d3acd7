import pytest

from knights import count_tours

distributed = pytest.importorskip("distributed")

COUNT = 34524432316  # closed on 7x8: OEIS A193054


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, processes=True, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_the_command_needs_no_shared_folder(client, cli):
    before = tasks_done(client)
    run = cli("count", "7x8", "--closed", "--scheduler", client.scheduler.address)
    assert (run.returncode, run.stdout) == (0, f"{COUNT}\n")
    assert tasks_done(client) > before


@pytest.fixture(params=["slices", "layers"])
def route(request, tmp_path, monkeypatch):
    if request.param == "slices":
        monkeypatch.setattr("knights._sweep.routes.SHORTEST_SLICE", 1)
        return {}
    request.getfixturevalue("no_slices")
    return {"workdir": tmp_path}


def test_a_worker_is_killed(client, route):
    client.wait_for_workers(2)
    victims = [next(iter(client.cluster.workers.values())).process.process]

    def kill_early(fraction):
        if 0.01 < fraction < 1 and victims:
            victims.pop()._process.kill()

    assert count_tours(7, executor=client, progress=kill_early, **route) == 165575218320
    assert not victims


@pytest.mark.usefixtures("no_slices")
def test_no_task_writes_after_its_count_has_stopped(client, tmp_path):
    def stop(fraction):
        if fraction > 0.2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        count_tours((7, 8), closed=True, executor=client, workdir=tmp_path, progress=stop)
    assert not list(tmp_path.glob("*.lease"))
    assert count_tours((7, 8), closed=True, workdir=tmp_path) == COUNT
    client.gather(client.map(abs, range(8), pure=False))  # Any old tasks come before these.
    assert not list(tmp_path.glob("*.chunk"))


def test_a_scheduler_needs_an_address(cli):
    run = cli("count", 6, "--scheduler", "nonsense://127.0.0.1:1", "--timeout", 0.2)
    assert run.returncode == 2
    assert "cannot reach a Dask scheduler" in run.stderr
