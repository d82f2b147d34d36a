"""Small seeded datasets with every kind of column."""

import numpy as np

from mlexp.core.dataset import Dataset
from mlexp.methods import registry
from mlexp.methods.inputs import to_dense

SMALL = {"n_features": 4, "n_components": 3, "n_clusters": 4, "n_chains": 3, "n_groups": 2}
"""Sizes that suit `mixed`. The pinned fingerprints depend on them."""
QUICK = {
    "n_chains": 2,
    "n_models": 2,
    "n_trees": 3,
    "generations": 2,
    "max_iter": 5,
    "rounds": 1,
    "epochs": 3,
    "folds": 2,
    "effort": "quick",
    "frequencies": 16,
    "embedding": 16,
}
"""Fewer repeats of the same work, for checks that any number of repeats must pass."""


def built(name, *settings):
    """A built-in method, with those of the settings that it has."""
    kind = registry.builtin(name)
    values = {key: value for setting in settings for key, value in setting.items()}
    return kind(**{key: value for key, value in values.items() if key in kind.parameters()})


def output(fitted, X):
    return to_dense(fitted.predict_proba(X) if fitted.role == "classifier" else fitted.transform(X))


def mixed(seed, rows=90, labels=4, missing=0.0):
    """X, Y and levels: numeric, tied, mostly-zero and nominal columns, and related labels."""
    rng = np.random.default_rng(seed)
    levels = np.array([0, 0, 0, 0, 2, 2, 3, 5, 0, 0])
    X = rng.normal(size=(rows, len(levels))).round(2)
    X[:, 1] = rng.integers(-2, 3, rows)
    X[:, 2:4] *= rng.random((rows, 2)) < 0.3
    X[:, levels > 0] = rng.integers(levels[levels > 0], size=(rows, 4))
    signal = (X - X.mean(axis=0)) @ rng.normal(size=(len(levels), labels))
    signal += signal[:, :1] + 1.5 * rng.normal(size=signal.shape)
    X[rng.random(X.shape) < missing] = np.nan
    return X, (signal > 0.5).astype(np.int8), levels


def as_dataset(X, Y, levels):
    return Dataset(
        "sample",
        X,
        Y,
        [f"x{j}" for j in range(X.shape[1])],
        [f"y{j}" for j in range(Y.shape[1])],
        [tuple(map(str, range(count))) for count in levels],
    )


ON_MATRICES = {
    name: kind
    for name, kind in registry.builtins().items()
    if name != "embed" and kind.role != "resampler"
}
"""The built-in methods that need no raw text, and keep the rows."""
