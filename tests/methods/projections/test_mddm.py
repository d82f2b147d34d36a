import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg

from mlexp import MDDMProj, MDDMSpc, MlexpError, MlexpWarning
from mlexp.methods.numerics import principal_axes
from mlexp.methods.projections import mddm_spc
from tests.methods.projections.cases import (
    SHAPES,
    assert_same_directions,
    blobs,
    labels_for,
    training_part,
)

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=["direct", "iterative"])
def either_solver(request, monkeypatch):
    if request.param == "iterative":
        monkeypatch.setattr(principal_axes, "SMALL", 0)


def literal(X, Y, mu):
    X = X - X.mean(axis=0)
    G = X.T @ (Y - Y.mean(axis=0))
    values, vectors = linalg.eigh(G @ G.T, mu * X.T @ X + (1 - mu) * np.eye(X.shape[1]))
    return values[::-1][: Y.shape[1]], vectors.T[::-1][: Y.shape[1]]


@pytest.mark.parametrize(
    ("kind", "expected", "digits"),
    [
        (MDDMProj, [4620209.824, 62289.494, 10656.562], 3),
        (MDDMSpc, [247.0667, 67.4911, 38.5072], 4),
    ],
)
def test_the_eigenvalues_on_emotions_are_the_reference_ones(public, kind, expected, digits):
    model = kind(n_components=3).fit(*training_part(public("emotions")))
    assert model.eigenvalues_.round(digits).tolist() == expected


@pytest.mark.usefixtures("either_solver")
@pytest.mark.parametrize("mu", [None, 0, 0.5, 0.9])
@pytest.mark.parametrize("X", SHAPES.values(), ids=SHAPES)
def test_it_solves_the_generalised_eigenproblem(X, mu):
    Y = labels_for(X)
    model = (MDDMProj() if mu is None else MDDMSpc(mu=mu)).set_params(n_components=4).fit(X, Y)
    values, vectors = literal(X, Y, mu or 0)
    assert_allclose(model.eigenvalues_, values)
    assert_same_directions(model.components_, vectors)


@pytest.mark.usefixtures("either_solver")
def test_mu_1_gives_uncorrelated_output_although_features_repeat():
    X = np.tile(blobs(), 2)
    model = MDDMSpc(mu=1, n_components=4)
    Z = model.fit_transform(X, labels_for(X))
    assert_allclose(Z.T @ Z, np.eye(4), atol=1e-9)
    assert_allclose(model.components_[:, :8], model.components_[:, 8:], atol=1e-9)


def test_a_solver_that_runs_out_of_steps_says_so(monkeypatch):
    monkeypatch.setattr(principal_axes, "SMALL", 0)
    monkeypatch.setattr(mddm_spc, "MOST_STEPS", 2)
    with pytest.warns(MlexpWarning, match="approximate"):
        MDDMSpc().fit(blobs(), labels_for(blobs()))


def test_a_share_keeps_the_fewest_eigenvalues_that_reach_it():
    X = blobs()
    values, _ = literal(X, labels_for(X), 0)
    first_two = values[:2].sum() / values.sum()
    assert MDDMProj(n_components=first_two - 1e-6).fit(X, labels_for(X)).n_components_ == 2
    assert MDDMProj(n_components=first_two + 1e-6).fit(X, labels_for(X)).n_components_ == 3


@pytest.mark.usefixtures("either_solver")
@pytest.mark.parametrize("kind", [MDDMProj, MDDMSpc])
def test_constant_and_dependent_labels_add_no_direction(kind):
    X = blobs()
    Y = labels_for(X, 2)
    with pytest.warns(MlexpWarning, match="capped at 2,"):
        kind(n_components=5).fit(X, np.c_[Y, 1 - Y, np.ones(120)])
    with pytest.warns(MlexpWarning, match="no direction"):
        kind().fit(X, np.ones((120, 2)))


@pytest.mark.parametrize("X", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize(("kind", "mu"), [(MDDMProj, 0), (MDDMSpc, 0.5)])
def test_directions_beyond_the_rank_are_scaled_alike_and_say_nothing_of_the_labels(kind, mu, X):
    Y, centred = labels_for(X), X - X.mean(axis=0)
    with pytest.warns(MlexpWarning, match="depend on the eigensolver"):
        model = kind(n_components=7, beyond_rank="keep").fit(X, Y)
    P = model.components_.T
    assert_allclose(P[:, :4].T, kind(n_components=4).fit(X, Y).components_, atol=1e-12)
    B = mu * centred.T @ centred + (1 - mu) * np.eye(X.shape[1])
    assert_allclose(P.T @ B @ P, np.eye(7), atol=1e-7)
    assert_allclose(Y.T @ centred @ P[:, 4:], 0, atol=1e-7)
    assert not model.eigenvalues_[4:].any()


def test_directions_beyond_the_rank_need_few_enough_features():
    X = np.random.default_rng(0).random((3, 10_001))
    with pytest.raises(MlexpError, match="at most 10,000 features"):
        MDDMProj(n_components=7, beyond_rank="keep").fit(X, labels_for(X))
