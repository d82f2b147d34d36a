"""brknn and iblr, and the search that they share with mlknn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import mlexp
from mlexp import IBLR, BRkNN, Logistic
from mlexp.config import parse_method
from mlexp.core.dataset import Split
from mlexp.methods.numerics.neighbours import Neighbours
from mlexp.steps.groups import job_group
from mlexp.steps.shared_fits import fit_and_score
from tests.methods.classifiers.test_mlknn import exact_neighbours, whole_numbers
from tests.methods.samples import as_dataset, mixed

Y = (whole_numbers(1, 150, 5, 0.6) > 0).astype(int)


def literal_votes(X, queries, k):
    distances = ((queries[:, None] - X) ** 2).sum(axis=2)
    is_near = distances <= np.sort(distances)[:, [k - 1]]
    return is_near @ Y, is_near.sum(axis=1, keepdims=True) + 5 / 150


@pytest.mark.parametrize(("columns", "density"), [(1, 0.1), (3, 0.7), (40, 0.03)])
@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_matrix])
def test_brknn_counts_every_row_tied_with_the_kth(columns, density, storage):
    X = whole_numbers(2, 190, columns, density)
    model, ks = BRkNN(k=7).fit(storage(X[:150] * 0.1), Y), [1, 2, 7]
    for k, found in zip(ks, model.path(storage(X[150:] * 0.1), ks), strict=True):
        votes, weight = literal_votes(X[:150], X[150:], k)
        assert_allclose(found.scores, (votes + 1 / 150) / weight)


@pytest.mark.parametrize("extension", ["a", "b"])
def test_an_extension_predicts_the_right_number_of_best_labels(extension):
    X = whole_numbers(3, 250, 6, 0.8)
    votes, weight = literal_votes(X[:150], X[150:], 6)
    counts = {
        "a": np.maximum(((votes + 1 / 150) / weight >= 0.5).sum(axis=1), 1),
        "b": np.floor(votes.sum(axis=1) / weight[:, 0] + 0.5),
    }
    model = BRkNN(k=6, extension=extension).fit(X[:150], Y)
    decisions = model.predict(X[150:]) == 1
    assert_array_equal(decisions.sum(axis=1), counts[extension])
    assert (np.where(decisions, votes, 99).min(axis=1) >= (votes * ~decisions).max(axis=1)).all()
    assert_array_equal(model.predict(X[:199:-1]), decisions[:49:-1])


def test_tied_labels_are_drawn_evenly():
    X = np.random.default_rng(0).normal(size=(900, 3))
    wins = BRkNN(k=3, extension="a").fit(X, np.zeros((900, 3))).predict(X).sum(axis=0)
    assert wins.sum() == 900
    assert_allclose(wins, 300, atol=75)


@pytest.mark.parametrize("features", [False, True])
def test_iblr_is_logistic_regression_on_the_neighbours_shares(features):
    X = whole_numbers(4, 170, 4, 0.9)
    own, new = exact_neighbours(X[:150], X[:150], 5, True), exact_neighbours(X[:150], X[150:], 5)
    inputs = np.hstack([X[:, : 4 * features], Y[np.vstack([own, new])].mean(axis=1)])
    expected = Logistic(ridge=1e-8).fit(inputs[:150], Y).predict_proba(inputs[150:])
    assert_allclose(IBLR(k=5, features=features).fit(X[:150], Y).predict_proba(X[150:]), expected)


def test_in_a_run_one_search_serves_all_three(monkeypatch):
    X, labels, levels = mixed(0)
    methods = [["minmax", name] for name in ("mlknn", "brknn", "iblr")]
    expected = [
        mlexp.build(m).fit(X[:60], labels[:60], levels).predict_proba(X[60:]) for m in methods
    ]
    chains, sizes, search = list(map(parse_method, methods)), [], Neighbours._search

    def counted(self, queries, k, skip_self):
        sizes.append(queries.shape[0])
        return search(self, queries, k, skip_self)

    monkeypatch.setattr(Neighbours, "_search", counted)
    split = Split("given", np.arange(60), np.arange(60, 90))
    outcomes = list(fit_and_score(chains, as_dataset(X, labels, levels), split, 0))
    assert len(set(map(job_group, chains))) == 1
    assert (len(outcomes), sizes) == (3, [60, 30])
    for outcome in outcomes:
        assert_array_equal(outcome.prediction.scores, expected[outcome.position])
