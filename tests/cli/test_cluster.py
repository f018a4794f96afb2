"""`--scheduler`, on a cluster of two processes on this machine."""

import json
import os
import signal
import sys

import pytest
from keras_steg.recipes.experiments import EXPERIMENTS
from keras_steg.recipes.runner.presets import SMOKE

from keras_steg.detect.scan import Scanner
from keras_steg.parallel import connect

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_a_cluster_prints_what_one_machine_does(cli, client, examples, monkeypatch):
    monkeypatch.chdir(examples)
    command = "scan", "--json", "--model", "larxnet", ".", "gone.aac"
    there = cli(*command, "--scheduler", client.scheduler.address, status=1).stdout
    assert there == cli(*command, status=1).stdout and there.count('"stego"') == 2


def test_a_scan_outlives_a_worker(tmp_path, client, cover):
    for number in range(150):
        (tmp_path / f"{number:03}.aac").symlink_to(cover)
    with connect(client.scheduler.address) as cluster:
        results = Scanner().paths([str(tmp_path)], cluster)
        found = [next(results) for _ in range(5)]
        busy = max(tasks := client.processing(), key=lambda worker: len(tasks[worker]))
        assert tasks[busy]
        os.kill(client.run(os.getpid)[busy], signal.SIGKILL)
        found += results
    assert [result.path for result in found] == sorted(map(str, tmp_path.iterdir()))
    assert {result.score for result in found} == {Scanner().file(cover).score}


class DiesOnce(distributed.WorkerPlugin):
    """The first worker to finish training a cell is killed before it can record that."""

    def __init__(self, flag):
        self.flag = flag

    def setup(self, worker):
        from keras_steg.recipes.runner import run

        def record(*arguments, original=run.record, **keywords):
            if not self.flag.exists():
                self.flag.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            original(*arguments, **keywords)

        run.record = record


def test_cells_outlive_a_worker_and_equal_local_ones(tmp_path, cli, client):
    client.wait_for_workers(2, timeout=120)
    pytest.importorskip("cloudpickle").register_pickle_by_value(sys.modules[__name__])
    client.register_plugin(DiesOnce(tmp_path / "died"))
    command = (
        "reproduce",
        "larxnet-table2",
        "--preset",
        "smoke",
        "--model",
        "mdi2",
        "--model",
        "jpbc",
    )
    cli(*command, "--out", tmp_path / "there", "--scheduler", client.scheduler.address)
    cli(*command, "--out", tmp_path / "here")
    assert (tmp_path / "died").exists()
    for cell in EXPERIMENTS["larxnet-table2"].cells(SMOKE, ["mdi2", "jpbc"]):
        here, there = (json.loads(cell.path(tmp_path / k).read_bytes()) for k in ("here", "there"))
        assert there["result"]["auc"] == here["result"]["auc"]
