import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlexp import MlexpError, UnitRows
from mlexp.methods.inputs import to_dense


@pytest.mark.parametrize("storage", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize(("zero_rows", "filling"), [("uniform", 0.5), ("keep", 0)])
def test_rows_of_any_size_get_length_one(storage, zero_rows, filling):
    X = np.array([3.0, 0, -4, 0]) * np.array([[1], [0], [1e-300], [1e300], [0]])
    result = UnitRows(zero_rows=zero_rows).fit_transform(storage(X))
    unit, empty = [0.6, 0, -0.8, 0], [filling] * 4
    assert_allclose(to_dense(result), [unit, empty, unit, unit, empty])
    assert sparse.issparse(result) == (storage is not np.array)


def test_a_missing_value_is_the_training_mean():
    model = UnitRows().fit([[2, 1], [4, 1]])
    assert_allclose(model.transform([[np.nan, 4]]), [[0.6, 0.8]])


def test_filling_many_empty_rows_of_wide_data_is_refused():
    with pytest.raises(MlexpError, match="zero_rows: keep"):
        UnitRows().fit_transform(sparse.csr_matrix((2000, 60_000)))
