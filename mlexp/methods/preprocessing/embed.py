"""Pretrained sentence embeddings."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.methods.base import Grade, Transformer, texts_of
from mlexp.methods.inputs import take_columns, to_dense
from mlexp.methods.numerics.columns import beside
from mlexp.methods.numerics.sentence_vectors import MOST_TOKENS, SentenceVectors
from mlexp.methods.parameters import Text, param


class Embed(Transformer):
    """Puts a pretrained model's vector for each text column in place of its word counts.

    The other features stay, and come first. Each text is embedded once, and cached on disk. A
    trial's key and a saved model record the hash of the weights.
    """

    name = "embed"
    role = "preprocessing"
    grade = Grade.DEFINED
    uses_labels = False
    needs_extra = "embed"
    choices = (f"A vector is the mean over the first {MOST_TOKENS} tokens, scaled to length 1.",)

    model: str = param("", Text(), "a name on the Hugging Face hub, or a folder, with ONNX weights")

    @classmethod
    def reads(cls, params: Mapping[str, Any]) -> Collection[str]:
        return ("texts",)

    @property
    def levels_out_(self) -> IndexArray:
        return np.pad(self._levels[self._plain], (0, self._width))

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        words = self._fit_data.words
        self._plain = np.arange(len(levels)) if words is None else np.flatnonzero(~words)
        self._vectors = SentenceVectors(self.model, texts_of(X))
        self._width = self._vectors(texts_of(X)[:1]).shape[1]

    def _transform(self, X: Matrix) -> Matrix:
        rows = take_columns(X, self._plain)
        return beside(
            to_dense(rows) if rows.shape[1] <= self._width else rows, self._vectors(texts_of(X))
        )

    def _columns_out(self) -> None:
        return None
