"""`max_rows`, and the labels that `wfsam` fills in."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from mlexp import WFSAM, MlexpWarning
from mlexp.methods.numerics.label_filling import filled_labels
from mlexp.methods.numerics.row_sample import sample_rows
from tests.methods.selectors import literal
from tests.methods.selectors.samples import awkward, selector

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("name", ["rf_ml", "lwmf"])
def test_a_samples_neighbours_are_sought_among_all_rows(name, monkeypatch):
    monkeypatch.setattr("mlexp.methods.numerics.row_differences.BLOCK_CELLS", 4 * 36)
    X, Y, nominal = awkward(3)
    with pytest.warns(MlexpWarning, match="sample of 9 training rows.*max_rows: null"):
        found = selector(name, n_features=14, max_rows=9).fit(X, Y, nominal).selected_.tolist()
    assert found == getattr(literal, name)(X, Y, nominal, 14, asked=sample_rows(36, 9))
    for most in (36, None):
        every = selector(name, n_features=14, max_rows=most).fit(X, Y, nominal).selected_.tolist()
        assert every == getattr(literal, name)(X, Y, nominal, 14) != found


def test_muco_samples_only_for_the_minimum():
    X, Y, nominal = awkward(3)
    rows = sample_rows(36, 20)
    with pytest.warns(MlexpWarning, match="sample of 20"):
        least = selector("muco", n_features=5, max_rows=20, intersection="minimum")
        least.fit(X, Y, nominal)
    expected = literal.muco(X[rows], Y[rows], nominal, 5, intersection="minimum")
    assert least.selected_.tolist() == expected
    product = selector("muco", n_features=5, max_rows=20).fit(X, Y, nominal)
    assert product.selected_.tolist() == literal.muco(X, Y, nominal, 5)


@pytest.mark.parametrize("storage", [np.array, sparse.csr_matrix])
def test_an_unknown_label_follows_the_nearer_rows_of_its_cluster(storage):
    # Two clusters. In the first, row 1 lies beside row 0 and further from row 2.
    X = np.array([[0.0], [1], [5], [95], [99], [100]])
    given = np.array([[1, 0, 1], [-1, -1, 1], [0, 1, 0], [-1, 1, -1], [0, 1, -1], [0, -1, -1]])
    found = filled_labels(storage(X), np.int8(given == 1), np.zeros(1, int), given >= 0)
    # Nobody in the second cluster knows the last label, which two of the other three rows have.
    assert_array_equal(found, [[1, 0, 1], [1, 0, 1], [0, 1, 0], [0, 1, 1], [0, 1, 1], [0, 1, 1]])


def clustered(n_rows):
    """Four clusters on two features, which set one label each. Most of the first is unknown."""
    rng = np.random.default_rng(0)
    Y = (rng.random((n_rows, 2)) < [0.5, 0.3]).astype(np.int8)
    X = Y + rng.normal(0, 0.02, Y.shape)
    return X, Y, rng.random(Y.shape) > [0.7, 0]


def test_wfsam_ranks_as_with_whole_labels_once_they_are_filled():
    X, Y, known = clustered(100)

    def order(labels, known=None, **parameters):
        model = WFSAM(n_features=2, strategy="width", **parameters)
        return model.fit(X, labels, known=known).selected_.tolist()

    assert order(Y, known) == order(np.where(known, Y, 1 - Y), known) == order(Y) == [0, 1]
    assert order(Y, known, fill="none") == order(Y * known) == [1, 0]


def test_many_rows_are_clustered_by_a_samples_exemplars(monkeypatch):
    monkeypatch.setattr("mlexp.methods.numerics.label_filling.MOST_CLUSTERED_ROWS", 60)
    monkeypatch.setattr("mlexp.methods.numerics.design.BLOCK_CELLS", 500)
    X, Y, known = clustered(300)
    with pytest.warns(MlexpWarning, match="sample of 60 rows"):
        assert_array_equal(filled_labels(X, Y * known, np.zeros(2, int), known), Y)


@pytest.mark.parametrize("n_rows", [1, 2, 8])
def test_equal_rows_and_a_label_never_known_are_filled(n_rows):
    known = np.array([[False, row == 0] for row in range(n_rows)])
    found = filled_labels(np.ones((n_rows, 2)), np.int8(known), np.zeros(2, int), known)
    assert_array_equal(found, [[0, 1]] * n_rows)
