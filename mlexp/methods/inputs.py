"""Validates X, Y and `nominal`, and converts them to the form that the methods use."""

from typing import Any

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, IndexArray, Labels, Matrix, is_frame
from mlexp.core.labels import as_sparse
from mlexp.errors import DataError

DENSE_FROM = 0.15
"""The share of non-zero values from which an array is the better storage."""

Categories = dict[int, Any]
"""The categories of a DataFrame's categorical columns, by column position."""


class _WrongType(DataError, TypeError):
    """X holds an object that is neither a number nor text. scikit-learn expects a TypeError."""


def categories_of(X: Any) -> Categories:
    if not is_frame(X):
        return {}
    return {j: kind.categories for j, kind in enumerate(X.dtypes) if kind.name == "category"}


def as_matrix(X: Any, categories: Categories | None = None) -> Matrix:
    """X as a `Matrix`, copied only if it is in another form."""
    if not sparse.issparse(X) and not is_frame(X):
        X = _as_array(X)
    kinds = X.dtypes if is_frame(X) else [X.dtype]
    if any(kind.kind == "c" for kind in kinds):
        raise DataError("Complex data not supported: X must hold real numbers.")
    try:
        if sparse.issparse(X):
            X = _canonical(X)
        elif is_frame(X):
            X = _frame_values(X, categories or {})
        else:
            X = np.ascontiguousarray(X, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise (_WrongType if isinstance(error, TypeError) else DataError)(
            f"X must hold numbers ({error}). Give text columns as pandas categoricals."
        ) from error
    # scikit-learn's checks expect parts of these messages word for word.
    if X.ndim != 2:
        raise DataError(f"X must be rows by features, not shape {X.shape}. Reshape your data.")
    if 0 in X.shape:
        empty = "feature(s)" if X.shape[0] else "row(s)"
        raise DataError(f"X has 0 {empty} (shape={X.shape}) while a minimum of 1 is required.")
    if np.isinf(stored_values(X)).any():
        raise DataError("X holds an infinite value. Use NaN for a missing one.")
    return X


def either_spelling(y: Any, Y: Any) -> Any:
    if y is not None and Y is not None:
        raise TypeError("Pass the labels as y or as Y, not both.")
    return Y if y is None else y


def as_labels(Y: Any, n_rows: int, may_be_sparse: bool = False) -> Labels:
    """Y as 0/1, rows by labels. A flat array is one label."""
    if Y is None:
        raise DataError("This method requires y to be passed, but the target y is None.")
    Y = (Y.tocsr() if may_be_sparse else Y.toarray()) if sparse.issparse(Y) else np.asarray(Y)
    if Y.ndim == 1:
        Y = Y[:, None]
    if Y.ndim != 2 or Y.shape[0] != n_rows or Y.shape[1] == 0:
        raise DataError(f"Y must be {n_rows} rows by labels, like X, not shape {Y.shape}.")
    if not ((stored_values(Y) == 0) | (stored_values(Y) == 1)).all():
        raise DataError(
            "Y must hold only 0 and 1, not classes or continuous values. Only binary "
            "classification is supported. Give each class a column; for -1/+1 labels, pass Y > 0."
        )
    return as_sparse(Y) if sparse.issparse(Y) else np.ascontiguousarray(Y, dtype=np.int8)


def as_levels(X: Matrix, nominal: Any, categories: Categories) -> IndexArray:
    """Per feature, its number of nominal values, or 0 if it is numeric.

    `nominal` is a mask, or those numbers. A mask's numbers come from the highest code in X.
    """
    levels = np.zeros(X.shape[1], dtype=np.int64)
    if nominal is not None:
        nominal = np.asarray(nominal)
        if nominal.shape != levels.shape or nominal.dtype.kind not in "biu":
            raise DataError(
                f"nominal must be a mask with one entry for each of {len(levels)} features."
            )
        levels[:] = nominal
    for column, values in categories.items():
        levels[column] = max(1, len(values))
    columns = np.flatnonzero(levels)
    if len(columns):
        codes = X if len(columns) == len(levels) else X[:, columns]
        values = np.nan_to_num(stored_values(codes))
        if (values < 0).any() or (values != np.floor(values)).any():
            raise DataError("A nominal feature must hold codes 0, 1, 2 and so on, or NaN.")
        if sparse.issparse(codes):
            highest = np.zeros(len(columns))
            np.maximum.at(highest, codes.indices, values)
        else:
            highest = values.max(axis=0)
        levels[columns] = np.maximum(levels[columns], highest + 1)
    return levels


def stored_values(X: Matrix) -> FloatArray:
    """Every value of a dense X; those other than 0 of a sparse one."""
    values: FloatArray = X.data if sparse.issparse(X) else X
    return values


def take_columns(X: Matrix, columns: IndexArray) -> Matrix:
    return _canonical(X[:, columns]) if sparse.issparse(X) else np.take(X, columns, axis=1)


def to_dense(X: Matrix) -> FloatArray:
    values: FloatArray = X.toarray() if sparse.issparse(X) else X
    return values


def _as_array(X: Any) -> Any:
    try:
        return np.asarray(X)
    except ValueError as error:
        raise DataError(f"X must hold numbers, in rows of equal length ({error}).") from error


def _canonical(X: Any) -> Matrix:
    X = sparse.csr_matrix(X, dtype=np.float64)
    if not X.has_canonical_format or not X.data.all():
        X = X.copy()
        X.sum_duplicates()
        X.eliminate_zeros()
    return X


def _frame_values(frame: Any, categories: Categories) -> FloatArray:
    values = np.empty(frame.shape)
    for j, (_, column) in enumerate(frame.items()):
        if j in categories:
            codes = categories[j].get_indexer(column.astype(object))
            unseen = len(categories[j])
            values[:, j] = np.where(column.isna(), np.nan, np.where(codes < 0, unseen, codes))
        else:
            values[:, j] = column.to_numpy(dtype=np.float64, na_value=np.nan)
    return values
