"""The networks on PyTorch, and their one training loop. PyTorch is imported only within a call."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.errors import ConfigError, DataError
from mlexp.kernels import ranking
from mlexp.methods.base import TrainingData
from mlexp.methods.families.self_scaling import SelfScaling
from mlexp.methods.inputs import stored_values, to_dense
from mlexp.methods.numerics.holdout import random_parts
from mlexp.methods.parameters import Number, Text, Whole, param

PRECISION = "float32"
FEWEST_HELD_OUT = 10
SCORED_CELLS = 2**15


def rate_param(default: float) -> Any:
    return param(default, Number(above=0), "Adam's learning rate")


def decay_param(default: float) -> Any:
    return param(default, Number(least=0), "the weight decay, added to the gradient")


def batch_param(default: int) -> Any:
    return param(default, Whole(1), "rows in a step")


def epochs_param(default: int) -> Any:
    return param(default, Whole(1), "the most passes over the rows")


def dropout_param(default: float) -> Any:
    return param(default, Number(least=0, below=1), "the share of hidden units dropped")


class Network(SelfScaling):
    """After `fit`, `weights_` holds the module's state as arrays, `objective_` each epoch's mean
    loss, and `best_epoch_` the one that was kept. It uses one thread, so `-j` changes no number.
    """

    family = "networks"
    needs_extra = "deep"
    uses_known = True

    rate: float = rate_param(1e-3)
    decay: float = decay_param(1e-4)
    batch: int = batch_param(128)
    epochs: int = epochs_param(200)
    holdout: float = param(
        0.1,
        Number(least=0, most=0.5),
        "the share of training rows whose average precision picks the epoch; 0 keeps the last",
    )
    patience: int = param(20, Whole(1), "it stops after so many epochs without a better one")
    device: str = param("cpu", Text(), "PyTorch's device for training, such as cuda or mps")

    def _module(self, n_inputs: int, Y: Any) -> Any:
        """A new module. `forward(x)` gives probabilities, and `loss(x, y, known)` a number.

        Y is a tensor of the training labels. It has no rows if saved weights are to be loaded.
        """
        raise NotImplementedError

    def _rate(self, epoch: int) -> float:
        return float(self._value("rate"))

    def _learn(self, data: TrainingData, rng: np.random.Generator) -> None:
        values = stored_values(data.X)
        # Scaled rows have length 1, but the weights start as for values of size 1.
        self._gain = (
            float((values**2).mean() ** -0.5) if self._value("scale") and values.any() else 1
        )
        known = np.ones(data.Y.shape, bool) if data.known is None else data.known
        rows, held = self._parts(data, rng)
        with _torch(int(rng.integers(2**31))) as torch:
            try:
                place = {"device": torch.device(self.device), "dtype": getattr(torch, PRECISION)}
                Y, mask = (torch.tensor(cells, **place) for cells in (data.Y, known))
            except (RuntimeError, AssertionError) as error:
                raise ConfigError(
                    f"{self.name}: device must be one that PyTorch has here, not {self.device!r} "
                    f"({str(error).splitlines()[0]})."
                ) from None
            module = self._module(data.X.shape[1], Y[rows].cpu()).to(**place)
            adam = torch.optim.Adam(
                module.parameters(), weight_decay=self._value("decay"), fused=True
            )
            self.objective_: list[float] = []
            best, n_batches = -np.inf, -(-len(rows) // self._value("batch"))
            for epoch in range(self._value("epochs")):
                adam.param_groups[0]["lr"], total = self._rate(epoch), 0.0
                module.train()
                for batch in np.array_split(rng.permutation(rows), n_batches):
                    x = torch.tensor(to_dense(data.X[batch]) * self._gain, **place)
                    adam.zero_grad()
                    (loss := module.loss(x, Y[batch], mask[batch])).backward()
                    adam.step()
                    total += loss.item()
                if not np.isfinite(total):
                    raise DataError(f"{self.name} diverged in epoch {epoch + 1}. Lower its `rate`.")
                self.objective_.append(total / n_batches)
                merit = float(epoch)
                if len(held):
                    scores = np.where(known[held], self._outputs(module, data.X[held]), -1)
                    sums = ranking.rank_sums(data.Y[held], scores)
                    merit = (sums[ranking.PRECISION_MEAN] / sums[ranking.RELEVANT].clip(1)).sum()
                if merit >= best:
                    best, self.best_epoch_, state = merit, epoch + 1, module.state_dict()
                    self.weights_ = {name: w.cpu().numpy().copy() for name, w in state.items()}
                elif epoch + 1 - self.best_epoch_ >= self._value("patience"):
                    break

    def _parts(self, data: TrainingData, rng: np.random.Generator) -> list[IndexArray]:
        """The rows to learn from, and those that pick the epoch. Groups stay whole."""
        n_rows = len(data.Y)
        if (count := round(self._value("holdout") * n_rows)) >= FEWEST_HELD_OUT:
            parts = random_parts(n_rows, [n_rows - count], rng, data.groups)
            if len(parts) == 2:
                return parts
        return [np.arange(n_rows), np.arange(0)]

    def _probabilities(self, rows: Matrix) -> FloatArray:
        # In 64 bits, so that a row's scores do not depend on the rows that come with it.
        with _torch(0) as torch:
            module = self._module(rows.shape[1], torch.zeros(0, self._n_labels)).double()
            module.load_state_dict({name: torch.tensor(w) for name, w in self.weights_.items()})
            return self._outputs(module, rows)

    def _outputs(self, module: Any, X: Matrix) -> FloatArray:
        import torch

        like, step = next(module.eval().parameters()), 1 + SCORED_CELLS // self._n_labels
        blocks = (to_dense(X[at : at + step]) * self._gain for at in range(0, X.shape[0], step))
        with torch.no_grad():
            return np.vstack([module(like.new_tensor(x)).cpu().numpy() for x in blocks], dtype="f8")


@contextmanager
def _torch(seed: int) -> Iterator[Any]:
    """Seeded, and on one thread. The caller's own settings come back afterwards."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    # Decayed weights reach subnormal numbers, which are many times slower.
    torch.set_flush_denormal(True)
    try:
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            yield torch
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)
