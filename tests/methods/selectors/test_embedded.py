import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from mlexp import MCLS, MDFS, MIFS, MLMLFS, RFS, MlexpError, MlexpWarning
from mlexp.methods import registry
from mlexp.methods.base import DataShape
from mlexp.methods.numerics.graphs import nearest
from mlexp.methods.numerics.label_manifold import numeric_labels, reconstruction
from tests.methods.selectors import literal_embedded as literal


def sample(n_rows, n_features, density=1.0):
    rng = np.random.default_rng(0)
    X = rng.random((n_rows, n_features)) * (rng.random((n_rows, n_features)) < density)
    X[:, 1] = 3 + rng.random(n_rows)
    signal = X @ rng.normal(size=(n_features, 6))
    return X, 1 * (signal > np.quantile(signal, 0.6, axis=0))


def planted(n_features=20):
    """Labels that depend on features 3, 7 and 11 alone."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, n_features))
    a, b, c = X[:, [3, 7, 11]].T
    return X, 1 * (np.c_[a, b, c, a + b, b - c, a + c, a - b, b + c, a - c, a + b + c] > 0.3)


SHAPES = {
    "tall": sample(50, 8),
    "wide": sample(20, 45),
    "tall sparse": sample(70, 40, 0.1),
    "wide sparse": sample(25, 150, 0.05),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("rfs", {"rounds": 10}),
        ("rfs", {"gamma": 0.1, "rounds": 5}),
        ("mdfs", {}),
        ("mdfs", {"alpha": 3, "beta": 0.1, "gamma": 0.5}),
        ("mlmlfs", {"rounds": 8}),
        ("mlmlfs", {"penalty": 0.2, "alpha": 0.5, "p": 0.6, "rounds": 5}),
        ("mifs", {"alpha": 2, "beta": 0.5, "gamma": 0.3}),
        ("mcls", {}),
        ("mcls", {"k": 9}),
    ],
)
def test_the_scores_are_those_of_the_literal_version(name, settings, shape):
    model = registry.builtin(name)(n_features=5, **settings).fit(*SHAPES[shape])
    with np.errstate(divide="ignore", invalid="ignore"):
        expected = getattr(literal, name)(*SHAPES[shape], **settings)
    expected[np.isinf(expected)] = np.nan
    assert_allclose(model.scores_, expected, rtol=1e-5, atol=1e-14)
    assert_array_equal(model.selected_, np.argsort(-expected)[:5])


@pytest.mark.parametrize("shape", ["tall", "wide"])
def test_mlmlfs_fills_unknown_labels_in_as_the_literal_version_does(shape):
    X, Y = SHAPES[shape]
    known = np.random.default_rng(1).random(Y.shape) < 0.6
    found = MLMLFS(rounds=8).fit(X, Y, known=known).scores_
    assert_allclose(found, literal.mlmlfs(X, Y, rounds=8, known=known), rtol=1e-5)


@pytest.mark.parametrize("kind", [RFS, MDFS, MLMLFS, MIFS])
def test_planted_features_come_first(kind):
    assert set(kind(n_features=3).fit(*planted()).selected_) == {3, 7, 11}


def test_mcls_finds_planted_features():
    assert set(MCLS(n_features=3).fit(*planted()).selected_) == {3, 7, 11}


@pytest.mark.parametrize("kind", [RFS, MDFS, MIFS])
def test_the_objective_falls(kind):
    objective = np.array(kind().fit(*SHAPES["tall"]).objective_)
    assert len(objective) > 2
    assert (np.diff(objective) <= 1e-9 * objective[1:]).all()


@pytest.mark.parametrize(
    "model", [RFS(rounds=2), MDFS(max_iter=1), MLMLFS(rounds=2), MIFS(max_iter=2)]
)
def test_stopping_short_is_noted(model):
    with pytest.warns(MlexpWarning, match="short of converging"):
        model.fit(*SHAPES["tall"])


def test_mifs_picks_mostly_the_same_features_from_any_start(public):
    data = public("emotions")
    X, Y = data.X[data.split.train], data.Y[data.split.train]
    picks = [set(MIFS(n_features=15, random_state=seed).fit(X, Y).selected_) for seed in range(3)]
    assert len(set.intersection(*picks)) >= 12


def test_a_nominal_feature_is_scored_by_all_its_values():
    rng = np.random.default_rng(0)
    X = np.c_[rng.random(90), rng.integers(3, size=90), rng.random(90)]
    model = RFS(n_features=1).fit(X, X[:, [1]] == [1, 2], nominal=[False, True, False])
    assert list(model.selected_) == [1]
    assert model.scores_[1] == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize("kind", [RFS, MDFS, MLMLFS, MIFS, MCLS])
def test_a_feature_of_zeros_comes_last(kind):
    X, Y = SHAPES["tall"]
    assert kind(n_features=9).fit(np.c_[0 * X[:, 0], X], Y).selected_[-1] == 0


def test_numeric_labels_are_optimal_among_duplicate_rows():
    X, Y = sample(60, 3)
    X[:20] = X[20:30].repeat(2, axis=0)
    R, T = reconstruction(X, nearest(X, 5)), 2.0 * Y - 1
    U = numeric_labels(R, T)
    slopes = T * (R.T @ (R @ U))
    assert (T * U >= 1).all()
    assert slopes.min() > -1e-5
    assert abs(slopes[T * U > 1]).max() < 1e-5


@pytest.mark.parametrize("kind", [RFS, MDFS, MLMLFS, MIFS])
def test_data_that_is_both_tall_and_wide_is_refused(kind):
    for shape in [(10**6, 10_000), (10_000, 10**6), (10**6, None)]:
        kind.check_data({}, DataShape(*shape, 3))
    with pytest.raises(MlexpError, match=r"at most 10,000.*wfsam"):
        kind().fit(sparse.eye(10_001), np.ones(10_001))


def test_mcls_refuses_too_many_rows():
    with pytest.raises(MlexpError, match=r"at most 15,000.*mdfs"):
        MCLS().fit(np.ones((15_001, 1)), np.ones(15_001))


def test_mcls_says_when_all_features_tie():
    with pytest.warns(MlexpWarning, match="all features tie"):
        MCLS().fit(SHAPES["tall"][0], np.zeros(50))
