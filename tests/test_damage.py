"""Missing and noisy training labels, from the damage itself to the results folder."""

import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse

from mlexp import MlexpError
from mlexp.core.conditions import Condition
from mlexp.core.dataset import Dataset, Split
from mlexp.core.trial import Damage
from mlexp.damage import damaged
from mlexp.methods.inputs import to_dense
from tests.fixtures.lab import ROWS, figures

SPY = """
import json
import numpy as np

class Spy:
    def __init__(self, log="", tag=0):
        self.log, self.tag = log, tag

    def fit(self, X, Y):
        with open(self.log, "a") as file:
            print(json.dumps(dict(zip(map(str, X[:, 0]), Y.tolist()))), file=file)
        self.shares_ = Y.mean(axis=0)
        return self

    def predict_proba(self, X):
        return np.tile(self.shares_, (len(X), 1))
"""
KINDS = [("missing", "positives"), ("missing", "entries"), ("noise", "negatives")]


def made(seed):
    Y = (np.random.default_rng(seed).random((50, 4)) < 0.3).astype(np.int8)
    split = Split("given", np.arange(10, 50), np.arange(10))
    return Dataset("d", np.zeros((50, 1)), Y, ["x"], list("abcd"), [()], split)


def at(dataset, kind, level, of, seed=0):
    return damaged(dataset, Damage(Condition(kind, level, of), dataset.split), seed)


@given(st.integers(0, 99), st.sampled_from(KINDS), st.integers(1, 4), st.integers(5, 9))
def test_damage_has_its_share_grows_with_the_level_and_spares_the_test_rows(seed, kind, low, high):
    data, (name, of) = made(seed), kind
    pool = {"positives": data.Y[10:].sum(), "entries": 160, "negatives": 160 - data.Y[10:].sum()}
    hits = []
    for tenths in (low, high):
        result = at(data, name, tenths / 10, of, seed)
        hits.append(~result.known if of == "entries" else result.Y != data.Y)
        assert hits[-1].sum() == (pool[of] * tenths + 5) // 10
        assert not hits[-1][:10].any()
        assert_array_equal(result.Y, np.where(hits[-1], name == "noise", data.Y))
    assert hits[1][hits[0]].all()


@pytest.mark.parametrize(("name", "of"), KINDS)
def test_unknown_cells_are_neither_damaged_nor_counted(name, of):
    known = np.random.default_rng(1).random((50, 4)) < 0.6
    data = replace(made(0), Y=made(0).Y * known, known=known)
    result = at(data, name, 0.5, of)
    hits = (result.Y != data.Y) | (result.known != known)
    pool = known & {"positives": data.Y == 1, "entries": True, "negatives": data.Y == 0}[of]
    assert not hits[~pool].any()
    assert hits.sum() == (pool[10:].sum() + 1) // 2


def test_hidden_positives_have_no_mask_which_would_list_them():
    assert at(made(0), "missing", 0.5, "positives").known is None


def test_which_entries_are_hidden_says_nothing_of_their_values():
    masks = [at(made(seed), "missing", 0.3, "entries").known for seed in (0, 1)]
    assert_array_equal(*masks)
    assert (at(made(0), "missing", 0.3, "entries", seed=1).known != masks[0]).any()


def test_every_method_and_inner_fold_sees_the_same_damaged_labels(lab):
    (lab.folder / "spy.py").write_text(SPY)
    spy = {"use": "./spy.py:Spy", "log": str(lab.log)}
    methods = {"A": {**spy, "tag": [1, 2]}, "B": {**spy, "tag": 3}}
    lab.run(methods, pick="inner-cv", protocol={"ratios": [0.8], "missing": 0.5})
    fits = [json.loads(line) for line in lab.log.read_text().splitlines()]
    outer = max(fits, key=len)
    assert len(fits) == 3 + 2 * 3
    assert all(fit.items() <= outer.items() for fit in fits)
    truth = dict(zip(map(str, lab.X[:, 0]), lab.Y, strict=True))
    assert len(truth) == ROWS
    positives = sum(truth[row].sum() for row in outer)
    assert sum(map(sum, outer.values())) == positives // 2


def test_level_0_is_the_plain_run_and_each_level_has_its_rows(lab):
    plain = lab.run({"kNN": "mlknn"})
    protocol = {"cv": 3, "assign": "interleaved", "missing": [0, 0.4], "noise": "20%"}
    results = lab.run({"kNN": "mlknn"}, protocol=protocol, predictions=True)
    assert (lab.stored, lab.fitted) == (3, 6)
    assert list(results.summary.condition) == ["missing=0", "missing=0.4", "noise=0.2"]
    assert figures(results.folds[:3]).drop(columns="condition").equals(figures(plain.folds))
    assert results.summary.hamming_loss.nunique() == 3
    assert len({entry["scores"] for entry in results.manifest["predictions"]}) == 3
    # The test labels are whole under every condition.
    assert list(results.per_label.positives) == lab.Y.sum(axis=0).tolist() * 3


@pytest.mark.parametrize(
    ("protocol", "words"),
    [
        ("{cv: 3, missing: [0.2, 1]}", "a level of missing must be"),
        ("{cv: 3, missing: {of: entries}}", "missing needs `rate`"),
        ("{cv: 3, noise: {rate: 0.1, of: entries}}", "negatives"),
        ("{given: true, cv: 3, noise: 0.1}", "`cv` does not go with `given`"),
    ],
)
def test_a_faulty_condition_is_refused(refusal, protocol, words):
    assert words in refusal(f"protocol: {protocol}\nmethods: [br]")


@pytest.mark.parametrize(
    ("kind", "levels", "size"),
    [
        ("candidates", (1, 2), lambda own, level: own + level),
        ("candidates_fill_to", (2, 3), np.maximum),
        ("candidates_share", (0.5, 1.5), lambda own, level: own + np.ceil(level * own)),
    ],
)
def test_candidates_hold_the_truth_and_grow_with_the_level(kind, levels, size):
    data = made(0)
    before = data.Y
    for level in levels:
        Y = at(data, kind, level, "").Y
        assert (before <= Y).all()
        assert_array_equal(Y[:10], data.Y[:10])
        assert_array_equal(Y[10:].sum(axis=1), np.minimum(4, size(data.Y[10:].sum(axis=1), level)))
        before = Y


def test_each_training_row_keeps_one_of_its_positives_at_even_odds():
    data = made(0)
    draws = np.array([at(data, "single_positive", 1, "", seed).Y for seed in range(400)])
    assert (draws[:, :10] == data.Y[:10]).all()
    assert (draws[:, 10:].sum(axis=2) == data.Y[10:].any(axis=1)).all()
    shares = data.Y / data.Y.sum(axis=1, keepdims=True).clip(1)
    assert np.abs(draws.mean(axis=0) - shares)[10:].max() < 0.1


@pytest.mark.parametrize("storage", [np.array, sparse.csr_matrix])
def test_feature_noise_swaps_a_share_of_the_training_values_within_their_columns(storage):
    X = np.arange(50 * 40.0).reshape(50, 40)
    data = replace(made(0), X=storage(X))
    low, high = (to_dense(at(data, "feature_noise", level, "").X) for level in (0.1, 0.4))
    assert_array_equal(high[:10], X[:10])
    assert (high[10:] >= 400).all()
    assert_array_equal(high % 40, X % 40)
    assert_array_equal(high[low != X], low[low != X])
    assert (high != X)[10:].mean() == pytest.approx(0.4, abs=0.04)


def test_a_method_without_a_mask_learns_from_the_labelled_rows_alone(lab):
    (lab.folder / "spy.py").write_text(SPY)
    methods = {"Spy": {"use": "./spy.py:Spy", "log": "seen.jsonl"}, "Prior": "prior"}
    protocol = {"ratios": [0.66], "labelled": [0.25, 0.5, 1]}
    summary = lab.run(methods, protocol=protocol, metrics=["log_loss"]).summary
    seen = sorted(map(json.loads, (lab.folder / "seen.jsonl").read_text().splitlines()), key=len)
    assert list(map(len, seen)) == [10, 20, 40]
    assert all(fewer.items() <= more.items() for fewer, more in pairwise(seen))
    assert summary.log_loss[::2].tolist() == pytest.approx(summary.log_loss[1::2].tolist())


def test_each_dataset_may_have_its_own_levels(lab):
    datasets = [lab.data, lab.write("other", lab.X[:50], lab.Y[:50])]
    levels = {"fill_to": {"by_dataset": {"toy": [1, 2], "Other": 2}}}
    results = lab.run({"P": "prior"}, datasets=datasets, protocol={"cv": 2, "candidates": levels})
    assert results.summary[["dataset", "condition"]].to_numpy().tolist() == [
        *(["toy", "candidates_fill_to=1"], ["toy", "candidates_fill_to=2"]),
        ["other", "candidates_fill_to=2"],
    ]
    stored = results.manifest["config"]["protocol"]
    lab.run({"P": "prior"}, datasets=datasets, protocol=stored)
    assert lab.fitted == 0
    del levels["fill_to"]["by_dataset"]["Other"]
    with pytest.raises(MlexpError, match="no levels for 'other'"):
        lab.run({"P": "prior"}, datasets=datasets, protocol={"cv": 2, "candidates": levels})
