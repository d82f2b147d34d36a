"""Compiling side by side, on two tiny kernels of which the second needs the first's result."""

import importlib
import os
import subprocess
import sys
from collections import Counter

import pytest

from mlexp.config import load_config, prepare
from mlexp.engine.plan import Plan
from mlexp.runner import compiling, precompile
from tests.fixtures.lab import TWO_THREADS

KERNELS = """
import os, time
from pathlib import Path
from numba.core import event
from mlexp.kernels.jit import helper, kernel

LOG = Path(__file__).with_suffix(".log")
RESULTS = []

@helper
def twice(x): return 2 * x

@kernel
def first(x): return twice(x) + 1

@kernel
def second(x): return x * x

def task(): RESULTS.append(second(first(3)))

class Log(event.Listener):
    def on_start(self, started):
        if started.data["dispatcher"] is twice:
            # Inside `first`: give another process the time to get past it.
            for _ in range(3000):
                if not MEETS or "second" in LOG.read_text(): break
                time.sleep(0.01)

    def on_end(self, ended):
        done = ended.data["dispatcher"]
        if done in (first, second) and done.signatures:
            with LOG.open("a") as log: print(done.__name__, os.getpid(), file=log)

LISTENER = Log()
event.register("numba:compile", LISTENER)
"""


@pytest.fixture
def kernels(tmp_path, monkeypatch):
    def make(meets):
        (tmp_path / "two_kernels.py").write_text(f"{KERNELS}\nMEETS = {meets}")
        (tmp_path / "two_kernels.log").touch()
        monkeypatch.syspath_prepend(tmp_path)
        return importlib.import_module("two_kernels")

    yield make
    module = sys.modules.pop("two_kernels")
    module.event.unregister("numba:compile", module.LISTENER)


def compilers(module):
    lines = [line.split() for line in module.LOG.read_text().splitlines()]
    assert Counter(name for name, _ in lines) == {"first": 1, "second": 1}
    return {int(process) for _, process in lines}


@pytest.mark.parametrize("forks", [True, False] if sys.platform == "linux" else [False])
def test_each_kernel_is_compiled_once_and_by_another_helper(kernels, forks, monkeypatch, capsys):
    module = kernels(meets=True)
    monkeypatch.setattr(compiling, "can_fork", lambda: forks)
    compiling.compile_side_by_side([module.task], workers=2)
    assert module.RESULTS == [49]
    assert len(compilers(module) - {os.getpid()}) == 2
    assert "Compiling" in capsys.readouterr().err

    compiling.compile_side_by_side([lambda: module.task()], workers=2)
    assert module.RESULTS == [49, 49]
    assert not capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="it patches what a fork inherits")
def test_the_driver_compiles_what_a_dead_helper_left(kernels, monkeypatch):
    module = kernels(meets=False)
    monkeypatch.setattr(compiling, "can_fork", lambda: True)
    monkeypatch.setattr(compiling, "_help", lambda *_: os._exit(1))
    compiling.compile_side_by_side([module.task], workers=2)
    assert (module.RESULTS, compilers(module)) == ([49], {os.getpid()})


AFTER_OPENMP = """
import signal, numpy, two_kernels
from sklearn.cluster import KMeans
from mlexp.runner.compiling import compile_side_by_side

def task():
    signal.alarm(90)  # so that a hung helper ends, and leaves the kernels to the driver
    KMeans(2).fit(numpy.random.default_rng(0).random((1000, 2)))
    two_kernels.task()

KMeans(2).fit(numpy.random.default_rng(0).random((1000, 2)))
compile_side_by_side([task], workers=2)
"""


def test_helpers_do_not_hang_on_the_openmp_threads_that_a_fork_lacks(kernels, tmp_path):
    module = kernels(meets=False)
    program = [sys.executable, "-c", AFTER_OPENMP]
    with subprocess.Popen(program, cwd=tmp_path, env=os.environ | TWO_THREADS) as driver:
        assert driver.wait() == 0
    assert driver.pid not in compilers(module)


def test_steps_are_rehearsed_on_what_they_will_be_given(tmp_path, monkeypatch):
    rows = [f"{'?' if i == 0 else 0},{int(i == 1) * 2.5},0,0,{i % 2},{i // 6}" for i in range(12)]
    (tmp_path / "holes.csv").write_text("\n".join(["a,b,c,d,y,z", *rows]))
    methods = {
        "projected": ["pca", "br"],
        "curve": [{"use": "scls", "n_features": [1, 2]}, "mlknn"],
        "outside": {"use": "cc", "base": "sklearn.naive_bayes:GaussianNB"},
    }
    data = {"path": str(tmp_path / "holes.csv"), "labels": -2}
    config = {"datasets": [data], "protocol": {"cv": 2}, "methods": methods}
    plan, tasks = Plan(*prepare(load_config(config, []))), []
    monkeypatch.setattr(precompile, "compile_side_by_side", lambda found, _: tasks.extend(found))
    precompile.warm_up(plan.jobs(plan.trials.values()), plan.datasets, 2)
    found = [(t.spec.use, t.is_sparse, t.has_missing, t.on_curve) for t in tasks[:-1]]
    assert found[0] == ("br", False, False, False)
    assert sorted(found[1:]) == [
        ("mlknn", True, True, False),
        ("mlknn", True, True, True),
        ("pca", True, True, False),
        ("scls", True, True, False),
    ]
