"""TF-IDF weighting of word counts."""

from collections.abc import Collection, Mapping
from typing import Any, cast

import numpy as np
from scipy import sparse

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.errors import DataError, note
from mlexp.methods.base import Grade, Transformer, texts_of
from mlexp.methods.base.outputs import Names
from mlexp.methods.inputs import take_columns
from mlexp.methods.numerics.columns import beside
from mlexp.methods.numerics.matrices import row_of_cells
from mlexp.methods.numerics.ngrams import NGrams
from mlexp.methods.parameters import Either, Nothing, OneOf, Whole, param


class TfIdf(Transformer):
    """Drops rare words, and weights the counts of the rest by how few training rows have them.

    A count is multiplied by 1 + ln((1 + n) / (1 + d)), where d of the n training rows have the
    word. Each row's words are then scaled to length 1. Other features pass unchanged.

    With `ngrams` or `characters` it reads the raw text, where emoji and punctuation count too. Each
    column's word n-grams, and its character n-grams, are then a block of length 1.
    """

    name = "tfidf"
    role = "preprocessing"
    uses_labels = False
    cheap = True
    grade = Grade.VERIFIED
    choices = (
        "The weights are those of scikit-learn's `TfidfTransformer`.",
        "The words of several text columns are scaled together.",
    )

    min_rows: int = param(2, Whole(1), "a word in fewer training rows is dropped")
    max_words: int | None = param(
        None, Either(Whole(1), Nothing()), "keep only this many words, those in the most rows"
    )
    counts: str = param("raw", OneOf("raw", "log"), "`log` takes 1 + ln(count) for a count")
    words: str = param(
        "text",
        OneOf("text", "all"),
        "which features are counts: those from `text` columns, or all the numeric ones",
    )
    ngrams: int = param(1, Whole(1), "runs of up to this many words", omit_default=True)
    characters: int = param(
        0, Whole(0), "runs of 2 up to this many characters within a word", omit_default=True
    )

    _ngrams = cast(NGrams | None, None)

    @classmethod
    def reads(cls, params: Mapping[str, Any]) -> Collection[str]:
        return ("texts",) if params.get("ngrams", 1) > 1 or params.get("characters") else ()

    @property
    def levels_out_(self) -> IndexArray:
        added = len(self._ngrams.names) if self._ngrams else 0
        return np.pad(self._levels[self.columns_kept_], (0, added))

    def _columns_out(self) -> IndexArray | None:
        return None if self._ngrams else self.columns_kept_

    def _names_out(self, names: Names) -> Names:
        added = self._ngrams.names if self._ngrams else []
        return np.array([*names[self.columns_kept_], *added], dtype=object)

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        self.__dict__.pop("_ngrams", None)
        if not self.reads(vars(self)):
            return self._fit_counts(X, levels)
        sizes = map(self._value, ("ngrams", "characters", "min_rows", "max_words"))
        self._ngrams = NGrams(texts_of(X), *sizes, is_log=self._value("counts") == "log")
        words = self._fit_data.words
        self.columns_kept_ = np.arange(len(levels)) if words is None else np.flatnonzero(~words)
        return None

    def _fit_counts(self, X: Matrix, levels: IndexArray) -> None:
        words = levels == 0 if self._value("words") == "all" else self._fit_data.words
        if words is None:
            note(
                "tfidf changes nothing, since no feature is known to come from a `text` column. "
                "If the features are word counts already, give it `words: all`."
            )
            words = np.zeros(len(levels), dtype=bool)
        X = sparse.csr_matrix(X)
        rows_with = np.bincount(X.indices[X.data > 0], minlength=len(levels))
        _check_counts(X.data[words[X.indices]])
        common = np.flatnonzero(words & (rows_with >= self._value("min_rows")))
        common = common[np.argsort(-rows_with[common], kind="stable")][: self._value("max_words")]
        self.columns_kept_ = np.union1d(np.flatnonzero(~words), common)
        if not len(self.columns_kept_):
            raise DataError(
                f"tfidf leaves no features: no word is in {self.min_rows} training rows. "
                "Lower `min_rows`."
            )
        idf = 1 + np.log((1 + X.shape[0]) / (1 + rows_with))
        self.idf_ = np.where(words, idf, 0.0)[self.columns_kept_]

    def _transform(self, X: Matrix) -> Matrix:
        result = sparse.csr_matrix(take_columns(X, self.columns_kept_), copy=True)
        if self._ngrams:
            return beside(result, self._ngrams(texts_of(X)))
        weights = self.idf_[result.indices]
        # A missing count stays missing, and is left out of its row's length.
        counted = (weights > 0) & ~np.isnan(result.data)
        counts = result.data[counted]
        _check_counts(counts)
        if self._value("counts") == "log":
            counts = np.where(counts < 1, counts, 1 + np.log(counts))
        values = counts * weights[counted]
        rows = row_of_cells(result)[counted]
        result.data[counted] = values / np.sqrt(np.bincount(rows, values**2))[rows]
        return result if sparse.issparse(X) else result.toarray()


def _check_counts(counts: Matrix) -> None:
    if (counts < 0).any():
        raise DataError("tfidf needs word counts, but some are negative. Put it before any scaler.")
