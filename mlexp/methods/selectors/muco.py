"""MUCO: mRMR on fuzzy mutual information, which needs no bins."""

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.families.information import greedy
from mlexp.methods.numerics.fuzzy_information import FuzzyInformation
from mlexp.methods.numerics.row_sample import max_rows_param, noted_sample
from mlexp.methods.parameters import OneOf, param
from mlexp.methods.selector import Selector


class MUCO(Selector):
    """Multi-label feature selection with label correlation, by fuzzy mutual information.

    Greedy on F(f,labels), less the mean over picked features of F(f,s). F(A,B) is the mean over
    rows of log2(n m / (a b)), where a, b and m sum that row of the similarity matrices A, B and
    their intersection.

    With the product, those sums come exactly from sweeps over the sorted values. With the minimum
    its time grows with the square of the rows, so beyond `max_rows` it uses a sample, and says so.
    """

    name = "muco"
    grade = Grade.RECONSTRUCTED
    citation = Citation(
        ("Lin, Yaojin", "Hu, Qinghua", "Liu, Jinghua", "Li, Jinjin", "Wu, Xindong"),
        2017,
        "Streaming feature selection for multilabel learning based on fuzzy mutual information",
        journal="IEEE Transactions on Fuzzy Systems",
    )
    choices = (
        "The intersection is the elementwise product: with the minimum, the ranking hardly "
        "depends on the labels (`intersection`).",
        "Two values of a feature have the similarity exp(-|difference|), after min-max scaling.",
        "Two rows' labels have the cosine of their vectors as similarity; a row with itself has 1.",
    )

    intersection: str = param("product", OneOf("product", "minimum"), "of two similarities")
    max_rows: int | None = max_rows_param("with the minimum, the most training rows to use")

    def _rank(self, X: Matrix, Y: LabelArray, levels: IndexArray, count: int) -> IndexArray:
        if self._value("intersection") == "minimum":
            rows = noted_sample(self.name, len(Y), self._value("max_rows"))
            X, Y = X[rows], Y[rows]
        fuzzy = FuzzyInformation(X, levels, self._value("intersection"))
        relevance = fuzzy.with_labels(Y)
        return greedy(
            lambda picked: relevance - picked.mean_redundancy, fuzzy.between, X.shape[1], count
        )
