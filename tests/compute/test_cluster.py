"""A real Dask scheduler and two worker processes, on loopback."""

import socket
import subprocess
import sys
import threading
import time

import pandas as pd
import pytest
from distributed import Client, LocalCluster
from made_up import make_frame

from heartbook import HeartbookError, Study


def study(**compute):
    return Study.from_frame(make_frame(), "left", models=["tree", "boosting"], compute=compute)


@pytest.fixture
def cluster(tmp_path):
    with LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, protocol="tcp"
    ) as scheduler:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        workers = [
            subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) for _ in range(2)
        ]
        try:
            with Client(scheduler, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=120)
            yield scheduler.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_gives_the_same_results_though_a_worker_dies_midway(cluster):
    address, workers = cluster
    remote = study(scheduler=address)
    remote.splits()
    known, done_at_death = len(remote.runner.cache.loaded), []

    def kill_one():
        deadline = time.monotonic() + 120
        while len(remote.runner.cache.loaded) < known + 3 and time.monotonic() < deadline:
            time.sleep(0.01)
        workers[0].kill()
        done_at_death.append(len(remote.runner.cache.loaded) - known)

    threading.Thread(target=kill_one, daemon=True).start()
    scores = remote.fold_scores
    assert 3 <= done_at_death[0] < 30
    pd.testing.assert_frame_equal(scores, study(workers=1).fold_scores, check_exact=True)


def test_a_cluster_that_loses_every_worker_ends_in_a_message(cluster, monkeypatch):
    address, workers = cluster
    monkeypatch.setattr("heartbook.compute.cluster.WORKER_SECONDS", 2)
    remote = study(scheduler=address)
    threading.Timer(1, lambda: [worker.kill() for worker in workers]).start()
    with pytest.raises(HeartbookError, match="has no workers"):
        remote.leaderboard()


def test_an_unreachable_scheduler_is_refused():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(HeartbookError, match=f"No Dask scheduler answers at {address}"):
            study(scheduler=address).leaderboard()
