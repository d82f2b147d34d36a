"""Every selector, under every choice, picks what its slow, literal version picks."""

import numpy as np
import pytest
from scipy import sparse

from tests.methods.selectors import literal
from tests.methods.selectors.samples import NAMES, awkward, coarse, selector

pytestmark = pytest.mark.filterwarnings("error", "ignore::mlexp.errors.MlexpWarning")

CHOICES = [
    ("mfslm", {"pool": 1}),
    ("mfslm", {"pool": 1.5, "weights": "all"}),
    ("mfslm", {"weights": "uniform", "average": "geometric"}),
    ("mfslm", {"average": "min", "redundancy": "sum"}),
    ("mfslm", {"average": "max", "bins": 3}),
    ("mfslm", {"stage_one": "sorted"}),
    ("mfslm", {"stage_one": "sorted", "redundancy": "sum", "pool": 1}),
    ("pmu", {"bins": 4}),
    ("d2f", {"bins": 3, "strategy": "width"}),
    ("grro", {"alpha": 1, "beta": 2}),
    ("wfsam", {"weights": "uniform"}),
    ("muco", {"intersection": "minimum"}),
    ("mfs_ka", {"rounds": 1}),
    ("mfs_ka", {"scaling": "none"}),
    ("rf_ml", {"k": 3, "metric": "euclidean"}),
    ("lwmf", {"metric": "manhattan", "weights": "uniform"}),
    ("mfsls", {"first_share": 0.2, "second_share": 0}),
    ("mfsls", {"first_share": 0.9, "second_share": 0.9}),
]
UNIQUE_ON_ANY_DATA = [name for name in NAMES if name != "mfs_ka"]


def assert_follows_definition(name, X, Y, nominal, counts, **parameters):
    for count in counts:
        expected = getattr(literal, name)(X, Y, nominal, count, **parameters)
        for stored in (X, sparse.csr_matrix(X)):
            fitted = selector(name, n_features=count, **parameters).fit(stored, Y, nominal)
            assert fitted.selected_.tolist() == expected


@pytest.mark.parametrize(("name", "parameters"), [(name, {}) for name in NAMES] + CHOICES, ids=str)
def test_mixed_features_give_the_literal_order(name, parameters):
    for seed in range(3):
        assert_follows_definition(name, *awkward(seed), [3, 14], **parameters)


@pytest.mark.parametrize("name", UNIQUE_ON_ANY_DATA)
def test_ties_go_to_the_lowest_index(name):
    for seed in range(4):
        assert_follows_definition(name, *coarse(seed), [2, 6])


@pytest.mark.parametrize("name", NAMES)
def test_a_single_label_gives_the_literal_order(name):
    assert_follows_definition(name, *awkward(0, n_labels=1), [14])


@pytest.mark.parametrize("name", UNIQUE_ON_ANY_DATA)
@pytest.mark.parametrize("n_rows", [1, 2, 3, 5])
def test_very_few_rows_give_the_literal_order(name, n_rows):
    assert_follows_definition(name, *awkward(n_rows, n_rows), [14])


@pytest.mark.parametrize("name", ["muco", "mfs_ka", "rf_ml", "lwmf"])
def test_working_in_blocks_changes_nothing(name, monkeypatch):
    in_blocks = {"intersection": "minimum"} if name == "muco" else {}
    monkeypatch.setattr("mlexp.methods.numerics.fuzzy_information.ROWS_PER_BLOCK", 7)
    monkeypatch.setattr("mlexp.methods.selectors.mfs_ka.ROWS_PER_BLOCK", 7)
    monkeypatch.setattr("mlexp.methods.numerics.row_differences.BLOCK_CELLS", 7 * 36)
    assert_follows_definition(name, *awkward(5), [14], **in_blocks)


def test_mfsls_fills_every_size_from_parts_of_any_size():
    X, Y, nominal = awkward(1)
    for width in (1, 2, 4, 14):
        sizes = range(1, width + 1)
        assert_follows_definition("mfsls", X[:, :width], Y, nominal[:width], sizes)


def test_mfs_ka_gives_a_repeated_feature_its_weight_once():
    X, Y, nominal = awkward(2)
    X = X[:, ~nominal]
    alone = selector("mfs_ka").fit(X, Y).feature_weights_
    repeated = selector("mfs_ka").fit(np.column_stack([X, 3 - 7 * X]), Y).feature_weights_
    np.testing.assert_allclose(repeated, np.append(alone, np.zeros(len(alone))), atol=1e-9)
