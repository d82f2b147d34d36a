import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans

from mlexp import DEC, PCA, MlexpError, MlexpWarning, MLkNN
from mlexp.core.prediction import thresholded
from mlexp.methods.numerics import principal_axes
from mlexp.methods.projections.dec_clusters import least_error, nearest
from mlexp.metrics import measure
from mlexp.metrics.evaluation import Evaluation
from tests.methods.projections.cases import (
    SHAPES,
    assert_same_directions,
    blobs,
    text,
    training_part,
)

pytestmark = pytest.mark.filterwarnings("error")
every_shape = pytest.mark.parametrize("X", SHAPES.values(), ids=SHAPES)


def scatters(X, clusters):
    """Total and within-cluster."""
    X = X - X.mean(axis=0)
    within = X - np.array([X[clusters == c].mean(axis=0) for c in clusters])
    return X.T @ X, within.T @ within


def leading(matrix, count):
    return np.linalg.eigh(matrix)[1][:, ::-1][:, :count]


def literal(X, count, n_clusters, balance, seed):
    """The definition, less the random assignments and the refilling, which never apply here."""
    X = X - X.mean(axis=0)
    Q = leading(X.T @ X, count)
    centres = KMeans(n_clusters, n_init=1, random_state=seed).fit(X @ Q).cluster_centers_
    clusters, objectives = None, []
    while True:
        moved = np.array([((centres - row) ** 2).sum(axis=1).argmin() for row in X @ Q])
        if np.array_equal(moved, clusters):
            return Q, clusters, objectives
        clusters = moved
        total, within = scatters(X, clusters)
        Q = leading(total - balance * within, count)
        centres = np.array([X[clusters == c].mean(axis=0) @ Q for c in range(n_clusters)])
        objectives.append(np.trace(Q.T @ (total - balance * within) @ Q))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("balance", [0.5, 1, 2, 5])
@pytest.mark.parametrize("X", [blobs(), text(n_rows=200)], ids=["dense", "sparse"])
def test_it_follows_the_definition_round_by_round(X, balance, seed):
    model = DEC(n_components=3, n_clusters=7, balance=balance, tol=0, random_state=seed).fit(X)
    Q, clusters, objectives = literal(X, 3, 7, balance, seed)
    assert_array_equal(model.labels_, clusters)
    assert_allclose(model.objectives_, objectives, rtol=1e-7)
    assert_same_directions(model.components_, Q.T)
    assert model.n_iter_ == len(objectives)


@pytest.mark.parametrize(("name", "expected"), [("arts", 0.525), ("health", 0.713)])
def test_the_defaults_give_the_average_precision_of_an_independent_version(public, name, expected):
    dataset = public(name)
    (X, Y), test = training_part(dataset), dataset.split.test
    model = DEC().fit(X)
    scores = MLkNN().fit(model.transform(X), Y).predict_proba(model.transform(dataset.X[test]))
    found = measure(Evaluation(dataset.Y[test], thresholded(scores)), "average_precision", "zhang")
    assert found == pytest.approx(expected, abs=0.001)


def test_two_long_parallel_clusters_worked_by_hand():
    X = [[x, y] for x in (-3, 3) for y in (-1, 1)]
    model = DEC(n_components=2, n_clusters=2).fit(X)
    # St = diag(36, 4) and Sw = diag(0, 4).
    assert_allclose(model.eigenvalues_, [36, -4])
    assert_allclose(model.components_, np.eye(2), atol=1e-12)


@every_shape
@pytest.mark.parametrize(("count", "n_clusters", "balance"), [(2, 9, 2), (6, 3, 2), (4, 6, 0.7)])
def test_the_objective_never_falls_and_the_directions_are_orthonormal(
    X, count, n_clusters, balance
):
    model = DEC(n_components=count, n_clusters=n_clusters, balance=balance).fit(X)
    Q = model.components_.T
    total, within = scatters(X, model.labels_)
    assert (np.diff(model.objectives_) >= -1e-9).all()
    assert_allclose(model.objectives_[-1], np.trace(Q.T @ (total - balance * within) @ Q))
    assert_allclose(Q.T @ Q, np.eye(count), atol=1e-9)
    assert balance < 1 or (model.eigenvalues_ > 0).sum() < n_clusters


@every_shape
def test_balance_0_is_pca(X):
    found = DEC(n_components=4, n_clusters=3, balance=0).fit_transform(X)
    assert_allclose(found, PCA(n_components=4).fit_transform(X), atol=1e-9)


def test_balance_1_spans_the_centroids_and_then_goes_by_variance():
    X = blobs()
    model = DEC(n_components=4, n_clusters=3, balance=1).fit(X)
    total, within = scatters(X, model.labels_)
    centroids = leading(total - within, 2)
    rest = np.eye(8) - centroids @ centroids.T
    expected = np.c_[centroids, leading(rest @ total @ rest, 2)]
    assert_same_directions(model.components_, expected.T, atol=1e-5)


def test_balance_2_is_the_maximum_margin_criterion():
    X = blobs()
    model = DEC(n_components=5, n_clusters=4).fit(X)
    total, within = scatters(X, model.labels_)
    between = total - within
    assert_same_directions(model.components_, leading(between - within, 5).T)


def test_tied_eigenvalues_give_as_many_directions_as_asked():
    for count in range(1, 12):
        Q = DEC(n_components=count, n_clusters=3).fit(np.tile(np.eye(60), (2, 1))).components_
        assert_allclose(Q @ Q.T, np.eye(count), atol=1e-9)


def test_it_stops_at_max_iter_or_at_tol():
    X, sizes = text(n_rows=200), {"n_components": 3, "n_clusters": 7}
    assert DEC(**sizes).fit(X).n_iter_ > 2
    assert DEC(**sizes, max_iter=1).fit(X).n_iter_ == 1
    assert DEC(**sizes, tol=1e3).fit(X).n_iter_ == 2


def test_an_empty_cluster_takes_the_farthest_row_that_is_not_alone():
    rows, centres = np.array([[0.0], [1], [3], [50]]), np.array([[1.0], [30], [900]])
    assert_array_equal(nearest(rows, centres), [0, 0, 2, 1])


def test_a_drawn_assignment_wins_only_with_a_lower_error():
    rows = np.array([[0.0], [1], [10], [11]])
    poor, good, renamed, lopsided = [0, 1, 1, 1], [0, 0, 1, 1], [1, 1, 0, 0], [0, 0, 0, 0]
    assert_array_equal(least_error(rows, np.array([poor, lopsided, good, renamed]), 2), good)


def test_clusters_are_capped_at_the_distinct_rows():
    X = np.tile(blobs(n_rows=5), (20, 1))
    with pytest.warns(MlexpWarning, match="n_clusters is capped at 5,"):
        model = DEC(n_components=2).fit(X)
    assert_array_equal(np.bincount(model.labels_), [20] * 5)


def planted(rank, noise=0.1):
    rng = np.random.default_rng(0)
    signal = blobs(n_rows=300, n_features=rank) @ np.linalg.qr(rng.normal(size=(60, rank)))[0].T
    return signal + noise * rng.normal(size=signal.shape)


def test_a_subspace_is_announced_and_comes_close():
    X, sizes = planted(8), {"n_components": 3, "n_clusters": 6}
    with pytest.warns(MlexpWarning, match="approximate.* 12 dimensions"):
        near = DEC(**sizes, balance=0, subspace=12).fit_transform(X)
    assert_allclose(near, DEC(**sizes, balance=0).fit_transform(X), atol=1e-6)


def test_large_data_gets_a_subspace_unless_all_is_asked_for(monkeypatch):
    X, sizes = blobs(n_rows=260, n_features=230), {"n_components": 3, "n_clusters": 6}
    exact = DEC(**sizes).fit_transform(X)
    monkeypatch.setattr(principal_axes, "SMALL", 100)
    with pytest.warns(MlexpWarning, match="200 dimensions"):
        DEC(**sizes).fit(X)
    assert_allclose(DEC(**sizes, subspace="all").fit_transform(X), exact, atol=1e-9)


def test_a_subspace_that_holds_all_the_variance_is_not_called_approximate():
    X = planted(5, noise=0)
    model = DEC(n_components=3, n_clusters=6, subspace=10).fit(X)
    total, within = scatters(X, model.labels_)
    assert_same_directions(model.components_, leading(total - 2 * within, 3).T)


def test_a_subspace_smaller_than_the_output_is_refused():
    with pytest.raises(MlexpError, match="at least n_components"):
        DEC(n_components=5, subspace=4).fit(blobs())


@pytest.mark.parametrize(("rank", "n_clusters"), [(3, 12), (8, 32), (20, 60)])
def test_auto_finds_a_planted_number_of_dimensions(rank, n_clusters):
    model = DEC(n_components="auto", n_clusters="auto").fit(planted(rank))
    assert (model.n_components_, model.n_clusters_) == (rank, n_clusters)
    fixed = DEC(n_components=rank, n_clusters=n_clusters).fit(planted(rank))
    assert_array_equal(model.components_, fixed.components_)


def test_auto_keeps_half_of_a_flat_spectrum():
    X = np.vstack([np.eye(9), -np.eye(9)])
    model = DEC(n_components="auto", n_clusters="auto").fit(X)
    assert (model.n_components_, model.n_clusters_) == (5, 6)


def test_auto_components_stay_below_given_clusters_and_within_a_subspace():
    assert DEC(n_components="auto", n_clusters=5).fit(planted(8)).n_components_ == 4
    with pytest.warns(MlexpWarning, match="approximate"):
        assert DEC(n_components="auto", subspace=20).fit(planted(8)).n_components_ == 5
