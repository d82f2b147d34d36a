"""What a fit may know of its training data, beyond X and Y."""

from typing import Any, NamedTuple

import numpy as np

from mlexp.core.arrays import BoolArray, IndexArray
from mlexp.errors import DataError


class Facts(NamedTuple):
    """Each is None if the data has no such thing."""

    groups: IndexArray | None = None
    """Each row's group. A method's own hold-out must keep a group on one side."""
    known: BoolArray | None = None
    """Rows by labels; false where a label is unknown, and reads as 0."""
    words: BoolArray | None = None
    """Which features are word counts from a text column."""

    def of_rows(self, rows: IndexArray) -> "Facts":
        return self._replace(
            groups=None if self.groups is None else self.groups[rows],
            known=None if self.known is None else self.known[rows],
        )


NO_FACTS = Facts()


class DataShape(NamedTuple):
    """The size of the data that a step will be fitted on."""

    rows: int
    features: int | None
    """None if only a fit of the earlier steps can tell."""
    labels: int


def as_words(words: Any, n_features: int) -> BoolArray:
    if np.shape(words) != (n_features,) or not np.isin(words, (0, 1)).all():
        raise DataError(f"words must be a mask of the {n_features} features.")
    return np.asarray(words, dtype=bool)


def as_facts(groups: Any, known: Any, shape: tuple[int, ...]) -> Facts:
    """From what a caller passes to `fit`. `shape` is that of Y."""
    if groups is not None:
        import pandas as pd

        if np.shape(groups) != shape[:1] or pd.isna(np.asarray(groups)).any():
            raise DataError(f"groups must name a group for each of the {shape[0]} rows.")
        groups = pd.factorize(np.asarray(groups))[0]
    if known is not None and shape[1]:
        known = np.asarray(known)
        known = known[:, None] if known.ndim == 1 else known
        if known.shape != shape or not np.isin(known, (0, 1)).all():
            raise DataError(f"known must be a mask of {shape[0]} rows by {shape[1]} labels.")
        return Facts(groups, None if known.all() else known.astype(bool))
    return Facts(groups)
