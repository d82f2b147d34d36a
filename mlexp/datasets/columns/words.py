"""A text column as sparse word counts."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from mlexp.core.arrays import IndexArray, Matrix
from mlexp.core.words import words_in
from mlexp.datasets.raw_table import RawTable
from mlexp.datasets.values import texts_of
from mlexp.io.cells import MISSING


def raw_texts(table: RawTable, indices: Mapping[str, int]) -> dict[str, np.ndarray] | None:
    """`Dataset.texts`, from the text columns' names and positions."""
    found = {name: _texts(table, index) for name, index in indices.items()}
    return {name: np.array(texts, object)[codes] for name, (texts, codes) in found.items()} or None


def count_words(
    table: RawTable, index: int, vocabulary: Sequence[str] | None = None
) -> tuple[Matrix, list[str]]:
    """Rows by words, and the words: all the column's in sorted order, unless they are given."""
    from scipy import sparse

    texts, codes = _texts(table, index)
    position = {word: at for at, word in enumerate(vocabulary or ())}
    columns: list[int] = []
    counts: list[int] = []
    starts = [0]
    for text in texts:
        for word, count in Counter(words_in(text)).items():
            if vocabulary is None or word in position:
                columns.append(position.setdefault(word, len(position)))
                counts.append(count)
        starts.append(len(columns))
    parts = np.array(counts, dtype=np.float64), np.array(columns, dtype=np.int64), starts
    matrix = sparse.csr_matrix(parts, shape=(len(texts), len(position)))
    words = sorted(position) if vocabulary is None else list(vocabulary)
    return matrix[:, [position[word] for word in words]][codes], words


def _texts(table: RawTable, index: int) -> tuple[list[str], IndexArray]:
    texts, codes = texts_of(table, index)
    return ["" if text.casefold() in MISSING else text for text in texts], codes
