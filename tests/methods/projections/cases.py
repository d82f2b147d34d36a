"""Data of the shapes that the projections treat differently."""

import tracemalloc

import numpy as np
from scipy import sparse


def blobs(seed=0, n_rows=120, n_features=8, n_blobs=6):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(n_blobs, n_features))
    return centres[rng.integers(n_blobs, size=n_rows)] + rng.normal(size=(n_rows, n_features))


def text(seed=0, n_rows=120, n_features=40, density=0.1):
    """Mostly zeros, with one full column far from 0."""
    rng = np.random.default_rng(seed)
    X = rng.random((n_rows, n_features)) * (rng.random((n_rows, n_features)) < density)
    X[:, 1] = 1e6 + rng.random(n_rows)
    return X


def large_sparse(n_rows, n_features, per_row):
    rng = np.random.default_rng(0)
    columns = (n_features * rng.random(n_rows * per_row) ** 3).astype(np.int32)
    starts = np.arange(n_rows + 1) * per_row
    X = sparse.csr_matrix((rng.random(len(columns)), columns, starts), (n_rows, n_features))
    X.sum_duplicates()
    return X


def labels_for(X, n_labels=4, seed=0):
    return (np.random.default_rng(seed).random((X.shape[0], n_labels)) < 0.35).astype(int)


def training_part(dataset):
    return dataset.X[dataset.split.train], dataset.Y[dataset.split.train]


def peak_megabytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def assert_same_directions(found, expected, atol=1e-7):
    """Rows equal but for their signs."""
    signs = np.sign((found * expected).sum(axis=1, keepdims=True))
    np.testing.assert_allclose(found, expected * signs, atol=atol)


SHAPES = {
    "tall": blobs(),
    "wide": blobs(n_rows=20, n_features=50),
    "tall sparse": text(),
    "wide sparse": text(n_rows=30, n_features=200, density=0.08),
}
