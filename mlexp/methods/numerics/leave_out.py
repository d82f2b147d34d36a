"""Ridge regression with the exact residuals of leaving each row, or each group, out."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.linalg import cholesky, get_blas_funcs, get_lapack_funcs

from mlexp.core.arrays import FloatArray, IndexArray


def members_of(groups: IndexArray | None) -> list[IndexArray]:
    """The rows of each group that has several."""
    if groups is None:
        return []
    order = np.argsort(groups, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    return [rows for rows in parts if len(rows) > 1]


def left_out_residuals(root: Any, duals: Any, groups: list[IndexArray]) -> FloatArray:
    """With root root' the inverse of K + ridge I, and `duals` that inverse times the targets."""
    residuals: FloatArray = duals / np.einsum("ij,ij->i", root, root)[:, None]
    for rows in groups:
        residuals[rows] = np.linalg.solve(root[rows] @ root[rows].T, duals[rows])
    return residuals


def dual_ridge(
    K: Any, ridge: float, targets: Any, groups: list[IndexArray]
) -> tuple[FloatArray, FloatArray]:
    """The dual weights and the left-out residuals. It reads K's upper triangle, and uses K up."""
    root = _inverse_root(K, ridge)
    duals = root @ (root.T @ targets.astype(root.dtype))
    return duals, left_out_residuals(root, duals, groups)


def primal_ridge(
    features_of: Callable[[Any], Iterator[tuple[slice, Any]]],
    ridge: float,
    targets: Any,
    groups: list[IndexArray],
) -> tuple[FloatArray, FloatArray]:
    """The same for many rows, whose features come in blocks: `features_of(rows)`."""
    every, gram, moments = slice(None), 0.0, 0.0
    for part, block in features_of(every):
        gram += gram_of(block.T).astype(np.float64)
        moments += (block.T @ targets[part].astype(block.dtype)).astype(np.float64)
    root = _inverse_root(gram, ridge)
    weights = (root @ (root.T @ moments)).astype(np.float32)
    root, times = np.asfortranarray(root, np.float32), get_blas_funcs("trmm", [weights])
    plain, leverages = np.empty(targets.shape), np.empty((len(targets), 1))
    for part, block in features_of(every):
        plain[part] = targets[part] - block @ weights
        leverages[part, 0] = (times(1, root, block.T, trans_a=1) ** 2).sum(axis=0)
    residuals = plain / np.maximum(1 - leverages, 1e-6)
    if groups:
        blocks, held = features_of(np.concatenate(groups)), np.empty((0, len(root)), np.float32)
        for rows in groups:
            while len(held) < len(rows):
                held = np.vstack([held, times(1, root, next(blocks)[1].T, trans_a=1).T])
            own, held = held[: len(rows)].astype(np.float64), held[len(rows) :]
            residuals[rows] = _without_group(own, plain[rows])
    return weights, residuals


def _without_group(own: FloatArray, residuals: FloatArray) -> FloatArray:
    """(I - own own')^-1 residuals, through the smaller of its two sides."""
    if len(own) <= own.shape[1]:
        return np.asarray(np.linalg.solve(np.eye(len(own)) - own @ own.T, residuals), np.float64)
    inner = np.linalg.solve(np.eye(own.shape[1]) - own.T @ own, own.T @ residuals)
    return np.asarray(residuals + own @ inner)


def gram_of(rows: Any) -> Any:
    """The upper triangle of rows rows'."""
    if rows.flags.c_contiguous:
        return get_blas_funcs("syrk", [rows])(1, rows.T, trans=1)
    return get_blas_funcs("syrk", [rows])(1, rows)


def _inverse_root(gram: Any, ridge: float) -> Any:
    # Rounding must not outweigh the ridge.
    least = 4 * np.finfo(gram.dtype).eps * np.trace(gram)
    gram[np.diag_indices(len(gram))] += max(ridge, least)
    factor = cholesky(gram, overwrite_a=True, check_finite=False)
    return get_lapack_funcs("trtri", [factor])(factor, overwrite_c=True)[0]
