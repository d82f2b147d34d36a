"""Work that methods share through `once`, and the time that each is charged for it."""

import numpy as np
import pytest

from mlexp.config import load_config, prepare
from mlexp.engine.evaluate import evaluate
from mlexp.engine.plan import Plan
from mlexp.errors import MlexpWarning, note
from mlexp.methods.base.shared_work import Memory, once, remembering
from mlexp.results.times import Times

SOURCE = """
import time
import numpy as np
from mlexp.methods.base import Classifier
from mlexp.methods.parameters import Whole, param
from mlexp.methods.selector import Selector
from mlexp.methods.base.shared_work import once

class Greedy(Selector):
    name = "greedy"

    def _rank(self, X, Y, levels, count):
        time.process_time.spend(10 * count)
        return np.arange(count)

class Gram(Classifier):
    name = "gram"
    own: int = param(1, Whole(), "its own seconds")

    @classmethod
    def work_group(cls, params):
        return "gram"

    def _fit(self, X, Y, levels):
        once("gram", [X], lambda: time.process_time.spend(100))
        time.process_time.spend(self.own)

    def _scores(self, X):
        return np.zeros((len(X), self._n_labels))
"""


class Clock:
    now = 0.0

    def __call__(self):
        return self.now

    def spend(self, seconds):
        self.now += seconds


@pytest.fixture
def timed(folder, monkeypatch):
    """Each method's reported seconds, and those really spent, on a clock that only they move."""
    (folder / "mine.py").write_text(SOURCE)
    monkeypatch.setattr("time.process_time", Clock())

    def timed(methods):
        config = {"datasets": [{"path": "tiny.csv", "labels": -3}], "protocol": {"ratios": 0.5}}
        plan = Plan(*prepare(load_config({**config, "methods": methods})))
        jobs = plan.jobs(plan.trials.values())
        records = {r.key: r for job in jobs for r in evaluate(job, plan.datasets["tiny"])}
        times = Times(plan, records)
        reported = {grid.heading: np.sum(times.of(grid.keys[0])) for grid in plan.grids}
        return reported, sum(record.fit_seconds for record in records.values())

    return timed


def gram(own):
    return {"use": "./mine.py:Gram", "own": own}


def greedy(size, last="mlnb"):
    return [{"use": "./mine.py:Greedy", "n_features": size}, last]


def test_work_that_methods_share_is_done_once_and_charged_to_each(timed):
    reported, spent = timed({"A": gram(1), "B": gram([2, 3])})
    assert reported == pytest.approx({"A": 101, "B": 105})
    assert spent == pytest.approx(106)


def test_a_methods_time_is_the_same_alone_and_among_others(timed):
    methods = {"Curve": greedy([1, 2, 5]), "Small": greedy(2), "Twin": greedy(2, "mlknn")}
    methods |= {"Largest": greedy(5), "Gram": greedy([1, 2, 5], gram(1))}
    expected = {"Curve": 50, "Small": 20, "Twin": 20, "Largest": 50, "Gram": 353}
    assert timed(methods)[0] == pytest.approx(expected)
    for heading, method in methods.items():
        assert timed({heading: method})[0] == pytest.approx({heading: expected[heading]})


def test_only_work_on_the_jobs_own_data_is_remembered():
    X, calls = np.ones((4, 2)), []

    def total(given):
        return once("total", [given], lambda: calls.append(1) or given.sum(axis=0))

    with remembering(Memory([X])):
        assert total(total(X)) == total(total(X[:])) == 8
        assert len(calls) == 2
        assert [total(total(X[:2])), total(total(2 * X))] == [4, 16]
    total(X)
    assert len(calls) == 7


def test_each_user_of_shared_work_gets_its_warnings():
    X = np.zeros(3)
    with remembering(Memory([X])):
        for _ in range(2):
            with pytest.warns(MlexpWarning, match="capped"):
                once("work", [X], lambda: note("capped"))
