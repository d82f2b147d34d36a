"""New rows as a model's features, in batches of a bounded size."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlexp.core.arrays import IndexArray, Labels, Matrix, is_frame, stack
from mlexp.core.labels import as_sparse
from mlexp.datasets.blocks import read_blocks
from mlexp.datasets.columns.schema import apply_schema, numeric_columns, text_columns, warn_unseen
from mlexp.datasets.raw_table import RawTable
from mlexp.errors import DataError, note
from mlexp.methods.base.texts import Texts, as_texts
from mlexp.models.card import Card

BATCH_CELLS = 1 << 21
"""Features and scores, counted as if dense, since a step may make them so."""
FEWEST_ROWS, MOST_ROWS, SPARSE_ROWS = 256, 16384, 8192
UNSEEN_KEPT = 1000


class Batch(NamedTuple):
    X: Matrix
    ids: list[str] | None
    Y: Labels | None
    """Sparse."""
    unknown: Labels | None
    """Sparse, and given whenever Y is."""
    texts: Texts | None
    gaps: IndexArray
    """As in `RawTable`."""


def batches(card: Card, data: Any, with_labels: bool, top_k: int | None = None) -> Iterator[Batch]:
    size = int(np.clip(BATCH_CELLS // (card.width + len(card.labels)), FEWEST_ROWS, MOST_ROWS))
    size = size if top_k is None else SPARSE_ROWS
    held: list[Batch] = []
    for block in _blocks(card, data, with_labels):
        for start in range(0, block.X.shape[0], size):
            piece = Batch._make(v if v is None else v[start : start + size] for v in block)
            if sum(part.X.shape[0] for part in (*held, piece)) > size:
                yield joined(held)
                held = []
            held.append(piece)
    yield joined(held)


def _blocks(card: Card, data: Any, with_labels: bool) -> Iterator[Batch]:
    unseen: dict[str, dict[str, None]] = {}
    tags: dict[str, None] = {}
    for table in _tables(card, data):
        try:
            rows = apply_schema(card.schema, table, with_labels=with_labels)
        except DataError as error:
            # If the features are at fault, this raises again.
            rows, with_labels = apply_schema(card.schema, table, with_labels=False), False
            note(f"No metrics are reported, as the labels cannot be read. {error}")
        for name, values in rows.unseen.items():
            _remember(unseen.setdefault(name, {}), values)
        _remember(tags, rows.other_tags)
        Y = unknown = None
        if rows.Y is not None:
            Y = as_sparse(rows.Y)
            unknown = as_sparse(sparse.csr_matrix(Y.shape) if rows.known is None else ~rows.known)
        texts = as_texts(rows.texts) if rows.texts else None
        gaps = np.zeros((rows.X.shape[0], 2), int) if table.gaps is None else table.gaps
        yield Batch(rows.X, rows.ids, Y, unknown, texts, gaps)
    warn_unseen(table.paths[0], {name: list(values) for name, values in unseen.items()}, list(tags))


def _remember(kept: dict[str, None], values: Sequence[str]) -> None:
    kept.update(dict.fromkeys(islice(values, max(0, UNSEEN_KEPT - len(kept)))))


def _tables(card: Card, data: Any) -> Iterator[RawTable]:
    as_text, numeric = text_columns(card.schema), numeric_columns(card.schema)
    if is_frame(data):
        from mlexp.datasets.formats.frames import read_frame
        from mlexp.datasets.formats.request import Request

        request = Request(None, tuple(as_text), tuple(numeric), holds="features")
        return iter([read_frame(data, Path("the DataFrame"), request)[0]])
    if not isinstance(data, str | os.PathLike):
        raise DataError(
            f"Give a DataFrame or a file's path, not a {type(data).__name__}: a model finds its "
            "columns by name."
        )
    if (path := Path(data).expanduser()).is_dir():
        raise DataError(f"{path} is a folder. Name the file whose rows are to be predicted.")
    labels = tuple(card.schema["label_columns"])
    return read_blocks(path, as_text, numeric, label_columns=labels, **card.reading)


def joined(pieces: list[Batch]) -> Batch:
    if len(pieces) == 1:
        return pieces[0]
    Xs, ids, Ys, unknown, texts, gaps = zip(*pieces, strict=True)
    has_labels = all(Y is not None for Y in Ys)
    has_ids = any(part is not None for part in ids)
    # JSON records may have the id in some blocks only.
    filled = (piece.ids or [""] * piece.X.shape[0] for piece in pieces)
    return Batch(
        stack(Xs),
        list(chain.from_iterable(filled)) if has_ids else None,
        stack(Ys) if has_labels else None,
        stack(unknown) if has_labels else None,
        None if texts[0] is None else np.concatenate(texts),
        np.vstack(gaps),
    )
