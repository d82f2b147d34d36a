"""Runs on a real Dask scheduler with real workers, all on 127.0.0.1."""

import logging
import os
import socket
import subprocess
import sys
import threading

import psutil
import pytest
from distributed import Client

import mlexp
from mlexp.executors import dask_driver
from tests.fixtures.lab import TWO_THREADS, assert_same_numbers, is_running, wait_until

HOST = "127.0.0.1"


def free_port():
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes, port = folder, [], free_port()
        self.address = f"tcp://{HOST}:{port}"
        self.scheduler = self._start("scheduler", "--port", str(port))
        self.client = Client(self.address, timeout=90, set_as_default=False)

    def add_workers(self, count):
        wanted = len(self.client.nthreads()) + count
        for _ in range(count):
            self._start("worker", self.address, "--nthreads", "1", "--no-nanny")
        self.client.wait_for_workers(wanted, timeout=90)

    def close(self):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()

    def _start(self, *arguments):
        local = ["--host", HOST, "--no-dashboard", "--dashboard-address", f"{HOST}:0"]
        with (self.folder / f"{len(self.processes)}.log").open("w") as log:
            command = [sys.executable, "-m", "dask", *arguments, *local]
            process = subprocess.Popen(
                command, cwd=self.folder, env=os.environ | TWO_THREADS, stdout=log, stderr=log
            )
        self.processes.append(process)
        return process


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    dask = Cluster(tmp_path_factory.mktemp("cluster"))
    yield dask
    dask.close()


@pytest.fixture
def dask(running_cluster):
    """The cluster, with two workers whose folder holds neither the data nor the user's file."""
    running_cluster.add_workers(2 - len(running_cluster.client.nthreads()))
    return running_cluster


def test_a_cluster_gives_the_local_numbers_though_a_worker_is_killed(lab, dask, monkeypatch):
    methods = {
        "Mine": [lab.rank(n_features=[2, 3]), "mlknn"],
        "Random": [{"use": "random", "n_features": 3}, "mlknn"],
        "Slow": lab.prior("wait", rows=40),
    }
    keys = {"pick": ["each", "inner-cv"], "predictions": True}
    sent, submit, killed = [], Client.submit, []

    def spy(client, function, *arguments, **options):
        sent.extend(argument for argument in arguments if isinstance(argument, bytes))
        return submit(client, function, *arguments, **options)

    def kill_the_busy_worker():
        fit = psutil.Process(wait_until(lab.stuck)[0]["pid"])
        (worker,) = (process for process in dask.processes if process.pid == fit.ppid())
        worker.kill()
        wait_until(lambda: not is_running(fit.pid))
        killed.append(worker)
        lab.switch.unlink()

    monkeypatch.setattr(Client, "submit", spy)
    killer = threading.Thread(target=kill_the_busy_worker, daemon=True)
    killer.start()
    remote = lab.run(methods, scheduler=dask.address, **keys)
    killer.join()
    assert killed
    assert lab.failed == 0
    assert {call.get("threads", 1) for call in lab.calls()} == {1}
    assert sum(b"class Decider" in message for message in sent) == 1
    assert sum(b"label_names" in message for message in sent) == 1
    local = lab.run(methods, out="local", **keys)
    assert_same_numbers(remote, local)
    scores = remote.manifest["predictions"][0]["scores"]
    assert (remote.folder / scores).read_text() == (local.folder / scores).read_text()


def test_jobs_are_submitted_before_any_worker_is_seen(lab, dask, monkeypatch):
    """An adaptive cluster starts a worker only when a task waits."""
    step = dask_driver._Cluster.step

    def checked_step(cluster):
        records = step(cluster)
        assert cluster.running or records
        return records

    monkeypatch.setattr(dask_driver._Cluster, "_count_threads", lambda cluster: 0)
    monkeypatch.setattr(dask_driver._Cluster, "step", checked_step)
    lab.run({"Prior": lab.prior()}, scheduler=dask.address, protocol={"ratios": [0.7]})
    assert (lab.fitted, lab.failed) == (1, 0)


def test_a_hanging_fit_fails_alone_and_takes_no_dask_worker_with_it(lab, dask):
    workers = dask.client.nthreads()
    results = lab.run({"Bad": lab.prior("hang", rows=40)}, scheduler=dask.address, time_limit=2)
    assert list(results.folds.status) == ["failed", "ok", "ok"]
    assert "time limit" in results.manifest["failures"][0]["error"]
    assert dask.client.nthreads() == workers


def test_a_fit_on_the_cluster_ends_with_its_driver(lab, dask):
    config = lab.config({"Bad": lab.prior("hang", rows=40)})
    driver = lab.start("-m", "mlexp", "run", config, "--scheduler", dask.address)
    (fit,) = wait_until(lab.stuck)
    driver.kill()
    wait_until(lambda: not is_running(fit["pid"]) and not is_running(fit["helper"]))
    assert len(lab.stuck()) == 1


@pytest.mark.parametrize("joins_late", [False, True])
def test_a_worker_with_another_version_is_refused(lab, dask, monkeypatch, joins_late):
    def claim(version):
        import mlexp

        mlexp.__version__ = version

    if joins_late:
        monkeypatch.setattr(dask_driver, "_check_versions", lambda *_: None)
    dask.client.run(claim, "0.0.1")
    try:
        said = lab.command({"Prior": lab.prior()}, "--scheduler", dask.address)
    finally:
        dask.client.run(claim, mlexp.__version__)
    assert (said.exit_code, lab.calls()) == (1, [])
    assert f"has mlexp version 0.0.1, but this is version {mlexp.__version__}" in said.stderr


def test_a_scheduler_that_dies_ends_the_run_with_a_message(lab, monkeypatch, caplog):
    monkeypatch.setattr(logging.getLogger("distributed"), "propagate", True)
    dask = Cluster(lab.folder)
    dask.client.close()
    monkeypatch.setattr(dask_driver, "SECONDS_TO_CONNECT", 3)
    # With no workers, the run says that it is waiting.
    monkeypatch.setattr(dask_driver, "say", lambda _: dask.scheduler.kill())
    try:
        said = lab.command({"kNN": "mlknn"}, "--scheduler", dask.address)
    finally:
        dask.close()
    assert said.exit_code == 1
    assert f"Lost the Dask scheduler at {dask.address}" in said.stderr
    assert "Traceback" not in caplog.text


def test_an_unreachable_scheduler_is_named(lab, monkeypatch):
    monkeypatch.setattr(dask_driver, "SECONDS_TO_CONNECT", 0.5)
    with socket.socket() as deaf:
        deaf.bind((HOST, 0))
        address = f"tcp://{HOST}:{deaf.getsockname()[1]}"
        said = lab.command({"kNN": "mlknn"}, "--scheduler", address)
    assert said.exit_code == 1
    assert f"Cannot reach a Dask scheduler at {address}" in said.stderr


def test_an_address_with_an_unknown_protocol_is_bad_usage(lab):
    said = lab.command({"kNN": "mlknn"}, "--scheduler", f"nonsense://{HOST}:{free_port()}")
    assert said.exit_code == 2
    assert "is not an address" in said.stderr
