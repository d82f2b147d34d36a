"""The strongest classifier that needs no settings."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.core.prediction import Prediction
from mlexp.errors import ConfigError
from mlexp.methods.base import Classifier, Grade, TrainingData, texts_of
from mlexp.methods.classifiers.boost import Boost
from mlexp.methods.classifiers.extra_trees import ExtraTrees
from mlexp.methods.classifiers.kernel_ridge import KernelRidge
from mlexp.methods.classifiers.mlp import MLP
from mlexp.methods.families.blended import Blended, Losses
from mlexp.methods.families.elastic import Elastic
from mlexp.methods.inputs import take_columns
from mlexp.methods.numerics.columns import beside
from mlexp.methods.numerics.even_scale import EvenScale
from mlexp.methods.numerics.ngrams import NGrams
from mlexp.methods.numerics.sentence_vectors import SentenceVectors
from mlexp.methods.parameters import Either, Flag, Nothing, OneOf, Text, param
from mlexp.terminal import narrate

EFFORTS = ("quick", "normal", "thorough")
MOST_CHARACTERS = 30_000_000
"""Of text, for n-grams of characters. They take about 40 bytes for each."""
MOST_WEIGHTS = 2**25
FEW_LABELS, MOST_BOOSTED_LABELS, MOST_NETWORK_INPUTS, MANY_ROWS = 50, 200, 3000, 4000
TREES_LOSS = (0.97, 1.02, np.inf)
"""By effort: boosting is tried if extra trees' loss is below that share of the others' least."""


class Auto(Blended):
    """Encodes and scales any dataset, and is then an `ensemble` of members that suit it.

    Text becomes n-grams of words and characters. The members are kernel ridge regression, logistic
    regression and a network. A table also gets extra trees and, if those do about as well as the
    rest, boosting. Effort is counted in work, so no result depends on the machine's speed.
    """

    name = "auto"
    grade = Grade.DEFINED

    effort: str = param("normal", OneOf(*EFFORTS), "how many members, and how large")
    keep_rows: bool = param(False, Flag(), "exact kernels, whose model holds the training rows")
    embed: str | None = param(
        None, Either(Text(), Nothing()), "a model whose vectors join the n-grams", extra="embed"
    )

    @classmethod
    def reads(cls, params: Mapping[str, Any]) -> Collection[str]:
        return ("texts",)

    def _n_folds(self, n_rows: int) -> int:
        return 3 if self._value("effort") == "quick" or n_rows > MANY_ROWS else 5

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        data = self._data_of(X, Y, levels)
        self._plain = np.arange(len(levels))
        self._of_text: list[Any] = []
        if self.embed and data.texts is None:
            raise ConfigError(
                "auto: embed must be null without text. Give the dataset a `text` column."
            )
        if self.embed:
            self._of_text.append(SentenceVectors(self.embed, texts_of(X)))
        if data.texts is not None:
            narrate("  n-grams")
            size = sum(len(text) for row in data.texts.tolist() for text in row)
            most = max(5000, min(100_000, MOST_WEIGHTS // Y.shape[1]))
            characters = 5 * (size <= MOST_CHARACTERS)
            self._of_text.insert(0, NGrams(data.texts, 2, characters, 2, most, is_log=True))
            self._plain = self._plain if data.words is None else np.flatnonzero(~data.words)
        self._scale = None
        if len(self._plain):
            self._scale = EvenScale(take_columns(X, self._plain), levels[self._plain])
        rows = self._encoded(X)
        self._fit_members(data.with_features(rows, np.zeros(rows.shape[1], np.int64)))

    def _encoded(self, X: Matrix) -> Matrix:
        parts = [encode(texts_of(X)) for encode in self._of_text]
        parts += [self._scale(take_columns(X, self._plain))] if self._scale else []
        rows = parts[0]
        for part in parts[1:]:
            rows = beside(rows, part)
        return rows if rows.shape[1] else np.zeros((X.shape[0], 1))

    def _predict(self, X: Matrix) -> Prediction:
        return super()._predict(self._encoded(X))

    def _members(self, data: TrainingData, losses: Losses) -> Iterator[tuple[str, Classifier]]:
        effort, seeds = (
            EFFORTS.index(self._value("effort")),
            np.random.default_rng(self.random_state),
        )
        for title, member in self._candidates(data, effort, losses):
            yield title, member.set_params(scale=False, random_state=int(seeds.integers(2**31)))

    def _candidates(self, data: TrainingData, effort: int, losses: Losses) -> Iterator[Any]:
        (n_rows, n_labels), is_table = data.Y.shape, not sparse.issparse(data.X)
        count = min(
            (3072, 16384, 32768)[effort], max(512, MOST_WEIGHTS // 4 // n_labels), 64 * n_rows
        )
        kernel: dict[str, Any] = {"keep_rows": self._value("keep_rows"), "frequencies": count}
        if effort or not self._of_text:
            yield "Gaussian kernel", KernelRidge(**kernel)
        if effort > (not is_table) and (n_rows <= 8000 or effort > 1):
            yield "Laplacian kernel", KernelRidge(kernel="laplacian", **kernel)
        passes = 30 if effort > (n_rows > MANY_ROWS) else 12
        if is_table:
            yield "lasso", Elastic(cost=16, lasso=0.5)
        else:
            yield "lasso", Elastic(cost=32, lasso=0.7, presence=not self._of_text, passes=passes)
            if effort or self._of_text:
                yield "logistic", Elastic(cost=2 if self._of_text else 4)
        if effort > (data.X.shape[1] > MOST_NETWORK_INPUTS):
            yield "network", MLP()
        if effort > 1 and data.X.shape[1] <= MOST_NETWORK_INPUTS:
            yield "wide network", MLP(hidden=1024, input_dropout=0.4)
        if is_table or (effort > (n_rows > MANY_ROWS) and not self._of_text):
            yield "extra trees", ExtraTrees(n_trees=(50, 200, 500)[effort])
        has_numbers = self._scale is not None and self._scale.has_numbers
        least = min(loss for title, loss in losses.items() if title != "extra trees")
        # Among many sparse columns, extra trees say little of what boosting would do.
        suits_trees = not is_table or losses["extra trees"] <= TREES_LOSS[effort] * least
        is_worth_trying = (has_numbers and suits_trees) or (effort > 1 and n_labels <= FEW_LABELS)
        if n_labels <= MOST_BOOSTED_LABELS and is_worth_trying:
            size = (n_rows > 2000) + (n_rows > 20_000)
            trees = (50, 120, 300)[effort] * (1 + (size > 1))
            rate, leaves = (0.2, 0.1, 0.05)[effort], (8, 15, 31)[size]
            yield "boosting", Boost(n_trees=trees, rate=rate, leaves=leaves, max_features=0.5)
