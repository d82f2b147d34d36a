"""The pairwise family: a base model for each pair of labels, and a count of their votes."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.prediction import Prediction
from mlexp.errors import ConfigError
from mlexp.methods.base import Classifier, DataShape
from mlexp.methods.families.base_learner import Prior, TargetModel, as_in_mulan, as_learner
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.parameters import Learner, OneOf, Whole, param


def max_pairs_param() -> Any:
    text = "data with more pairs of labels is refused, as each pair's model stays in memory"
    return param(100_000, Whole(1), text)


def check_pairs(name: str, most: int, shape: DataShape) -> None:
    if (n_pairs := shape.labels * (shape.labels - 1) // 2) > most:
        raise ConfigError(
            f"{name}: {shape.labels:,} labels need {n_pairs:,} models in each fit, "
            f"{n_pairs // shape.labels:,} times as many as br, all held in memory; max_pairs "
            f"is {most:,}. Pair only related labels with {{use: homer, k: 10, base: {name}}}, "
            "drop rare labels with the dataset's min_positives, or raise max_pairs."
        )


class Pairwise(Classifier):
    """For each pair i < j, learns label i from the rows that have exactly one of the two."""

    family = "pairs"

    base: Any = param(None, Learner(), "the learner for one pair of labels")
    votes: str = param(
        "hard",
        OneOf("hard", "soft"),
        "a model gives its vote to one label, or splits it by its probability",
    )
    max_pairs: int = max_pairs_param()

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        check_pairs(cls.name, params["max_pairs"], shape)

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        limit = {"max_pairs": self._value("max_pairs")}
        self.check_data(limit, DataShape(len(Y), X.shape[1], Y.shape[1]))
        self._fit_pairs(Training(self._data_of(X, Y, levels)))

    def _fit_pairs(self, training: Training) -> None:
        learner = as_learner(as_in_mulan(self.base), training)
        by_label = np.ascontiguousarray(training.Y.T)
        self._models: list[TargetModel] = []
        pairs = []
        for i, j in combinations(range(training.n_labels), 2):
            rows = np.flatnonzero(by_label[i] != by_label[j])
            if not len(rows):
                continue
            pairs.append((i, j))
            wins = np.count_nonzero(by_label[i, rows])
            if 0 < wins < len(rows):
                self._models.append(learner.fit_label(by_label[i], training.features, rows))
            else:
                self._models.append(Prior(float(wins > 0)))
        self._pairs = np.array(pairs, dtype=np.int64).reshape(-1, 2)

    def _count_votes(self, X: Matrix) -> FloatArray:
        """Rows by labels."""
        queries, votes = Queries(X), np.zeros((self._n_labels, X.shape[0]))
        is_soft = self._value("votes") == "soft"
        for (i, j), model in zip(self._pairs, self._models, strict=True):
            share = vote_of(model.predict(queries), is_soft)
            votes[i] += share
            votes[j] += 1 - share
        return np.ascontiguousarray(votes.T)


def vote_of(prediction: Prediction, is_soft: bool) -> FloatArray:
    """The share of a vote that goes to the positive class."""
    return prediction.probabilities if is_soft else prediction.decisions.astype(np.float64)
