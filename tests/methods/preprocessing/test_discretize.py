"""Where `discretize` cuts, and what the next step sees."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse

from mlexp import Discretize
from mlexp.errors import DataError
from tests.methods.selectors import literal
from tests.methods.selectors.samples import awkward

pytestmark = pytest.mark.filterwarnings("error")


def column(*values):
    return np.array(values, dtype=float)[:, None]


@pytest.mark.parametrize(
    ("values", "parameters", "cuts", "bins"),
    [
        ([5, 1, 4, 2, 3], {}, [3], [1, 0, 1, 0, 0]),
        ([1, 2, 3, 4, 5, 6], {"bins": 3}, [2, 4], [0, 0, 1, 1, 2, 2]),
        ([0, 0, 0, 0, 2, 9], {"bins": 3}, [0], [0, 0, 0, 0, 1, 1]),
        ([1, 2, 7, 7, 7], {}, [2], [0, 0, 1, 1, 1]),
        ([-3, -1, 0, 0, 0], {}, [-1], [0, 0, 1, 1, 1]),
        ([2, 1, 3], {"bins": 50}, [1, 2], [1, 0, 2]),
        ([4, 4, 4], {}, [], [0, 0, 0]),
        ([0, 1, 2, 3, 6], {"bins": 3, "strategy": "width"}, [2, 4], [0, 0, 0, 1, 2]),
        ([1, np.nan, 2, 9], {}, [2], [0, 1, 0, 1]),
        ([0.1, np.nan, 0.1, 0.1], {}, [], [0, 0, 0, 0]),
    ],
)
def test_cuts_worked_by_hand(values, parameters, cuts, bins):
    step = Discretize(**parameters)
    assert_array_equal(step.fit_transform(column(*values)), column(*bins))
    assert step.cuts_[0].tolist() == cuts


@settings(max_examples=60)
@given(
    st.integers(0, 10**6),
    st.integers(1, 25),
    st.integers(2, 7),
    st.sampled_from(["frequency", "width"]),
)
def test_dense_and_sparse_rows_get_the_literal_bins(seed, n_rows, bins, strategy):
    X, _, nominal = awkward(seed, n_rows)
    X = literal.filled(X, nominal)
    expected = literal.discretize(X, nominal, bins, strategy)
    step = Discretize(bins=bins, strategy=strategy)
    assert_array_equal(step.fit_transform(X, nominal=nominal), expected)
    assert_array_equal(step.fit_transform(sparse.csr_matrix(X), None, nominal).toarray(), expected)


def test_new_rows_are_cut_where_the_training_rows_were():
    step = Discretize(bins=3).fit(column(1, 2, 3, 4, 5, 6))
    assert_array_equal(step.transform(column(-99, 2, 2.5, 99, np.nan)), column(0, 0, 1, 2, 1))


def test_nominal_features_keep_their_codes_and_bins_stay_numeric():
    X = np.array([[3, 0.5], [0, 1.5], [3, 2.5], [np.nan, 3.5]])
    step = Discretize().fit(X, nominal=[5, 0])
    assert_array_equal(step.transform(X), [[3, 0], [0, 0], [3, 1], [3, 1]])
    assert step.levels_out_.tolist() == [5, 0]


def test_sparse_text_becomes_non_zero_or_not_and_stays_sparse():
    X = sparse.random(200, 300, 0.05, format="csr", random_state=0)
    binned = Discretize().fit_transform(X)
    assert binned.nnz == X.nnz
    assert_array_equal(binned.toarray(), X.toarray() > 0)


def test_wide_sparse_rows_that_would_turn_dense_are_refused():
    with pytest.raises(DataError, match=r"would turn dense\. Put a selector before it"):
        Discretize().fit_transform(-sparse.eye(20_000, format="csr"))
