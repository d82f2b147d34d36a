"""GCC: a tree of label dependencies for each group of similar rows."""

import numpy as np

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import Prediction
from mlexp.errors import note
from mlexp.methods.base import Grade
from mlexp.methods.families.binary_relevance import WithBase
from mlexp.methods.families.label_models import LabelModels
from mlexp.methods.families.training import Training
from mlexp.methods.numerics.kmeans import Space, distances, k_means
from mlexp.methods.numerics.prediction_rows import in_row_order
from mlexp.methods.parameters import OneOf, Whole, param, seed_param
from mlexp.methods.ties import TIE, first_best


class GCC(WithBase):
    """Group-sensitive classifier chains.

    Clusters the training rows, learns a graph of the labels in each group and chains along it.
    The nearest group answers for a new row. A fitted model has, by group, `centres_` and
    `parents_` (each label's parent in chain order; None for the root).
    """

    name = "gcc"
    family = "chains and stacks"
    grade = Grade.RECONSTRUCTED
    citation = Citation(("Huang", "others"), 2015)
    choices = (
        "The groups come from one k-means++ run, and there are 5 (`n_groups`).",
        "A group's graph is the maximum spanning tree on mutual information, rooted at its "
        "commonest label. A label's model sees the features and its parent.",
        "A group's models train on its own rows (`train_on`).",
    )
    data_concerns = frozenset({"scale"})

    n_groups: int = param(5, Whole(1), "number of groups")
    train_on: str = param("group", OneOf("group", "all"), "the rows that a group's models see")
    random_state: int | None = seed_param()

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        count = min(self._value("n_groups"), len(Y))
        if count < self.n_groups:
            note(f"gcc: n_groups is {self.n_groups}, but there are {count} training rows.")
        self._space = Space(X, levels)
        self.centres_ = k_means(self._space(X), count, self._value("random_state"))
        used, groups = np.unique(self._groups(X), return_inverse=True)
        self.centres_ = self.centres_[used]
        data, on_all = self._data_of(X, Y, levels), self._value("train_on") == "all"
        everyone = Training(data, inputs=Y) if on_all else None
        self.parents_, self._models = [], []
        for group in range(len(used)):
            rows = np.flatnonzero(groups == group)
            training = Training(data.take(rows), inputs=Y[rows])
            parents = _spanning_tree(training)
            columns = dict.fromkeys(parents, training.features)
            for label, parent in parents.items():
                if parent is not None:
                    columns[label] = np.append(training.features, X.shape[1] + parent)
            self.parents_.append(parents)
            self._models.append(LabelModels(self.base, everyone or training, columns))

    def _from_base(self, X: Matrix) -> Prediction:
        groups = self._groups(X)
        parts = {group: np.flatnonzero(groups == group) for group in np.unique(groups)}
        said = [self._models[g].predict_chained(X[parts[g]], self.parents_[g]) for g in parts]
        return in_row_order(list(parts.values()), said)

    def _groups(self, X: Matrix) -> IndexArray:
        nearest: IndexArray = distances(self._space(X), self.centres_).argmin(axis=1)
        return nearest


def _spanning_tree(training: Training) -> dict[int, int | None]:
    """Prim's algorithm, so that a parent comes before its children and ties go to the first."""
    label = int(training.Y.sum(axis=0).argmax())
    parents: dict[int, int | None] = {label: None}
    strongest, partner = np.full(training.n_labels, -1.0), np.zeros(training.n_labels, dtype=int)
    while len(parents) < training.n_labels:
        gains = training.label_gains(label)
        stronger = gains > strongest + TIE
        strongest[stronger], partner[stronger] = gains[stronger], label
        strongest[list(parents)] = -np.inf
        label = first_best(strongest)
        parents[label] = int(partner[label])
    return parents
