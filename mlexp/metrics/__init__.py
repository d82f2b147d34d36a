"""The metrics. docs/metrics.md defines them.

Importing this package loads neither numba nor scikit-learn, so that a report starts quickly.
"""

from importlib import import_module

from mlexp.metrics.registry import METRICS, builtin, find_metric, measure, names

for _module in ("ranking", "rare_labels", "decisions", "across_rows", "hierarchical"):
    import_module(f"mlexp.metrics.{_module}")

__all__ = ["METRICS", "builtin", "find_metric", "measure", "names"]
