"""MFS-KA: the mix of one kernel per feature that best aligns with a mix of one per label."""

import numpy as np
from scipy import linalg, optimize

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.citation import Citation
from mlexp.methods.base import Grade
from mlexp.methods.encoding import Encoder
from mlexp.methods.numerics.arithmetic import divide_or_zero
from mlexp.methods.numerics.feature_pairs import MOST_PAIRED_FEATURES
from mlexp.methods.numerics.row_differences import range_scaled
from mlexp.methods.numerics.wide_kernel_mix import WideKernelMix
from mlexp.methods.parameters import OneOf, Whole, param
from mlexp.methods.selector import Selector
from mlexp.methods.ties import TIE, best_first

ROWS_PER_BLOCK = 1024


class MFSKA(Selector):
    """Multi-label feature selection by kernel alignment.

    Weighs one kernel per feature and one per label so that the two sums align best, and ranks the
    features by their weights. After `fit`, see `feature_weights_` and `label_weights_`.

    It compares all pairs of features. Beyond 5,000 it holds only those that share a row, and solves
    by projected gradients. The rows may then hold 200 million pairs of non-zero values in all.
    """

    name = "mfs_ka"
    grade = Grade.RECONSTRUCTED
    citation = Citation(
        ("Chen, Linlin", "Chen, Degang"),
        2019,
        "Alignment based feature selection for multi-label learning",
        journal="Neural Processing Letters",
    )
    choices = (
        "The kernels are linear and centred.",
        "A feature's kernel is scaled to norm 1, so that its unit of measure does not set its "
        "weight (`scaling`).",
        "From equal label weights, the two sets of weights are fitted in turn by non-negative "
        "least squares, 3 times: more rounds collapse onto one label (`rounds`).",
        "Features of weight 0 follow in the order of their own alignment.",
    )

    rounds: int = param(3, Whole(), "how often the feature and label weights are fitted in turn")
    scaling: str = param(
        "norm", OneOf("norm", "none"), "scale each feature's kernel to norm 1, or leave it"
    )

    def _rank(self, X: Matrix, Y: LabelArray, levels: IndexArray, count: int) -> IndexArray:
        scaled, ranges = range_scaled(X, levels)
        encode, centred = Encoder(scaled, levels), Y - Y.mean(axis=0)
        columns, first = encode(scaled), np.searchsorted(encode.origin, np.arange(len(levels) + 1))
        # <xx', yy'> = (x.y)^2, and a nominal feature's kernel is the sum of its columns' kernels.
        wide = first[-1] > MOST_PAIRED_FEATURES
        features = WideKernelMix(columns, first) if wide else KernelMix(_products(columns, first))
        labels = KernelMix((centred.T @ centred) ** 2)
        products = np.add.reduceat((columns.T @ centred) ** 2, first[:-1])
        between = divide_or_zero(products, np.outer(features.norms, labels.norms))

        label_mix = labels.norms  # equal weights, before the kernels were scaled to norm 1
        for _ in range(self._value("rounds")):
            alignment = between @ _unit_sum(label_mix)
            feature_mix = _best_mix(features, alignment)
            label_mix = _best_mix(labels, between.T @ feature_mix)

        if self._value("scaling") == "none":
            feature_mix = divide_or_zero(feature_mix, features.norms * ranges**2)
        self.feature_weights_ = _unit_sum(feature_mix)
        self.label_weights_ = _unit_sum(divide_or_zero(label_mix, labels.norms))
        weighted, rest = np.flatnonzero(feature_mix), np.flatnonzero(feature_mix == 0)
        by_weight = weighted[best_first(np.log(feature_mix[weighted]))]
        return np.concatenate([by_weight, rest[best_first(alignment[rest])]])


class KernelMix:
    """Non-negative least squares over kernels of norm 1, known by their inner products alone."""

    def __init__(self, products: FloatArray) -> None:
        self.norms = np.sqrt(products.diagonal())
        cosines = divide_or_zero(products, np.outer(self.norms, self.norms))
        # Of equal kernels the first takes the weight, which rounding error would else decide.
        is_repeat = np.tril(cosines > 1 - TIE, -1).any(axis=1)
        kept = np.flatnonzero((self.norms > 0) & ~is_repeat)
        factor, pivots, rank, _ = linalg.lapack.dpstrf(cosines[np.ix_(kept, kept)], tol=TIE)
        self._factor, self._kept = np.triu(factor[:rank]), kept[pivots - 1]

    def nearest(self, alignment: FloatArray) -> FloatArray:
        """The weights nearest to a target that has these inner products with the kernels."""
        weights, rank = np.zeros(len(self.norms)), len(self._factor)
        leading = alignment[self._kept[:rank]]
        target = linalg.solve_triangular(self._factor[:, :rank], leading, trans="T")
        weights[self._kept] = optimize.nnls(self._factor, target, maxiter=30 * len(weights))[0]
        return weights


def _best_mix(kernels: KernelMix | WideKernelMix, alignment: FloatArray) -> FloatArray:
    """Weights that sum to 1, or are all 0 if no kernel aligns."""
    if alignment.max() <= TIE**2:
        return np.zeros(len(alignment))
    weights = kernels.nearest(alignment / alignment.max())
    return _unit_sum(np.where(weights > TIE, weights, 0))


def _products(columns: Matrix, first: IndexArray) -> FloatArray:
    """The inner products of the features' centred linear kernels."""
    n_rows, width = columns.shape
    means = np.bincount(columns.indices, columns.data, width) / n_rows
    scatter = np.zeros((width, width))
    for start in range(0, n_rows, ROWS_PER_BLOCK):
        centred = columns[start : start + ROWS_PER_BLOCK].toarray() - means
        scatter += centred.T @ centred
    np.square(scatter, out=scatter)
    return np.add.reduceat(np.add.reduceat(scatter, first[:-1], axis=0), first[:-1], axis=1)


def _unit_sum(weights: FloatArray) -> FloatArray:
    return divide_or_zero(weights, weights.sum())
