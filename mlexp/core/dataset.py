"""A dataset in memory, and a division of its rows."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlexp.core.arrays import BoolArray, IndexArray, LabelArray, Matrix

ROWS_PER_DIGEST_BLOCK = 1024


@dataclass(frozen=True, eq=False)
class Split:
    """The rows to train on and the rows to test on, each in ascending order."""

    name: str
    train: IndexArray
    test: IndexArray

    @cached_property
    def digest(self) -> str:
        sizes = [len(self.train), len(self.test)]
        rows = np.concatenate([sizes, self.train, self.test]).astype("<i8")
        return hashlib.sha256(rows.tobytes()).hexdigest()


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Features and labels. With a given split, the training rows come first."""

    name: str
    X: Matrix
    """Nominal values are codes from 0, and missing values are NaN."""
    Y: LabelArray
    feature_names: list[str]
    label_names: list[str]
    categories: list[tuple[str, ...]]
    """Per feature, the declared nominal values in code order; empty if it is numeric."""
    split: Split | None = None
    groups: IndexArray | None = None
    """Each row's group, counted from 0. No group may lie on both sides of a split."""
    known: BoolArray | None = None
    """Rows by labels; false where a label is unknown, and Y holds 0. None if all are known."""
    words: BoolArray | None = None
    """Which features are word counts from a text column."""

    def __repr__(self) -> str:
        rows, features = self.X.shape
        return f"<Dataset {self.name}: {rows} rows, {features} features, {self.Y.shape[1]} labels>"

    @cached_property
    def levels(self) -> IndexArray:
        """Per feature, how many nominal values it declares; 0 if it is numeric."""
        return np.array([len(values) for values in self.categories], dtype=np.int64)

    @property
    def nominal(self) -> BoolArray:
        return self.levels > 0

    @cached_property
    def digest(self) -> str:
        """A hash of the values alone: names, file format and sparse or dense storage stay out."""
        from scipy import sparse

        digest = hashlib.sha256(repr((self.X.shape, self.Y.shape)).encode())
        digest.update(self.levels.astype("<i8").tobytes())
        digest.update(np.packbits(self.Y.astype(bool), axis=None).tobytes())
        for start in range(0, self.X.shape[0], ROWS_PER_DIGEST_BLOCK):
            block = sparse.csr_matrix(self.X[start : start + ROWS_PER_DIGEST_BLOCK], copy=True)
            block.sum_duplicates()
            block.eliminate_zeros()
            digest.update(block.indptr.astype("<i8").tobytes())
            digest.update(block.indices.astype("<i8").tobytes())
            # NaN has many bit patterns.
            digest.update(np.where(np.isnan(block.data), np.nan, block.data).astype("<f8").data)
        return digest.hexdigest()
