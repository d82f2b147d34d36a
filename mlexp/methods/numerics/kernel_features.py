"""Gaussian and Laplacian kernels, exactly or as random features (Rahimi and Recht 2007)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import euclidean_distances, manhattan_distances
from sklearn.utils.extmath import row_norms

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.methods.inputs import to_dense

BLOCK_CELLS = 2**23


def distances(kind: str, rows: Matrix, others: Matrix) -> FloatArray:
    """`squared`, `euclidean` or `manhattan`. The kernel is 1 + exp(-rate distance)."""
    if kind == "manhattan":
        return np.asarray(manhattan_distances(rows, others))
    return np.asarray(euclidean_distances(rows, others, squared=kind == "squared"))


@dataclass
class RandomFeatures:
    """Features whose products approach that kernel. They follow from a seed, and from no row."""

    kind: str
    rate: float
    count: int
    seed: int

    def width(self, n_columns: int) -> int:
        return 2 * self.count + 2 + n_columns * (self.kind == "squared")

    def blocks(self, X: Matrix, *, is_portable: bool = False) -> Iterator[tuple[slice, Any]]:
        """In 32 bits. For every machine to give a model's scores, the angles are summed in 64."""
        frequencies = _frequencies(self.kind, self.rate, (X.shape[1], self.count), self.seed)
        step = max(1, BLOCK_CELLS // self.width(X.shape[1]))
        for start in range(0, X.shape[0], step):
            rows = X[start : start + step].astype(np.float64 if is_portable else np.float32)
            parts = (frequencies[:, at : at + 1024] for at in range(0, self.count, 1024))
            angles = (
                np.hstack([rows @ part for part in parts]) if is_portable else rows @ frequencies
            )
            yield (
                slice(start, start + step),
                self._features(rows, angles.astype(np.float32, copy=False)),
            )

    def _features(self, rows: Matrix, angles: Any) -> Any:
        count = self.count
        features = np.zeros((len(angles), self.width(rows.shape[1])), angles.dtype)
        cosines, sines = features[:, :count], features[:, count : 2 * count]
        np.cos(angles, out=cosines)
        np.sin(angles, out=sines)
        features[:, 2 * count] = 1
        if self.kind == "squared":
            # The first two terms of the kernel's series are taken exactly, which removes most
            # of the sampling error where the kernel is wide.
            fading = np.exp(-self.rate * row_norms(rows, squared=True))[:, None]
            cosines -= fading
            angles *= fading
            sines -= angles
            features[:, 2 * count + 1 :][:, :1] = fading
            features[:, 2 * count + 2 :] = to_dense(rows) * (fading * (2 * self.rate) ** 0.5)
        features[:, : 2 * count] *= count**-0.5
        return features


@lru_cache(maxsize=2)
def _frequencies(kind: str, rate: float, shape: tuple[int, int], seed: int) -> Any:
    # Unlike a Generator's, this stream is the same in every version of NumPy.
    rng, frequencies = np.random.RandomState(seed), np.empty(shape, np.float32)
    scales = (2 * rate) ** 0.5 if kind == "squared" else rate
    if kind == "euclidean":
        scales = rate / np.abs(rng.standard_normal(shape[1]))
    draw = rng.standard_cauchy if kind == "manhattan" else rng.standard_normal
    for row in frequencies:
        row[:] = scales * draw(shape[1])
    return frequencies


def kind_of(kernel: str, rows: Matrix) -> str:
    if kernel == "gaussian":
        return "squared"
    return "euclidean" if sparse.issparse(rows) else "manhattan"
