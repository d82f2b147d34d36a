"""The results of a run, as tables. docs/results.md describes their columns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from pandas import DataFrame

FORMAT_VERSION = 2
NAME_COLUMNS = ("dataset", "method", "setting")
TEXT_COLUMNS = frozenset(
    {*NAME_COLUMNS, "pick", "split", "status", "features", "condition", "label", "step"}
)
TIME_COLUMNS = ("fit_seconds", "predict_seconds")
NUMERIC_PACKAGES = ("numpy", "scipy", "numba", "scikit-learn")
"""Those whose version could move a number."""

Columns: TypeAlias = "dict[str, NDArray[Any]]"
"""A table, as an array for each column. Text has the dtype `object`."""


class _Frame:
    """The table of the attribute's name. It is made on first use, as pandas is slow to import."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, results: Results | None, owner: type) -> DataFrame:
        if results is None:
            return self
        import pandas as pd

        frame = vars(results)[self._name] = pd.DataFrame(
            {
                name: pd.Series(column, dtype=str if column.dtype == object else None)
                for name, column in results.tables[self._name].items()
            }
        )
        return frame


@dataclass(frozen=True, eq=False)
class Results:
    """Text columns hold "" for none, and number columns NaN."""

    tables: Mapping[str, Columns]
    manifest: dict[str, Any]
    folder: Path

    summary = _Frame()
    folds = _Frame()
    picks = _Frame()
    baselines = _Frame()
    selected = _Frame()
    tuned = _Frame()
    per_label = _Frame()
    convergence = _Frame()
