"""A pick for each parameter, against runs that each tune at one size."""

import numpy as np
import pytest

SIZES, KS = [2, 4], [1, 3, 9]
CURVE = {"M": [{"use": "scls", "n_features": SIZES}, {"use": "mlknn", "k": KS}]}
TUNED = {"n_features": "each", "default": "inner-cv"}


@pytest.fixture
def by_size(lab):
    """Each size as a method of its own, under the plain picks."""
    methods = {f"n{n}": [{"use": "scls", "n_features": n}, CURVE["M"][1]] for n in SIZES}
    return lab.run(methods, pick=["inner-cv", "best-on-test"]).summary.set_index(["pick", "method"])


def test_the_rest_is_tuned_at_each_size_from_the_stored_trials(lab, by_size):
    results = lab.run(CURVE, pick=TUNED)
    assert lab.fitted == 3 * len(KS)  # only the baselines with all the features
    assert list(results.summary.setting) == ["n_features=2", "n_features=4"]
    for column in ("average_precision", "hamming_loss_std"):
        assert list(results.summary[column]) == list(by_size.loc["inner-cv", column])
    assert len(results.picks) == len(results.tuned) == 3 * len(SIZES)
    assert results.manifest["methods"]["M"]["settings"]["n_features=4"] == {"n_features": 4}


@pytest.mark.parametrize("rule", ["inner-cv", "best-on-test"])
def test_mean_averages_that_curve(lab, by_size, rule):
    summary = lab.run(CURVE, pick={"n_features": "mean", "mlknn.k": rule}).summary
    assert list(summary.setting) == [""]
    assert summary.coverage[0] == pytest.approx(np.mean(by_size.loc[rule, "coverage"]))


def test_a_method_without_the_named_parameter_follows_the_default(lab):
    methods = {**CURVE, "kNN": CURVE["M"][1]}
    summary = lab.run(methods, pick=[TUNED, "inner-cv"]).summary.query("method == 'kNN'")
    assert len(summary) == 2
    assert summary.average_precision.nunique() == 1


def test_a_rule_for_nothing_that_is_swept_is_refused(refusal):
    message = refusal("methods: {M: {use: mlknn, k: [1, 2]}}\npick: {n_feature: each}")
    assert "study.yaml:2: pick has a rule for 'n_feature', but no method sweeps it" in message
