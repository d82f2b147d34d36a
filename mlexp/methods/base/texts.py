"""The raw text of the rows that are being fitted or scored.

`predict`, `transform` and the hooks take a matrix, and users override them. So the text travels
beside the call, and reaches a step through any wrapper that passes all the rows on, in order.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from mlexp.core.arrays import is_frame
from mlexp.errors import DataError

Texts: TypeAlias = np.ndarray
"""A record for each row, with a field for each text column: `texts["note"]`, or `texts[rows]`."""

_texts: ContextVar[Texts | None] = ContextVar("texts", default=None)


@dataclass(eq=False)
class WithText:
    """Features and their rows' text, as the X of an estimator. scikit-learn can split it."""

    X: Any
    texts: Any
    """By column, as in `Dataset.texts`."""

    def __post_init__(self) -> None:
        self.texts, self.shape = as_texts(self.texts), np.shape(self.X)
        if len(self.texts) != len(self):
            raise DataError(f"X has {len(self)} rows, but there are {len(self.texts)} texts.")

    def __len__(self) -> int:
        return int(self.shape[0])

    def __getitem__(self, rows: Any) -> "WithText":
        return WithText((self.X.iloc if is_frame(self.X) else self.X)[rows], self.texts[rows])


def as_texts(columns: Mapping[str, Any] | Texts) -> Texts:
    if isinstance(columns, np.ndarray):
        return columns
    records = list(zip(*(values for _, values in columns.items()), strict=True))
    return np.array(records, dtype=[(name, object) for name in columns])


def texts_of(X: Any) -> Texts:
    """For a hook: the text of the rows that it was given."""
    texts = _texts.get()
    if texts is None or len(texts) != X.shape[0]:
        raise DataError(
            "needs the raw text of its rows. Give the dataset a `text` column or, in Python, pass "
            "`WithText(X, texts)`. A wrapper must pass the text on with any rows that it picks."
        )
    return texts


@contextmanager
def reading(texts: Texts | None) -> Iterator[None]:
    token = _texts.set(texts)
    try:
        yield
    finally:
        _texts.reset(token)


@contextmanager
def unwrapped(X: Any) -> Iterator[Any]:
    """The features alone. Any text that came with them is current meanwhile."""
    with reading(X.texts if isinstance(X, WithText) else _texts.get()):
        yield X.X if isinstance(X, WithText) else X
