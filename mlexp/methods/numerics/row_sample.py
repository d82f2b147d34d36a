"""The sample of rows that bounds a method whose definition compares all pairs of them."""

from typing import Any

import numpy as np

from mlexp.core.arrays import IndexArray
from mlexp.errors import note
from mlexp.methods.parameters import Either, Nothing, Whole, param

MAX_ROWS = 30_000
"""More than any dataset of the catalogue has."""


def max_rows_param(help: str) -> Any:
    """Declare `max_rows`."""
    check = Either(Whole(2), Nothing())
    return param(MAX_ROWS, check, f"{help}; null for all", omit_default=True)


def sample_rows(n_rows: int, most: int | None) -> IndexArray:
    """All rows, or a random `most` of them in ascending order: the same in every fit."""
    if most is None or n_rows <= most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, most, replace=False))


def noted_sample(method: str, n_rows: int, most: int | None) -> IndexArray:
    rows = sample_rows(n_rows, most)
    if len(rows) < n_rows:
        note(
            f"{method}: it uses a random sample of {most:,} training rows, since its time grows "
            "with the square of the rows. Set max_rows: null to use them all."
        )
    return rows
