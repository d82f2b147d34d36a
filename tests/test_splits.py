"""How rows are divided."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from mlexp.core.dataset import Dataset, Split
from mlexp.core.experiment import Protocol, Tune
from mlexp.errors import ConfigError
from mlexp.splits import inner_splits, make_splits


def dataset(n_rows, shares=(0.5, 0.1, 0.02), seed=0):
    Y = (np.random.default_rng(seed).random((n_rows, len(shares))) < shares).astype(np.int8)
    return Dataset("d", np.zeros((n_rows, 1)), Y, ["f"], list(map(str, shares)), [()])


def digests(data, protocol, seed=0):
    return {split.name: split.digest for split in make_splits(data, protocol, seed)}


@settings(max_examples=60)
@given(
    st.integers(2, 9),
    st.integers(0, 30),
    st.sampled_from(["random", "stratified", "interleaved"]),
    st.integers(0, 99),
)
def test_every_row_is_tested_once_and_never_trained_on_then(folds, more, assign, seed):
    rows = list(range(folds + more))
    splits = make_splits(dataset(len(rows), seed=seed), Protocol("cv", folds, assign), seed)
    assert [split.name for split in splits] == [f"fold {i + 1}" for i in range(folds)]
    assert sorted(row for split in splits for row in split.test) == rows
    for split in splits:
        assert len(split.test) > 0
        assert list(split.train) == [row for row in rows if row not in split.test]
        assert assign == "stratified" or abs(len(split.test) - len(rows) / folds) < 1


def test_interleaving_puts_row_i_in_fold_i_mod_k():
    splits = make_splits(dataset(7), Protocol("cv", 3, "interleaved"), 0)
    assert [list(split.test) for split in splits] == [[0, 3, 6], [1, 4], [2, 5]]


def test_stratification_spreads_every_label_more_evenly_than_chance():
    data = dataset(1000)

    def spread(assign):
        splits = make_splits(data, Protocol("cv", 10, assign), 0)
        return np.ptp([[*data.Y[s.test].sum(axis=0), len(s.test)] for s in splits], axis=0)

    assert spread("stratified").max() <= 1
    assert spread("random")[:3].min() > 1


@pytest.mark.parametrize(
    ("rows", "ratio", "train"), [(2417, 0.9, 2175), (593, 0.7, 415), (90, 0.35, 32), (5, 0.5, 3)]
)
def test_a_ratio_trains_on_the_nearest_whole_number_of_rows(rows, ratio, train):
    (split,) = make_splits(dataset(rows), Protocol("ratios", ratios=(ratio,)), 0)
    assert (split.name, len(split.train)) == (f"ratio {ratio}", train)
    assert sorted([*split.train, *split.test]) == list(range(rows))


def test_each_ratio_has_its_own_shuffle():
    large, small = make_splits(dataset(100), Protocol("ratios", ratios=(0.9, 0.5)), 0)
    assert not set(small.train) <= set(large.train)


@pytest.mark.parametrize(
    "protocol",
    [Protocol("cv", 3), Protocol("cv", 3, "stratified"), Protocol("ratios", ratios=(0.5,))],
)
def test_more_repeats_and_ratios_leave_the_earlier_splits_alone(protocol):
    data = dataset(60)
    before = digests(data, protocol)
    larger = replace(protocol, repeats=3, ratios=(0.9, *protocol.ratios))
    after = digests(replace(data, name="renamed"), larger)
    assert before.items() < after.items()
    assert len(set(after.values())) == len(after)
    assert f"repeat 3 {next(iter(before))}" in after
    assert set(digests(data, protocol, seed=1).values()).isdisjoint(before.values())


def test_inner_folds_divide_the_training_rows_alone():
    outer = Split("fold 2", np.arange(10, 30, 2), np.arange(10))
    inner = inner_splits(dataset(30), outer, Tune(folds=3), 0)
    assert [split.name for split in inner] == [f"fold 2 inner {i}" for i in (1, 2, 3)]
    assert_array_equal(np.sort(np.concatenate([split.test for split in inner])), outer.train)
    for split in inner:
        assert_array_equal(split.train, np.setdiff1d(outer.train, split.test))


def grouped(sizes, seed=0):
    groups = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(sizes)), sizes))
    of_groups = dataset(len(sizes), (0.5, 0.2, 0.1), seed)
    return replace(dataset(len(groups)), Y=of_groups.Y[groups], groups=groups)


@settings(max_examples=40, derandomize=True)
@given(
    st.lists(st.sampled_from([1, 2, 3, 40]), min_size=4, max_size=12),
    st.sampled_from(["random", "stratified", "interleaved"]),
    st.sampled_from(["cv", "ratios"]),
)
@pytest.mark.filterwarnings("ignore:.*to keep groups whole")
def test_no_group_lies_on_both_sides_of_any_split(sizes, assign, kind):
    data = grouped(sizes)
    for outer in make_splits(data, Protocol(kind, 4, assign, (0.1, 0.8)), 0):
        assert sorted([*outer.train, *outer.test]) == list(range(sum(sizes)))
        can_divide = len(set(data.groups[outer.train])) > 1
        for split in [outer, *(inner_splits(data, outer, Tune(folds=2), 0) if can_divide else [])]:
            assert min(len(split.train), len(split.test)) > 0
            assert set(data.groups[split.train]).isdisjoint(data.groups[split.test])


@pytest.mark.parametrize("has_groups", [False, True])
@pytest.mark.parametrize("assign", ["random", "stratified"])
@pytest.mark.parametrize("kind", ["cv", "ratios"])
def test_every_seed_and_repeat_draws_other_splits_and_other_inner_folds(kind, assign, has_groups):
    data, protocol = grouped([2] * 60) if has_groups else dataset(120), Protocol(kind, 3, assign)
    protocol = replace(protocol, ratios=(0.5,), repeats=2)
    splits = [split for seed in (0, 1) for split in make_splits(data, protocol, seed)]
    splits += [
        fold for seed in (0, 1) for fold in inner_splits(data, splits[0], Tune(folds=3), seed)
    ]
    assert len({split.digest for split in splits}) == len(splits)


def test_more_folds_than_groups_are_refused():
    with pytest.raises(ConfigError, match="3 groups, too few for 4 folds"):
        make_splits(grouped([5, 5, 5]), Protocol("cv", 4), 0)


def test_stratified_groups_even_out_the_labels_and_the_rows():
    data = grouped(np.arange(200) % 5 + 1)

    def spread(assign):
        splits = make_splits(data, Protocol("cv", 5, assign), 0)
        return np.ptp([[*data.Y[s.test].sum(axis=0), len(s.test)] for s in splits], axis=0)

    assert spread("stratified").max() <= 5, "the size of the largest group"
    assert spread("random")[:3].min() > 5 >= spread("random")[3]


@pytest.mark.parametrize("seed", range(3))
def test_a_stratified_hold_out_has_its_share_of_every_label(seed):
    data = dataset(500, seed=seed)
    protocol = Protocol("ratios", assign="stratified", ratios=(0.8,), repeats=2)
    first, second = make_splits(data, protocol, seed)
    assert len(first.train) == 400
    assert np.abs(data.Y[first.test].sum(axis=0) - 0.2 * data.Y.sum(axis=0)).max() <= 1
    assert len(set(first.test) & set(second.test)) < 40


@pytest.mark.parametrize("seed", range(3))
def test_rare_labels_are_spread_evenly_beside_common_ones(seed):
    rates = np.repeat([0.5, 0.03], 10)
    Y = (np.random.default_rng(seed).random((400, 20)) < rates).astype(np.int8)
    data = replace(grouped([2] * 200), Y=Y, label_names=list(map(str, range(20))))
    splits = make_splits(data, Protocol("cv", 5, "stratified"), seed)
    assert np.ptp([Y[split.test, 10:].sum(axis=0) for split in splits], axis=0).max() <= 2


def test_otherwise_serves_only_the_datasets_without_a_split(lab):
    protocol = {"given": True, "otherwise": 0.7}
    results = lab.run({"P": "prior"}, datasets=["yeast", lab.data], protocol=protocol)
    sizes = [[s["train"] for s in d["splits"]] for d in results.manifest["datasets"].values()]
    assert sizes == [[1500], [pytest.approx(0.7 * len(lab.Y), abs=1)]]
