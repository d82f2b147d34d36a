"""RAkEL: a vote of label-powerset models on small, overlapping subsets of the labels."""

import math

import numpy as np

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.errors import note
from mlexp.methods.base import Grade
from mlexp.methods.families.powerset import OnSubsets
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.parameters import Either, Nothing, Whole, param


class RAkEL(OnSubsets):
    """Random k-labelsets: an `lp` model for each of some random subsets of k labels.

    A label's score is the share of the models holding it that predict it, or 0 if none holds it.
    A fitted model has `labelsets_`.
    """

    name = "rakel"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Tsoumakas, Grigorios", "Katakis, Ioannis", "Vlahavas, Ioannis"),
        2011,
        "Random k-labelsets for multilabel classification",
        journal="IEEE Transactions on Knowledge and Data Engineering",
    )

    n_models: int | None = param(
        None, Either(Whole(1), Nothing()), "number of distinct subsets; null is twice the labels"
    )

    def _draw(self, n_labels: int, k: int, rng: np.random.Generator) -> list[list[int]]:
        asked, possible = self._value("n_models"), math.comb(n_labels, k)
        if asked and asked > possible:
            note(f"rakel: n_models is {asked}, but {n_labels} labels have {possible} such subsets.")
        drawn: dict[tuple[int, ...], None] = {}
        while len(drawn) < min(asked or 2 * n_labels, possible):
            drawn[tuple(sorted(rng.choice(n_labels, k, replace=False).tolist()))] = None
        return [list(subset) for subset in drawn]

    def _fit_sets(self, training: Training, rng: np.random.Generator) -> None:
        super()._fit_sets(training, rng)
        if len(set().union(*self.labelsets_)) < training.n_labels:
            way_out = "Add it to labelsets" if self._value("labelsets") else "Raise n_models"
            note(f"rakel: a label that is in no subset is never predicted. {way_out}.")

    def _scores(self, X: Matrix) -> FloatArray:
        queries, votes = Queries(X), np.zeros((X.shape[0], self._n_labels))
        voters = np.zeros(self._n_labels)
        for labels, model in zip(self.labelsets_, self._models, strict=True):
            votes[:, labels] += model.decide(queries)
            voters[labels] += 1
        return votes / np.maximum(voters, 1)
