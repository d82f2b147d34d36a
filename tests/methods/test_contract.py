"""What every built-in method promises."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline

import mlexp
from mlexp import MlexpError, MLkNN
from mlexp.methods.families.base_learner import has_own_decisions
from mlexp.methods.inputs import to_dense
from mlexp.models import state
from tests.methods.samples import ON_MATRICES, QUICK, SMALL, built, mixed, output

pytestmark = [
    pytest.mark.filterwarnings("error"),
    pytest.mark.filterwarnings("ignore::mlexp.MlexpWarning"),
]

FINGERPRINTS = Path(__file__).with_name("fingerprints.json")


@pytest.fixture(params=ON_MATRICES)
def method(request):
    return built(request.param, SMALL, QUICK)


def fresh_output(method, X, Y, levels=None):
    return output(clone(method).fit(X[:60], Y[:60], levels), X[60:])


def assert_sound(method, result, n_rows, n_labels):
    assert len(result) == n_rows
    assert result.shape[1] >= 1
    if method.role == "classifier":
        assert result.shape[1] == n_labels
        assert ((result >= 0) & (result <= 1)).all()
    else:
        assert not np.isinf(result).any()


def test_it_is_public_and_documented(method):
    assert getattr(mlexp, type(method).__name__) is type(method)
    assert type(method).__doc__.split("\n")[0].endswith(".")
    assert all(parameter.help for parameter in method.parameters().values())
    assert set(method.parameters()) == set(method.get_params(deep=False))
    assert method.choices or method.grade != "reconstructed"


def test_every_public_name_exists():
    assert all(getattr(mlexp, name).__name__ == name for name in mlexp.__all__)


def test_the_same_seed_gives_the_same_output_even_after_another_fit(method):
    X, Y, levels = mixed(0, missing=0.05)
    used = clone(method).fit(*mixed(1, rows=40, labels=2))
    again = output(used.fit(X[:60], Y[:60], levels), X[60:])
    assert_array_equal(again, fresh_output(method, X, Y, levels))


@pytest.mark.parametrize("storage", [np.array, sparse.csr_matrix])
def test_inputs_and_parameters_stay_unchanged(method, storage):
    X, Y, levels = mixed(0, missing=0.05)
    given, before = (storage(X), Y.copy(), levels.copy()), method.get_params()
    output(method.fit(*given), given[0])
    for now, then in zip(given, (X, Y, levels), strict=True):
        assert_array_equal(to_dense(now), then)
    assert method.get_params() == before


@pytest.mark.parametrize("density", [1, 0.12])
def test_sparse_equals_dense(method, density):
    X, Y, levels = mixed(2, missing=0.03)
    X[np.random.default_rng(0).random(X.shape) > density] = 0
    dense = fresh_output(method, X, Y, levels)
    assert_allclose(fresh_output(method, sparse.csc_array(X), Y, levels), dense, atol=1e-12)
    fitted_sparse = clone(method).fit(sparse.csr_matrix(X[:60]), Y[:60], levels)
    assert_allclose(output(fitted_sparse, X[60:]), dense, atol=1e-12)


def test_a_rows_output_does_not_depend_on_the_other_test_rows(method):
    X, Y, levels = mixed(3, missing=0.05)
    method.fit(X[:60], Y[:60], levels)
    together = output(method, X[60:])
    changed = X[60:].copy()
    changed[5:, levels == 0] *= 100
    assert_allclose(output(method, changed)[:5], together[:5], atol=1e-12)
    assert_allclose(output(method, X[60:61]), together[:1], atol=1e-12)


AWKWARD = {
    "constant labels": lambda X, Y: (X, np.column_stack([Y, 0 * Y[:, 0], 1 + 0 * Y[:, 0]])),
    "no positives": lambda X, Y: (X, 0 * Y),
    "one label": lambda X, Y: (X, Y[:, :1]),
    "constant features": lambda X, Y: (np.column_stack([X, 0 * Y[:, 0], 7 + 0 * Y[:, 0]]), Y),
    "only constant features": lambda X, Y: (0 * X + 3, Y),
    "only zeros": lambda X, Y: (sparse.csr_matrix(X.shape), Y),
    "a feature never known": lambda X, Y: (np.column_stack([X, np.nan * X[:, 0]]), Y),
    "one feature": lambda X, Y: (X[:, :1], Y),
    "one row": lambda X, Y: (X[:1], Y[:1]),
    "fewer rows than features": lambda X, Y: (X[:3], Y[:3]),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_data_gives_sound_output(method, case):
    X, Y = AWKWARD[case](*mixed(4, rows=40)[:2])
    assert_sound(method, output(method.fit(X, Y), X), X.shape[0], Y.shape[1])


def test_missing_values_and_unseen_codes_give_sound_output(method):
    X, Y, levels = mixed(5, missing=0.2)
    X[60:70, levels > 0], X[70] = 9, np.nan
    assert_sound(method, fresh_output(method, X, Y, levels > 0), 30, 4)


def test_categorical_columns_are_nominal(method):
    X, Y, levels = mixed(6, missing=0.05)
    frame = pd.DataFrame(X)
    for j in np.flatnonzero(levels):
        codes = np.nan_to_num(X[:, j], nan=-1).astype(int)
        frame[j] = pd.Categorical.from_codes(codes, list("vwxyz")[: levels[j]])
    steps = [("step", method)] + [("last", MLkNN())] * (method.role != "classifier")
    from_frame = clone(Pipeline(steps)).fit(frame[:60], Y[:60]).predict_proba(frame[60:])
    method.fit(X[:60], Y[:60], levels > 0)
    expected = output(method, X[60:])
    if method.role != "classifier":
        last = MLkNN().fit(method.transform(X[:60]), Y[:60], method.nominal_out_)
        expected = last.predict_proba(expected)
    assert_allclose(from_frame, expected, atol=1e-12)


def test_it_works_in_a_grid_search_over_a_pipeline(method):
    X, Y, _ = mixed(7, rows=40, labels=3)
    steps = [("step", method)] + [("last", MLkNN())] * (method.role != "classifier")
    grid = {"step": [method]} | {f"step__{k}": [v] for k, v in method.get_params().items()}
    search = GridSearchCV(
        Pipeline(steps), grid, cv=2, scoring="average_precision", error_score="raise"
    )
    assert 0 < search.fit(X, Y).best_score_ <= 1
    if has_own_decisions(steps[-1][1]):
        assert_array_equal(search.predict(X), clone(Pipeline(steps)).fit(X, Y).predict(X))
    else:
        assert_array_equal(search.predict(X), search.predict_proba(X) >= 0.5)


def test_scikit_learns_scorers_see_both_of_two_labels():
    X, Y, _ = mixed(7, labels=2)
    assert (
        cross_val_score(MLkNN(), X, Y, cv=2, scoring="roc_auc", error_score="raise") > 0.5
    ).all()


def test_a_fitted_method_survives_pickling(method):
    X, Y, levels = mixed(8, rows=40)
    method.fit(X, Y, levels)
    assert_array_equal(output(pickle.loads(pickle.dumps(method)), X), output(method, X))


def test_a_saved_method_opens_without_trust_and_gives_the_same_output(method):
    X, Y, levels = mixed(8, rows=50, missing=0.05)
    method.fit(X[:30], Y[:30], levels)
    copy = state.from_bytes(state.to_bytes(method))
    assert_array_equal(output(copy, X), output(method, X))
    if method.role == "classifier":
        assert_array_equal(copy.predict(X), method.predict(X))


def test_misuse_is_refused(method):
    X, Y, _ = mixed(9, rows=30)
    with pytest.raises(NotFittedError):
        output(method, X)
    with pytest.raises(MlexpError, match=r"9 features, but .* is expecting 10"):
        output(method.fit(X, Y), X[:, :9])
    with pytest.raises(MlexpError, match="infinite"):
        method.fit(X + np.inf, Y)
    if method.uses_labels:
        with pytest.raises(MlexpError, match="only 0 and 1"):
            method.fit(X, 2 * Y - 1)
    for name in method.parameters():
        with pytest.raises(MlexpError, match=f"{name} must be"):
            clone(method).set_params(**{name: "nonsense"}).fit(X, Y)


@pytest.mark.parametrize("name", ON_MATRICES)
def test_a_change_of_results_comes_with_a_new_version(name, monkeypatch):
    """Stored results are reused for as long as a method's version stands."""
    method = built(name, SMALL, {"effort": "quick"})
    if name == "auto":
        # Random features are in single precision, whose rounding differs between processors.
        method.set_params(keep_rows=True)
    if name == "glocal":
        # Its full descents magnify rounding, which differs between processors.
        monkeypatch.setattr("mlexp.methods.classifiers.glocal.STEPS", 4)
        method.set_params(rounds=2)
    if method.family == "networks" and method.needs_extra:
        monkeypatch.setattr("mlexp.methods.families.network.PRECISION", "float64")
        method.set_params(epochs=2)
    X, Y, levels = mixed(10, labels=6, missing=0.03)
    if method.role == "selector":
        result = method.set_params(n_features=9).fit(X, Y, levels).selected_
    else:
        result = np.nan_to_num(fresh_output(method, X, Y, levels))
    if method.role == "classifier" and has_own_decisions(method):
        result = np.hstack([result, method.fit(X[:60], Y[:60], levels).predict(X[60:])])
    found = float(result.ravel() @ np.cos(np.arange(result.size)))
    pinned = json.loads(FINGERPRINTS.read_text()).get(f"{method.name} {method.version}")
    assert found == pytest.approx(pinned, abs=1e-6), (
        f"Raise {type(method).__name__}.version if results changed, and pin {found:.8f} for it "
        f"in {FINGERPRINTS.name}. Do the same for methods that build on it."
    )
