"""RF-PCT: a random forest whose trees predict all labels at once."""

from sklearn.ensemble import RandomForestRegressor

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Classifier, Grade
from mlexp.methods.numerics.arithmetic import rounded
from mlexp.methods.numerics.columns import TreeColumns
from mlexp.methods.parameters import Either, Nothing, Size, Whole, count_of, param, seed_param


class RFPCT(Classifier):
    """A random forest of predictive clustering trees.

    Each unpruned tree splits to reduce the labels' summed variance. A label's score is its mean
    share of the row's leaves. The defaults are those of Madjarov et al. (2012).
    """

    name = "rfpct"
    grade = Grade.DEFINED
    citation = Citation(
        ("Kocev, Dragi", "Vens, Celine", "Struyf, Jan", "Džeroski, Sašo"),
        2013,
        "Tree ensembles for predicting structured outputs",
        journal="Pattern Recognition",
    )
    choices = ("A nominal feature of three or more values is split as one 0/1 column for each.",)

    n_trees: int = param(100, Whole(1), "number of trees")
    max_features: int | float | str | None = param(
        None, Either(Size(), Nothing()), "features tried at a split; null is floor(0.1 d) + 1"
    )
    min_leaf: int = param(1, Whole(1), "the fewest rows in a leaf")
    random_state: int | None = seed_param()

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self._encode = TreeColumns(X, levels)
        size, width, seed = self.max_features, self._encode.width, self._value("random_state")
        self.forest_ = RandomForestRegressor(
            self._value("n_trees"),
            max_features=width // 10 + 1 if size is None else min(count_of(size, width), width),
            min_samples_leaf=self._value("min_leaf"),
            random_state=seed and seed % 2**32,
        ).fit(self._encode(X), Y if Y.shape[1] > 1 else Y[:, 0])

    def _scores(self, X: Matrix) -> FloatArray:
        shares = self.forest_.predict(self._encode(X)).reshape(X.shape[0], -1)
        return rounded(shares)
