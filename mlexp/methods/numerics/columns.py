"""Features as the numeric columns that a linear model, a forest or a network learns from."""

import numpy as np
from scipy import sparse

from mlexp.core.arrays import IndexArray, Matrix
from mlexp.kernels.rows import to_sparse
from mlexp.methods.encoding import Encoder, Filler
from mlexp.methods.inputs import stored_values, take_columns, to_dense
from mlexp.methods.numerics.centring import Centred
from mlexp.methods.numerics.matrices import divide_columns, extremes

TREE_EXPONENT = 20
NARROW = 2.0**-10
"""A feature that spans less than this share of its size would lose its digits in 32 bits."""
MOST_DENSE_CELLS = 2**25
FEWEST_WORDS, MOST_WORD_SHARE = 50, 0.1
"""That many columns, each filled in under that share of the rows, are taken for words."""
WORDS_SQUARED_LENGTH = 8
"""At this mean, a ridge of 1 suits both 0/1 words and TF-IDF."""


class Indicators:
    """Fills missing values. A nominal feature of three or more values becomes a 0/1 column for
    each, placed last; one of two values keeps its code."""

    def __init__(self, X: Matrix, levels: IndexArray) -> None:
        self._plain, self._spread = np.flatnonzero(levels <= 2), np.flatnonzero(levels > 2)
        self._widths = levels[self._spread]
        self._encode = Encoder(take_columns(X, self._plain), levels[self._plain], any_size=True)
        self._fill = Filler(take_columns(X, self._spread), self._widths)

    def __call__(self, X: Matrix) -> Matrix:
        if not len(self._spread):
            return self._encode(X)
        codes = to_dense(self._fill(take_columns(X, self._spread)))
        rows, features = np.nonzero((codes >= 0) & (codes < self._widths))
        starts = np.cumsum(self._widths) - self._widths
        columns = starts[features] + codes[rows, features].astype(np.int64)
        shape = X.shape[0], self._widths.sum()
        ones = sparse.csr_matrix((np.ones(len(rows)), (rows, columns)), shape)
        return beside(to_sparse(self._encode(take_columns(X, self._plain))), ones)


class Scaled:
    """`Indicators` that vary in training, each spanning 1, or of deviation 1 if `standard`.

    They are centred as far as sparse data allows, so a model needs an intercept. The storage
    depends on the training values alone.

    Scaled one by one, rare words would count as much as common ones. With `words_together`, many
    sparse columns share one scale.
    """

    def __init__(
        self, X: Matrix, levels: IndexArray, *, standard: bool = False, words_together: bool = False
    ) -> None:
        self._indicators = Indicators(X, levels)
        X = self._indicators(X)
        lowest, highest = extremes(X)
        self._spans = np.where(highest > lowest, highest - lowest, 1)
        is_word = (to_sparse(X).getnnz(axis=0) < MOST_WORD_SHARE * X.shape[0]) & (highest > lowest)
        self.has_words = words_together and is_word.sum() >= FEWEST_WORDS
        if self.has_words:
            # Common words are like the rare ones in all but their number.
            is_word |= (lowest == 0) & (highest > 0) & (highest <= highest[is_word].max())
            least = min(1, self._spans[is_word].max())
            self._spans[is_word] = np.maximum(self._spans[is_word], least)
        data = Centred(divide_columns(X, self._spans))
        self._centring, self.width = data.centring, data.n_features
        self._deviations = np.sqrt(data.squares() / max(data.n_rows - 1, 1)) if standard else None
        if self.has_words and self._deviations is not None:
            words = is_word[data.centring.varying]
            self._deviations[words] = np.sqrt(
                (self._deviations[words] ** 2).sum() / WORDS_SQUARED_LENGTH
            )

    def __call__(self, X: Matrix) -> Matrix:
        X = self._centring.shifted(divide_columns(self._indicators(X), self._spans))
        return X if self._deviations is None else divide_columns(X, self._deviations)


class TreeColumns:
    """`Indicators` in the 32 bits of scikit-learn's trees, which take values within 1e-7 for equal.

    Each is first brought to a common size by a power of two, which changes no digit.
    """

    def __init__(self, X: Matrix, levels: IndexArray) -> None:
        self._indicators = Indicators(X, levels)
        X = self._indicators(X)
        n_rows, self.width = X.shape
        self._is_dense = n_rows * self.width <= max(
            MOST_DENSE_CELLS, 8 * np.count_nonzero(stored_values(X))
        )
        lowest, highest = extremes(X)
        is_narrow = highest - lowest < NARROW * np.abs(highest)
        self._shift = np.where(is_narrow & self._is_dense, lowest, 0)
        sizes = np.maximum(highest - self._shift, self._shift - lowest)
        self._units = np.ldexp(1.0, np.maximum(np.frexp(sizes)[1] - TREE_EXPONENT, -1022))

    def __call__(self, X: Matrix) -> Matrix:
        X = self._indicators(X)
        X = to_dense(X) - self._shift if self._is_dense else to_sparse(X)
        X = divide_columns(X, self._units)
        most = np.finfo(np.float32).max / max(1, stored_values(X).size)
        np.clip(stored_values(X), -most, most, out=stored_values(X))
        return X.astype(np.float32)


def beside(X: Matrix, more: Matrix) -> Matrix:
    """X with further columns, in X's storage."""
    if sparse.issparse(X):
        return sparse.hstack([X, to_sparse(more)], format="csr", dtype=np.float64)
    return np.hstack([X, to_dense(more)])
