"""NumPy's files, and the layouts that they share with MATLAB's."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import savemat

import mlexp
from mlexp.errors import DataError, MlexpWarning
from tests.datasets.dialects import dense

X = np.arange(36.0).reshape(9, 4)
Y = np.array([[1, 0], [0, 1], [1, 1]] * 3)


def cells(*items):
    array = np.empty((1, len(items)), dtype=object)
    for index, item in enumerate(items):
        array[0, index] = item
    return array


def assert_whole(dataset, test=None):
    assert_array_equal(dense(dataset.X), X)
    assert_array_equal(dataset.Y, Y)
    assert (dataset.split and dataset.split.test.tolist()) == test


@pytest.mark.parametrize(
    ("variables", "test"),
    [
        ({"data": cells(X[:, :1], X[:, 1:].T), "target": Y.T}, None),
        ({"data": cells(sparse.csc_matrix(X[:, :3]), X[:, 3:]), "target": cells(Y, Y)}, None),
        ({"data": cells(X), "target": cells(Y)}, None),
        ({"data": X, "target": cells(*[[[1]], [[2]], [[1, 2]]] * 3)}, None),
        ({"data": X, "target": cells(*Y)}, None),
        ({"data": cells(X[:6], X[6:]).T, "target": cells(Y[:6].T, Y[6:])}, [6, 7, 8]),
        ({"X_tr": X[:6], "Y_tr": Y[:6].T, "X_te": X[6:], "Y_te": Y[6:]}, [6, 7, 8]),
        ({"X_tr": X[:6].T, "Y_tr": Y[:6], "X_te": X[6:], "Y_te": Y[6:].T}, [6, 7, 8]),
        ({"X_tr": X[:6], "Y_tr": Y[:6], "X_val": X[6:], "Y_val": Y[6:]}, [6, 7, 8]),
    ],
)
def test_cells_and_parts_that_are_turned_differently(variables, test, tmp_path):
    savemat(tmp_path / "d.mat", variables)
    assert_whole(mlexp.load(tmp_path / "d.mat"), test)


def test_bags_of_instances_are_refused(tmp_path):
    savemat(tmp_path / "d.mat", {"data": cells(*(X[: n + 1] for n in range(9))), "target": Y})
    with pytest.raises(DataError, match="Bags of instances must be flattened"):
        mlexp.load(tmp_path / "d.mat")


def test_a_validation_part_joins_the_training_part(tmp_path):
    parts = {"train": slice(5), "val": slice(5, 7), "test": slice(7, 9)}
    arrays = {
        f"{n}_{part}": a[rows] for part, rows in parts.items() for n, a in (("X", X), ("y", Y))
    }
    np.savez_compressed(tmp_path / "d.npz", **arrays)
    with pytest.warns(MlexpWarning, match="X_val joins the training part"):
        assert_whole(mlexp.load(tmp_path / "d.npz"), [7, 8])


def test_numpy_files_as_they_are_usually_saved(tmp_path):
    np.savez(tmp_path / "unnamed.npz", X.astype(">f4"), Y.astype(bool))
    assert_whole(mlexp.load(tmp_path / "unnamed.npz"))
    np.save(tmp_path / "one.npy", np.asfortranarray(np.hstack([Y, X])))
    assert_whole(mlexp.load(tmp_path / "one.npy", 2))
    np.save(tmp_path / "records.npy", np.rec.fromarrays([*X.T, *Y.T], names="a,b,c,d,frog,newt"))
    assert_whole(mlexp.load(tmp_path / "records.npy", "frog,newt"))
    np.savez(tmp_path / "named.npz", X=X, Y=Y, label_names=["frog", "newt"], about={"a": 1})
    assert mlexp.load(tmp_path / "named.npz").label_names == ["frog", "newt"]


def test_an_array_of_objects_is_never_unpickled(tmp_path):
    np.save(tmp_path / "d.npy", X.astype(object))
    with pytest.raises(DataError, match="only a pickle can restore"):
        mlexp.load(tmp_path / "d.npy", -1)


@pytest.mark.parametrize("protocol", range(6))
def test_a_pickle_is_refused_under_any_name(protocol, read):
    with pytest.raises(DataError, match=r"Python pickle.*to_csv"):
        read("d.dat", pickle.dumps({"X": X, "Y": Y}, protocol))


def test_bytes_that_are_no_character_are_refused(tmp_path):
    np.savez(tmp_path / "d.npz", X=X, Y=Y, label_names=np.array([97, 1 << 30], "u4").view("U1"))
    with pytest.raises(DataError, match="is damaged"):
        mlexp.load(tmp_path / "d.npz")


def test_a_signalling_nan_is_an_ordinary_gap(tmp_path):
    features = X.copy()
    features.view("u8")[0, 0] = 0x7FF0000000000001
    np.savez(tmp_path / "d.npz", X=features, Y=Y)
    with np.errstate(invalid="raise"):
        assert np.isnan(mlexp.load(tmp_path / "d.npz").X + 1).sum() == 1
