"""Stand-ins for unknown labels, for the methods that need every label of a row."""

from dataclasses import replace
from importlib import import_module

import numpy as np

from mlexp.core.arrays import LabelArray
from mlexp.methods.base.shared_work import once
from mlexp.methods.base.training_data import TrainingData


def with_labels_drawn(data: TrainingData) -> TrainingData:
    """Each unknown label is drawn at the probability that `logistic` gives it.

    Read as 0, it would teach that the label is absent. Those that a condition hides stay 0, since
    that is what such a study measures. Rows that it leaves unlabelled are left out.
    """
    if data.unlabelled is not None and not data.unlabelled.all():
        data = replace(data.take(np.flatnonzero(~data.unlabelled)), unlabelled=None)
        data = data if np.any(data.unknown) else replace(data, known=None, hidden=None)
    if (unknown := data.unknown) is None:
        return data

    def draw() -> LabelArray:
        # By name, as it is built on this package.
        model = import_module("mlexp.methods.classifiers.logistic").Logistic()._fit_on(data)
        drawn = np.random.default_rng(0).random(data.Y.shape) < model._scores(data.X)
        return np.where(unknown, drawn, data.Y).astype(np.int8)

    name = "drawn", hash(unknown.tobytes()), hash(data.Y.tobytes())
    known = None if data.hidden is None else ~data.hidden
    return replace(data, Y=once(name, [data.X], draw), known=known)
