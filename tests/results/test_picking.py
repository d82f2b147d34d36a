"""A pick for each parameter, against runs that each tune at one size."""

import numpy as np
import pytest

from mlexp.config import load_config, prepare
from mlexp.engine.plan import Plan
from mlexp.engine.store import Store
from mlexp.metrics import METRICS
from mlexp.report import failed_claims, text_report
from mlexp.report.captions import caption
from mlexp.results.picking import best_column
from tests.report.made import contents_of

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


def test_a_tuned_method_is_charged_the_whole_of_the_work_that_its_settings_share(lab):
    step = {"use": "./mine.py:rank", "log": str(lab.log)}
    tuned = lab.run({"M": [step | {"n_features": [1, 2, 3, 4]}, "mlknn"]}, pick="inner-cv")
    plan = Plan(*prepare(load_config(lab.folder / "study.yaml")))
    (grid,), records = plan.grids, Store(lab.out).recall(plan.trials)

    def seconds(keys):
        return sum({c.work: c.seconds for key in keys for c in records[key].costs}.values())

    labels = [setting.label for setting in grid.settings]
    expected = [
        seconds([outer[labels.index(setting)]]) + sum(map(seconds, inner))
        for outer, inner, setting in zip(
            grid.keys, grid.inner_keys, tuned.picks.setting, strict=True
        )
    ]
    (row,) = tuned.summary.itertuples()
    assert row.fit_seconds + row.predict_seconds == pytest.approx(np.mean(expected))


def test_a_setting_without_any_figure_leaves_the_choice_among_the_others():
    figures = np.array([[np.nan, 0.5, 0.4], [np.nan, 0.5, 0.2], [np.nan, np.nan, 9]])
    assert best_column(figures, METRICS["log_loss"]) == (2, pytest.approx(0.3))
    assert best_column(figures * np.nan, METRICS["log_loss"])[0] == 0


def test_a_caption_follows_the_rule_that_was_applied_to_a_base_learner(lab):
    methods = {"M": {"use": "br", "base": {"use": "c45", "min_leaf": [2, 9]}}}
    results = lab.run(methods, pick={"base.min_leaf": "best-on-test", "default": "inner-cv"})
    said = " ".join(text_report(results).split())
    assert "chosen on the test rows" in said
    assert "cross-validation on the training data" not in said


def test_the_best_of_a_tuned_curve_is_captioned_and_tested_as_such(lab):
    results = lab.run({**CURVE, "Prior": "prior"}, pick=TUNED, metrics=["average_precision"])
    ((ranking,),) = contents_of(results).leading
    said = caption(ranking.study, [ranking.comparison])
    assert "number of features of M was chosen on the test data" in said
    assert "cross-validation on the training data" in said
    curve = results.tuned.query("method == 'M'").groupby("setting").average_precision
    best = curve.get_group(curve.mean().idxmax()).to_numpy()
    prior = results.folds.query("method == 'Prior'").average_precision.to_numpy()
    assert ranking.pairs[0].lead == pytest.approx(np.mean(best - prior))


def test_a_claim_can_be_judged_when_the_parameter_under_each_has_one_value(lab):
    methods = {"M": [{"use": "scls", "n_features": [2]}, CURVE["M"][1]], "Prior": "prior"}
    claims = [{"method": "M", "beats": "Prior"}]
    assert failed_claims(lab.run(methods, pick=TUNED, claims=claims)) == 0
