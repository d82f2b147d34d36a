"""Out-of-fold scores: who may see which rows, and how often they are made."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlexp import KELM, Stacking
from mlexp.methods.base import Classifier, TrainingData
from mlexp.methods.base.shared_work import Memory, remembering
from mlexp.methods.families.held_out import held_out, shared_fit
from mlexp.methods.numerics.holdout import even_folds

rng = np.random.default_rng(0)
GROUPS = rng.integers(8, size=40)
X = np.column_stack([np.arange(40), GROUPS, rng.normal(size=40)])
KNOWN = rng.random((40, 2)) < 0.8
Y = ((rng.random((40, 2)) < 0.5) & KNOWN).astype(np.int8)
DATA = TrainingData(X, Y, np.zeros(3, np.int64), GROUPS, KNOWN, np.array([False, False, True]))
FITS = []


class Recogniser(Classifier):
    """Scores 1 for a row whose group it has learnt from, and 0 for any other."""

    uses_known = True

    def _fit(self, X, Y, levels):
        FITS.append(self._data_of(X, Y, levels))
        self._seen = X[:, 1]

    def _scores(self, X):
        return np.tile(np.isin(X[:, [1]], self._seen), self._n_labels).astype(float)


@pytest.fixture(autouse=True)
def _no_fits_yet():
    FITS.clear()


def scores_of(step, data, n_folds=3, seed=0):
    folds = even_folds(data, n_folds, None if seed is None else np.random.default_rng(seed))
    return held_out(step, shared_fit(step, data), data, folds).scores


def test_scores_come_in_row_order_and_unsquashed():
    data, expected = TrainingData(X, Y, DATA.levels), np.empty(Y.shape)
    for rows in even_folds(data, 3, np.random.default_rng(0)):
        model = KELM(width=99).fit(np.delete(X, rows, axis=0), np.delete(Y, rows, axis=0))
        expected[rows] = model.decision_function(X[rows])
    assert_allclose(scores_of(KELM(width=99), data), expected)


@pytest.mark.parametrize("seed", [None, 0, 1])
def test_no_row_is_scored_by_a_model_that_saw_its_group(seed):
    assert not scores_of(Recogniser(), DATA, seed=seed).any()
    assert scores_of(Recogniser(), replace(DATA, groups=None), seed=seed).any()


def test_each_refit_gets_every_fact_of_its_rows():
    scores_of(Recogniser(), DATA)
    assert len(FITS) == 4
    for seen in FITS:
        rows = seen.X[:, 0].astype(int)
        assert_array_equal(seen.groups, GROUPS[rows])
        assert_array_equal(seen.known, KNOWN[rows])
        assert_array_equal(seen.words, DATA.words)


def test_a_job_refits_only_for_other_folds_or_other_facts():
    with remembering(Memory([X, Y])):
        for data, n_folds, total in [
            (DATA, 3, 4),
            (DATA, 3, 4),
            (DATA, 2, 6),
            (replace(DATA, known=None), 2, 9),
        ]:
            scores_of(Recogniser(), data, n_folds)
            assert len(FITS) == total


def test_the_second_level_of_stacking_learns_from_scores_of_unseen_groups():
    Stacking(base=Recogniser(), folds=3).fit(X, Y, groups=GROUPS)
    second_level = [seen.X[:, 3:] for seen in FITS if seen.X.shape[1] > 3]
    assert len(second_level) == 2
    assert not np.any(second_level)
