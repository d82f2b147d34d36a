"""What every selector promises, whatever its formula."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from mlexp import D2F, LRFS, MFSLM, RFML, RandomSelector
from mlexp.errors import MlexpWarning
from mlexp.methods import registry
from mlexp.methods.base import TrainingData
from tests.methods.selectors.samples import NAMES, awkward, coarse, planted, selector

pytestmark = pytest.mark.filterwarnings("error", "ignore::mlexp.errors.MlexpWarning")


def test_these_tests_cover_every_filter():
    """test_embedded.py has the other selectors."""
    methods = registry.builtins()
    assert {name for name in methods if methods[name].family == "filters"} == {*NAMES, "random"}


def test_mdmr_is_d2f():
    assert registry.find("mdmr") is D2F


@pytest.mark.parametrize("name", NAMES)
def test_planted_features_are_found_unless_the_labels_are_shuffled(name):
    # MFSLS takes the least redundant of the best third, so it is asked for that whole third.
    size, found, by_chance = 16 if name == "mfsls" else 3, 0, 0
    for seed in range(5):
        X, Y, useful = planted(seed)
        shuffled = np.random.default_rng(seed).permutation(Y)
        found += len(useful & set(selector(name, n_features=size).fit(X, Y).selected_))
        by_chance += len(useful & set(selector(name, n_features=size).fit(X, shuffled).selected_))
    assert found == 15
    assert by_chance <= 15 * size / 30 + 3


@pytest.mark.parametrize("name", [*NAMES, "random"])
def test_a_path_gives_the_subsets_of_separate_fits(name):
    X, Y, nominal = awkward(7)
    sizes = [5, 1, 2, 3, "50%", 10, 11, 14]
    for path_sizes in (sizes, sizes[:4]):
        path = list(selector(name)._fit_path(TrainingData(X, Y, nominal), path_sizes))
        for size, shared in zip(path_sizes, path, strict=True):
            fresh = selector(name, n_features=size).fit(X, Y, nominal)
            assert_array_equal(shared.selected_, fresh.selected_)


@pytest.mark.parametrize("name", ["mfslm", "mfsls"])
def test_subsets_need_not_be_nested(name):
    X, Y, _ = planted(0)
    X = np.repeat(X[:, :10], 3, axis=1)
    subsets = [
        set(fit.selected_)
        for fit in selector(name)._fit_path(TrainingData(X, Y, None), range(1, 16))
    ]
    assert not all(map(set.issubset, subsets, subsets[1:]))


@pytest.mark.parametrize("name", [*NAMES, "random"])
def test_the_original_columns_pass_on_in_their_order(name):
    X, Y, nominal = awkward(3)
    fitted = selector(name, n_features=6).fit(X, Y, nominal)
    kept = sorted(set(fitted.selected_))
    assert len(kept) == 6
    assert_array_equal(fitted.transform(X), X[:, kept])
    assert_array_equal(fitted.nominal_out_, nominal[kept])


@pytest.mark.parametrize("name", NAMES)
def test_the_unit_and_origin_of_a_feature_change_nothing(name):
    X, Y, _ = planted(1, n_rows=80, n_features=12)
    moved = X * np.logspace(-6, 6, 12) - np.logspace(-5, 7, 12)
    assert_array_equal(*(selector(name, n_features=12).fit(x, Y).selected_ for x in (X, moved)))


@pytest.mark.parametrize("name", NAMES)
def test_with_nothing_to_learn_the_first_features_are_kept(name):
    Y = coarse(0)[1]
    for X in (np.zeros((30, 2)), np.full((30, 2), 0.1), np.full((30, 2), np.nan)):
        for labels in (Y, 0 * Y):
            assert selector(name, n_features=2).fit(X, labels).selected_.tolist() == [0, 1]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("n_rows", [1, 2, 3, 4])
def test_very_few_rows_still_rank_every_feature(name, n_rows):
    fitted = selector(name, n_features=14).fit(*awkward(n_rows, n_rows))
    assert sorted(fitted.selected_) == list(range(14))


@pytest.mark.parametrize("name", [name for name in NAMES if name not in ("grro", "mfs_ka")])
def test_wide_sparse_data_is_never_made_dense_or_square(name):
    rng = np.random.default_rng(0)
    X = sparse.csr_matrix((rng.normal(size=9000), rng.integers(0, 3000, (2, 9000))), (3000, 3000))
    Y = rng.random((3000, 3)) < 0.3
    selector(name).fit(X[:20, :20], Y[:20])  # compiles
    tracemalloc.start()
    try:
        selector(name, n_features=3).fit(X, Y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 3000 * 3000 * 8 / 4


def test_mfslm_weighs_independent_labels_equally():
    Y = np.array([[a == 0, b == 0, c == 0] for a, b, c in np.ndindex(3, 5, 7)])
    assert_array_equal(MFSLM().fit(Y, Y).label_weights_, np.full(3, 1 / 3))


def test_random_follows_its_seed_and_needs_no_labels():
    X = np.zeros((2, 40))
    first, again, other = (RandomSelector(random_state=s).fit(X).selected_ for s in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


def test_lrfs_says_that_one_label_is_too_few():
    X, Y, _ = coarse(0)
    with pytest.warns(MlexpWarning, match="pairs of labels"):
        LRFS().fit(X, Y[:, 0])


def test_rf_ml_says_when_k_is_capped():
    X, Y, _ = coarse(0, n_rows=6)
    with pytest.warns(MlexpWarning, match="k is 10, but a row has 5 others"):
        RFML().fit(X, Y)
