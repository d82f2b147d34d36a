"""A dataset in memory, and a division of its rows."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from mlexp.core.arrays import BoolArray, IndexArray, LabelArray, Labels, Matrix
from mlexp.core.hierarchy import links_of
from mlexp.core.labels import TOP_K, are_many, as_dense, as_sparse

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


@dataclass(frozen=True)
class Origin:
    """The columns behind a dataset, as far as its features' and labels' names do not tell."""

    id: str | None = None
    group: str | None = None
    fold: str | None = None
    text: dict[str, list[str]] = field(default_factory=dict)
    """Each text column's words. Their counts are the last features, in this order."""
    label_columns: list[str] = field(default_factory=list)
    tags: dict[str, Any] | None = None
    """How the label columns list tags; None if each is one label."""
    labels_given: int | str | list[str] | None = None
    """The `labels` that found the label columns, unless it named a file."""
    habits: dict[str, Any] = field(default_factory=dict)
    """What its file showed, and a few new rows may not: `decimal_comma`, and `counted_from`."""
    label_values: dict[str, int | str] | None = None
    """What the label cells mean that are not plainly true or false."""
    ancestors: int = 0
    """How many of the last labels are in no column, and come from the hierarchy."""


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Features and labels. Rows keep the order of their files, a training file's first."""

    name: str
    X: Matrix
    """Nominal values are codes from 0, and missing values are NaN."""
    Y: Labels
    """Sparse if there are over 200 labels and 100 million cells, and all are known."""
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
    ids: list[str] | None = None
    """Each row's cell in the `id` column, which `origin.id` names."""
    folds: IndexArray | None = None
    """From a `fold` column that gives several splits: each row's place in `fold_names`."""
    fold_names: tuple[str, ...] = ()
    origin: Origin = field(default_factory=Origin)
    texts: dict[str, np.ndarray] | None = None
    """By text column, an object array of each row's text; empty where it is missing."""
    parents: tuple[tuple[int, ...], ...] | None = None
    """Per label, the positions of its parents, with no cycle. None if the labels are flat."""
    candidates: LabelArray | None = None
    """In a partial-label dataset, the labels to train and tune on. Only tests may read Y."""
    valid: IndexArray | None = None
    """The rows of a validation part, which are among the given training rows."""
    hidden: BoolArray | None = None
    """Which of the unknown labels a protocol's condition has made so."""
    unlabelled: BoolArray | None = None
    """The rows whose labels a protocol's condition has taken away."""
    top_k: int = TOP_K
    """How many scores a row keeps, if Y is sparse."""

    def as_seen(self) -> "Dataset":
        """With the labels that training may see."""
        return (
            self if self.candidates is None else replace(self, Y=self.candidates, candidates=None)
        )

    def __repr__(self) -> str:
        rows, features = self.X.shape
        return f"<Dataset {self.name}: {rows} rows, {features} features, {self.Y.shape[1]} labels>"

    @cached_property
    def levels(self) -> IndexArray:
        """Per feature, how many nominal values it declares; 0 if it is numeric."""
        return np.array([len(values) for values in self.categories], dtype=np.int64)

    @cached_property
    def links(self) -> Matrix | None:
        """`parents` as a matrix."""
        return None if self.parents is None else links_of(self.parents)

    @property
    def nominal(self) -> BoolArray:
        return self.levels > 0

    def groups_cut(self) -> str:
        """A sentence on the groups that the given split or folds divide; empty if none."""
        if self.groups is None:
            return ""
        if self.folds is not None:
            pairs = np.unique(np.column_stack([self.groups, self.folds]), axis=0)
            cut = np.flatnonzero(np.bincount(pairs[:, 0]) > 1)
        elif self.split is not None:
            cut = np.intersect1d(self.groups[self.split.train], self.groups[self.split.test])
        else:
            return ""
        if not len(cut):
            return ""
        rows = np.flatnonzero(self.groups == cut[0])
        column = f" of {self.origin.group!r}" if self.origin.group else ""
        return (
            f"the given split has {len(cut):,} of the {len(np.unique(self.groups)):,} groups"
            f"{column} on both sides, such as that of row {rows[0] + 1:,}."
        )

    @property
    def schema(self) -> dict[str, Any]:
        """How columns became features and labels, as JSON data, to read other tables alike."""
        origin = self.origin
        columns = len(self.feature_names) - sum(map(len, origin.text.values()))
        in_columns = self.label_names[: len(self.label_names) - origin.ancestors]
        return {
            "id": origin.id,
            "group": origin.group,
            "fold": origin.fold,
            "features": self.feature_names[:columns],
            "categories": [list(values) for values in self.categories[:columns]],
            "text": {name: list(words) for name, words in origin.text.items()},
            "labels": list(self.label_names),
            "label_columns": list(origin.label_columns) if origin.tags else in_columns,
            **({"parents": list(map(list, self.parents))} if self.parents else {}),
            "tags": origin.tags,
            **({"label_values": origin.label_values} if origin.label_values else {}),
        }

    @cached_property
    def digest(self) -> str:
        """A hash of the values alone: names, file format and sparse or dense storage stay out."""
        from scipy import sparse

        digest = hashlib.sha256(repr((self.X.shape, self.Y.shape)).encode())
        digest.update(self.levels.astype("<i8").tobytes())
        if are_many(self.Y.shape):
            Y = as_sparse(self.Y)
            digest.update(np.concatenate([Y.indptr, Y.indices]).astype("<i8").tobytes())
        else:
            digest.update(np.packbits(as_dense(self.Y).astype(bool), axis=None).tobytes())
        for start in range(0, self.X.shape[0], ROWS_PER_DIGEST_BLOCK):
            block = sparse.csr_matrix(self.X[start : start + ROWS_PER_DIGEST_BLOCK], copy=True)
            block.sum_duplicates()
            block.eliminate_zeros()
            digest.update(block.indptr.astype("<i8").tobytes())
            digest.update(block.indices.astype("<i8").tobytes())
            # NaN has many bit patterns.
            digest.update(np.where(np.isnan(block.data), np.nan, block.data).astype("<f8").data)
        return digest.hexdigest()
