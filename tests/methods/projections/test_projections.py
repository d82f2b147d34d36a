"""What holds for every projection."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist

from mlexp import DEC, MLDA, MLSI, MVMD, PCA, MDDMProj, MDDMSpc, MlexpError, MlexpWarning
from mlexp.methods.base import TrainingData
from tests.methods.projections.cases import SHAPES, blobs, labels_for, large_sparse, peak_megabytes

pytestmark = pytest.mark.filterwarnings("error")
every_shape = pytest.mark.parametrize("X", SHAPES.values(), ids=SHAPES)


@pytest.fixture(params=[PCA, MDDMProj, MDDMSpc, DEC, MVMD, MLSI, MLDA])
def model(request):
    extra = {"n_clusters": 5} if request.param is DEC else {}
    return request.param(n_components=3, **extra)


@every_shape
def test_storage_changes_no_bit(model, X):
    expected = model.fit_transform(X, labels_for(X))
    assert_array_equal(model.fit_transform(sparse.csr_matrix(X), labels_for(X)), expected)


@every_shape
def test_a_row_maps_to_the_same_bits_alone_as_among_others(model, X):
    together = model.fit_transform(X, labels_for(X))
    assert_array_equal(np.vstack([model.transform(row[None]) for row in X[:9]]), together[:9])


@every_shape
def test_the_output_is_the_centred_rows_times_the_components(model, X):
    Z = model.fit_transform(X, labels_for(X))
    components = model.components_
    assert_allclose(Z, (X - X.mean(axis=0)) @ components.T, atol=1e-8)
    assert (components.max(axis=1) == np.abs(components).max(axis=1)).all()


def test_a_feature_that_was_constant_in_training_is_ignored(model):
    X = np.c_[blobs(), np.full(120, 0.1)]
    Z = model.fit_transform(X, labels_for(X))
    X[:, -1] = 1e9
    assert_array_equal(model.transform(X), Z)


def test_directions_without_variance_are_not_passed_on(model):
    X = blobs(n_features=2) @ np.random.default_rng(0).normal(size=(2, 9))
    with pytest.warns(MlexpWarning, match="n_components is capped at 2,"):
        assert model.fit_transform(X, labels_for(X)).shape == (120, 2)


@pytest.mark.parametrize("X", [np.full((7, 3), 0.1), np.ones((1, 3)), np.full((4, 3), np.nan)])
def test_rows_that_do_not_vary_give_a_column_of_zeros(model, X):
    with pytest.warns(MlexpWarning, match="no direction"):
        model.fit(X, labels_for(X))
    assert_array_equal(model.transform(np.eye(3)), np.zeros((3, 1)))
    assert_array_equal(model.levels_out_, [0])


def test_values_too_large_to_square_are_refused(model):
    with pytest.raises(MlexpError, match="minmax"):
        model.fit(blobs() * 1e200, labels_for(blobs()))


def test_nominal_values_end_up_one_apart_and_a_missing_one_is_the_mode():
    model = PCA(n_components=2).fit([[0], [1], [2], [2]], nominal=[True])
    assert_allclose(pdist(model.transform([[0], [1], [2]])), 1)
    assert_array_equal(model.transform([[np.nan]]), model.transform([[2]]))


@every_shape
@pytest.mark.parametrize("kind", [PCA, MDDMProj, MDDMSpc, MVMD, MLSI, MLDA])
def test_a_path_equals_fresh_fits(kind, X):
    Y, values = labels_for(X), [3, 1, 0.9, "100%"]
    path = list(kind()._fit_path(TrainingData(X, Y, None), values))
    for value, fitted in zip(values, path, strict=True):
        assert fitted.n_components == value
        assert_array_equal(fitted.transform(X), kind(n_components=value).fit_transform(X, Y))


@pytest.mark.parametrize("shape", [(5000, 6000, 10), (400, 60000, 500), (60000, 400, 4)])
@pytest.mark.parametrize("model", [PCA, MDDMProj, MDDMSpc, DEC], indirect=True)
def test_large_sparse_data_is_neither_filled_in_nor_squared(model, shape):
    X = large_sparse(*shape)
    if isinstance(model, DEC):
        model.set_params(max_iter=2)
        warnings.simplefilter("ignore", MlexpWarning)
    dense = 8 * X.shape[0] * X.shape[1] / 1e6
    assert peak_megabytes(lambda: model.fit_transform(X, labels_for(X))) < dense / 4
