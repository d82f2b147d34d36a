"""A plain neural network, in NumPy."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import expit, logit

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.kernels.adam import adam_step
from mlexp.methods.base import Grade, TrainingData
from mlexp.methods.families.self_scaling import SelfScaling
from mlexp.methods.inputs import stored_values, take_columns
from mlexp.methods.numerics.design import blocks
from mlexp.methods.numerics.label_counts import label_shares
from mlexp.methods.numerics.losses import cross_entropy
from mlexp.methods.numerics.matrices import fullest_columns
from mlexp.methods.parameters import Either, Nothing, Number, Whole, Widths, param

MOST_COLUMNS = 10_000
USUAL_EPOCHS, FEWEST_STEPS, MOST_STEPS = 30, 300, 6000


class MLP(SelfScaling):
    """A network of ReLU layers with dropout, and a sigmoid output for each label.

    AdamW trains it, at a rate that falls evenly to 0. Unknown labels are masked. `objective_`
    holds each epoch's mean loss.
    """

    name = "mlp"
    grade = Grade.DEFINED
    uses_known = True
    choices = (
        "Weights start uniform within 1/sqrt(inputs) of 0, and each output at its label's share.",
        f"It reads only the {MOST_COLUMNS:,} fullest columns.",
    )

    hidden: Any = param(256, Widths(), "the units of each hidden layer; [] makes it linear")
    dropout: float = param(0.5, Number(least=0, below=1), "the share of hidden units dropped")
    input_dropout: float = param(0.3, Number(least=0, below=1), "the share of inputs dropped")
    rate: float = param(0.003, Number(above=0), "the first learning rate")
    decay: float = param(0.05, Number(least=0), "the weight decay")
    batch: int = param(128, Whole(1), "rows in a step")
    epochs: int | None = param(
        None,
        Either(Whole(1), Nothing()),
        f"null is {USUAL_EPOCHS}, changed to give {FEWEST_STEPS} to {MOST_STEPS:,} steps",
    )

    def _learn(self, data: TrainingData, rng: np.random.Generator) -> None:
        self._kept = fullest_columns(data.X, MOST_COLUMNS)
        values = stored_values(take_columns(data.X, self._kept))
        # Scaled rows have length 1, but the weights start as for values of size 1.
        is_scaled = self._value("scale") or np.abs(values).max(initial=0) <= 4
        self._gain = float((values**2).mean() ** -0.5) if is_scaled and values.any() else 1.0
        X, Y = self._inputs(data.X), data.Y.astype(np.float32)
        known = np.ones_like(Y) if data.known is None else data.known.astype(np.float32)
        self.layers_ = []
        for inputs, units in pairwise([X.shape[1], *self._value("hidden"), Y.shape[1]]):
            layer = rng.uniform(-1, 1, (inputs + 1, units)) / np.sqrt(inputs)
            self.layers_.append(layer.astype(np.float32))
        self.layers_[-1][-1] = logit(np.clip(label_shares(data.Y, data.known), 1e-4, 1 - 1e-4))
        n_batches = -(-len(Y) // self._value("batch"))
        steps = np.clip(USUAL_EPOCHS * n_batches, FEWEST_STEPS, MOST_STEPS)
        self.objective_ = np.zeros(self._value("epochs") or -(-steps // n_batches))
        moments = [np.zeros((2, *layer.shape), np.float32) for layer in self.layers_]
        rate, decay, step = self._value("rate"), self._value("decay"), 0
        for epoch in range(len(self.objective_)):
            for rows in np.array_split(rng.permutation(len(Y)), n_batches):
                loss, gradients = self._gradients(X[rows], Y[rows], known[rows], rng)
                self.objective_[epoch] += loss / n_batches
                now, step = rate * (1 - step / (n_batches * len(self.objective_))), step + 1
                for layer, gradient, moment in zip(self.layers_, gradients, moments, strict=True):
                    adam_step(layer, gradient, moment, step, now, decay)

    def _gradients(self, X: Matrix, Y: Any, known: Any, rng: np.random.Generator) -> Any:
        """The loss of a batch, and its gradient by each layer. It writes to X."""
        inputs, share = [], self._value("input_dropout")
        for layer in self.layers_:
            values = stored_values(X)
            values *= (rng.random(values.shape, np.float32) >= share) / np.float32(1 - share)
            inputs.append(X)
            z = X @ layer[:-1] + layer[-1]
            X, share = np.maximum(z, 0), self._value("dropout")
        loss, slope = cross_entropy(z, Y, known)
        gradients = []
        for layer, X in zip(self.layers_[::-1], inputs[::-1], strict=True):
            gradients.append(np.vstack([X.T @ slope, slope.sum(axis=0)]))
            if X is not inputs[0]:
                slope = (slope @ layer[:-1].T) * (X > 0) / np.float32(1 - share)
        return loss, gradients[::-1]

    def _inputs(self, X: Matrix) -> Matrix:
        return (take_columns(X, self._kept) * self._gain).astype(np.float32)

    def _probabilities(self, rows: Matrix) -> FloatArray:
        parts = []
        for part in blocks(rows.shape[0], max(layer.shape[1] for layer in self.layers_)):
            X = self._inputs(rows[part])
            for layer in self.layers_:
                z = X @ layer[:-1].astype(np.float64) + layer[-1]
                X = np.maximum(z, 0)
            parts.append(expit(z))
        return np.vstack(parts)
