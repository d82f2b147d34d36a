"""PLST: regression on the principal components of the labels."""

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.families.label_space import LabelSpace


class PLST(LabelSpace):
    """Principal label space transformation.

    With Z the centred -1/+1 labels, the orthonormal directions V minimise ssq(Z - ZVV'). Ridge
    regression predicts ZV, and V' maps that back. With all directions it is ridge regression.
    """

    name = "plst"
    citation = Citation(
        ("Tai, Farbound", "Lin, Hsuan-Tien"),
        2012,
        "Multilabel classification with principal label space transformation",
        journal="Neural Computation",
    )

    def _scatter(self, X: Matrix, Z: FloatArray) -> FloatArray:
        return Z.T @ Z
