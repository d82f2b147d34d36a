"""Shared work gives what separate fits give."""

from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mlexp
from mlexp.config import parse_method
from mlexp.core.dataset import Split
from mlexp.methods import registry
from mlexp.methods.classifiers import mlknn
from mlexp.steps import shared_fits
from tests.methods.samples import ON_MATRICES, as_dataset, mixed

DATA = as_dataset(*mixed(0, rows=120, missing=0.04))
SPLIT = Split("given", np.arange(80), np.arange(80, 120))
SELECTORS = [name for name, kind in ON_MATRICES.items() if kind.role == "selector"]


def outcomes(methods, data=DATA):
    found = shared_fits.fit_and_score([parse_method(m) for m in methods], data, SPLIT, seed=0)
    return sorted(found, key=lambda outcome: outcome.position)


def alone(method):
    model = mlexp.build(method).fit(DATA.X[:80], DATA.Y[:80], nominal=DATA.nominal)
    return model.predict_proba(DATA.X[80:])


def curve(selector, classifiers, sizes=(1, 7, 2, 4, 10)):
    return [[{"use": selector, "n_features": n}, last] for n in sizes for last in classifiers]


def calls_of(monkeypatch, *targets):
    calls = Counter()

    def counted(function, name):
        return lambda *args, **kwargs: calls.update([name]) or function(*args, **kwargs)

    for owner, name in targets:
        monkeypatch.setattr(owner, name, counted(getattr(owner, name), name))
    return calls


@pytest.mark.parametrize("selector", SELECTORS)
def test_a_curve_equals_separate_fits(selector):
    lasts = [{"use": "mlknn", "k": 3}, "mlknn", {"use": "mlknn", "metric": "cosine"}, "br"]
    methods = curve(selector, lasts)
    for method, outcome in zip(methods, outcomes(methods), strict=True):
        model = mlexp.build(method).fit(DATA.X[:80], DATA.Y[:80], nominal=DATA.nominal)
        assert_array_equal(outcome.prediction.scores, model.predict_proba(DATA.X[80:]))
        assert outcome.selected == tuple(model[0].selected_)


def test_chains_that_branch_or_repeat_equal_separate_fits():
    dec = {"use": "dec", "n_components": 3, "n_clusters": 5}
    methods = [[dec, "mlknn"], [dec, "mlnb"], "mlknn", "mlknn", ["minmax", dec, "mlknn"], "flbr"]
    methods += [["minmax", {"use": "pca", "n_components": n}, "mlknn"] for n in (2, 5)]
    for method, outcome in zip(methods, outcomes(methods), strict=True):
        assert_array_equal(outcome.prediction.scores, alone(method))


def test_a_sweep_selects_once_and_searches_once(monkeypatch):
    calls = calls_of(
        monkeypatch, (mlexp.PMU, "_rank"), (mlknn, "along_curve"), (mlexp.MLkNN, "_fit")
    )
    by_k = [{"use": "mlknn", "k": k} for k in (3, 5, 9)]
    assert not any(outcome.error for outcome in outcomes(curve("pmu", by_k) + by_k))
    assert calls == {"_rank": 1, "along_curve": 1, "_fit": 1}


def test_selected_features_are_the_datasets_own_through_two_selectors():
    first, second = {"use": "random", "n_features": 6}, {"use": "fimf", "n_features": 2}
    method = ["minmax", first, second, "mlknn"]
    model = mlexp.build(method).fit(DATA.X[:80], DATA.Y[:80], nominal=DATA.nominal)
    expected = np.sort(model[1].selected_)[model[2].selected_]
    after_projection = [{"use": "pca", "n_components": 10}, second, "mlknn"]
    assert [o.selected for o in outcomes([method, after_projection])] == [tuple(expected), None]


def test_fit_on_all_sees_every_row():
    scaled = mlexp.MinMax().fit_transform(DATA.X, nominal=DATA.nominal)
    expected = mlexp.MLkNN().fit(scaled[:80], DATA.Y[:80], DATA.nominal).predict_proba(scaled[80:])
    on_all, on_train = outcomes(
        [[{"use": "minmax", "fit_on": "all"}, "mlknn"], ["minmax", "mlknn"]]
    )
    assert_array_equal(on_all.prediction.scores, expected)
    assert not np.array_equal(on_train.prediction.scores, expected)


@pytest.mark.parametrize("name", ON_MATRICES)
def test_test_rows_change_nothing_fitted_and_their_labels_no_score(name):
    method = name if registry.find(name).role == "classifier" else [name, "mlknn"]
    if registry.find(name).needs_extra:
        method = {"use": name, "epochs": 3}
    X, Y = DATA.X.copy(), DATA.Y.copy()
    X[90:, ~DATA.nominal] += 50
    Y[80:] ^= 1
    (before,), (after,) = outcomes([method]), outcomes([method], as_dataset(X, Y, DATA.levels))
    assert_array_equal(after.prediction.scores[:10], before.prediction.scores[:10])
    assert after.selected == before.selected


def test_a_setting_that_raises_fails_alone(monkeypatch):
    rank = mlexp.FIMF._rank

    def fragile(self, X, Y, levels, count):
        return rank(self, X, Y, levels, count) if count < 5 else 1 / 0

    monkeypatch.setattr(mlexp.FIMF, "_rank", fragile)
    small, large, other = outcomes([*curve("fimf", ["mlknn"], sizes=(2, 8)), "br"])
    assert (small.error, other.error) == (None, None)
    assert large.error == "fimf: ZeroDivisionError: division by zero"
    assert "fragile" in large.traceback
