"""HOMER: a tree of small multi-label problems."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from scipy import sparse

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import Prediction
from mlexp.errors import ConfigError
from mlexp.methods.base import Classifier, DataShape, Grade
from mlexp.methods.classifiers.br import BR
from mlexp.methods.families.base_learner import as_classifier, as_in_mulan, as_whole_step
from mlexp.methods.families.label_models import LabelModels
from mlexp.methods.families.powerset import items_of
from mlexp.methods.families.training import Training
from mlexp.methods.numerics.balanced_kmeans import balanced_k_means
from mlexp.methods.parameters import (
    Check,
    Either,
    Learner,
    Nothing,
    OneOf,
    Whole,
    param,
    seed_param,
)

Hierarchy = list[Any]
"""A node's children: each a label's index, or a `Hierarchy`."""


class Nested(Check):
    def parse(self, value: Any) -> Hierarchy:
        tree = self._children(value)
        if len(set(_labels_of(tree))) < len(_labels_of(tree)):
            raise ValueError(value)
        return tree

    def _children(self, value: Any) -> Hierarchy:
        return [
            Whole(0).parse(child) if np.isscalar(child) else self._children(child)
            for child in items_of(value)
        ]

    def __str__(self) -> str:
        return "nested lists that hold each label's index once, such as [[0, 1], [2, [3, 4]]]"


@dataclass
class Node:
    model: Classifier | LabelModels
    """Has one label for each child."""
    labels: list[list[int]]
    """The labels under each child."""
    inner: dict[int, "Node | None"]
    """The children that are not leaves; None if no training row has any of their labels."""

    def ask(self, X: Matrix) -> Prediction:
        if isinstance(self.model, LabelModels):
            return cast(Prediction, self.model.predict(X))
        return self.model._prediction(X)


class HOMER(Classifier):
    """A hierarchy of multi-label classifiers, for data with many labels.

    Similar labels are grouped, recursively. Each node learns which of its children hold a label
    of the row, from the rows that have one of its labels. Prediction descends into the predicted
    children only, and a leaf that is not predicted scores 0, so the rankings are poor: judge it by
    its decisions. A fitted model has `hierarchy_`.
    """

    name = "homer"
    family = "label sets"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Tsoumakas, Grigorios", "Katakis, Ioannis", "Vlahavas, Ioannis"),
        2008,
        "Effective and efficient multilabel classification in domains with large number of labels",
        booktitle="ECML/PKDD Workshop on Mining Multidimensional Data",
    )
    choices = (
        "Mulan's clustering depends on the hash order of the label names, so only a given "
        "`hierarchy` matches it exactly.",
    )

    base: Any = param(None, Learner("br"), "the multi-label classifier of each node")
    k: int = param(3, Whole(2), "the most children of a node")
    partition: str = param(
        "balanced", OneOf("balanced", "random"), "group labels by balanced k-means, or at random"
    )
    hierarchy: Hierarchy | None = param(
        None, Either(Nested(), Nothing()), "the tree outright, in place of k and partition"
    )
    random_state: int | None = seed_param()

    @classmethod
    def check_data(cls, params: Mapping[str, Any], shape: DataShape) -> None:
        labels = _labels_of(params["hierarchy"] or list(range(shape.labels)))
        if wrong := set(labels) ^ set(range(shape.labels)):
            raise ConfigError(
                f"homer: hierarchy {'holds' if min(wrong) in labels else 'lacks'} label "
                f"{min(wrong)}. It must hold each label from 0 to {shape.labels - 1} once."
            )

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        given, rng = self._value("hierarchy"), np.random.default_rng(self._value("random_state"))
        self.check_data({"hierarchy": given}, DataShape(len(Y), X.shape[1], Y.shape[1]))
        columns = sparse.csr_matrix(Y.T, dtype=np.float64)
        self.hierarchy_ = given or self._group(np.arange(Y.shape[1]), columns, rng)
        training = Training(self._data_of(X, Y, levels))
        self._root = self._fit_node(self.hierarchy_, training)

    def _group(self, labels: IndexArray, columns: Matrix, rng: np.random.Generator) -> Hierarchy:
        k = self._value("k")
        if len(labels) <= k:
            return list(labels.tolist())
        if self._value("partition") == "random":
            group = rng.permutation(len(labels)) % k
        else:
            group = balanced_k_means(columns[labels], k, rng)
        parts = [labels[group == each] for each in np.unique(group)]
        return [self._group(p, columns, rng) if len(p) > 1 else int(p[0]) for p in parts]

    def _fit_node(self, children: Hierarchy, training: Training) -> Node:
        labels = [_labels_of([child]) for child in children]
        meta = np.column_stack([training.Y[:, each].max(axis=1) for each in labels])
        node = Node(self._fit_base(training, meta), labels, {})
        for place, child in enumerate(children):
            if isinstance(child, list):
                rows = np.flatnonzero(meta[:, place])
                below = self._fit_node(child, training.subset(rows)) if len(rows) else None
                node.inner[place] = below
        return node

    def _fit_base(self, training: Training, meta: LabelArray) -> Classifier | LabelModels:
        base = BR() if self.base is None else as_classifier(self.base)
        if type(base) is BR:  # its models can share the root's sort of the columns
            return LabelModels(as_in_mulan(base._value("base")), training.relabelled(meta))
        return as_whole_step(base)._fit_on(training.data.with_labels(meta))

    def _predict(self, X: Matrix) -> Prediction:
        shape = X.shape[0], self._n_labels
        scores, decisions = np.zeros(shape), np.zeros(shape, dtype=bool)
        pending = [(self._root, np.arange(X.shape[0]))]
        while pending:
            node, rows = pending.pop()
            said = node.ask(X[rows])
            shares = said.probabilities
            for place, labels in enumerate(node.labels):
                chosen = said.decisions[:, place]
                if place not in node.inner:
                    scores[rows[chosen], labels[0]] = shares[chosen, place]
                    decisions[rows[chosen], labels[0]] = True
                    continue
                scores[rows[~chosen, None], labels] = shares[~chosen, place, None]
                if (below := node.inner[place]) and chosen.any():
                    pending.append((below, rows[chosen]))
        return Prediction(scores, decisions)


def _labels_of(children: Hierarchy) -> list[int]:
    return [
        label
        for child in children
        for label in (_labels_of(child) if isinstance(child, list) else [child])
    ]
