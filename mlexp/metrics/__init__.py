"""The metrics. docs/metrics.md defines them.

Importing this package loads neither numba nor scikit-learn, so that a report starts quickly.
"""

from mlexp.metrics import ranking, decisions, across_rows  # isort: skip (the order of the docs)
from mlexp.metrics.registry import METRICS, find_metric, measure, names

__all__ = ["METRICS", "across_rows", "decisions", "find_metric", "measure", "names", "ranking"]
