"""A text column as sparse word counts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from mlexp.core.arrays import IndexArray, Matrix
from mlexp.datasets.raw_table import RawTable
from mlexp.datasets.values import texts_of
from mlexp.io.cells import MISSING

# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff"
# `\w` lacks the accents and vowel signs of Latin, Hebrew, Arabic and the Indic scripts.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_MARKS}])+)")


def words_in(text: str) -> list[str]:
    """Runs of letters and digits, in lower case; in a script without spaces, pairs of characters.

    Saved models hold vocabularies made by this rule, so it must not change.
    """
    words = []
    for run, word in _WORD.findall(unicodedata.normalize("NFKC", text).casefold()):
        words += [word] if word else [run[at : at + 2] for at in range(max(1, len(run) - 1))]
    return words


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
