"""The one way in which a method holds out some of its own training rows."""

import numpy as np

from mlexp.core.arrays import IndexArray


def random_parts(n_rows: int, parts: int | list[int], rng: np.random.Generator) -> list[IndexArray]:
    """The shuffled rows, as a number of even folds or cut at a list of positions."""
    return np.array_split(rng.permutation(n_rows), parts)
