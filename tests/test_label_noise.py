"""Missing and noisy training labels, from the damage itself to the results folder."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from mlexp.core.dataset import Dataset, Split
from mlexp.core.experiment import Condition
from mlexp.core.trial import Damage
from mlexp.label_noise import damaged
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
