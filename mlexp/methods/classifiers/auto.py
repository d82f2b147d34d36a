"""The strongest classifier that needs no settings."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np
from scipy import sparse

from mlexp.core.arrays import IndexArray, LabelArray, Matrix
from mlexp.core.labels import TOP_K, as_sparse, suits_label_tree
from mlexp.core.prediction import Prediction
from mlexp.errors import ConfigError
from mlexp.methods.base import Classifier, Grade, TrainingData, texts_of
from mlexp.methods.base.unknown_labels import with_labels_drawn
from mlexp.methods.classifiers.boost import Boost
from mlexp.methods.classifiers.extra_trees import ExtraTrees
from mlexp.methods.classifiers.kernel_ridge import KernelRidge
from mlexp.methods.classifiers.label_tree import LabelTree
from mlexp.methods.classifiers.mlp import MLP
from mlexp.methods.families.best_scores import BestScores
from mlexp.methods.families.blended import ENOUGH_ROWS, Blended, Losses
from mlexp.methods.families.elastic import Elastic
from mlexp.methods.families.held_out import refit
from mlexp.methods.inputs import take_columns
from mlexp.methods.numerics.columns import beside
from mlexp.methods.numerics.even_scale import EvenScale
from mlexp.methods.numerics.holdout import even_folds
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
    rest, boosting. Very many labels get a calibrated `label_tree` instead. Effort is counted in
    work, so no result depends on the machine's speed.
    """

    name = "auto"
    grade = Grade.DEFINED
    version = 2
    takes_sparse_labels = True
    _best = cast(Any, None)

    effort: str = param("normal", OneOf(*EFFORTS), "how many members, and how large")
    keep_rows: bool = param(False, Flag(), "exact kernels, whose model holds the training rows")
    embed: str | None = param(
        None, Either(Text(), Nothing()), "a model whose vectors join the n-grams", extra="embed"
    )

    @classmethod
    def reads(cls, params: Mapping[str, Any]) -> Collection[str]:
        return "texts", "parents"

    def _n_folds(self, n_rows: int) -> int:
        return 3 if self._value("effort") == "quick" or n_rows > MANY_ROWS else 5

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        data = self._data_of(X, Y, levels)
        self._plain, self._best, is_wide = np.arange(len(levels)), None, suits_label_tree(X, Y)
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
            most = 500_000 if is_wide else max(5000, min(100_000, MOST_WEIGHTS // Y.shape[1]))
            characters = 5 * (size <= MOST_CHARACTERS and not is_wide)
            self._of_text.insert(0, NGrams(data.texts, 2, characters, 2, most, is_log=True))
            self._plain = self._plain if data.words is None else np.flatnonzero(~data.words)
        self._scale = None
        if len(self._plain):
            self._scale = EvenScale(take_columns(X, self._plain), levels[self._plain])
        rows = self._encoded(X)
        data = data.with_features(rows, np.zeros(rows.shape[1], np.int64))
        (self._fit_tree if is_wide else self._fit_members)(data)

    def _fit_tree(self, data: TrainingData) -> None:
        self._top_k = self._top_k_for(data.Y)
        Y = as_sparse(with_labels_drawn(data).Y)
        data = replace(data.without("labels"), Y=Y, top_k=self._top_k or TOP_K)
        trees = (1, 3, 6)[EFFORTS.index(self._value("effort"))]
        tree = LabelTree(trees=trees, scale=False, random_state=self.random_state)
        n_folds = max(10, Y.shape[0] // ENOUGH_ROWS)
        rows = even_folds(data, n_folds, np.random.default_rng(self.random_state))[0]
        rest = np.setdiff1d(np.arange(Y.shape[0]), rows)
        narrate("  label trees, for calibration")
        scores = refit(tree, data, rest if len(rest) else rows, rows).scores
        self._best = BestScores(scores, Y[rows], self._value("measure"), self._value("precision"))
        narrate("  label trees")
        self.members_, self.thresholds_ = {"0": tree._fit_on(data)}, np.array([self._best.cut])

    def _encoded(self, X: Matrix) -> Matrix:
        parts = [encode(texts_of(X)) for encode in self._of_text]
        parts += [self._scale(take_columns(X, self._plain))] if self._scale else []
        rows = parts[0]
        for part in parts[1:]:
            rows = beside(rows, part)
        return rows if rows.shape[1] else np.zeros((X.shape[0], 1))

    def _predict(self, X: Matrix) -> Prediction:
        if self._best is None:
            return super()._predict(self._encoded(X))
        scores = self._best(self.members_["0"]._scores(self._encoded(X)))
        scores = scores if self._top_k else scores.toarray()
        return Prediction(scores, scores >= self._best.cut)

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
        is_thorough = effort == 2

        def affords(is_costly: bool) -> bool:
            """Never when quick, and always when thorough."""
            return is_thorough or (effort == 1 and not is_costly)

        if effort or not self._of_text:
            yield "Gaussian kernel", KernelRidge(**kernel)
        if affords(not is_table or n_rows > 8000):
            yield "Laplacian kernel", KernelRidge(kernel="laplacian", **kernel)
        passes = 30 if affords(n_rows > MANY_ROWS) else 12
        if is_table:
            yield "lasso", Elastic(cost=16, lasso=0.5)
        else:
            yield "lasso", Elastic(cost=32, lasso=0.7, presence=not self._of_text, passes=passes)
            if effort or self._of_text:
                yield "logistic", Elastic(cost=2 if self._of_text else 4)
        if affords(data.X.shape[1] > MOST_NETWORK_INPUTS):
            yield "network", MLP()
        if is_thorough and data.X.shape[1] <= MOST_NETWORK_INPUTS:
            yield "wide network", MLP(hidden=1024, input_dropout=0.4)
        if is_table or (affords(n_rows > MANY_ROWS) and not self._of_text):
            yield "extra trees", ExtraTrees(n_trees=(50, 200, 500)[effort])
        has_numbers = self._scale is not None and self._scale.has_numbers
        least = min(loss for title, loss in losses.items() if title != "extra trees")
        # Among many sparse columns, extra trees say little of what boosting would do.
        suits_trees = not is_table or losses["extra trees"] <= TREES_LOSS[effort] * least
        is_worth_trying = (has_numbers and suits_trees) or (is_thorough and n_labels <= FEW_LABELS)
        if n_labels <= MOST_BOOSTED_LABELS and is_worth_trying:
            size = (n_rows > 2000) + (n_rows > 20_000)
            trees = (50, 120, 300)[effort] * (1 + (size > 1))
            rate, leaves = (0.2, 0.1, 0.05)[effort], (8, 15, 31)[size]
            yield "boosting", Boost(n_trees=trees, rate=rate, leaves=leaves, max_features=0.5)
