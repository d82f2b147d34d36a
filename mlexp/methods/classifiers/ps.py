"""PS: label powerset on the frequent label sets."""

import numpy as np

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.core.prediction import Prediction
from mlexp.errors import note
from mlexp.methods.base import Grade
from mlexp.methods.families.powerset import Powerset, SetModel, distinct_sets
from mlexp.methods.families.training import Queries, Training
from mlexp.methods.parameters import OneOf, Whole, param

PRUNE_HELP = "a label set on more training rows than this is frequent"
B_HELP = "see strategy"


class Pruned(Powerset):
    """Built from models of the frequent label sets."""

    prune: int = param(3, Whole(0), PRUNE_HELP)
    strategy: str = param(
        "a",
        OneOf("a", "b"),
        "which frequent subsets replace a rare set: the b largest (a), or all with over b labels",
    )
    b: int = param(2, Whole(0), B_HELP)

    def _pruned_model(
        self, training: Training, rows: IndexArray, rng: np.random.Generator
    ) -> SetModel:
        """The model of some of the rows."""
        kept, Y = self._replace_rare(training.Y[rows])
        if not len(kept):
            note(
                f"{self.name}: no label set is on more than {self.prune} training rows, so none "
                "is pruned. Lower `prune`."
            )
            kept, Y = np.arange(len(rows)), training.Y[rows]
        return self._set_models(training.subset(rows[kept]), [Y], rng)[0]

    def _replace_rare(self, Y: LabelArray) -> tuple[IndexArray, LabelArray]:
        """The rows that stay, each once for every set that it now stands for, and those sets."""
        sets, classes = distinct_sets(Y)
        counts, sizes, b = np.bincount(classes), sets.sum(axis=1), self._value("b")
        is_frequent, takes_largest = counts > self._value("prune"), self._value("strategy") == "a"
        offered = np.flatnonzero(is_frequent & (sizes > (0 if takes_largest else b)))
        # The sort is stable: of equals, the lowest bit string comes first, as in Mulan.
        offered = offered[np.lexsort((-counts[offered], -sizes[offered]))]
        bits = np.packbits(sets, axis=1)
        offered_bits = bits[offered]
        stands_for = [np.array([each]) for each in range(len(sets))]
        for rare in np.flatnonzero(~is_frequent):
            subsets = offered[~(offered_bits & ~bits[rare]).any(axis=1)]
            stands_for[rare] = subsets[:b] if takes_largest else subsets
        by_row = [stands_for[each] for each in classes]
        rows = np.repeat(np.arange(len(Y)), [len(each) for each in by_row])
        return rows, sets[np.concatenate(by_row)].astype(np.int8)


class PS(Pruned):
    """Pruned sets: `lp` on the frequent label sets alone.

    A row with a rare set is replaced by a copy for each of some frequent subsets of it, or is
    dropped if there is none.
    """

    name = "ps"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Read, Jesse", "Pfahringer, Bernhard", "Holmes, Geoff"),
        2008,
        "Multi-label classification using ensembles of pruned sets",
        booktitle="IEEE International Conference on Data Mining",
    )
    choices = ("If no set is frequent, it is plain `lp`, and says so.",)

    def _fit_sets(self, training: Training, rng: np.random.Generator) -> None:
        self._model = self._pruned_model(training, np.arange(len(training.Y)), rng)

    def _predict(self, X: Matrix) -> Prediction:
        return self._model.predict(Queries(X), "marginal")
