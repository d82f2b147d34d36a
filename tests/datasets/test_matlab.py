import sys

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import loadmat, savemat

import mlexp
from mlexp.errors import DataError, MlexpWarning

X = np.arange(20.0).reshape(5, 4)
Y = np.array([[1, 0], [0, 1], [1, 1], [0, 0], [1, 0]], dtype=float)


@pytest.fixture
def mat(tmp_path):
    def write(name="d.mat", **variables):
        savemat(tmp_path / name, variables)
        return tmp_path / name

    return write


def test_the_yahoo_layout_is_training_rows_then_test_rows(public, mirror):
    stored, dataset = loadmat(mirror / "arts" / "arts.mat"), public("arts")
    assert_array_equal(dataset.X, np.vstack([stored["train_data"], stored["test_data"]]))
    assert_array_equal(dataset.Y[dataset.split.test], stored["test_target"].T == 1)


@pytest.mark.parametrize("names", ["Xtrain Ytrain Xtest Ytest", "X_tr Y_tr X_te Y_te", "X Y Xt Yt"])
def test_the_usual_names_give_a_split(names, mat):
    dataset = mlexp.load(mat(**dict(zip(names.split(), [X[:2], Y[:2], X[2:], Y[2:]], strict=True))))
    assert_array_equal(dataset.Y, Y)
    assert_array_equal(dataset.split.train, [0, 1])


def test_a_folder_of_two_files_is_a_pair(mat, tmp_path):
    mat("train.mat", X=X[:3], Y=Y[:3].T)
    mat("test.mat", X=X[3:], Y=Y[3:].T)
    assert_array_equal(mlexp.load(tmp_path).Y, Y)


def test_one_matrix_is_divided_by_the_count(mat):
    dataset = mlexp.load(mat(ponds=np.hstack([X, Y])), -2)
    assert_array_equal(dataset.X, X)
    assert_array_equal(dataset.Y, Y)


def test_transposed_features_are_announced(mat):
    with pytest.warns(MlexpWarning, match="X is read as one instance per column"):
        assert_array_equal(mlexp.load(mat(X=X.T, Y=Y)).X, X)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"X": X, "Y": Y[:3]}, "X is 5 by 4, Y is 3 by 2"),
        ({"X": X[:2], "Y": Y[:2]}, "which way round Y is"),
        ({"X": X, "Y": np.where(Y, 1, np.nan)}, "instance 2 of X: label 'label1' is unknown"),
        ({"X": X, "Y": Y, "target": Y}, "'Y', 'target' are named for the same job"),
        ({"A": X, "B": Y}, "among its matrices .'A', 'B'."),
        ({"X": np.where(X == 5, np.inf, X), "Y": Y}, "instance 2 of X: 'feature2' is infinite"),
    ],
)
def test_a_doubtful_layout_is_refused(variables, message, mat):
    with pytest.raises(DataError, match=message):
        mlexp.load(mat(**variables))


def test_a_damaged_type_tag_is_refused_before_scipy_trusts_it(mat, read):
    content = mat(X=X, Y=Y).read_bytes()
    tag = np.array([9, X.nbytes], dtype="<u4").tobytes()
    with pytest.raises(DataError, match="damaged"):
        read("bad.mat", content.replace(tag, b"\xee" + tag[1:]))


@pytest.fixture
def version_73(tmp_path):
    with h5py.File(tmp_path / "d.mat", "w", userblock_size=512) as file:
        stored, group = sparse.csc_matrix(X), file.create_group("data")
        group.attrs["MATLAB_sparse"] = 5
        group["data"], group["ir"], group["jc"] = stored.data, stored.indices, stored.indptr
        file["target"] = Y.T
        names = []
        for name in ("frog", "héron"):
            names.append(file.create_dataset(f"#refs#/{name}", data=[[ord(c)] for c in name]))
            names[-1].attrs["MATLAB_class"] = np.bytes_("char")
        file["label_names"] = np.array([[name.ref for name in names]], dtype=h5py.ref_dtype)
    return tmp_path / "d.mat"


def test_version_73_keeps_sparse_data_and_names(version_73):
    dataset = mlexp.load(version_73)
    assert_array_equal(dataset.X.toarray(), X)
    assert dataset.label_names == ["frog", "héron"]


def test_version_73_without_h5py_names_the_extra(version_73, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(DataError, match=r"`mat73` extra \(pip install h5py\)"):
        mlexp.load(version_73)
