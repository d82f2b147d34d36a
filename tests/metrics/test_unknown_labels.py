"""A cell whose label is unknown counts in no metric."""

import numpy as np
import pytest
from sklearn import metrics as theirs

from mlexp.core.metrics import CONVENTIONS
from mlexp.core.prediction import thresholded
from mlexp.metrics import METRICS, measure
from mlexp.metrics.evaluation import Evaluation
from mlexp.metrics.per_label import per_label

rng = np.random.default_rng(0)
TRUTH = (rng.random((40, 6)) < 0.4).astype(np.int8)
TRUTH[:, 0], TRUTH[:, 1] = np.arange(40) % 2, 1 - np.arange(40) % 2
SCORES = rng.random((40, 6))
KNOWN = np.hstack([np.ones((40, 2), bool), rng.random((40, 4)) < 0.6])


def value(name, truth, scores, known=None, convention="sklearn"):
    return measure(Evaluation(truth, thresholded(scores), known), name, convention)


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_the_truth_and_the_score_of_an_unknown_cell_change_nothing(convention):
    other = np.where(KNOWN, TRUTH, 1 - TRUTH), np.where(KNOWN, SCORES, 1 - SCORES)
    for name in [*METRICS, "precision_at_3", "ndcg_at_3"]:
        expected = value(name, TRUTH, SCORES, KNOWN, convention)
        assert value(name, *other, KNOWN, convention) == expected, name


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_a_row_with_no_known_label_is_as_if_absent(convention):
    known = np.ones(TRUTH.shape, bool)
    known[:5] = False
    for name in METRICS:
        expected = value(name, TRUTH[5:], SCORES[5:], None, convention)
        assert value(name, TRUTH, SCORES, known, convention) == pytest.approx(expected), name


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_a_label_that_is_never_known_is_as_if_absent(convention):
    known = KNOWN & (np.arange(6) < 5)
    for name in [*METRICS, "precision_at_6", "ndcg_at_6"]:
        expected = value(name, TRUTH[:, :5], SCORES[:, :5], KNOWN[:, :5], convention)
        assert value(name, TRUTH, SCORES, known, convention) == pytest.approx(expected), name


def test_each_labels_figures_are_those_of_its_known_rows():
    found = per_label(Evaluation(TRUTH, thresholded(SCORES), KNOWN))
    for label, rows in enumerate(KNOWN.T):
        cells = np.ix_(rows, [label])
        alone = per_label(Evaluation(TRUTH[cells], thresholded(SCORES[cells])))
        assert [found[c][label] for c in found] == pytest.approx([alone[c][0] for c in found])


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("ranking_loss", theirs.label_ranking_loss),
        ("average_precision", theirs.label_ranking_average_precision_score),
    ],
)
def test_each_row_is_ranked_over_its_known_labels(name, reference):
    rows = zip(TRUTH, SCORES, KNOWN, strict=True)
    expected = np.mean([reference([y[known]], [s[known]]) for y, s, known in rows])
    assert value(name, TRUTH, SCORES, KNOWN) == pytest.approx(expected)


def test_cells_and_labels_are_counted_over_what_is_known():
    y, s = TRUTH[KNOWN], SCORES[KNOWN]
    columns = zip(TRUTH.T, SCORES.T, KNOWN.T, strict=True)
    expected = {
        "hamming_loss": np.mean(y != (s >= 0.5)),
        "micro_f1": theirs.f1_score(y, s >= 0.5),
        "micro_auc": theirs.roc_auc_score(y, s),
        "macro_auc": np.mean([theirs.roc_auc_score(y[k], s[k]) for y, s, k in columns]),
    }
    assert {n: value(n, TRUTH, SCORES, KNOWN) for n in expected} == pytest.approx(expected)
