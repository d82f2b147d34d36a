"""Kernel ridge regression that tunes itself by leaving rows out."""

from dataclasses import replace

import numpy as np
from scipy.linalg import eigh

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.methods.base import Grade, TrainingData
from mlexp.methods.families.self_scaling import SelfScaling
from mlexp.methods.inputs import take_columns
from mlexp.methods.numerics import leave_out
from mlexp.methods.numerics.design import blocks
from mlexp.methods.numerics.kernel_features import RandomFeatures, distances, kind_of
from mlexp.methods.numerics.matrices import fullest_columns
from mlexp.methods.parameters import Either, Flag, Nothing, Number, OneOf, Whole, param

SHARPNESS = {"squared": (0.5, 1.5, 4), "manhattan": (1, 3), "euclidean": (1,)}
RIDGES = np.logspace(-3, 1, 9)
TUNING_ROWS = 1200
MOST_DUAL_ROWS = 8000
PRIMAL, MOST_COLUMNS, MOST_CELLS = 1024, 2500, 160_000_000
SQUEEZE = 15


class KernelRidge(SelfScaling):
    """Kernel ridge regression on the 0/1 labels, with its width and ridge chosen by leave-one-out.

    The kernel is 1 + exp(-sharpness d / mean d). For `gaussian`, d is the squared distance. For
    `laplacian` it is the Manhattan distance, or on sparse counts the Euclidean. With groups, whole
    groups are left out. Scores are squeezed smoothly into 0 to 1, since clipping would tie them.
    A fitted model has `sharpness_` and `ridge_`.
    """

    name = "kernel_ridge"
    family = "linear and kernel"
    grade = Grade.DEFINED
    scores_itself = True
    choices = (
        f"The two are chosen on at most {TUNING_ROWS:,} rows, by the least squared error.",
        f"Beyond {MOST_DUAL_ROWS:,} rows it always takes random features, at most "
        f"{PRIMAL:,} pairs, so its time grows only with the rows.",
        f"Random features read only the {MOST_COLUMNS:,} fullest columns.",
    )

    kernel: str = param("gaussian", OneOf("gaussian", "laplacian"), "the kernel")
    sharpness: float | None = param(None, Either(Number(above=0), Nothing()), "null chooses it")
    ridge: float | None = param(None, Either(Number(above=0), Nothing()), "null chooses it")
    keep_rows: bool = param(True, Flag(), "the exact kernel; if false, random features stand in")
    frequencies: int = param(4096, Whole(1), "how many pairs of random features")

    def _learn(self, data: TrainingData, rng: np.random.Generator) -> FloatArray:
        n_rows, self._means = len(data.Y), data.Y.mean(axis=0)
        is_exact = self._value("keep_rows") and n_rows <= MOST_DUAL_ROWS
        self._kept = fullest_columns(data.X, data.X.shape[1] if is_exact else MOST_COLUMNS)
        X, targets = take_columns(data.X, self._kept), data.Y - self._means
        self._kind, groups = kind_of(self._value("kernel"), X), leave_out.members_of(data.groups)
        self._tune(replace(data, X=X), rng)
        if is_exact:
            self._seen = X.copy()
            self._weights, residuals = leave_out.dual_ridge(
                self._kernel(X), self.ridge_, targets, groups
            )
            return squeezed(data.Y - residuals)
        count = self._value("frequencies")
        count = min(count, MOST_CELLS // 2 // max(X.shape) if n_rows <= MOST_DUAL_ROWS else PRIMAL)
        self._seen = None
        self._features = RandomFeatures(self._kind, self._rate, count, int(rng.integers(2**32)))
        if n_rows <= MOST_DUAL_ROWS:
            Z = np.empty((n_rows, self._features.width(X.shape[1])), np.float32)
            for part, block in self._features.blocks(X):
                Z[part] = block
            duals, residuals = leave_out.dual_ridge(
                leave_out.gram_of(Z), self.ridge_, targets, groups
            )
            self._weights = Z.T @ duals
        else:
            self._weights, residuals = leave_out.primal_ridge(
                lambda rows: self._features.blocks(X[rows]), self.ridge_, targets, groups
            )
        return squeezed(data.Y - residuals)

    def _tune(self, data: TrainingData, rng: np.random.Generator) -> None:
        rows = np.sort(rng.permutation(len(data.Y))[:TUNING_ROWS])
        X, targets = data.X[rows], data.Y[rows] - self._means
        groups = leave_out.members_of(None if data.groups is None else data.groups[rows])
        apart = distances(self._kind, X, X)
        usual = apart.mean() or 1.0
        given, ridge = self._value("sharpness"), self._value("ridge")
        errors = {}
        for sharpness in [given] if given else SHARPNESS[self._kind]:
            K = 1 + np.exp(-sharpness / usual * apart)
            values, vectors = eigh(K.astype(np.float32 if len(K) > 300 else K.dtype), driver="evd")
            turned = vectors.T @ targets.astype(values.dtype)
            for weight in [ridge] if ridge else RIDGES.tolist():
                inverse = 1 / (np.maximum(values, 0) + weight)
                duals = vectors @ (inverse[:, None] * turned)
                residuals = leave_out.left_out_residuals(vectors * np.sqrt(inverse), duals, groups)
                errors[sharpness, weight] = round(float((residuals**2).mean()), 12)
        self.sharpness_, self.ridge_ = min(errors, key=errors.__getitem__)
        self._rate = float(self.sharpness_ / usual)

    def _kernel(self, rows: Matrix) -> FloatArray:
        K = distances(self._kind, rows, self._seen)
        K *= -self._rate
        np.exp(K, out=K)
        K += 1
        return K

    def _probabilities(self, rows: Matrix) -> FloatArray:
        rows = take_columns(rows, self._kept)
        if self._seen is None:
            weights, features = self._weights.astype(np.float64), self._features
            parts = [block @ weights for _, block in features.blocks(rows, is_portable=True)]
        else:
            steps = blocks(rows.shape[0], len(self._weights))
            parts = [self._kernel(rows[part]) @ self._weights for part in steps]
        return squeezed(np.vstack(parts) + self._means)


def squeezed(scores: FloatArray) -> FloatArray:
    """Nearly the scores themselves within 0.1 to 0.9."""
    above, below = np.logaddexp(0, SQUEEZE * scores), np.logaddexp(0, SQUEEZE * (1 - scores))
    return np.asarray(above / (above + below))
