"""Small seeded datasets, and the list of selectors."""

import numpy as np

from mlexp.methods import registry

NAMES = [
    "mfslm", "pmu", "d2f", "scls", "lrfs", "fimf", "grro", "wfsam",
    "muco", "mfs_ka", "rf_ml", "lwmf", "mfsls",
]  # fmt: skip
"""The selectors that use labels."""


def selector(name, **parameters):
    return registry.find(name)(**parameters)


def awkward(seed, n_rows=36, n_labels=4):
    """X, Y and a nominal mask: negative, sparse, tied, constant, missing and nominal values."""
    rng = np.random.default_rng(seed)

    def sometimes(share):
        return rng.random(n_rows) < share

    numeric = [
        rng.normal(size=n_rows),
        rng.normal(1000, 0.01, n_rows),
        rng.normal(size=n_rows) * sometimes(0.4),
        rng.random(n_rows) * sometimes(0.3),
        -rng.random(n_rows) * sometimes(0.3),
        rng.integers(-2, 3, n_rows) / 10,
        sometimes(0.8),
        np.where(sometimes(0.2), np.nan, rng.normal(size=n_rows)),
        np.where(sometimes(0.2), np.nan, 0.1),
        np.zeros(n_rows),
    ]
    coded = [
        sometimes(0.3),
        rng.integers(1, 3, n_rows),
        np.where(sometimes(0.2), np.nan, rng.integers(0, 4, n_rows)),
        rng.integers(0, 12, n_rows) * 70,
    ]
    order = rng.permutation(len(numeric) + len(coded))
    X = np.column_stack(numeric + coded).astype(float)[:, order]
    Y = (rng.random((n_rows, n_labels)) < rng.uniform(0.15, 0.6, n_labels)).astype(np.int8)
    return X, Y, order >= len(numeric)


def coarse(seed, n_rows=30):
    """Few distinct values, so that gains and distances tie, some only but for rounding."""
    rng = np.random.default_rng(seed)
    X = rng.choice([0, 0.1, 0.2, 0.3], (n_rows, 4), p=[0.4, 0.2, 0.2, 0.2])
    Y = (rng.random((n_rows, 5)) < [0.5, 0.3, 0, 1, 0]).astype(np.int8)
    Y[0, -1] = 1
    return np.column_stack([X, X[:, 1], -X[:, 2]]), Y, np.zeros(6, dtype=bool)


def planted(seed, n_rows=300, n_features=30):
    """X, Y and the three features that set the three labels."""
    rng = np.random.default_rng(seed)
    X, useful = rng.random((n_rows, n_features)), rng.choice(n_features, 3, replace=False)
    signal = X[:, useful] + 0.3 * X[:, np.roll(useful, 1)] + rng.normal(0, 0.05, (n_rows, 3))
    return X * rng.uniform(0.01, 100, n_features), (signal > 0.65).astype(np.int8), set(useful)
