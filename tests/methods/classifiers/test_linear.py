"""The linear and kernel classifiers. tests/test_reference.py holds them against the originals."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge

from mlexp import CLML, GLOCAL, KELM, LLSF, LSML, MLRBF, PLST, MlexpError, MlexpWarning
from mlexp.methods import registry
from mlexp.methods.base import DataShape
from mlexp.methods.base.shared_work import Memory, remembering
from mlexp.methods.classifiers import glocal, ml_rbf
from mlexp.methods.numerics import solvers
from mlexp.methods.numerics.descent import descend
from mlexp.methods.numerics.kmeans import k_means
from tests.methods.classifiers import literal_linear as literal
from tests.methods.projections.cases import labels_for, large_sparse, peak_megabytes
from tests.methods.samples import QUICK, built


def sample(n_rows=60, n_features=8, density=1.0):
    """Training rows, their labels, of which one is empty, and test rows."""
    rng = np.random.default_rng(0)
    X = rng.random((n_rows + 20, n_features))
    X *= rng.random(X.shape) < density
    signal = X[:n_rows] @ rng.normal(size=(n_features, 5))
    Y = signal + signal[:, :1] > np.quantile(signal + signal[:, :1], 0.6, axis=0)
    return X[:n_rows], np.c_[Y, np.zeros(n_rows)], X[n_rows:]


SHAPES = {
    "tall": sample(),
    "wide": sample(20, 70),
    "tall sparse": sample(90, 40, 0.1),
    "wide sparse": sample(30, 400, 0.02),
}
X, Y, TEST = SHAPES["tall"]
KNOWN = np.random.default_rng(1).random(Y.shape) < 0.6
CASES = [
    ("llsf", {}),
    ("llsf", {"alpha": 0.5, "beta": 0.01, "ridge": 1, "tol": 0.01}),
    ("llsf", {"alpha": 64}),
    ("llsf_dl", {}),
    ("llsf_dl", {"alpha": 0.25, "gamma": 8, "tol": 1e-5}),
    ("lsml", {}),
    ("lsml", {"lambda1": 1, "lambda2": 0.1, "lambda3": 1, "lambda4": 0.5, "tol": 1e-4}),
    ("clml", {}),
    ("clml", {"alpha": 0.25, "beta": 0.3, "lambda1": 0.125, "lambda2": 0.5, "k": 3}),
    ("kelm", {"C": 8, "width": 10}),
    ("plst", {}),
    ("cplst", {"n_components": 2, "ridge": 1}),
]


def scores_of(name, settings, X, Y, test):
    return registry.builtin(name)(**settings).fit(X, Y).decision_function(test)


def notes_of(model, X, Y):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.fit(X, Y)
    return " ".join(str(warning.message) for warning in caught)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("name", "settings"), CASES)
def test_the_scores_are_those_of_the_literal_version(name, settings, shape):
    expected = getattr(literal, name)(*SHAPES[shape], **settings)
    assert_allclose(scores_of(name, settings, *SHAPES[shape]), expected, atol=1e-9)


@pytest.mark.parametrize("name", ["llsf", "clml", "cplst"])
@pytest.mark.parametrize("shape", ["tall sparse", "wide sparse"])
def test_the_solvers_for_large_data_give_the_same_scores(name, shape, monkeypatch):
    monkeypatch.setattr(solvers, "FACTORED_SIDE", 0)
    monkeypatch.setattr(solvers, "DECOMPOSED_SIDE", 10)
    expected = getattr(literal, name)(*SHAPES[shape])
    assert_allclose(scores_of(name, {}, *SHAPES[shape]), expected, atol=1e-9)


@pytest.mark.parametrize("model", [LLSF(max_iter=2), PLST(), CLML(max_iter=2)], ids=repr)
def test_large_sparse_data_is_neither_filled_in_nor_squared(model):
    rows = large_sparse(5100, 6000, 3)
    assert peak_megabytes(lambda: model.fit(rows, labels_for(rows, 2))) < 8 * 5100**2 / 1e6 * 0.7


def test_clml_takes_all_rows_that_tie_as_neighbours():
    rows = (sample(60, 12)[0] > 0.7) * 1.0
    assert_allclose(scores_of("clml", {}, rows, Y, rows), literal.clml(rows, Y, rows), atol=1e-9)


def test_kelm_is_kernel_ridge_regression_wherever_the_origin_lies():
    expected = KernelRidge(alpha=0.25, kernel="rbf", gamma=0.5).fit(X, 2 * Y - 1).predict(TEST)
    found = scores_of("kelm", {"C": 4, "width": 2}, X + 1e6, Y, TEST + 1e6)
    assert_allclose(found, expected, atol=1e-8)


@pytest.mark.parametrize("shape", SHAPES)
def test_ml_rbf_is_least_squares_on_its_centres(shape):
    X, Y, test = SHAPES[shape]
    model = MLRBF(ratio=0.1, mu=0.5).fit(X, Y)
    assert len(model.centres_) == np.ceil(Y.sum(axis=0) / 10).sum()
    expected = literal.ml_rbf(X, Y, test, model.centres_, mu=0.5)
    assert_allclose(model.decision_function(test), expected, atol=1e-8)


def test_ml_rbf_has_a_centre_for_each_distinct_row_at_most():
    model = MLRBF(ratio=1).fit([[0.1], [0.1], [0.1], [0.7], [5]], [1, 1, 1, 1, 0])
    assert_allclose(np.sort(model.centres_.ravel()), [0.1, 0.7])
    assert model.width_ == pytest.approx(0.6)


@pytest.mark.parametrize("known", [None, KNOWN], ids=["whole", "masked"])
def test_glocal_follows_the_literal_descents(known, monkeypatch):
    # After ten steps, even the literal version differs from itself on data changed by 1e-15.
    monkeypatch.setattr(glocal, "STEPS", 4)
    monkeypatch.setattr(literal, "STEPS", 4)
    groups = cdist(X, k_means(X, 3, 0)).argmin(axis=1)
    model = GLOCAL(rank=3, rounds=2, lambda_local=0.01, lambda_global=0.1).fit(X, Y, known=known)
    expected = literal.glocal(X, Y, TEST, groups, 3, 2, known, local=0.01, overall=0.1)
    assert_allclose(model.decision_function(TEST), expected, atol=1e-6)


@pytest.mark.parametrize("size", [1e-8, 1e-5, 1, 1e9])
def test_a_descent_takes_the_literal_steps_and_stops(size, monkeypatch):
    monkeypatch.setattr(literal, "STEPS", 12)
    curvatures, start, tried = size * np.array([1.0, 3, 10]), np.array([1.0, -2, 0.5]), []

    def cost(x):
        tried.append(x)
        return x @ (curvatures * x) / 2

    found = descend(lambda x: (cost(x), lambda: curvatures * x), start, 12)
    count = len(tried)
    assert_allclose(found, literal.descent(cost, lambda x: curvatures * x, start), atol=1e-9)
    assert len(tried) == 2 * count


def test_lsml_leaves_unknown_cells_out_of_its_loss_and_threshold():
    settings = {"lambda1": 1, "tol": 1e-4}
    model = LSML(**settings).fit(X, Y, known=KNOWN)
    expected = literal.lsml(X, Y * KNOWN, X, known=KNOWN, **settings)
    assert_allclose(model.decision_function(X), expected, atol=1e-9)
    assert model.threshold_ == pytest.approx(literal.threshold(expected, Y, KNOWN))


@pytest.mark.parametrize("model", [LSML(), CLML()], ids=repr)
def test_the_threshold_is_tuned_unless_it_is_given(model):
    scores = model.fit(X, Y).decision_function(X)
    assert model.threshold_ == literal.threshold(scores, Y)
    assert_array_equal(model.predict(X), scores >= model.threshold_)
    assert not model.fit(X, 0 * Y).predict(X).any()
    assert_array_equal(type(model)(threshold=0.1).fit(X, Y).predict(X), scores >= 0.1)


@pytest.mark.parametrize("name", ["lsml", "glocal", "mlmlfs"])
def test_the_mask_matters_and_what_it_hides_does_not(name):
    def fitted(Y, known):
        model = built(name, QUICK).fit(X, Y, known=known)
        result = model.scores_ if name == "mlmlfs" else model.predict_proba(TEST).ravel()
        return np.r_[result, model.objective_]

    assert registry.builtin(name).uses_known
    assert_array_equal(fitted(np.where(KNOWN, Y, 1 - Y), KNOWN), fitted(Y, KNOWN))
    assert not np.array_equal(fitted(Y * KNOWN, None), fitted(Y, KNOWN))


def test_llsf_reports_its_objective_and_each_labels_features():
    X = (SHAPES["tall"][0] > 0.7) * 1.0
    planted = X[:, [2, 5]]
    model = LLSF(alpha=0.01, beta=0.5, max_iter=500).fit(X, planted)
    assert [list(features) for features in model.features_] == [[2], [5]]
    W, R = model.coef_.T, 1 - literal.cos(planted)
    smooth = literal.ssq(X @ W - planted) + 0.01 * np.trace(W @ R @ W.T)
    assert model.objective_[-1] == pytest.approx(smooth / 2 + 0.5 * abs(W).sum())


@pytest.mark.parametrize(
    ("model", "rows", "words"),
    [
        (LLSF(max_iter=3), X, "max_iter=3, short of converging"),
        (GLOCAL(rounds=2), X, "rounds=2, short of converging"),
        (LLSF(alpha=64), X, "loss turns negative"),
        (LLSF(), X - X.mean(axis=0), "intercept: true"),
        (LLSF(), X * 1e-9, "every row the same scores"),
        (PLST(), X * 1e-20, "every row the same scores"),
        (KELM(), X * 100, "width is so small"),
        (KELM(), X * 1e-9, "width is so large"),
    ],
)
def test_a_doubtful_fit_says_so(model, rows, words):
    assert words in notes_of(model, rows, Y)


@pytest.mark.parametrize("model", [LLSF(max_iter=5000), PLST(), KELM(), MLRBF()], ids=repr)
def test_a_sound_fit_says_nothing(model):
    assert not notes_of(model, X, Y)


@pytest.mark.parametrize("model", [LLSF(), PLST(), KELM()], ids=repr)
def test_a_penalty_that_is_lost_in_rounding_is_refused(model):
    with pytest.raises(MlexpError, match="minmax"):
        model.fit(np.c_[X, X] * 1e9, Y)


def test_too_much_data_is_refused_with_a_way_out(monkeypatch):
    KELM.check_data({}, DataShape(15_000, 10, 3))
    with pytest.raises(MlexpError, match=r"at most 15,000 training rows, not 15,001\. Use ml_rbf"):
        KELM().fit(sparse.eye(15_001), np.ones(15_001))
    monkeypatch.setattr(ml_rbf, "MOST_CELLS", 1000)
    with pytest.raises(MlexpError, match="Lower ratio"):
        MLRBF(ratio=0.5).fit(X, Y)


@pytest.mark.parametrize("shape", ["tall", "wide sparse"])
def test_shared_work_changes_no_bit(shape):
    X, Y, test = SHAPES[shape]
    Y, cases = Y.astype(np.int8), [*CASES, ("kelm", {"width": 10}), ("plst", {"n_components": 1})]
    memory = Memory([X, Y, test])
    with remembering(memory):
        shared = [scores_of(*case, X, Y, test) for case in cases]
    for case, found in zip(cases, shared, strict=True):
        assert_array_equal(found, scores_of(*case, X, Y, test))
    reused = " ".join(use.name for use in memory.uses if use.was_done)
    for work in ("'gram'", "'ridge'", "'kernel'", "'test kernel'", "'plst'"):
        assert work in reused


def test_more_directions_than_labels_are_capped():
    with pytest.warns(MlexpWarning, match="capped at 6"):
        found = scores_of("plst", {"n_components": 9}, X, Y, TEST)
    assert_allclose(found, literal.plst(X, Y, TEST, n_components=6), atol=1e-9)


def test_kelm_says_when_a_row_is_too_far_to_score():
    with pytest.warns(MlexpWarning, match="too far"):
        KELM().fit(X, Y).predict(TEST + 100)
