"""A plain neural network, in NumPy."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import expit, logit

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.errors import ConfigError
from mlexp.kernels.adam import adam_step
from mlexp.methods.base import DataShape, Grade, TrainingData
from mlexp.methods.families.self_scaling import SelfScaling
from mlexp.methods.inputs import stored_values, take_columns
from mlexp.methods.numerics import losses
from mlexp.methods.numerics.design import blocks
from mlexp.methods.numerics.label_counts import label_shares
from mlexp.methods.numerics.losses import Loss
from mlexp.methods.numerics.matrices import fullest_columns
from mlexp.methods.parameters import Either, Flag, Nothing, Number, OneOf, Whole, Widths, param

LOSSES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("cross_entropy", "an", "an_ls", "wan"), ()),
    **dict.fromkeys(("epr", "role"), ("expected_labels",)),
    "em": ("alpha",),
    "asl": ("gamma_pos", "gamma_neg", "clip"),
    "zlpr": (),
}
"""With the parameters that each takes."""
MOST_COLUMNS = 10_000
USUAL_EPOCHS, FEWEST_STEPS, MOST_STEPS = 30, 300, 6000


class MLP(SelfScaling):
    """A network of ReLU layers with dropout, and a sigmoid output for each label.

    AdamW trains it, at a rate that falls evenly to 0. Unknown labels are masked. `objective_`
    holds each epoch's mean loss.

    For single positive labels (Cole et al. 2021), `an` takes every other cell as negative, `an_ls`
    smooths that, and `wan` weighs it down. `epr` holds the mean number of labels near
    `expected_labels`, and `role` also learns each cell. `em` (Zhou et al. 2022) pulls unknown cells
    to 0.5. At 0.5, `an` predicts too little and `em` far too much, so judge them by ranking. Cole
    et al. pick the epoch on fully labelled rows, which no such user has, and we do not.

    For full labels, `asl` (Ridnik et al. 2021) mutes easy negatives, so its scores run high. `zlpr`
    (Su et al. 2022) ranks each row's present labels above 0 and its absent ones below.
    """

    name = "mlp"
    family = "networks"
    grade = Grade.DEFINED
    uses_known = True
    choices = (
        "Weights start uniform within 1/sqrt(inputs) of 0, and under `cross_entropy` each output "
        "at its label's share.",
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

    plain: bool = param(
        False, Flag(), "as Cole et al. train: no scaling, dropout or decay, and a constant rate"
    )
    loss: str = param("cross_entropy", OneOf(*LOSSES), "what training lowers")
    expected_labels: float | None = param(
        None, Either(Number(above=0), Nothing()), "for epr and role: a row's true mean of labels"
    )
    alpha: float = param(0.1, Number(least=0), "for em: the weight of the unknown cells' entropy")
    gamma_pos: float = param(0.0, Number(least=0), "for asl: how far easy positives are muted")
    gamma_neg: float = param(4.0, Number(least=0), "for asl: how far easy negatives are muted")
    clip: float = param(0.05, Number(least=0, below=1), "for asl: negatives below it cost nothing")

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        if params["loss"] in ("epr", "role") and params["expected_labels"] is None:
            raise ConfigError(
                f"mlp: the loss {params['loss']} needs `expected_labels`, the true mean number of "
                "labels in a row. Single positives cannot reveal it."
            )

    def _scales(self) -> bool:
        return super()._scales() and not self._value("plain")

    def _unless_plain(self, name: str) -> float:
        return 0.0 if self._value("plain") else float(self._value(name))

    def _learn(self, data: TrainingData, rng: np.random.Generator) -> None:
        name, is_plain = self._value("loss"), self._value("plain")
        self.check_data(vars(self) | {"loss": name}, DataShape(len(data.Y), None, data.Y.shape[1]))
        self._kept = fullest_columns(data.X, MOST_COLUMNS)
        values = stored_values(take_columns(data.X, self._kept))
        # Scaled rows have length 1, but the weights start as for values of size 1.
        is_scaled = not is_plain and (self._scales() or np.abs(values).max(initial=0) <= 4)
        self._gain = float((values**2).mean() ** -0.5) if is_scaled and values.any() else 1.0
        X, Y = self._inputs(data.X), data.Y.astype(np.float32)
        known = np.ones_like(Y) if data.known is None else data.known.astype(np.float32)
        self.layers_ = []
        for inputs, units in pairwise([X.shape[1], *self._value("hidden"), Y.shape[1]]):
            layer = rng.uniform(-1, 1, (inputs + 1, units)) / np.sqrt(inputs)
            self.layers_.append(layer.astype(np.float32))
        if name == "cross_entropy" and not is_plain:
            self.layers_[-1][-1] = logit(np.clip(label_shares(data.Y, data.known), 1e-4, 1 - 1e-4))
        n_batches = -(-len(Y) // self._value("batch"))
        steps = np.clip(USUAL_EPOCHS * n_batches, FEWEST_STEPS, MOST_STEPS)
        self.objective_ = np.zeros(self._value("epochs") or -(-steps // n_batches))
        moments = [np.zeros((2, *layer.shape), np.float32) for layer in self.layers_]
        rate, decay, step = self._value("rate"), self._unless_plain("decay"), 0
        loss_of = partial(getattr(losses, name), **{key: self._value(key) for key in LOSSES[name]})
        cells = _LearntCells(Y, rng) if name == "role" else None
        for epoch in range(len(self.objective_)):
            for rows in np.array_split(rng.permutation(len(Y)), n_batches):
                now = rate * (1 - (not is_plain) * step / (n_batches * len(self.objective_)))
                own, step = partial(loss_of, y=Y[rows], known=known[rows]), step + 1
                own = partial(cells.stepped, own, rows, step, now) if cells else own
                loss, gradients = self._gradients(X[rows], own, rng)
                self.objective_[epoch] += loss / n_batches
                for layer, gradient, moment in zip(self.layers_, gradients, moments, strict=True):
                    adam_step(layer, gradient, moment, step, now, decay)

    def _gradients(self, X: Matrix, loss_of: Callable[..., Loss], rng: np.random.Generator) -> Any:
        """The loss of a batch, and its gradient by each layer. It writes to X."""
        inputs, share = [], self._unless_plain("input_dropout")
        for layer in self.layers_:
            values = stored_values(X)
            values *= (rng.random(values.shape, np.float32) >= share) / np.float32(1 - share)
            inputs.append(X)
            z = X @ layer[:-1] + layer[-1]
            X, share = np.maximum(z, 0), self._unless_plain("dropout")
        loss, slope = loss_of(z)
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


class _LearntCells:
    """The logit that `role` learns for each training cell."""

    def __init__(self, Y: Any, rng: np.random.Generator) -> None:
        starts = np.where(Y == 1, np.log(199), np.log(1.5) * rng.uniform(-1, 1, Y.shape))
        self._logits, self._moments = starts.astype("f4"), np.zeros((2, *Y.shape), "f4")

    def stepped(self, role: Any, rows: IndexArray, step: int, rate: float, z: Any) -> Loss:
        """The loss of a batch. Adam steps the whole table, at ten times the network's rate."""
        gradient = np.zeros_like(self._logits)
        loss, slope, gradient[rows] = role(z, logits=self._logits[rows])
        adam_step(self._logits, gradient, self._moments, step, 10 * rate, 0.0)
        return loss, slope
