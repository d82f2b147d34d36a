"""`grro` and `mfs_ka` on data too wide for a features by features array."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlexp import MlexpWarning
from mlexp.errors import DataError
from mlexp.methods.numerics.information import Counts
from mlexp.methods.numerics.pair_information import PairInformation
from tests.methods.selectors import literal
from tests.methods.selectors.samples import awkward, coarse, selector
from tests.methods.selectors.test_definitions import assert_follows_definition

pytestmark = pytest.mark.filterwarnings("error")
NAMES = ["grro", "mfs_ka"]


@pytest.fixture
def all_is_wide(monkeypatch):
    for name in NAMES:
        monkeypatch.setattr(f"mlexp.methods.selectors.{name}.MOST_PAIRED_FEATURES", 0)
    monkeypatch.setattr("mlexp.methods.numerics.feature_pairs.BLOCK_PAIRS", 900)


@pytest.mark.usefixtures("all_is_wide")
def test_pair_information_is_that_of_each_pair():
    rng = np.random.default_rng(0)
    codes = rng.integers(-1, 4, (50, 16)) * (rng.random((50, 16)) < np.linspace(0, 1, 16))
    counts = Counts(sparse.csr_matrix(codes), np.zeros((50, 1), np.int8))
    columns = [tuple(column) for column in codes.T.tolist()]
    expected = np.array([[literal.information(f, g) for g in columns] for f in columns])
    np.fill_diagonal(expected, 0)
    found = PairInformation("test", *counts.one_hot()).off_diagonal_times(np.eye(16))
    assert_allclose(found, expected, atol=1e-13)


@pytest.mark.usefixtures("all_is_wide")
@pytest.mark.parametrize(
    ("name", "parameters"),
    [("grro", {}), ("grro", {"alpha": 1, "beta": 2, "bins": 3}), ("mfs_ka", {"scaling": "none"})],
    ids=str,
)
def test_the_iterative_solvers_give_the_literal_order(name, parameters):
    for seed, n_labels in enumerate([1, 4, 11]):
        assert_follows_definition(name, *awkward(seed, n_labels=n_labels), [14], **parameters)


@pytest.mark.usefixtures("all_is_wide")
def test_equal_features_tie_or_give_their_weight_to_the_first():
    assert_follows_definition("grro", *coarse(0), [6])
    X, Y, nominal = awkward(2)
    X = X[:, ~nominal]
    alone = selector("mfs_ka").fit(X, Y).feature_weights_
    repeated = selector("mfs_ka").fit(np.column_stack([X, 3 - 7 * X, 2 * X]), Y).feature_weights_
    assert_allclose(repeated, np.append(alone, np.zeros(2 * len(alone))), atol=1e-9)


@pytest.mark.usefixtures("all_is_wide")
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("X", [np.zeros((5, 3)), np.ones((1, 3))])
def test_features_that_never_vary_keep_their_order(name, X):
    assert selector(name, n_features=3).fit(X, np.eye(len(X))).selected_.tolist() == [0, 1, 2]


@pytest.mark.usefixtures("all_is_wide")
@pytest.mark.parametrize(
    ("name", "module"), [("grro", "selectors.grro"), ("mfs_ka", "numerics.wide_kernel_mix")]
)
def test_a_solver_that_stops_short_says_so(name, module, monkeypatch):
    monkeypatch.setattr(f"mlexp.methods.{module}.MOST_STEPS", 2)
    with pytest.warns(MlexpWarning, match="approximate"):
        selector(name).fit(*awkward(0))


@pytest.mark.parametrize("name", NAMES)
def test_planted_features_are_found_among_50_000_in_little_memory(name):
    rng = np.random.default_rng(0)
    Y = rng.random((1000, 3)) < 0.2
    rows, columns = np.repeat(np.arange(1000), 10), rng.integers(49_997, size=10_000)
    noise = sparse.csr_matrix((np.ones(10_000), (rows, columns)), (1000, 49_997))
    X = sparse.hstack([noise, sparse.csr_matrix(Y & (rng.random(Y.shape) < 0.9))], format="csr")
    selector(name).fit(X[:20, :20], Y[:20])  # compiles
    tracemalloc.start()
    try:
        found = selector(name, n_features=3).fit(X, Y).selected_
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert set(found) == {49_997, 49_998, 49_999}
    assert peak < 100e6


@pytest.mark.parametrize("name", NAMES)
def test_wide_data_that_is_not_sparse_is_refused_with_the_fix(name):
    X = np.random.default_rng(0).random((60, 6000))
    with pytest.raises(
        DataError, match=rf"{name} .* 6,000 must be sparse.* Put a quicker selector"
    ):
        selector(name).fit(X, np.eye(60, 2))
