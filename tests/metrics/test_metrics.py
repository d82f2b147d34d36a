import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics as sk

from mlexp import metrics
from mlexp.core.metrics import CONVENTIONS
from mlexp.core.prediction import Prediction, thresholded
from mlexp.metrics.evaluation import Evaluation
from mlexp.metrics.per_label import per_label

RANKING = ("one_error", "coverage", "ranking_loss", "average_precision")


@pytest.fixture(params=range(5))
def tied(request):
    """Coarse scores, with rows that have no labels and rows that have all."""
    rng = np.random.default_rng(request.param)
    Y = (rng.random((60, 5)) < 0.35).astype(int)
    Y[:4], Y[4:7] = 0, 1
    return Y, rng.integers(5, size=Y.shape) / 4


def measure(Y, scores):
    case = Evaluation(Y, thresholded(np.asarray(scores, float)))
    names = [*metrics.names(), "precision_at_1", "precision_at_9", "ndcg_at_9"]
    return {c: {name: metrics.measure(case, name, c) for name in names} for c in CONVENTIONS}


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
    worst_first = np.take_along_axis(Y, np.argsort(Y - 100 * scores, axis=1), axis=1)
    averages = {"example": "samples", "micro": "micro", "macro": "macro"}
    found = measure(Y, scores)["sklearn"]
    shared = {name: found[name] for name in found if not name.startswith(("ps", "h_", "pooled"))}
    assert shared == pytest.approx(
        {
            **{
                f"{ours}_{kind}": score(Y, said, average=theirs, zero_division=0)
                for ours, theirs in averages.items()
                for kind, score in {
                    "precision": sk.precision_score,
                    "recall": sk.recall_score,
                }.items()
            },
            "example_accuracy": sk.jaccard_score(Y, said, average="samples", zero_division=0),
            "micro_auc": sk.roc_auc_score(Y, scores, average="micro"),
            "macro_auprc": sk.average_precision_score(Y, scores),
            "mean_average_precision": sk.average_precision_score(Y, scores),
            "log_loss": sk.log_loss(Y.ravel(), scores.ravel()),
            "ndcg_at_3": sk.ndcg_score(Y, scores, k=3),
            "ndcg_at_9": sk.ndcg_score(Y, scores),
            "precision_at_1": worst_first[:, 0].mean(),
            "precision_at_3": worst_first[:, :3].mean(),
            "precision_at_9": Y.mean(),
            "recall_at_3": np.mean(worst_first[:, :3].sum(axis=1) / Y.sum(axis=1).clip(1)),
            "micro_average_precision": sk.average_precision_score(Y, scores, average="micro"),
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


# Under mulan, sklearn and meka, as the original tools print them where they have the metric.
FROM_THE_ORIGINALS = {
    "example_accuracy": (0.433333, 0.233333, 0.433333),
    "example_precision": (0.5, 0.3, 0.3),
    "example_recall": (0.6, 0.4, 0.4),
    "micro_precision": (0.428571,) * 3,
    "micro_recall": (0.6,) * 3,
    "macro_precision": (0.5, 0.25, 0.25),
    "macro_recall": (0.625, 0.375, 0.375),
    "example_f1": (0.533333, 0.333333, 0.333333),
    "macro_f1": (0.541667, 0.291667, 0.291667),
    "micro_auc": (0.64,) * 3,
    "macro_auc": (0.569444,) * 3,
    "macro_auprc": (0.425, 0.425, 0.566667),
    "mean_average_precision": (0.594444, 0.425, 0.594444),
    "log_loss": (5.543244, 2.266960, 0.475934),
    "precision_at_1": (0.4, None, None),
    "precision_at_3": (0.266667, None, None),
    "ndcg_at_3": (0.461315, 0.416380, None),
    "one_error": (0.6, None, 0.6),
    "average_precision": (0.777778, None, 0.75),
    "ranking_loss": (0.2, None, 0.2),
}


@pytest.mark.parametrize("name", FROM_THE_ORIGINALS)
def test_a_small_case_gives_the_original_tools_values(name):
    Y = [[int(bit) for bit in row] for row in ("1001", "0100", "0000", "1100", "0000")]
    tenths = [[9, 9, 1, 1], [5, 5, 0, 2], [2, 1, 0, 1], [9, 0, 4, 6], [5, 1, 1, 0]]
    found = measure(Y, np.array(tenths) / 10)
    for convention, value in zip(
        ("mulan", "sklearn", "meka"), FROM_THE_ORIGINALS[name], strict=True
    ):
        assert value is None or found[convention][name] == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize("convention", ["mulan", "sklearn", "meka"])
def test_precision_at_1_is_the_complement_of_one_error(tied, convention):
    found = measure(*tied)[convention]
    assert found["precision_at_1"] == pytest.approx(1 - found["one_error"])


@pytest.mark.parametrize("name", metrics.METRICS)
def test_a_metric_reads_only_the_input_that_it_declares(tied, name):
    Y, scores = tied
    other_scores = Prediction(Y.astype(float), scores >= 0.5)
    other_decisions = Prediction(scores, Y == 1)
    same, different = other_decisions, other_scores
    if metrics.METRICS[name].of == "decisions":
        same, different = different, same
    value = measure(Y, scores)["mulan"][name]
    assert metrics.measure(Evaluation(Y, same), name, "mulan") == value
    assert metrics.measure(Evaluation(Y, different), name, "mulan") != value


def test_log_loss_is_undefined_for_scores_that_are_not_probabilities():
    assert math.isnan(measure([[1, 0]], [[1.5, 0.2]])["mulan"]["log_loss"])


@pytest.mark.parametrize(
    ("word", "name"),
    [("Precision@5", "precision_at_5"), ("NDCG at 10", "ndcg_at_10"), ("micro-AUC", "micro_auc")],
)
def test_a_metric_is_found_in_any_spelling(word, name):
    assert metrics.find_metric(word).name == name


@pytest.mark.parametrize(
    "word", ["precision_at_0", "precision_at_K", "precision_at_2.5", "ndcg_at_-1", "f2"]
)
def test_a_name_without_a_whole_k_is_no_metric(word):
    assert metrics.find_metric(word) is None


def test_an_f1_of_nothing_found_in_nothing_depends_on_the_convention():
    values = measure(np.zeros((2, 2)), np.zeros((2, 2)))
    for name in ("example_f1", "micro_f1", "macro_f1"):
        assert [values[c][name] for c in ("mulan", "zhang", "sklearn")] == [1, 1, 0]


def test_macro_auc_leaves_out_a_label_with_one_class():
    Y, scores = np.array([[1, 1], [0, 1], [0, 1]]), np.array([[0.5, 0], [0.5, 0], [0.1, 0]])
    assert measure(Y, scores)["mulan"]["macro_auc"] == 0.75


def test_each_label_has_scikit_learns_figures(tied):
    Y, scores = tied
    table = per_label(Evaluation(Y, thresholded(scores)))
    expected = sk.precision_recall_fscore_support(Y, scores >= 0.5)
    assert_allclose([table[c] for c in ("precision", "recall", "f1", "positives")], expected)
    assert_allclose(table["auc"], sk.roc_auc_score(Y, scores, average=None))
    assert_allclose(table["accuracy"], np.mean((scores >= 0.5) == Y, axis=0))
    assert_allclose(table["predicted"], np.sum(scores >= 0.5, axis=0))


@pytest.mark.parametrize("scores", [np.full((2, 2), np.nan), np.zeros((2, 3))])
def test_scores_that_cannot_be_ranked_are_refused(scores):
    with pytest.raises(ValueError, match="score"):
        measure(np.eye(2), scores)
