from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from mlexp import MlexpError, MlexpWarning, MLkNN
from mlexp.methods.numerics.neighbours import Neighbours, along_curve


def whole_numbers(seed, rows, columns, density):
    """Small integers, so that distances are exact and many are tied."""
    rng = np.random.default_rng(seed)
    return rng.integers(-2, 4, (rows, columns)) * (rng.random((rows, columns)) < density)


def exact_neighbours(X, queries, k, skip_self=False):
    distances = ((queries[:, None] - X[None]) ** 2).sum(axis=2).astype(float)
    if skip_self:
        np.fill_diagonal(distances, np.inf)
    return np.argsort(distances, axis=1, kind="stable")[:, :k]


def literal_scores(X, Y, queries, k, s):
    own, new = exact_neighbours(X, X, k, skip_self=True), exact_neighbours(X, queries, k)
    scores = np.empty((len(queries), Y.shape[1]))
    for label, y in enumerate(Y.T):
        votes, m, n = y[own].sum(axis=1), y.sum(), len(y)
        p = (s + m) / (2 * s + n)
        for row, j in enumerate(y[new].sum(axis=1)):
            a = (s + np.sum((votes == j) & (y == 1))) / (s * (k + 1) + m)
            b = (s + np.sum((votes == j) & (y == 0))) / (s * (k + 1) + n - m)
            scores[row, label] = p * a / (p * a + (1 - p) * b)
    return scores


@pytest.mark.parametrize(("k", "smoothing"), [(1, 1), (10, 1), (7, 0.3)])
def test_scores_follow_the_formula(k, smoothing):
    X, Y = whole_numbers(0, 150, 5, 0.6), (whole_numbers(1, 100, 4, 0.5) > 0).astype(int)
    scores = MLkNN(k=k, smoothing=smoothing).fit(X[:100], Y).predict_proba(X[100:])
    assert_allclose(scores, literal_scores(X[:100], Y, X[100:], k, smoothing), rtol=1e-12)


@pytest.mark.parametrize(("columns", "density"), [(2, 1), (6, 0.7), (40, 0.05)])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (0.1, 0), (1e-9, 0), (0.7, 1000.3)])
@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_matrix])
def test_rounding_error_moves_no_tie(columns, density, scale, shift, storage):
    X = whole_numbers(columns, 260, columns, density)
    inexact = storage(X[:, ::-1] * float(scale) + shift)
    search = Neighbours(inexact[:200])
    assert_array_equal(search.of_own_rows(9), exact_neighbours(X[:200], X[:200], 9, True))
    assert_array_equal(search.search(inexact[200:], 9).rows, exact_neighbours(X[:200], X[200:], 9))


def test_near_rows_are_told_apart_in_clusters_that_lie_far_from_each_other():
    X = whole_numbers(3, 120, 4, 1) + 10**9 * np.repeat([[0], [1]], 60, axis=0)
    expected = exact_neighbours(X.astype(float), X.astype(float), 5, skip_self=True)
    assert_array_equal(Neighbours(X.astype(float)).of_own_rows(5), expected)


@pytest.mark.parametrize(("columns", "density"), [(3, 0.7), (30, 0.08)])
def test_cosine_ranks_by_angle_and_gives_a_zero_row_no_similarity(columns, density):
    X = whole_numbers(4, 90, columns, density)
    X[[3, 70]] = 0

    def signed_square_cosine(a, b):
        dot = int(a @ b)
        return Fraction(dot * abs(dot), int((a @ a) * (b @ b)) or 1)

    expected = [sorted(range(60), key=lambda j: -signed_square_cosine(q, X[j]))[:8] for q in X[60:]]
    assert_array_equal(Neighbours(X[:60] * 0.3, "cosine").search(X[60:] * 0.7, 8).rows, expected)


@pytest.mark.parametrize("density", [0.1, 1])
def test_adding_columns_finds_the_neighbours_of_each_subset(density):
    X = whole_numbers(5, 170, 12, density)
    order = np.random.default_rng(0).permutation(12)
    subsets = [order[:size] for size in (1, 2, 2, 5, 12)]
    found = along_curve(X[:110] * 0.1, X[110:] * 0.1, subsets, 6)
    for columns, rows in zip(subsets, found, strict=True):
        train, test = X[:110, columns], X[110:, columns]
        assert_array_equal(rows[:110], exact_neighbours(train, train, 6, skip_self=True))
        assert_array_equal(rows[110:], exact_neighbours(train, test, 6))


def test_a_shared_search_gives_the_scores_of_separate_fits():
    X, Y = whole_numbers(6, 120, 3, 0.6), whole_numbers(7, 80, 3, 0.5) > 0
    shared = MLkNN(k=9).fit(X[:80], Y).path(X[80:], [1, 4, 9])
    for k, scores in zip([1, 4, 9], shared, strict=True):
        assert_array_equal(scores, MLkNN(k=k).fit(X[:80], Y).predict_proba(X[80:]))


def test_a_path_refuses_a_k_beyond_the_fit():
    with pytest.raises(MlexpError, match="1 to 2"):
        MLkNN(k=2).fit(np.eye(4), np.eye(4)).path(np.eye(4), [3])


def test_different_nominal_values_are_one_apart_whatever_their_codes():
    rng = np.random.default_rng(8)
    codes, numbers, Y = (
        rng.integers(4, size=90),
        rng.integers(3, size=90),
        rng.random((60, 3)) < 0.4,
    )
    X = np.column_stack([codes, numbers])
    # Doubling the number's column doubles its square, as one-hot coding does to a mismatch.
    doubled = np.column_stack([np.eye(4, dtype=int)[codes], numbers, numbers])
    scores = MLkNN(k=12).fit(X[:60], Y, nominal=[True, False]).predict_proba(X[60:])
    assert_allclose(scores, literal_scores(doubled[:60], Y.astype(int), doubled[60:], 12, 1))


def test_a_missing_value_counts_as_the_training_mean_or_mode():
    X = np.array([[0, 1], [1, 1], [2, 0], [9, 2], [np.nan, np.nan]])
    filled, Y = np.where(np.isnan(X), [3, 1], X), np.eye(5)
    scores = [MLkNN(k=2).fit(Z, Y, nominal=[False, True]).predict_proba(Z) for Z in (X, filled)]
    assert_array_equal(*scores)


def test_k_is_capped_with_a_note():
    with pytest.warns(MlexpWarning, match="3 others"):
        scores = MLkNN().fit(np.eye(4), np.eye(4)).predict_proba(np.eye(4))
    assert_allclose(scores, literal_scores(np.eye(4), np.eye(4), np.eye(4), 3, 1))
