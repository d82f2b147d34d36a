"""k-means centres and the distances to them, the same for sparse and dense input."""

import warnings

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import euclidean_distances

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.kernels.rows import to_sparse
from mlexp.methods.encoding import Encoder
from mlexp.methods.inputs import DENSE_FROM, stored_values, to_dense


class Space:
    """Encodes rows, and stores them as suits the training rows, however they arrived."""

    def __init__(self, X: Matrix, levels: IndexArray) -> None:
        self._encode = Encoder(X, levels)
        filled = np.count_nonzero(stored_values(X))
        self._is_dense = filled >= DENSE_FROM * X.shape[0] * X.shape[1]

    def __call__(self, X: Matrix) -> Matrix:
        X = self._encode(X)
        return to_dense(X) if self._is_dense else to_sparse(X)


def k_means(rows: Matrix, count: int, seed: int | None) -> FloatArray:
    """The centres after one k-means++ run. With too few distinct rows, some coincide."""
    model = _fitted(rows, n_clusters=count, random_state=seed and seed % 2**32)
    centres: FloatArray = model.cluster_centers_
    return centres


def clusters_from(rows: FloatArray, centres: FloatArray) -> IndexArray:
    """Each row's cluster after k-means from these centres. No cluster's number is skipped."""
    model = _fitted(rows, n_clusters=len(centres), init=centres, tol=0)
    return np.unique(model.labels_, return_inverse=True)[1]


def _fitted(rows: Matrix, **settings: object) -> KMeans:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return KMeans(n_init=1, **settings).fit(rows)


def distances(rows: Matrix, centres: FloatArray) -> FloatArray:
    measure = euclidean_distances if sparse.issparse(rows) else cdist
    result: FloatArray = measure(rows, centres)
    return result
