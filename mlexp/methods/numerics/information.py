"""Entropy and mutual information of discrete features and labels, in bits.

I(a;b) = H(a) - H(a|b), and C(a;b;c) = I(a;b) - I(a;b|c). Entropies are summed as whole multiples
of a tiny unit, so equal counts give equal sums in any order, and a constant feature gives 0.
"""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import entr

from mlexp.core.arrays import FloatArray, IndexArray, LabelArray, Matrix
from mlexp.kernels.counting import Lists, add_conditional_entropy

NO_GROUPS = Lists(np.zeros(1, np.int64), np.zeros(0, np.int32))
"""A constant variable, given which an entropy is the plain one."""


class Counts:
    """The information in the columns of `codes`, a CSR matrix of whole numbers, and in Y.

    Every array that it gives has an entry for each feature f.
    """

    def __init__(self, codes: Matrix, Y: LabelArray) -> None:
        (n_rows, self.n_features), self.n_labels = codes.shape, Y.shape[1]
        self.Y = Y
        self._first_value, values = _one_hot(codes)
        self._values = _with_ones(values)
        self._row_values = _lists(self._values)
        self._value_rows = _lists(values.tocsc())
        self._label_rows = _lists(sparse.csc_matrix(Y))
        self._no_labels = self._condition(np.zeros((n_rows, 1), np.int8))
        # An entropy is under 2^5 bits, and a sum of four for each label must fit in 63.
        self._unit = 2.0 ** (self.n_labels.bit_length() - 56)
        terms = entr(np.arange(n_rows + 1) / n_rows) / np.log(2)
        self._terms = np.rint(terms / self._unit).astype(np.int64)
        self._entropy = self._given(NO_GROUPS, *self._no_labels)
        self.entropy: FloatArray = self._entropy * self._unit
        """H(f)."""

    @cached_property
    def labels(self) -> "Counts":
        """The same counts with the labels in the place of the features."""
        return Counts(sparse.csr_matrix(self.Y), self.Y)

    @cached_property
    def label_information(self) -> FloatArray:
        """I(f;l), features by labels."""
        table = np.empty((self.n_labels, self.n_features))
        for label in range(self.n_labels):
            table[label] = self._information(self._label(label)) * self._unit
        return table.T

    @cached_property
    def relevance(self) -> FloatArray:
        """The sum over labels of I(f;l)."""
        return self._relevance * self._unit

    @cached_property
    def label_pair_interaction(self) -> FloatArray:
        """The sum over label pairs i < j of C(f;li;lj)."""
        ordered_pairs = np.zeros(self.n_features)
        for label in range(self.n_labels):
            ordered_pairs += self._interaction(self._label(label)) * self._unit
        # The pairs of a label with itself add up to the relevance, as C(f;l;l) = I(f;l).
        return (ordered_pairs - self.relevance) / 2

    def one_hot(self) -> tuple[Matrix, IndexArray]:
        """A 0/1 column for each value but 0, as CSR, and where each feature's columns begin."""
        return self._values[:, :-1], self._first_value

    def information(self, feature: int) -> FloatArray:
        """I(f;feature)."""
        return self._information(self._feature(feature)) * self._unit

    def interaction(self, feature: int) -> FloatArray:
        """The sum over labels of C(f;feature;l)."""
        return self._interaction(self._feature(feature)) * self._unit

    @cached_property
    def _all_labels(self) -> tuple[Lists, IndexArray]:
        return self._condition(self.Y)

    @cached_property
    def _relevance(self) -> IndexArray:
        return self.n_labels * self._entropy - self._given(NO_GROUPS, *self._all_labels)

    def _information(self, variable: Lists) -> IndexArray:
        return self._entropy - self._given(variable, *self._no_labels)

    def _interaction(self, variable: Lists) -> IndexArray:
        joint = self.n_labels * self._entropy - self._given(variable, *self._all_labels)
        return self.n_labels * self._information(variable) + self._relevance - joint

    def _given(self, variable: Lists, row_labels: Lists, totals: IndexArray) -> IndexArray:
        entropy = np.zeros(self.n_features, np.int64)
        add_conditional_entropy(
            variable,
            self._row_values,
            row_labels,
            self._first_value,
            totals.copy(),
            np.zeros(totals.shape, totals.dtype),
            self._terms,
            entropy,
        )
        return entropy

    def _condition(self, Y: LabelArray) -> tuple[Lists, IndexArray]:
        """Each row's labels, and how many rows have each value together with each label."""
        labels = _with_ones(sparse.csr_matrix(Y))
        totals = (labels.T.tocsr() @ self._values).toarray().T
        return _lists(labels), np.ascontiguousarray(totals, dtype=np.int32)

    def _feature(self, feature: int) -> Lists:
        first, end = self._first_value[feature : feature + 2]
        return Lists(self._value_rows.starts[first : end + 1], self._value_rows.items)

    def _label(self, label: int) -> Lists:
        return Lists(self._label_rows.starts[label : label + 2], self._label_rows.items)


def _one_hot(codes: Matrix) -> tuple[IndexArray, Matrix]:
    """A 0/1 column for each stored value of each feature, and where each feature's begin."""
    data = codes.data.astype(np.int64)
    lowest, highest = np.zeros((2, codes.shape[1]), np.int64)
    np.minimum.at(lowest, codes.indices, data)
    np.maximum.at(highest, codes.indices, data)
    starts = np.append(0, np.cumsum(highest - lowest + 1))
    data += (starts[:-1] - lowest)[codes.indices]
    used_before = np.append(0, np.cumsum(np.bincount(data, minlength=starts[-1]) > 0))
    columns = (np.ones(len(data), np.int32), used_before[data], codes.indptr)
    return used_before[starts], sparse.csr_matrix(columns, (codes.shape[0], used_before[-1]))


def _with_ones(matrix: Matrix) -> Matrix:
    ones = sparse.csr_matrix(np.ones((matrix.shape[0], 1), np.int32))
    return sparse.hstack([matrix, ones], format="csr", dtype=np.int32)


def _lists(matrix: Matrix) -> Lists:
    return Lists(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False))
