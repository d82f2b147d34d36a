"""A fit that raises, crashes or hangs fails alone."""

import time
from collections import Counter

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlexp.core.dataset import Dataset, Split
from mlexp.core.spec import Spec
from mlexp.core.trial import Job, Trial
from mlexp.executors import deadline
from mlexp.executors.job_queue import Fault, JobQueue
from tests.fixtures.lab import assert_same_numbers, is_running, wait_until

FAULTS = {
    "raise": ("ZeroDivisionError: planted fault", "_misbehave"),
    "exit": ("exited with status 7", "no traceback"),
    "segfault": ("Segmentation fault", "_misbehave"),
    "hang": ("time limit of 1 s", "_misbehave"),
}
PICKS = ["each", "mean", "inner-cv", "best-on-test"]


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("fault", FAULTS)
def test_one_bad_trial_in_a_shared_job_fails_alone_and_is_retried(lab, fault, jobs):
    classifier = lab.prior(fault, width=3, rows=40)
    methods = {"Mine": [lab.rank(n_features={"from": 1, "to": 5}), classifier], "kNN": "mlknn"}
    results = lab.run(methods, jobs=jobs, **({"time_limit": 1} if fault == "hang" else {}))
    assert (lab.fitted, lab.failed) == (3 * 7 - 1, 1)
    (failure,) = results.manifest["failures"]
    assert (failure["setting"], failure["split"]) == ("n_features=3", "fold 1")
    error, trace = FAULTS[fault]
    assert error in failure["error"]
    assert error in lab.printed.err
    assert trace in (lab.out / failure["log"]).read_text()
    assert list(results.folds.query("status == 'failed'").split) == ["fold 1"]
    assert list(results.summary.status) == ["ok", "ok", "failed", "ok", "ok", "ok"]
    assert list(results.summary.coverage.isna()) == list(results.summary.status == "failed")
    started = {call.get(who) for call in lab.calls() for who in ("pid", "helper")} - {None}
    wait_until(lambda: not any(map(is_running, started)))

    lab.switch.unlink()
    retried = lab.run(methods)
    assert (lab.fitted, retried.manifest["failures"]) == (1, [])
    assert_same_numbers(retried, lab.run(methods, out="fresh"))


def statuses(results):
    summary = results.summary.query("pick != 'each'")
    assert list(summary.hamming_loss.isna()) == list(summary.status == "failed")
    return dict(zip(summary.pick, summary.status, strict=True))


def test_no_pick_hides_a_setting_that_failed_on_a_test_split(lab):
    methods = {"Mine": [lab.rank(n_features=[1, 2]), lab.prior("raise", width=1, rows=40)]}
    results = lab.run(methods, pick=PICKS)
    assert set(statuses(results).values()) == {"failed"}
    assert set(results.summary.coverage_setting) == {""}


def test_a_failed_inner_trial_fails_inner_cv_alone(lab):
    methods = {"Mine": [lab.rank(n_features=[1, 2]), lab.prior("raise", width=2, rows=26)]}
    results = lab.run(methods, pick=PICKS)
    assert statuses(results) == {"mean": "ok", "inner-cv": "failed", "best-on-test": "ok"}
    assert list(results.picks.setting) == ["", "n_features=1", "n_features=1"]
    assert results.manifest["failures"][0]["split"] == "fold 1 inner 1"


def test_a_label_gets_no_results_from_some_of_the_folds(lab):
    lab.run({"Bad": lab.prior("raise", rows=40), "kNN": "mlknn"}, predictions=True)
    per_label = (lab.out / "predictions" / "per_label.csv").read_text()
    assert "kNN" in per_label
    assert "Bad" not in per_label


def test_compiling_does_not_count_against_the_time_limit(monkeypatch):
    waits = []
    monkeypatch.setattr("faulthandler.dump_traceback_later", lambda wait, **_: waits.append(wait))
    clock = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    with deadline.deadline(10, 2):
        clock[0] += 3
        with numba.core.compiler_lock.global_compiler_lock:
            clock[0] += 100
    assert waits == [10, 7]


def work_through(sizes, classifiers, bad, *, timed_out):
    """Each trial's outcomes, and the number of faults, if any job with a bad trial dies at once."""
    trials = tuple(
        Trial(f"{size} {k}", (Spec("scls", {"n_features": size}), Spec("c", {"k": k})), "", "")
        for size in range(sizes)
        for k in range(classifiers)
    )
    dataset = Dataset("d", np.zeros((2, 1)), np.zeros((2, 1)), ["x"], ["y"], [()])
    split = Split("s", np.array([0]), np.array([1]))
    queue = JobQueue([Job("d", split, 0, trials)], {"d": dataset})
    outcomes, faults = Counter(), 0
    while queue:
        job = queue.take()
        if any(bad(*map(int, trial.key.split())) for trial in job.trials):
            faults += 1
            failed = queue.broke(job, set(), Fault("died", "", timed_out=timed_out))
            outcomes.update((record.key, "failed") for record in failed)
        else:
            queue.finished(job, 1)
            outcomes.update((trial.key, "ok") for trial in job.trials)
    return outcomes, faults


@given(
    st.integers(1, 60), st.integers(1, 3), st.sets(st.integers(0, 59), max_size=2), st.booleans()
)
def test_exactly_the_trials_at_fault_fail(sizes, classifiers, bad_sizes, timed_out):
    def bad(size, k):
        return size in bad_sizes or k == 2

    outcomes, _ = work_through(sizes, classifiers, bad, timed_out=timed_out)
    assert outcomes == {
        (f"{size} {k}", "failed" if bad(size, k) else "ok"): 1
        for size in range(sizes)
        for k in range(classifiers)
    }


def test_a_selector_that_hangs_does_not_cost_the_time_limit_at_every_size():
    outcomes, faults = work_through(50, 1, lambda *_: True, timed_out=True)
    assert outcomes == {(f"{size} 0", "failed"): 1 for size in range(50)}
    assert faults == 1 + 3
