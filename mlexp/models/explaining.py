"""Which columns and words are behind a model's scores.

A value's effect is how much the log odds, or the raw score, fall when it is taken away: a word is
deleted, and any other value gives way to its column's usual ones. For a linear model that is the
weight times the value's distance from the mean, exactly.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple, cast

import numpy as np
from scipy import sparse

from mlexp.core.arrays import FloatArray, IndexArray, Matrix
from mlexp.core.prediction import Prediction
from mlexp.core.words import tokens_in, without_token, words_in
from mlexp.errors import DataError
from mlexp.methods.inputs import as_matrix, to_dense
from mlexp.methods.numerics.blending import log_odds
from mlexp.methods.numerics.columns import FEWEST_WORDS, MOST_WORD_SHARE
from mlexp.models.batches import Batch, batches, joined
from mlexp.models.card import Card
from mlexp.models.fitted import Fitted

MOST_ROWS, FEWEST_ROWS, MOST_CHANGES, CHANGES_AT_ONCE = 20_000, 20, 40_000, 2000
STRATA, MOST_CATEGORIES, MOST_LABELS = 6, 24, 50

Explanation = dict[str, list[dict[str, Any]]]
"""By label, the `feature`s that matter most, each with its `effect`."""


class _Change(NamedTuple):
    row: int
    name: str
    weight: float
    cells: dict[int, float]
    text: tuple[str, str] | None = None


def explain(
    card: Card, fitted: Fitted, data: Any, row: str | None = None, count: int = 10
) -> Explanation:
    """For one row, the effects behind its labels, or else behind its best one.

    For all rows, `effect` is the root mean square, with the sign of a word or of a higher number.
    """
    batch, at = _read(card, data, row)
    explainer = _Explainer(card, fitted, batch, at)
    if at is not None:
        effects = {name: found[at] for name, found in explainer.effects([at]).items()}
        prediction = explainer.predicted(batch.X[[at]], batch.texts, [at])
        order = np.argsort(-prediction.scores[0], kind="stable")
        labels = order[prediction.decisions[0, order]].tolist() or order[:1].tolist()
    else:
        effects, labels = explainer.overall(), list(range(len(explainer.labels)))
    names = card.labels
    return {
        names[explainer.labels[label]]: [
            {"feature": name, "effect": float(effects[name][label])}
            for name in sorted(effects, key=lambda name: -abs(effects[name][label]))[:count]
            if abs(effects[name][label]) > 1e-9
        ]
        for label in labels
    }


def _read(card: Card, data: Any, row: str | None) -> tuple[Batch, int | None]:
    """The first rows, and the place among them of the one with that id or number."""
    kept: list[Batch] = []
    n_read, at = 0, None
    for batch in batches(card, data, with_labels=False):
        names = batch.ids or [str(n_read + n + 1) for n in range(batch.X.shape[0])]
        is_here = at is None and row in names
        if is_here:
            at = sum(part.X.shape[0] for part in kept) + names.index(str(row))
        if is_here or n_read < MOST_ROWS:
            kept.append(batch)
        if (n_read := n_read + len(names)) >= MOST_ROWS and (row is None or at is not None):
            break
    if row is not None and at is None:
        raise DataError(
            f"{data}: has no row {row!r}. Give its id or, without ids, its number from 1."
        )
    return joined(kept), at


def _explained(card: Card, fitted: Fitted, batch: Batch, at: int | None) -> IndexArray:
    """All the labels or, of very many, those that score highest on these rows."""
    if fitted.top_k is None:
        return np.arange(len(card.labels))
    rows = slice(CHANGES_AT_ONCE) if at is None else [at]
    texts = None if batch.texts is None else batch.texts[rows]
    totals = np.asarray(fitted.predict(batch.X[rows], texts).probabilities.sum(axis=0)).ravel()
    return np.sort(np.argsort(-totals, kind="stable")[:MOST_LABELS])


class _Explainer:
    def __init__(self, card: Card, fitted: Fitted, batch: Batch, at: int | None) -> None:
        self._card, self._fitted = card, fitted
        self.labels = _explained(card, fitted, batch, at)
        self._X, self._texts = sparse.csr_matrix(batch.X), cast(Any, batch.texts)
        schema = card.schema
        self._names, self._categories = schema["features"], schema["categories"]
        words = ((column, word) for column, words in schema["text"].items() for word in words)
        self._word_at = {word: at for at, word in enumerate(words, len(self._names))}
        # A few rows do not show what is usual, but the model's check rows do.
        usual = self._X if self._X.shape[0] >= FEWEST_ROWS else fitted.probe
        usual = sparse.csc_matrix(usual)[:, : len(self._names)]
        is_rare = usual.getnnz(axis=0) < MOST_WORD_SHARE * usual.shape[0]
        is_rare &= is_rare.sum() >= FEWEST_WORDS
        self._usual = {
            j: _usual_values(to_dense(usual[:, [j]]).ravel(), bool(self._categories[j]))
            for j in np.flatnonzero(~is_rare).tolist()
        }

    def overall(self) -> dict[str, FloatArray]:
        order = np.random.default_rng(0).permutation(self._X.shape[0]).tolist()
        rows, n_changes = list[int](), 0
        while order and (n_changes < MOST_CHANGES or len(rows) < FEWEST_ROWS):
            rows.append(order.pop())
            n_changes += sum(1 for _ in self._changes(rows[-1]))
        numbers = {self._names[j]: j for j in self._usual if not self._categories[j]}
        sizes = {}
        for name, found in self.effects(rows).items():
            effects, leaning = np.array(list(found.values())), np.ones(len(found))
            if name in numbers:
                values = to_dense(self._X[list(found), numbers[name]]).ravel()
                leaning = np.nan_to_num(values - np.nan_to_num(values).mean())
            signs = np.where(leaning @ effects < 0, -1, 1)
            sizes[name] = signs * np.sqrt((effects**2).sum(axis=0) / len(rows))
        return sizes

    def effects(self, rows: list[int]) -> dict[str, dict[int, FloatArray]]:
        """By feature and row, the effect on each label."""
        whole = dict(
            zip(rows, log_odds(self.predicted(self._X[rows], self._texts, rows)), strict=True)
        )
        effects: dict[str, dict[int, Any]] = defaultdict(lambda: defaultdict(float))
        changes = (change for row in rows for change in self._changes(row))
        while some := list(islice(changes, CHANGES_AT_ONCE)):
            sources = [change.row for change in some]
            X = self._X[sources].tolil()
            texts = None if self._texts is None else self._texts[sources]
            for at, change in enumerate(some):
                for column, value in change.cells.items():
                    X[at, column] = value
                if change.text and texts is not None:
                    texts[change.text[0]][at] = change.text[1]
            for change, odds in zip(some, log_odds(self.predicted(X, texts)), strict=True):
                effects[change.name][change.row] += change.weight * (whole[change.row] - odds)
        return effects

    def predicted(self, X: Matrix, texts: Any, rows: list[int] | None = None) -> Any:
        texts = texts if texts is None or rows is None else texts[rows]
        X = X if sparse.issparse(self._fitted.probe) else to_dense(X)
        prediction = self._fitted.predict(as_matrix(X), texts)
        if self._fitted.top_k is None:
            return prediction
        scores, decisions = (to_dense(cells[:, self.labels]) for cells in prediction[:2])
        return Prediction(scores, decisions, prediction.midpoint)

    def _changes(self, row: int) -> Iterator[_Change]:
        stored = slice(*self._X.indptr[row : row + 2])
        cells = dict(zip(self._X.indices[stored].tolist(), self._X.data[stored], strict=True))
        for j in sorted({*self._usual, *(j for j in cells if j < len(self._names))}):
            name, value = self._names[j], cells.get(j, 0)
            if self._categories[j]:
                name += f"={'?' if np.isnan(value) else self._categories[j][int(value)]}"
            for other, weight in self._usual.get(j, [(0, 1)]):
                yield _Change(row, name, weight, {j: other})
        for column in self._card.schema["text"] if self._texts is not None else ():
            text = self._texts[column][row]
            for token in dict.fromkeys(tokens_in(text)):
                rest = without_token(text, token)
                gone = set(words_in(text)) - set(words_in(rest))
                counts = {
                    self._word_at[column, w]: 0.0 for w in gone if (column, w) in self._word_at
                }
                yield _Change(row, f"{column}:{token}", 1, counts, (column, rest))


def _usual_values(values: FloatArray, is_nominal: bool) -> list[tuple[float, float]]:
    """A few values with their shares. Those of numbers have the column's mean."""
    values = np.sort(values[~np.isnan(values)])
    distinct, counts = np.unique(values, return_counts=True)
    if not is_nominal and len(distinct) > STRATA:
        return [(part.mean(), len(part) / len(values)) for part in np.array_split(values, STRATA)]
    common = np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]
    return list(zip(distinct[common], counts[common] / max(1, counts[common].sum()), strict=True))
