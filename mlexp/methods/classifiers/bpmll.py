"""BP-MLL: a neural network that learns to rank each row's labels."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import Prediction
from mlexp.errors import ConfigError, note
from mlexp.kernels.network import descend
from mlexp.methods.base import Classifier, DataShape, Grade
from mlexp.methods.inputs import to_dense
from mlexp.methods.numerics.arithmetic import divide_or_zero
from mlexp.methods.numerics.columns import Indicators
from mlexp.methods.numerics.design import blocks
from mlexp.methods.numerics.linear_model import Linear
from mlexp.methods.numerics.matrices import extremes
from mlexp.methods.parameters import Number, Size, Whole, count_of, param, seed_param

INPUT_LIMIT = 0.8
FIRST_WEIGHT_LIMIT = 0.5
END_MARGIN = 0.1
"""How far beyond a row's outputs its threshold lies, to predict all labels or none."""
MOST_WEIGHTS = 2**25
MOST_SQUARED_LENGTH = 50
"""Longer rows of inputs saturate the hidden units, and overshoot at the usual rate."""


class BPMLL(Classifier):
    """Backpropagation for multi-label learning.

    One hidden layer and an output c for each label, all tanh. A row's loss is the mean of
    exp(c[absent] - c[present]) over its pairs of labels, and the score is (c + 1) / 2. A row's
    threshold is a linear function of its outputs. `objective_` holds each epoch's mean loss.
    """

    name = "bpmll"
    family = "networks"
    version = 2
    grade = Grade.DEFINED
    citation = Citation(
        ("Zhang, Min-Ling", "Zhou, Zhi-Hua"),
        2006,
        "Multilabel neural networks with applications to functional genomics and text "
        "categorization",
        journal="IEEE Transactions on Knowledge and Data Engineering",
    )
    choices = (
        "As in Mulan, features are scaled to -0.8 to 0.8, weights start uniform within 0.5 of 0, "
        "and each step takes `decay` of every weight away.",
        "If the rows' mean squared length would then exceed 50, as on wide or sparse data, the "
        "features are centred on their means, and shrunk to at most that length. A large hidden "
        "layer gets smaller first weights on its outputs, and a lower rate.",
        "A training row's threshold lies midway in the lowest gap between its outputs that makes "
        "the fewest errors, or 0.1 beyond them all.",
    )
    uses_known = True

    hidden: int | float | str = param("20%", Size(), "hidden units, or their share of the inputs")
    rate: float = param(0.05, Number(above=0, most=1), "the learning rate")
    epochs: int = param(100, Whole(1), "passes over the rows, each in a new order")
    decay: float = param(1e-5, Number(least=0, below=1), "the weight decay")
    random_state: int | None = seed_param()

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        width = shape.features or 1
        n_weights = count_of(params["hidden"], width) * (width + shape.labels)
        if n_weights > MOST_WEIGHTS:
            raise ConfigError(
                f"bpmll would update {n_weights:,} weights for every row, and its limit is "
                f"{MOST_WEIGHTS:,}. Lower hidden, or put a selector or a projection first."
            )

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._indicators = Indicators(X, levels)
        X, known = self._indicators(X), self._fit_data.known
        self.check_data({"hidden": self.hidden}, DataShape(len(Y), X.shape[1], Y.shape[1]))
        lowest, highest = extremes(X)
        self._centres, self._reaches = (lowest + highest) / 2, (highest - lowest) / 2
        if self._squared_length(X) > MOST_SQUARED_LENGTH:
            self._centres = np.asarray(X.mean(axis=0)).ravel()
            self._reaches *= np.sqrt(max(1, self._squared_length(X) / MOST_SQUARED_LENGTH))
        signs = (2 * Y - 1) * (True if known is None else known)
        self._train(X, signs)
        rows = np.flatnonzero(signs.any(axis=1))
        outputs = self._outputs(X)[rows]
        inputs = np.column_stack([outputs, np.ones(len(rows))])
        line = np.linalg.lstsq(inputs, best_thresholds(outputs, signs[rows]))[0]
        self._threshold = Linear(line[:-1, None], line[-1:])

    def _squared_length(self, X: Matrix) -> float:
        parts = self._inputs(X, np.arange(X.shape[0]))
        return float(sum((inputs**2).sum() for _, inputs in parts) / X.shape[0])

    def _train(self, X: Matrix, signs: LabelArray) -> None:
        rng = np.random.default_rng(self._value("random_state"))
        n_hidden = count_of(self.hidden, X.shape[1])
        self.weights_ = first, second = [
            rng.uniform(-FIRST_WEIGHT_LIMIT, FIRST_WEIGHT_LIMIT, shape)
            for shape in ((X.shape[1] + 1, n_hidden), (n_hidden + 1, signs.shape[1]))
        ]
        rows = np.flatnonzero((signs > 0).any(axis=1) & (signs < 0).any(axis=1))
        if not len(rows):
            note("bpmll: no row has both a present and an absent label, so it learns no ranking.")
        shrink = min(1, MOST_SQUARED_LENGTH / 2 / n_hidden)
        second *= shrink
        rate, decay = self._value("rate") * shrink, self._value("decay")
        self.objective_ = np.zeros(self._value("epochs") if len(rows) else 0)
        for epoch in range(len(self.objective_)):
            for part, inputs in self._inputs(X, rng.permutation(rows)):
                loss = descend(inputs, signs[part], first, second, rate, decay)
                self.objective_[epoch] += loss / len(rows)

    def _inputs(self, X: Matrix, rows: IndexArray) -> Iterator[tuple[IndexArray, FloatArray]]:
        """Scaling fills sparse rows in, so it is done a block at a time."""
        for block in blocks(len(rows), X.shape[1]):
            gaps = to_dense(X[rows[block]]) - self._centres
            yield rows[block], INPUT_LIMIT * divide_or_zero(gaps, self._reaches)

    def _outputs(self, X: Matrix) -> FloatArray:
        first, second = (Linear(weights[:-1], weights[-1]) for weights in self.weights_)
        parts = self._inputs(X, np.arange(X.shape[0]))
        return np.vstack([np.tanh(second(np.tanh(first(inputs)))) for _, inputs in parts])

    def _predict(self, X: Matrix) -> Prediction:
        outputs = self._outputs(self._indicators(X))
        return Prediction((outputs + 1) / 2, outputs > self._threshold(outputs))


def best_thresholds(outputs: FloatArray, signs: LabelArray) -> FloatArray:
    """For each row, the threshold on its outputs that makes the fewest errors."""
    order = np.argsort(outputs, axis=1, kind="stable")
    rising = np.take_along_axis(outputs, order, axis=1)
    cuts = np.hstack(
        [
            rising[:, :1] - END_MARGIN,
            (rising[:, :-1] + rising[:, 1:]) / 2,
            rising[:, -1:] + END_MARGIN,
        ]
    )
    # Passing a present label adds an error, and passing an absent one takes one away.
    errors = np.zeros(cuts.shape)
    errors[:, 1:] = np.take_along_axis(signs, order, axis=1).cumsum(axis=1)
    errors[:, 1:-1][rising[:, :-1] == rising[:, 1:]] = np.inf
    thresholds: FloatArray = cuts[np.arange(len(cuts)), errors.argmin(axis=1)]
    return thresholds
