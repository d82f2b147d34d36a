"""The linear members of `auto`."""

import numpy as np
from scipy.special import expit

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.methods.base import TrainingData
from mlexp.methods.families.self_scaling import SelfScaling
from mlexp.methods.inputs import stored_values
from mlexp.methods.numerics.matrices import with_values
from mlexp.methods.numerics.sparse_logistic import sparse_logistic
from mlexp.methods.parameters import Flag, Number, Whole, param

TOLERANCE = 0.1


class Elastic(SelfScaling):
    """Logistic regression with an elastic net, solved only as closely as a prediction needs."""

    name = "elastic"
    uses_known = True

    cost: float = param(4, Number(above=0), "the weight of the log loss, against the ridge")
    lasso: float = param(0, Number(least=0), "the slope of the loss that a weight must exceed")
    passes: int = param(30, Whole(1), "the most passes over the rows")
    presence: bool = param(False, Flag(), "read only whether a word occurs, whatever the length")

    def _learn(self, data: TrainingData, rng: np.random.Generator) -> None:
        self._unit = np.sqrt(len(data.Y) / max(1, stored_values(data.X).size))
        X = self._read(data.X)
        values = stored_values(X)
        size = np.sqrt((values**2).sum() / max(1, np.count_nonzero(values)))
        self._model = sparse_logistic(
            X, data.Y, data.known, self.cost, TOLERANCE, np.float32, self.lasso * size, self.passes
        )

    def _read(self, X: Matrix) -> Matrix:
        return with_values(X, np.sign(X.data) * self._unit) if self.presence else X

    def _probabilities(self, rows: Matrix) -> FloatArray:
        return np.asarray(expit(self._model(self._read(rows))))
