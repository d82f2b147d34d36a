"""A random forest, as Weka's RandomForest."""

import warnings

from sklearn.ensemble import RandomForestClassifier

from mlexp.core.arrays import IndexArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.single_target import Model, SingleTarget
from mlexp.methods.numerics.columns import TreeColumns
from mlexp.methods.parameters import Either, Nothing, Size, Whole, count_of, param, seed_param


class Forest(SingleTarget):
    """A random forest of unpruned trees that split by entropy.

    Given several labels it grows a forest for each; `rfpct` grows one for them all.
    """

    name = "forest"
    grade = Grade.VERIFIED
    citation = Citation(("Breiman, Leo",), 2001, "Random forests", journal="Machine Learning")
    choices = ("A nominal feature of three or more values is split as one 0/1 column for each.",)

    n_trees: int = param(100, Whole(1), "number of trees")
    max_features: int | float | str | None = param(
        None, Either(Size(), Nothing()), "features tried at a split; null is floor(log2 d) + 1"
    )
    min_leaf: int = param(1, Whole(1), "the fewest rows in a leaf")
    random_state: int | None = seed_param()

    def _encoding(self, X: Matrix, levels: IndexArray) -> TreeColumns:
        return TreeColumns(X, levels)

    def _learn(self, encoding: TreeColumns, rows: Matrix, y: IndexArray, n_classes: int) -> Model:
        size, width, seed = self.max_features, encoding.width, self._value("random_state")
        forest = RandomForestClassifier(
            self._value("n_trees"),
            criterion="entropy",
            max_features=width.bit_length() if size is None else min(count_of(size, width), width),
            min_samples_leaf=self._value("min_leaf"),
            random_state=seed and seed % 2**32,
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The number of unique classes")
            model: Model = forest.fit(rows, y)
        return model
