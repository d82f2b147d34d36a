import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import expit
from scipy.stats import norm
from sklearn.metrics import hamming_loss, label_ranking_loss

from mlexp import MLNB, MLNBGA, PCA, MlexpWarning
from mlexp.methods.classifiers import mlnb_ga
from tests.methods.projections.cases import SHAPES, blobs, labels_for, large_sparse, peak_megabytes

pytestmark = pytest.mark.filterwarnings("error")


def literal(X, Y, test, smoothing=1):
    varying = np.ptp(X, axis=0) > 0
    X, test = X[:, varying], test[:, varying]
    sides = np.zeros((2, len(test), Y.shape[1]))
    for label, y in enumerate(Y.T):
        for side in (0, 1):
            rows = X[y == side]
            sides[side, :, label] = np.log((smoothing + len(rows)) / (2 * smoothing + len(X)))
            if 2 <= y.sum() <= len(y) - 2:
                own, overall = rows.std(axis=0, ddof=1), X.std(axis=0, ddof=1)
                spread = np.where(np.ptp(rows, axis=0) > 0, own, overall)
                densities = norm.pdf(test, rows.mean(axis=0), spread)
                sides[side, :, label] += np.log(densities + 1e-20).sum(axis=1)
    return expit(sides[1] - sides[0])


def test_scores_worked_by_hand():
    model = MLNB().fit([[-1], [0], [1], [1], [2], [3]], [[0, 1], [0, 0], [0, 0], *[[1, 0]] * 3])
    # The first label's sides are N(0, 1) and N(2, 1), so its log-odds are 2x - 2. Far from both,
    # each has only the floor. The second label has one positive row, and scores its prior.
    expected = [[expit(-2), 0.25], [0.5, 0.25], [expit(4), 0.25], [0.5, 0.25]]
    assert_allclose(model.predict_proba([[0], [1], [3], [1e200]]), expected)


@pytest.mark.parametrize("X", SHAPES.values(), ids=SHAPES)
def test_it_equals_the_literal_version(X):
    Y, test = labels_for(X), np.vstack([X, 1.5 * X, 0 * X])
    found = MLNB(smoothing=0.5).fit(X, Y).predict_proba(test)
    assert_allclose(found, literal(X, Y, test, 0.5), rtol=1e-6, atol=1e-12)


@given(
    X=arrays(float, (12, 4), elements=st.sampled_from([0, 0, 0.1, 0.3, -9]), fill=st.just(0.1)),
    Y=arrays(int, (9, 3), elements=st.integers(0, 1), fill=st.nothing()),
)
def test_features_constant_on_a_side_follow_the_literal_version_in_either_storage(X, Y):
    found = MLNB().fit(X[:9], Y).predict_proba(X)
    assert_allclose(found, literal(X[:9], Y, X), rtol=1e-9)
    stored = sparse.csr_matrix(X)
    assert_array_equal(MLNB().fit(stored[:9], Y).predict_proba(stored), found)


def test_the_order_of_nominal_codes_does_not_matter():
    codes = np.random.default_rng(0).integers(4, size=(60, 1))
    Y, renamed = labels_for(codes), np.array([2, 0, 3, 1])[codes]
    expected = MLNB().fit(codes, Y, nominal=[True]).predict_proba(codes)
    assert_allclose(MLNB().fit(renamed, Y, nominal=[True]).predict_proba(renamed), expected)


def test_wide_sparse_data_is_not_filled_in():
    X = large_sparse(5000, 20000, 10)
    Y = labels_for(X)
    MLNB().fit(X[:5], Y[:5]).predict(X[:5])
    assert peak_megabytes(lambda: MLNB().fit(X, Y).predict_proba(X)) < 20


@pytest.mark.parametrize("room", [10**6, 0], ids=["kept", "recomputed"])
def test_the_search_loss_equals_fitting_each_mask_on_each_fold(room, monkeypatch):
    monkeypatch.setattr(mlnb_ga, "MOST_KEPT_CELLS", room)
    monkeypatch.setattr("mlexp.methods.numerics.design.BLOCK_CELLS", 300)
    Z = blobs(n_rows=61)
    Y, folds = labels_for(Z).astype(np.int8), np.array_split(np.arange(61), 3)
    masks = np.random.default_rng(0).random((6, 8)) < 0.6

    def loss(mask, rows):
        train = np.setdiff1d(np.arange(61), rows)
        scores, truth = literal(Z[train][:, mask], Y[train], Z[rows][:, mask]), Y[rows]
        mixed = np.ptp(truth, axis=1) > 0
        ranking = label_ranking_loss(truth[mixed], scores[mixed])
        return (hamming_loss(truth, scores >= 0.5) + ranking) / 2

    expected = [np.mean([loss(mask, rows) for rows in folds]) for mask in masks]
    inner = mlnb_ga.InnerLoss(Z, Y, folds, 1)
    assert_allclose(inner(masks[:2]), expected[:2])
    assert_allclose(inner(masks), expected)


def test_the_search_keeps_the_components_that_carry_the_labels():
    X = np.random.default_rng(0).normal(size=(300, 40)) * 0.7 ** np.arange(40)
    Y = X[:, [1, 4, 9]] > 0
    model = MLNBGA().fit(X, Y)
    assert len(model.mask_) == 12
    assert model.mask_[[1, 4, 9]].all()
    assert (np.diff(model.losses_) <= 0).all()
    assert model.losses_[-1] < model.losses_[0]
    Z = PCA(n_components=12).fit_transform(X)[:, model.mask_]
    assert_allclose(model.predict_proba(X), literal(Z, Y, Z), rtol=1e-6, atol=1e-12)


def test_the_search_stops_at_its_limit_or_when_it_stalls():
    X, Y = blobs(), np.zeros((120, 2))
    assert len(MLNBGA(generations=3).fit(X, Y).losses_) == 1 + 3
    assert len(MLNBGA().fit(X, Y).losses_) == 1 + 50


def test_inner_folds_are_capped_at_the_rows():
    X = blobs(n_rows=6)
    with pytest.warns(MlexpWarning, match="folds is 10"):
        assert np.isfinite(MLNBGA().fit(X, labels_for(X)).predict_proba(X)).all()
