import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics as sk

from mlexp.metrics import measure, per_label

RANKING = ("one_error", "coverage", "ranking_loss", "average_precision")


@pytest.fixture(params=range(5))
def tied(request):
    """Coarse scores, with rows that have no labels and rows that have all."""
    rng = np.random.default_rng(request.param)
    Y = (rng.random((60, 5)) < 0.35).astype(int)
    Y[:4], Y[4:7] = 0, 1
    return Y, rng.integers(5, size=Y.shape) / 4


def ranking(Y, scores, convention):
    values = measure(np.array(Y), np.array(scores))[convention]
    return [values[name] for name in RANKING]


@pytest.mark.parametrize(
    ("scores", "truth", "expected"),
    [
        ([0.5, 0.5, 0.5, 0.5], [1, 0, 0, 0], [0, 3, 1, 1 / 4]),
        ([0.9, 0.9, 0.1, 0.1], [1, 0, 0, 1], [0, 2, 0.75, 7 / 12]),
        ([0.9, 0.9, 0.1, 0.1], [0, 1, 1, 0], [0, 3, 0.75, 3 / 4]),
    ],
)
def test_zhang_gives_the_original_functions_values_on_ties(scores, truth, expected):
    assert ranking([truth], [scores], "zhang") == pytest.approx(expected)


def test_zhang_leaves_out_empty_and_full_rows_except_from_coverage():
    Y, scores = [[0, 0, 0], [1, 1, 1], [0, 1, 0]], [[0.9, 0.5, 0.1]] * 3
    assert ranking(Y, scores, "zhang") == pytest.approx([1, (-1 + 2 + 1) / 3, 0.5, 0.5])
    assert math.isnan(ranking(Y[:2], scores[:2], "zhang")[3])


def test_mulan_ranks_the_higher_index_first(tied):
    rows = []
    for truth, scores in zip(*tied, strict=True):
        ranked = [truth[j] for j in sorted(range(5), key=lambda j: (-scores[j], -j))]
        ranks = [rank for rank, relevant in enumerate(ranked, 1) if relevant]
        swaps = sum(ranked[:rank].count(0) for rank in ranks)
        pairs = len(ranks) * (5 - len(ranks))
        precision = np.mean([sum(ranked[:rank]) / rank for rank in ranks]) if ranks else np.nan
        rows.append([1 - ranked[0], max(ranks, default=1) - 1, swaps / (pairs or 1), precision])
    assert_allclose(ranking(*tied, "mulan"), np.nanmean(rows, axis=0))


def test_the_sklearn_convention_is_scikit_learns(tied):
    Y, scores = tied
    said = scores >= 0.5
    assert measure(Y, scores)["sklearn"] == pytest.approx(
        {
            "hamming_loss": sk.hamming_loss(Y, said),
            "one_error": np.mean([not y[s == s.max()].all() for y, s in zip(*tied, strict=True)]),
            "coverage": sk.coverage_error(Y, scores),
            "coverage_normalised": sk.coverage_error(Y, scores) / 5,
            "ranking_loss": sk.label_ranking_loss(Y, scores),
            "average_precision": sk.label_ranking_average_precision_score(Y, scores),
            "subset_accuracy": sk.accuracy_score(Y, said),
            "example_f1": sk.f1_score(Y, said, average="samples", zero_division=0),
            "micro_f1": sk.f1_score(Y, said, average="micro", zero_division=0),
            "macro_f1": sk.f1_score(Y, said, average="macro", zero_division=0),
            "macro_auc": sk.roc_auc_score(Y, scores),
        }
    )


def test_an_f1_of_nothing_found_in_nothing_depends_on_the_convention():
    values = measure(np.zeros((2, 2)), np.zeros((2, 2)))
    for name in ("example_f1", "micro_f1", "macro_f1"):
        assert [values[c][name] for c in ("mulan", "zhang", "sklearn")] == [1, 1, 0]


def test_macro_auc_leaves_out_a_label_with_one_class():
    Y, scores = np.array([[1, 1], [0, 1], [0, 1]]), np.array([[0.5, 0], [0.5, 0], [0.1, 0]])
    assert measure(Y, scores)["mulan"]["macro_auc"] == 0.75


def test_each_label_has_scikit_learns_figures(tied):
    Y, scores = tied
    table = per_label(Y, scores)
    expected = sk.precision_recall_fscore_support(Y, scores >= 0.5)
    assert_allclose([table[c] for c in ("precision", "recall", "f1", "positives")], expected)
    assert_allclose(table["auc"], sk.roc_auc_score(Y, scores, average=None))


@pytest.mark.parametrize("scores", [np.full((2, 2), np.nan), np.zeros((2, 3))])
def test_scores_that_cannot_be_ranked_are_refused(scores):
    with pytest.raises(ValueError, match="score"):
        measure(np.eye(2), scores)
