"""pcc and epcc against every label set and decision; stacking and elift against their steps."""

from functools import cache
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from mlexp import (
    BR,
    C45,
    CC,
    ECC,
    ELIFT,
    EPCC,
    GCC,
    LIFT,
    PCC,
    MlexpError,
    NaiveBayes,
    Prior,
    Stacking,
)
from mlexp.methods.base import Classifier
from mlexp.methods.numerics.holdout import stratified_parts
from tests.methods.samples import mixed

X, Y, LEVELS = mixed(0, rows=75, labels=5)
TRAIN, TEST = (X[:60], Y[:60], LEVELS), X[60:]
ORDER = [3, 0, 4, 1, 2]
SETS = np.array(list(product([1, 0], repeat=5)))
BASES = {"tree": C45(), "smooth": NaiveBayes()}
FITS = []

every_base = pytest.mark.parametrize("base", BASES)


@cache
def conditionals(base):
    """By place in the chain, test row and label set, the probability of that set's value there."""
    rows, sets = np.repeat(TEST, len(SETS), axis=0), np.tile(SETS, (len(TEST), 1))
    factors = []
    for place, label in enumerate(ORDER):
        before = sorted(ORDER[:place])
        levels = np.append(LEVELS, np.full(place, 2))
        model = clone(BASES[base]).fit(np.hstack([X, Y[:, before]])[:60], Y[:60, label], levels)
        p = model.predict_proba(np.hstack([rows, sets[:, before]]))[:, 0]
        factors.append(np.where(sets[:, label], p, 1 - p).reshape(len(TEST), -1))
    return np.array(factors)


def fitted(base, **params):
    return PCC(base=BASES[base], order=ORDER, **params).fit(*TRAIN)


@every_base
@pytest.mark.parametrize("params", [{}, {"inference": "beam", "width": 32}])
@pytest.mark.parametrize("cells", [200, 2**22])
def test_scores_and_decisions_are_those_of_all_label_sets(base, params, cells, monkeypatch):
    monkeypatch.setattr("mlexp.methods.families.chain_paths.BLOCK_CELLS", cells)
    joint, sizes = conditionals(base).prod(axis=0), SETS.sum(axis=1)
    assert_allclose(fitted(base, **params).predict_proba(TEST), joint @ SETS, atol=1e-11)
    f1 = 2 * SETS @ SETS.T / np.maximum(sizes + sizes[:, None], 1)
    f1[-1, -1] = 1
    for decide, gains in {"mode": joint, "f1": joint @ f1}.items():
        chosen = 31 - fitted(base, decide=decide, **params).predict(TEST) @ [16, 8, 4, 2, 1]
        assert_allclose(gains[np.arange(len(TEST)), chosen], gains.max(axis=1), atol=1e-9)


@every_base
def test_a_beam_of_one_is_the_plain_chain(base):
    expected = CC(base=BASES[base], order=ORDER).fit(*TRAIN).predict(TEST)
    assert_array_equal(fitted(base, inference="beam", width=1).predict(TEST), expected)


def test_a_beam_keeps_the_likeliest_paths_after_each_label():
    found = fitted("smooth", inference="beam", width=3).predict_proba(TEST)
    for row, scores in enumerate(found):
        alive = np.ones(len(SETS), bool)
        for so_far in conditionals("smooth")[:, row].cumprod(axis=0):
            alive &= np.isin(so_far, np.unique(so_far[alive])[-3:])
        assert_allclose(scores, so_far[alive] @ SETS[alive] / so_far[alive].sum(), atol=1e-11)


def test_sampling_nears_the_exact_answers_whatever_the_other_rows():
    joint = conditionals("tree").prod(axis=0)
    model = fitted("tree", inference="sample", n_samples=2000, decide="mode")
    scores = model.predict_proba(TEST)
    assert_allclose(scores, joint @ SETS, atol=0.03)
    assert_allclose(scores[:, ORDER[0]], (joint @ SETS)[:, ORDER[0]], atol=1e-11)
    assert_array_equal(model.predict(TEST), SETS[joint.argmax(axis=1)])
    assert_array_equal(model.predict_proba(TEST[4:6]), scores[4:6])


def test_exact_inference_refuses_too_many_paths_and_names_the_others():
    labels = np.random.default_rng(0).integers(2, size=(20, 40))
    with pytest.raises(MlexpError, match=r"65,536.*beam.*sample"):
        PCC(base=Prior()).fit(X[:20], labels).predict(X)


def test_epcc_averages_the_chains_that_ecc_draws():
    rng, expected = np.random.default_rng(7), 0
    for chain in ECC(n_chains=2, random_state=7).fit(*TRAIN).chains_:
        order, rows = rng.permutation(5).tolist(), rng.integers(60, size=60)
        assert chain.order == order
        expected += PCC(order=order).fit(X[rows], Y[rows], LEVELS).predict_proba(TEST) / 2
    found = EPCC(n_chains=2, random_state=7).fit(*TRAIN).predict_proba(TEST)
    assert_allclose(found, expected, atol=1e-11)


class Spy(Classifier):
    """Records its fits, and scores 1 if it has seen the row's first feature."""

    def _fit(self, X, Y, levels):
        self.seen_ = X[:, 0].copy()
        FITS.append((X, self._fit_data))

    def _scores(self, X):
        return np.isin(X[:, :1], self.seen_).astype(float)


GROUPS = np.arange(75) % 12
BY_GROUP = np.column_stack([GROUPS, X[:, 0]])


@pytest.mark.parametrize(
    "model", [CC(), ECC(n_chains=2), GCC(n_groups=2), PCC(), Stacking()], ids=str
)
def test_the_base_is_told_each_rows_group(model):
    FITS.clear()
    clone(model).set_params(base=Spy()).fit(BY_GROUP, Y[:, :2], groups=GROUPS)
    assert FITS
    for rows, facts in FITS:
        assert_array_equal(facts.groups, rows[:, 0])


@pytest.mark.parametrize(("folds", "score"), [(3, 0), (0, 1)])
def test_the_second_level_learns_from_models_that_never_saw_the_group(folds, score):
    Stacking(base=Spy(), features=False, folds=folds).fit(BY_GROUP, Y, groups=GROUPS)
    assert_array_equal(FITS[-1][0], np.full(Y.shape, score))


def test_stacking_is_a_second_br_on_the_first_ones_scores():
    first = BR(base=NaiveBayes()).fit(*TRAIN).predict_proba(X)
    inputs, levels = np.hstack([X, first]), np.pad(LEVELS, (0, 5))
    expected = BR().fit(inputs[:60], Y[:60], levels).predict_proba(inputs[60:])
    model = Stacking(base=NaiveBayes(), meta=C45(), folds=0).fit(*TRAIN)
    assert_array_equal(model.predict_proba(TEST), expected)


def test_stacking_leaves_unknown_labels_out_at_both_levels():
    known = np.arange(75) < 30
    Stacking(base=Prior(), meta=Spy(), folds=30).fit(X, Y[:, 0], known=known)
    shares = FITS[-1][0][:, -1]
    assert len(shares) == 30
    assert shares.mean() == pytest.approx(Y[:30, 0].mean(), abs=0.02)


def test_stratified_folds_share_out_rows_and_positives():
    parts = stratified_parts(Y[:, 0], 4, np.random.default_rng(0))
    assert sorted(np.concatenate(parts)) == list(range(75))
    assert np.ptp([len(part) for part in parts]) <= 1
    assert np.ptp([Y[part, 0].sum() for part in parts]) <= 1


@pytest.mark.parametrize("groups", [None, GROUPS])
def test_elift_weighs_its_models_by_their_loss_on_the_rows_left_out(groups, monkeypatch):
    samples, fit = [], LIFT._fit
    rows = np.column_stack([np.arange(75), X])
    monkeypatch.setattr(
        LIFT, "_fit", lambda self, X, *rest: samples.append(X[:, 0]) or fit(self, X, *rest)
    )
    model, weights = ELIFT(n_models=3).fit(rows, Y[:, :2], groups=groups), []
    for lift, sample in zip(model.models_, samples, strict=True):
        out = np.setdiff1d(np.arange(75), sample)
        assert groups is None or not set(groups[out]) & set(groups[sample.astype(int)])
        weights.append((2 * len(out) + 2) / ((lift.predict(rows[out]) != Y[out, :2]).sum() + 1))
    scores = [lift.predict_proba(rows) for lift in model.models_]
    assert_allclose(model.predict_proba(rows), np.average(scores, 0, weights), atol=1e-11)
