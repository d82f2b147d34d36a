"""The results of a run, as tables. docs/results.md describes their columns."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT_VERSION = 2
NAME_COLUMNS = ("dataset", "method", "setting")
TEXT_COLUMNS = frozenset(
    {*NAME_COLUMNS, "pick", "split", "status", "features", "condition", "label", "step"}
)
TIME_COLUMNS = ("fit_seconds", "predict_seconds")
NUMERIC_PACKAGES = ("numpy", "scipy", "numba", "scikit-learn")
"""Those whose version could move a number."""


def _empty() -> DataFrame:
    from pandas import DataFrame

    return DataFrame()


@dataclass(frozen=True, eq=False)
class Results:
    """Text columns hold "" for none, and number columns NaN."""

    summary: DataFrame
    folds: DataFrame
    picks: DataFrame
    baselines: DataFrame
    selected: DataFrame
    manifest: dict[str, Any]
    folder: Path
    tuned: DataFrame = field(default_factory=_empty)
    per_label: DataFrame = field(default_factory=_empty)
    convergence: DataFrame = field(default_factory=_empty)
