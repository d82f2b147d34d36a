"""Data that is given in Python: a DataFrame, or a `Dataset` that may have been made by hand."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mlexp.core.dataset import Dataset
from mlexp.core.experiment import LabelSource
from mlexp.core.hierarchy import links_of
from mlexp.core.labels import as_dense, stored
from mlexp.datasets.assemble import feature_matrix
from mlexp.datasets.formats.request import Labelled, Request
from mlexp.datasets.labels.label_matrix import closed
from mlexp.datasets.labels.naming import wanted_by
from mlexp.datasets.labels.parents import positions_of
from mlexp.errors import DataError

DEFAULT_NAME = "data"


def labelled_table(name: str, frame: Any, labels: LabelSource, request: Request) -> Labelled:
    from mlexp.datasets.formats.frames import read_frame

    request = replace(request, wanted=None if labels is None else wanted_by(labels))
    return request.with_parents(read_frame(frame, Path(name), request))


def checked(name: str, dataset: Dataset) -> Dataset:
    """The dataset under this name, with its arrays in the form that a run relies on."""
    from scipy import sparse

    X: Any = dataset.X
    Y: Any = dataset.Y
    is_plain = dataset.known is None and dataset.candidates is None
    Y = Y.tocsr() if sparse.issparse(Y) and is_plain else np.asarray(as_dense(Y))
    try:
        X = sparse.csr_matrix(X, copy=True) if sparse.issparse(X) else np.asarray(X)
        X = X.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        raise DataError(f"{name}: X must hold numbers. Give a DataFrame as `data`.") from None
    are_labels = np.isin(Y.data if sparse.issparse(Y) else Y, (0, 1)).all()
    if X.ndim != 2 or Y.ndim != 2 or 0 in (*X.shape, *Y.shape) or not are_labels:
        raise DataError(f"{name}: X must be rows by features, and Y rows by labels of 0 and 1.")
    rows, features = X.shape
    shapes: dict[str, tuple[int, ...]] = {"Y": (rows, len(dataset.label_names)), "known": Y.shape}
    shapes |= dict.fromkeys(("groups", "ids", "folds"), (rows,))
    shapes |= dict.fromkeys(("feature_names", "categories", "words"), (features,))
    shapes |= {"parents": Y.shape[1:], "candidates": Y.shape}
    parts = [(field, getattr(dataset, field), shape) for field, shape in shapes.items()]
    parts += [(f"texts[{key!r}]", texts, (rows,)) for key, texts in (dataset.texts or {}).items()]
    for field, value, shape in parts:
        if value is None:
            continue
        if (found := np.shape(value) if len(shape) == 2 else (len(value),)) != shape:
            raise DataError(f"{name}: {field} has the shape {found}, where the rest need {shape}.")
    known = None if dataset.known is None else np.asarray(dataset.known, dtype=bool)
    groups, parents = dataset.groups, None
    Y = Y if known is None else Y * known
    if dataset.parents is not None:
        links_of(dataset.parents)
        names = [f"{at}: {label}" for at, label in enumerate(dataset.label_names)]
        named = {
            n: [names[at] for at in own] for n, own in zip(names, dataset.parents, strict=True)
        }
        if parents := positions_of(name, named, names):
            Y, known = closed(Y, known, parents)
    return replace(
        dataset,
        name=name,
        X=feature_matrix(X, [], dataset.feature_names, lambda row: f"{name}: row {row + 1}"),
        Y=stored(Y) if is_plain else np.ascontiguousarray(as_dense(Y), dtype=np.int8),
        parents=parents,
        groups=None if groups is None else np.unique(groups, return_inverse=True)[1],
        known=known,
    )
