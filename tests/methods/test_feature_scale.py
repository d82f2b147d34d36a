"""The size of the features' unit. Powers of two are used, as they change no digit."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MaxAbsScaler

from mlexp import MLNB, MlexpError, MlexpWarning, MLkNN
from mlexp.methods.external.foreign import ForeignClassifier
from mlexp.methods.external.transformers import ForeignTransformer
from tests.methods.samples import ON_MATRICES, QUICK, SMALL, built, mixed, output

X, Y, LEVELS = mixed(11, rows=70, missing=0.03)
NUMERIC = LEVELS == 0

IGNORE_A_COMMON_FACTOR = {"brknn", "dec", "lift", "mddm_proj", "mlknn", "pca", "unit_rows"}
"""Of the methods whose `data_concerns` has `scale`, those that only relative scales affect."""


def outcome(method, X, levels=None):
    """A result that is free of the unit, and the notes. Any other warning is an error."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("error")
        warnings.simplefilter("always", MlexpWarning)
        method.fit(X[:50], Y[:50], levels)
        result = method.selected_ if method.role == "selector" else output(method, X[50:])
    if method.role in ("projection", "preprocessing"):
        largest = np.nanmax(np.abs(result), axis=0)
        result = result / np.where(largest > 0, largest, 1)
    return result, {str(warning.message) for warning in caught}


def methods(chosen):
    return [name for name, kind in ON_MATRICES.items() if chosen(kind)]


@pytest.mark.parametrize("name", methods(lambda kind: "scale" not in kind.data_concerns))
def test_each_features_unit_changes_nothing_unless_the_method_says_so(name):
    method = built(name, SMALL, QUICK)
    # None shrinks, as C4.5 takes values within 1e-5 for equal.
    factors = np.where(NUMERIC, 2.0 ** np.array([9, 0, 4, 1, 0, 0, 0, 0, 12, 2]), 1)
    assert_allclose(
        outcome(method, X * factors, LEVELS)[0],
        outcome(method, X, LEVELS)[0],
        atol=1e-9,
        err_msg=f"If {name} depends on scale by definition, add 'scale' to its data_concerns.",
    )


@pytest.mark.parametrize("name", methods(lambda kind: kind.name in IGNORE_A_COMMON_FACTOR))
def test_a_common_factor_changes_no_ratio_of_distances(name):
    method, numbers = built(name, SMALL, QUICK), X[:, NUMERIC]
    expected = outcome(method, numbers)[0]
    # lift hands its distances to C4.5.
    for power in (400,) if name == "lift" else (-400, 400):
        assert_allclose(outcome(method, numbers * 2.0**power)[0], expected, atol=1e-9)


@pytest.mark.parametrize("name", ON_MATRICES)
def test_an_extreme_unit_gives_the_same_result_a_warning_or_a_refusal(name):
    method, numbers = built(name, SMALL, QUICK), X[:, NUMERIC]
    expected, usual_notes = outcome(method, numbers)
    for power in (-900, -500, 500, 900):
        try:
            found, notes = outcome(method, numbers * 2.0**power)
        except MlexpError as error:
            assert "minmax" in str(error) or "standardize" in str(error)
            continue
        if not notes - usual_notes:
            assert_allclose(found, expected, atol=1e-9, err_msg=f"times 2 ** {power}, in silence")


@pytest.mark.parametrize("storage", [np.array, sparse.csr_matrix])
def test_a_constant_or_nominal_feature_does_not_hide_vanishing_ones(storage):
    tiny = np.column_stack([X * np.where(NUMERIC, 1e-170, 1), np.full(len(X), 7)])
    with pytest.raises(MlexpError, match=r"spans only \d.\de-170"):
        MLkNN().fit(storage(tiny), Y, np.append(LEVELS, 0))


def test_one_vanishing_feature_among_others_counts_as_zero():
    tiny, zero = (X * np.append(factor, np.ones(9)) for factor in (1e-170, 0))
    assert_allclose(outcome(MLkNN(), tiny)[0], outcome(MLkNN(), zero)[0])


def test_mlnb_says_when_its_floor_hides_the_densities():
    with pytest.warns(MlexpWarning, match="standardize"):
        MLNB().fit(X * 1e30, Y)


def test_an_outside_estimator_gets_extreme_features_with_a_warning():
    with pytest.warns(MlexpWarning, match="spans only"):
        ForeignClassifier(estimator=LogisticRegression()).fit(X * 1e-150, Y)
    with pytest.warns(MlexpWarning, match="reaches"):
        scaled = ForeignTransformer(estimator=MaxAbsScaler()).fit_transform(X * 1e150, Y)
    assert_allclose(np.abs(scaled).max(axis=0), 1)
