"""Keeps training data that a method does not need out of its model."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from mlexp.core.dataset import Dataset
from mlexp.core.experiment import Setting
from mlexp.core.spec import Chain, Spec, every_step
from mlexp.methods.base import TrainingData
from mlexp.methods.inputs import take_columns
from mlexp.steps.build import build_step, method_of
from mlexp.steps.groups import facts_read

_HOLDS_ROWS = re.compile(
    r"Neighbors|KNN|\b(Nu)?SV[CR]|GaussianProcess|Kernel|Nystroem|Label[PS]|Isomap"
)
"""The names of scikit-learn's estimators that keep rows, or support vectors."""


def keeps_rows(settings: Iterable[Setting]) -> bool:
    return any(_keeps_rows(spec) for setting in settings for spec in every_step(setting.chain))


def _keeps_rows(spec: Spec) -> bool:
    if not (method := method_of(spec)):
        return bool(_HOLDS_ROWS.search(spec.use.rpartition(":")[2]))
    base = spec.params.get("base")
    # On many classes, `svm` keeps its support vectors.
    is_on_classes = isinstance(base, Spec) and base.use == "svm" and hasattr(method, "_fit_sets")
    return method.keeps_rows or is_on_classes or spec.params.get("keep_rows") is True


def without_rare_words(dataset: Dataset, chain: Chain) -> Dataset:
    """Without the words that `tfidf` drops, or else those of one row: names, and case numbers."""
    if dataset.words is None or not dataset.origin.text:
        return dataset
    kept = ~dataset.words | (dataset.X.getnnz(axis=0) > 1)
    if chain[0].use == "tfidf" and not facts_read(chain[0]):
        data = TrainingData.of(dataset)
        used = build_step(chain[0], 0, "")._fit_on(data).columns_kept_
        kept = ~dataset.words | np.isin(np.arange(len(kept)), used)
    kept[0] |= not kept.any()
    own = iter(kept[dataset.words])
    text = {name: [w for w in words if next(own)] for name, words in dataset.origin.text.items()}
    return replace(
        dataset,
        X=take_columns(dataset.X, np.flatnonzero(kept)),
        feature_names=list(compress(dataset.feature_names, kept)),
        categories=list(compress(dataset.categories, kept)),
        words=dataset.words[kept],
        origin=replace(dataset.origin, text=text),
    )
