"""Under `fair`, ties count as the mean over their orders, and absent labels earn nothing."""

from itertools import permutations

import numpy as np
import pytest

from mlexp.core.prediction import Prediction
from mlexp.metrics import METRICS, measure
from mlexp.metrics.evaluation import Evaluation

RANKING = [
    "one_error",
    "coverage",
    "ranking_loss",
    "average_precision",
    "precision_at_2",
    "ndcg_at_3",
]


def value(name, convention, Y, scores, known=None):
    return measure(Evaluation(Y, Prediction(scores, scores >= 0.5), known), name, convention)


@pytest.mark.parametrize("name", RANKING)
@pytest.mark.parametrize("seed", range(3))
def test_a_ranking_metric_is_its_mean_over_all_orders_of_the_labels(name, seed):
    rng = np.random.default_rng(seed)
    Y, scores = rng.integers(2, size=(12, 5)), rng.integers(3, size=(12, 5)) / 2
    known = rng.random(Y.shape) < (0.8 if seed else 1)
    orders = map(list, permutations(range(5)))
    values = [value(name, "mulan", Y[:, o], scores[:, o], known[:, o]) for o in orders]
    assert value(name, "fair", Y, scores, known) == pytest.approx(np.mean(values))


def test_mean_average_precision_is_its_mean_over_all_orders_of_the_rows():
    Y, scores = np.array([[1, 0, 1, 1, 0, 0]]).T, np.array([[1, 1, 1, 0, 0, 0.5]]).T
    name, orders = "mean_average_precision", map(list, permutations(range(6)))
    values = [value(name, "mulan", Y[order], scores[order]) for order in orders]
    assert value(name, "fair", Y, scores) == pytest.approx(np.mean(values))


@pytest.mark.parametrize(
    ("kind", "expected"), [("precision", 1 / 2), ("recall", 1 / 4), ("f1", 1 / 3)]
)
def test_a_label_that_is_neither_relevant_nor_predicted_is_left_out(kind, expected):
    Y, scores = np.array([[1, 0, 0], [1, 0, 0]]), np.array([[1.0, 1, 0], [0, 0, 0]])
    assert value(f"macro_{kind}", "fair", Y, scores) == pytest.approx(expected)


@pytest.mark.parametrize("name", METRICS)
def test_without_ties_or_absent_labels_it_is_mulans(name):
    rng = np.random.default_rng(0)
    Y, scores = rng.integers(2, size=(40, 4)), rng.random((40, 4))
    assert value(name, "fair", Y, scores) == pytest.approx(value(name, "mulan", Y, scores))
