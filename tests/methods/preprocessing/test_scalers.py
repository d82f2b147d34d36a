import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from mlexp import MinMax, MlexpError, Standardize
from mlexp.methods.inputs import to_dense
from tests.methods.projections.cases import large_sparse, text

pytestmark = pytest.mark.filterwarnings("error")
NAN = np.nan
tables = arrays(float, (6, 5), elements=st.sampled_from([0, 0, 0, 0.1, -2.5, 7, NAN]))


def test_minmax_worked_by_hand():
    train = [[2, 0, 5, NAN], [4, 2, 5, NAN], [NAN, 1, 5, NAN]]
    model = MinMax().fit(train, nominal=[False, True, False, False])
    found = model.transform([[3, 2, 5, 1], [8, NAN, 6, NAN], [NAN, 0, 5, 0]])
    assert_array_equal(found, [[0.5, 2, 0, 1], [3, NAN, 1, NAN], [NAN, 0, 0, 0]])
    assert_array_equal(model.levels_out_, [0, 3, 0, 0])


def test_standardize_worked_by_hand():
    train = [[0, 0.1], [2, 0.1], [4, 0.1], [NAN, NAN]]
    assert_array_equal(Standardize(ddof=1).fit(train).transform([[5, 0.1]]), [[1.5, 0]])
    assert_array_equal(
        Standardize(ddof=1, center="none").fit(train).transform([[5, 3]]), [[2.5, 3]]
    )


@pytest.mark.parametrize(
    ("ours", "theirs"), [(MinMax, MinMaxScaler), (Standardize, StandardScaler)]
)
def test_it_agrees_with_scikit_learn(ours, theirs):
    train, test = text(0), 2 * text(1)
    train[::7, ::3] = test[::5, ::2] = NAN
    assert_allclose(ours().fit(train).transform(test), theirs().fit(train).transform(test))


@pytest.mark.parametrize("model", [MinMax(), Standardize(), Standardize(center="none")], ids=repr)
@given(train=tables, test=tables)
def test_storage_changes_no_bit(model, train, test):
    expected = model.fit(train).transform(test)
    found = model.fit(sparse.csr_matrix(train)).transform(sparse.csr_matrix(test))
    assert_array_equal(to_dense(found), expected)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_standard_scores_do_not_depend_on_the_unit(unit):
    assert_allclose(Standardize().fit_transform([[unit], [3 * unit]]), [[-1], [1]])


def test_huge_sparse_data_stays_sparse_or_is_refused():
    X = large_sparse(20000, 20000, 5)
    assert MinMax().fit_transform(X).nnz == X.nnz
    assert Standardize(center="none").fit_transform(X).nnz == X.nnz
    with pytest.raises(MlexpError, match="center: none"):
        Standardize().fit_transform(X)


def test_one_shifted_feature_fills_only_its_own_column():
    X = large_sparse(20000, 20000, 5).tolil()
    X[0, -1] = -1
    assert MinMax().fit_transform(X).nnz <= X.nnz + 20000
