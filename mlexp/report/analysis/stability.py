"""How alike a selector's subsets are across splits (Nogueira, Sechidis and Brown 2018)."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlexp.core.arrays import IndexArray
from mlexp.report.inputs.run import Run


class Stability(NamedTuple):
    value: float = math.nan
    variance: float = math.nan
    """NaN for a mean over several settings."""


def stability(subsets: Sequence[IndexArray], n_features: int) -> Stability:
    """NaN for one subset, and if all are empty or all hold every feature."""
    count = len(subsets)
    shares = np.array([len(subset) for subset in subsets]) / n_features
    if count < 2 or not 0 < (u := shares.mean()) < 1:
        return Stability()
    p = np.bincount(np.concatenate(subsets), minlength=n_features) / count
    value = 1 - count / (count - 1) * (p @ (1 - p)) / n_features / (u * (1 - u))
    overlaps = np.array([p[subset].sum() for subset in subsets]) / n_features
    t = (overlaps - shares * u + value / 2 * (2 * shares * u - shares - u + 1)) / (u * (1 - u))
    return Stability(float(value), float(4 * t.var() / count))


def of_method(run: Run, dataset: str, method: str, pick: str) -> Stability:
    """Of the tuned settings if there are any; the mean, if several settings remain."""
    rows, facts = run.cell("selected", dataset, method), run.manifest["datasets"][dataset]
    splits = [split["name"] for split in facts["splits"]]
    if not rows or len(splits) < 2:
        return Stability()
    picked = dict(
        zip(zip(rows["split"], rows["setting"], strict=True), rows["features"], strict=True)
    )
    chosen = defaultdict(list)
    for split, setting in run.choices(dataset, method, pick):
        chosen[split].append(setting)
    every = list(dict.fromkeys(run.cell("folds", dataset, method)["setting"]))
    found = []
    for settings in zip(*(chosen.get(split, every) for split in splits), strict=True):
        keys = list(zip(splits, settings, strict=True))
        if not all(key in picked for key in keys):
            return Stability()
        subsets = [np.array(picked[key].split(), dtype=np.int64) for key in keys]
        found.append(stability(subsets, facts["features"]))
    defined = [one.value for one in found if not math.isnan(one.value)]
    if len(found) == 1 or not defined:
        return found[0]
    return Stability(float(np.mean(defined)))
