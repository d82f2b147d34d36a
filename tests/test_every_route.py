"""A run, its stored scores, a model and `mlexp predict` all give the numbers of one direct fit."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import coverage_error, roc_auc_score

import mlexp
from mlexp.cli import main
from tests.fixtures.lab import planted

X_NEW, Y_NEW = planted(seed=1, rows=30)
PAIR = {"train": "toy.csv", "test": "new.csv", "labels": -3, "name": "pair"}


def predicted(model, *flags):
    """What `mlexp predict` writes for new.csv, and what it prints."""
    model.save("m.mlexp")
    arguments = ["predict", "m.mlexp", "new.csv", "--out", "p.csv", *flags]
    printed = CliRunner().invoke(main, arguments, catch_exceptions=False).stdout
    return pd.read_csv("p.csv"), printed


def test_raw_scores_probabilities_and_a_methods_own_decisions_are_never_mixed_up(lab):
    method = {"use": "rcut", "n_labels": 1, "base": "llsf"}
    direct = mlexp.build(method).fit(lab.X, lab.Y)
    raw, scores = direct.decision_function(X_NEW), direct.predict_proba(X_NEW)
    decisions = direct.predict(X_NEW)
    assert not np.allclose(raw, scores)
    assert (decisions != (scores >= 0.5)).any()
    lab.write("new", X_NEW, Y_NEW)
    keys, coverage = {"metrics": ["coverage"], "convention": "sklearn"}, coverage_error(Y_NEW, raw)

    results = lab.run({"M": method}, datasets=[PAIR], protocol="given", predictions=True, **keys)
    assert results.summary.coverage[0] == pytest.approx(coverage)
    for kind, expected in {"raw": raw, "scores": scores, "decisions": decisions}.items():
        written = pd.read_csv(lab.out / results.manifest["predictions"][0][kind])
        assert_allclose(written.iloc[:, -3:], expected, atol=1e-12)

    model = mlexp.train(lab.config({"M": method}, **keys))
    assert_allclose(model.predict_proba("new.csv"), scores, atol=1e-12)
    assert_array_equal(model.predict("new.csv"), decisions)
    for flags, expected in [(["--scores"], scores), ([], decisions)]:
        written, printed = predicted(model, *flags)
        assert_allclose(written, expected, atol=1e-12)
        assert f"{coverage:.4f}" in printed


def test_an_unknown_label_is_never_taken_for_an_absent_one(lab):
    rng = np.random.default_rng(0)
    known, known_new = rng.random(lab.Y.shape) < 0.7, rng.random(Y_NEW.shape) < 0.7
    known[:, 0] = known_new[:, 0] = True
    scores = np.tile(lab.Y.mean(axis=0, where=known), (len(Y_NEW), 1))
    is_right = (scores >= 0.5) == Y_NEW
    loss, auc = 1 - is_right[known_new].mean(), roc_auc_score(Y_NEW[known_new], scores[known_new])

    def run(blank, **keys):
        lab.write("toy", lab.X, np.where(known, lab.Y, blank))
        lab.write("new", X_NEW, np.where(known_new, Y_NEW, blank))
        datasets = [PAIR | {"unknown": "skip"}]
        return lab.run({"P": "prior"}, datasets=datasets, protocol="given", **keys)

    # These files differ from the next only in what is known, so their trial must not be reused.
    run(0)
    results = run(np.nan)
    assert results.summary.hamming_loss[0] == pytest.approx(loss)
    assert_allclose(results.per_label.accuracy, is_right.mean(axis=0, where=known_new))
    assert run(np.nan, metrics=["micro_auc"]).summary.micro_auc[0] == pytest.approx(auc)
    assert lab.fitted == 0

    datasets = [lab.data | {"unknown": "skip"}]
    model = mlexp.train(lab.config({"P": "prior"}, datasets=datasets, metrics=["hamming_loss"]))
    written, printed = predicted(model, "--scores")
    assert_allclose(written, scores)
    assert f"{loss:.4f}" in printed


def test_groups_reach_the_method_in_a_run_and_in_a_model(lab):
    method = {"use": "scut", "base": "mlknn"}
    groups = np.arange(len(lab.Y)) % 7
    expected, ungrouped = (
        mlexp.build(method).fit(lab.X, lab.Y, groups=given).predict(X_NEW)
        for given in (groups, None)
    )
    assert (expected != ungrouped).any()
    lab.write("new", X_NEW, Y_NEW)
    for name, column in {"toy.csv": groups, "new.csv": 7}.items():
        table = pd.read_csv(name)
        table.insert(0, "site", column)
        table.to_csv(name, index=False)

    results = lab.run({"M": method}, datasets=[PAIR | {"group": "site"}], protocol="given")
    assert results.summary.hamming_loss[0] == pytest.approx(np.mean(expected != Y_NEW))
    model = mlexp.train(lab.config({"M": method}, datasets=[lab.data | {"group": "site"}]))
    assert_array_equal(model.predict("new.csv"), expected)


def test_a_model_is_credited_with_the_tuned_figure_and_not_the_best_on_the_test_rows(lab):
    sweep = {"kNN": {"use": "mlknn", "k": [1, 3, 5, 9]}}
    results = lab.run(sweep, pick=["inner-cv", "best-on-test"], metrics=["average_precision"])
    tuned, best = results.summary.average_precision
    assert tuned < best
    model = mlexp.train("study.yaml", results=lab.out, jobs=1)
    assert model._card.estimate["figures"]["average_precision"]["mean"] == pytest.approx(tuned)
