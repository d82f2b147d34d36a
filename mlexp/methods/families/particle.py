"""PARTICLE: finds the credible ones among the candidate labels, and learns each pair from those."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
from scipy.optimize import nnls

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Classifier, DataShape, Grade, TrainingData
from mlexp.methods.families.base_learner import BaseLearner, Prior, TargetModel, as_learner
from mlexp.methods.families.pairwise import check_pairs, max_pairs_param
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.inputs import to_dense
from mlexp.methods.numerics.arithmetic import divide_or_zero, spanning_one
from mlexp.methods.numerics.design import design_of
from mlexp.methods.numerics.graphs import links, nearest
from mlexp.methods.numerics.holdout import even_folds
from mlexp.methods.numerics.neighbours import Neighbours
from mlexp.methods.parameters import SHARE, Flag, Learner, Number, Whole, param, seed_param

FOLDS, MOST_ROUNDS, TOLERANCE = 10, 1000, 1e-5


class Particle(Classifier):
    family = "partial labels"
    grade = Grade.DEFINED
    data_concerns = frozenset({"scale", "distance"})
    citation = Citation(
        ("Fang, Jun-Peng", "Zhang, Min-Ling"),
        2019,
        "Partial multi-label learning via credible label elicitation",
        booktitle="AAAI Conference on Artificial Intelligence",
    )
    choices = (
        "The authors' code finds the credible labels over all the rows, test rows included. We use "
        "the training rows.",
        "In that code a row is its own nearest neighbour, so it takes all the weight and nothing "
        "propagates. `own_neighbour: false` leaves it out, as the paper means to.",
        "Its figures are above the published ones, which name neither the variant nor the scaling.",
    )

    base: Any = param(None, Learner("svm"), "the learner for one pair of labels")
    k: int = param(10, Whole(1), "number of neighbours")
    alpha: float = param(0.95, Number(least=0, below=1), "the weight of the neighbours' labels")
    threshold: float = param(0.9, SHARE, "the confidence from which a label is credible")
    own_neighbour: bool = param(True, Flag(), "count a row among its own neighbours")
    max_pairs: int = max_pairs_param()
    random_state: int | None = seed_param()

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        check_pairs(cls.name, params["max_pairs"], shape)

    def _finish(self, training: Training, learner: BaseLearner, credible: BoolArray) -> None:
        """Learn what the variant needs beyond the pairs."""
        raise NotImplementedError

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self.check_data(self.get_params(), DataShape(len(Y), X.shape[1], Y.shape[1]))
        training = Training(self._data_of(X, Y, levels))
        credible, base = self._credible(training.data), self.base
        learner = as_learner(Learner("svm").default() if base is None else base, training)
        self._pairs = [
            voter(
                training, learner, credible[:, j] & (Y[:, k] == 0), credible[:, k] & (Y[:, j] == 0)
            )
            for j, k in combinations(range(Y.shape[1]), 2)
        ]
        self._finish(training, learner, credible)

    def _votes(self, queries: Queries, *, is_weighted: bool) -> FloatArray:
        votes, pairs = np.zeros((self._n_labels, queries.X.shape[0])), range(self._n_labels)
        for (j, k), (model, accuracy) in zip(combinations(pairs, 2), self._pairs, strict=True):
            is_first, weight = model.predict(queries).decisions, accuracy if is_weighted else 1
            votes[j] += weight * is_first
            votes[k] += weight * ~is_first
        return np.ascontiguousarray(votes.T)

    def _credible(self, data: TrainingData) -> BoolArray:
        X, Y = design_of(data.X, data.levels)(data.X), data.Y
        confidences, sums = self._confidences(X, Y), Y.astype(np.float64)
        for rows in even_folds(data, FOLDS, np.random.default_rng(self._value("random_state"))):
            if len(rest := np.setdiff1d(np.arange(len(Y)), rows)):
                found = Neighbours(X[rest]).search(X[rows], min(self._value("k"), len(rest)))
                distances = np.sqrt(found.distances)
                weights = 1 - divide_or_zero(distances, distances.sum(axis=1, keepdims=True))
                sums[rows] = np.einsum("rk,rkl->rl", weights, confidences[rest[found.rows]])
        is_high = spanning_one(sums) >= self._value("threshold")
        among = is_high & (Y == 1)
        return np.where(among.any(axis=1, keepdims=True), among, is_high)

    def _confidences(self, X: Matrix, Y: LabelArray) -> FloatArray:
        F, alpha = _summing_to_one(Y), self._value("alpha")
        if not self._value("own_neighbour") and len(Y) > 1:
            near = nearest(X, self._value("k"))
            weights = [nnls(to_dense(X[n]).T, to_dense(X[[i]])[0])[0] for i, n in enumerate(near)]
            T, F = links(near, _summing_to_one(np.array(weights))), Y.astype(np.float64)
            for _ in range(MOST_ROUNDS):
                before, F = F, _summing_to_one((alpha * T @ F + (1 - alpha) * Y) * Y)
                if np.linalg.norm(F - before) < TOLERANCE:
                    break
        return spanning_one(F * divide_or_zero(Y.sum(axis=0), F.sum(axis=0)))


def voter(
    training: Training, learner: BaseLearner, yes: BoolArray, no: BoolArray
) -> tuple[TargetModel, float]:
    """A model of one side against the other, and its training accuracy. An empty side gives yes."""
    if not (yes.any() and (no := no & ~yes).any()):
        return Prior(1.0), 0.0
    rows = np.flatnonzero(yes | no)
    model = learner.fit_label(yes.astype(np.int8), training.features, rows)
    return model, float(np.mean(model.predict(Queries(training.X[rows])).decisions == yes[rows]))


def _summing_to_one(cells: Any) -> FloatArray:
    return divide_or_zero(cells, cells.sum(axis=1, keepdims=True))
