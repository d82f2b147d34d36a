"""The habits of XGBoost, CatBoost, PyTorch and OpenMP, in stand-ins."""

import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import mlexp
from mlexp.core.trial import Job, Record, Trial
from mlexp.executors.worker_handle import has_native_threads
from mlexp.runner.time_estimate import TimeLeft
from mlexp.user_code.module_state import seeded

SOURCE = """
import subprocess, sys
import numpy as np
class Base:
    def fit(self, X, Y): return self
    def predict_proba(self, X): return np.zeros((len(X), 3))
class Keywords(Base):
    def __init__(self, **given): self.given = given
    def get_params(self, deep=True): return {"random_state": None, **self.given}
class Aliases(Base):
    def __init__(self, random_seed=None, random_state=None): self.seeds = random_seed, random_state
class Program(Base):
    def fit(self, X, Y):
        work = "import time\\nwhile time.process_time() < 0.3: pass"
        subprocess.run([sys.executable, "-c", work])
"""


@pytest.fixture(autouse=True)
def _source(lab):
    Path("libs.py").write_text(SOURCE)


def test_a_seed_goes_through_keywords_and_yields_to_an_alias():
    seeds = [
        mlexp.build("./libs.py:Keywords", s).estimator.given["random_state"] for s in (0, 0, 1)
    ]
    assert seeds[0] == seeds[1] != seeds[2]
    assert mlexp.build({"use": "./libs.py:Aliases", "random_seed": 3}).estimator.seeds == (3, None)


def test_catboost_is_fitted_for_each_label(lab):
    class Boost:
        __module__ = "catboost.core"

        def fit(self, X, y):
            self.share = float(np.mean(y)) + 0 * len(set(y))

        def predict_proba(self, X):
            return np.full(len(X), self.share)

        def __sklearn_tags__(self):
            return mlexp.Prior().__sklearn_tags__()

    model = mlexp.Threshold(base=Boost()).fit(lab.X, lab.Y)
    assert model.predict_proba(lab.X)[0] == pytest.approx(lab.Y.mean(axis=0))


def test_pytorchs_generator_is_seeded_and_put_back(monkeypatch):
    states = ["before"]
    calls = {"get_rng_state": lambda: states[-1], "set_rng_state": states.append}
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(manual_seed=states.append, **calls))
    with seeded(7):
        pass
    assert states == ["before", 7, "before"]


def test_a_child_process_counts_in_the_time(lab):
    results = lab.run({"M": "./libs.py:Program"}, protocol={"ratios": [0.7]})
    assert results.summary.fit_seconds[0] > 0.25


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_a_fresh_process_has_no_native_threads_but_blas():
    check = "import numpy; from mlexp.executors.worker_handle import *; exit(has_native_threads())"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
    done = threading.Event()
    threading.Thread(target=done.wait).start()
    found = has_native_threads()
    done.set()
    assert found


def test_the_time_left_waits_for_each_methods_pace():
    trials = [Trial(f"{name}{i}", (), name, "") for name in "AB" for i in range(3)]
    clock = TimeLeft([Job("d", None, 0, (trial,)) for trial in trials], 2)
    clock.add(Record("A0", fit_seconds=1))
    assert clock.seconds() is None
    clock.add(Record("B0", fit_seconds=100))
    assert clock.seconds() == 101
