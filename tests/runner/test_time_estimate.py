"""The dry run's estimate, on a store whose trials all took a known time."""

import pytest

from mlexp.api import dry_run
from mlexp.engine.store import Store
from tests.fixtures.lab import planted


@pytest.fixture
def estimate(lab, monkeypatch):
    """The store holds three folds of ML-kNN, at 100 s each."""
    lab.run({"kNN": "mlknn"})
    history = Store.history

    def slowed(store):
        for job, trials in history(store):
            yield job, [old._replace(shared_seconds=100, seconds_alone=0) for old in trials]

    monkeypatch.setattr(Store, "history", slowed)
    return lambda methods, **keys: dry_run(lab.config(methods, **keys), out=lab.out, jobs=2)


def test_trials_are_expected_to_take_as_long_as_those_of_the_same_steps(estimate):
    text = estimate({"Other name": {"use": "mlknn", "k": [2, 3]}, "BR": "br"})
    assert "about 10 min of CPU time, or 5 min on 2 cores. That leaves out 3 of the trials" in text


def test_another_dataset_is_judged_by_its_size(lab, estimate):
    twice = lab.write("twice", *planted(rows=2 * len(lab.X)))
    assert "about 10 min of CPU time" in estimate({"kNN": "mlknn"}, datasets=[lab.data, twice])


def test_there_is_no_estimate_without_similar_trials_or_without_work(estimate):
    assert "cannot be estimated" in estimate({"BR": "br"})
    assert "time" not in estimate({"kNN": "mlknn"}).splitlines()[-1].rpartition(":")[2]
