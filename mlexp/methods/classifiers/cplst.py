"""CPLST: regression on the directions of the labels that the features predict best."""

from mlexp.core.arrays import FloatArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base.shared_work import once
from mlexp.methods.classifiers.plst import PLST
from mlexp.methods.numerics.solvers import Gram


class CPLST(PLST):
    """Conditional principal label space transformation.

    As `plst`, but the directions also minimise the regression's loss: they are the leading
    eigenvectors of Z'X (X'X + ridge I)^-1 X'Z.
    """

    name = "cplst"
    citation = Citation(
        ("Chen, Yao-Nan", "Lin, Hsuan-Tien"),
        2012,
        "Feature-aware label space dimension reduction for multi-label classification",
        booktitle="Advances in Neural Information Processing Systems",
    )
    choices = (
        *PLST.choices,
        "As in the authors' code, the directions are found without the column of ones that the "
        "regression has. MLC_toolbox adds it to both.",
    )

    def _scatter(self, X: Matrix, Z: FloatArray) -> FloatArray:
        features = once("without ones", [X], lambda: X[:, :-1].copy())
        return Z.T @ (features @ Gram(features).ridge(Z, self._value("ridge")))
