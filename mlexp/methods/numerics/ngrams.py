"""TF-IDF of the n-grams of raw text."""

from collections.abc import Iterable
from functools import lru_cache, partial
from typing import Any

import numpy as np
from scipy import sparse

from mlexp.core.arrays import Matrix
from mlexp.core.words import folded, tokens_in
from mlexp.methods.base.texts import Texts
from mlexp.methods.numerics.even_scale import unit_length

SAMPLE_CHARACTERS = 10_000_000
"""The vocabulary comes from evenly spaced rows with about this many, which bounds its memory."""
ROWS_AT_ONCE = 10_000


class NGrams:
    """For each text column, a block of word n-grams and one of characters, each of length 1."""

    def __init__(
        self,
        texts: Texts,
        words: int,
        characters: int,
        min_rows: int,
        most: int | None,
        *,
        is_log: bool,
    ) -> None:
        self._is_log = is_log
        self._blocks = [
            _Block(column, texts[column], kind, length, min_rows, most)
            for column in texts.dtype.names or ()
            for kind, length in (("words", words), ("characters", characters))
            if length
        ]

    @property
    def names(self) -> list[str]:
        return [
            f"{block.column}:{term}"
            for block in self._blocks
            for term in block.terms.split("\n")[:-1]
        ]

    def __call__(self, texts: Texts) -> Matrix:
        parts = (texts[at : at + ROWS_AT_ONCE] for at in range(0, len(texts), ROWS_AT_ONCE))
        return sparse.vstack([self._weighted(part) for part in parts], "csr")

    def _weighted(self, texts: Texts) -> Matrix:
        blocks = []
        for block in self._blocks:
            counts = block.counts(texts[block.column], _positions(block.terms))
            counts.data = 1 + np.log(counts.data) if self._is_log else counts.data
            counts.data *= block.idf[counts.indices]
            blocks.append(unit_length(counts))
        return sparse.hstack(blocks, "csr")


class _Block:
    def __init__(
        self, column: str, texts: Any, kind: str, length: int, min_rows: int, most: int | None
    ) -> None:
        self.column, self._kind, self._length = column, kind, length
        sample = texts[:: 1 + sum(map(len, texts)) // SAMPLE_CHARACTERS]
        positions: dict[str, int] = {}
        rows_with = self.counts(sample, positions, learns=True).getnnz(axis=0)
        terms = sorted(term for term, at in positions.items() if rows_with[at] >= min_rows)
        terms = sorted(sorted(terms, key=lambda term: -rows_with[positions[term]])[:most])
        # One string, since a model file would store a list item by item.
        self.terms = "".join(f"{term}\n" for term in terms)
        self.idf = 1 + np.log((1 + len(sample)) / (1 + rows_with[[positions[t] for t in terms]]))

    def counts(self, texts: Any, positions: dict[str, int], *, learns: bool = False) -> Matrix:
        if self._kind == "words":
            return _counted(map(partial(_runs, self._length), texts), positions, learns=learns)
        # Each distinct word is cut into pieces only once.
        words: dict[str, int] = {}
        by_word = _counted((folded(text).split() for text in texts), words, learns=True)
        counts = by_word @ _counted(
            map(partial(_pieces, self._length), words), positions, learns=learns
        )
        counts.sort_indices()
        return counts


def _runs(length: int, text: str) -> list[str]:
    tokens = tokens_in(text)
    spans = ((at, at + n) for n in range(2, length + 1) for at in range(len(tokens) - n + 1))
    return tokens + [" ".join(tokens[start:end]) for start, end in spans]


def _pieces(length: int, word: str) -> list[str]:
    word = f" {word} "
    sizes = range(min(2, length), length + 1)
    return [word[at : at + n] for n in sizes for at in range(len(word) - n + 1)]


def _counted(rows: Iterable[list[str]], positions: dict[str, int], *, learns: bool) -> Matrix:
    columns: list[int] = []
    starts = [0]
    for terms in rows:
        if learns:
            columns += [positions.setdefault(term, len(positions)) for term in terms]
        else:
            columns += [at for at in map(positions.get, terms) if at is not None]
        starts.append(len(columns))
    cells = np.ones(len(columns)), np.array(columns, np.int32), starts
    counts = sparse.csr_matrix(cells, (len(starts) - 1, len(positions)))
    counts.sum_duplicates()
    return counts


@lru_cache(maxsize=8)
def _positions(terms: str) -> dict[str, int]:
    return {term: at for at, term in enumerate(terms.split("\n")[:-1])}
