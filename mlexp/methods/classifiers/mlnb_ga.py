"""MLNB in full: PCA, a genetic search over its components, then naive Bayes."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.special import expit

from mlexp.core.arrays import BoolArray, FloatArray, IndexArray, LabelArray, Matrix
from mlexp.core.prediction import thresholded
from mlexp.errors import note
from mlexp.kernels.pairs import count_misordered_pairs
from mlexp.methods.base import Classifier, Grade
from mlexp.methods.classifiers.mlnb import MLNB, Gaussians
from mlexp.methods.numerics.design import blocks
from mlexp.methods.numerics.holdout import even_folds
from mlexp.methods.parameters import Number, Size, Whole, count_of, param, seed_param
from mlexp.methods.projections.pca import PCA
from mlexp.methods.ties import TIE, best_first

MOST_KEPT_CELLS = 2**26
"""How much evidence is kept between generations: 512 MB. The rest is computed again."""
CHANCE = Number(least=0, most=1)


class MLNBGA(Classifier):
    """Multi-label naive Bayes in full: PCA, a genetic search over its components, then `mlnb`.

    The search minimises the mean of Hamming loss and ranking loss over inner folds of the
    training rows, which keep groups whole. After `fit`, `mask_` marks the components in use, and
    `losses_` holds the best loss at the start and after each generation.
    """

    name = "mlnb_ga"
    grade = Grade.DEFINED
    citation = MLNB.citation
    choices = (
        "The first masks are random, with each component in or out at even odds.",
        "A parent is drawn with a weight of 1 / sqrt(its rank).",
        "Each child comes from crossover or from mutation, never both; an empty mask gets one "
        "random component.",
        "In the search's ranking loss a tied pair is wrong, and rows with no labels or all of "
        "them are left out.",
        "PCA is fitted once, on all training rows, before they are split into inner folds.",
    )
    data_concerns = frozenset({"scale"})

    n_components: int | float | str = param(
        "30%", Size(), "how many principal components to search, or their share of the features"
    )
    smoothing: float = param(1.0, Number(least=0), "added to each side's count for the prior")
    folds: int = param(10, Whole(2), "inner folds")
    population: int = param(20, Whole(2), "masks in each generation")
    elites: int = param(2, Whole(1), "best masks that survive unchanged")
    crossover: float = param(0.8, CHANCE, "the share of children made by uniform crossover")
    mutation: float = param(0.01, CHANCE, "the chance that a bit flips in the other children")
    generations: int = param(100, Whole(0), "the most generations")
    patience: int = param(50, Whole(), "stop after this many generations with no gain")
    random_state: int | None = seed_param()

    @property
    def objective_(self) -> FloatArray:
        """`losses_`, by the name that every iterative method has."""
        return self.losses_

    def _fit(self, X: Matrix, Y: LabelArray, levels: IndexArray) -> None:
        rng = np.random.default_rng(self._value("random_state"))
        smoothing, n_folds = self._value("smoothing"), self._value("folds")
        self.pca_ = PCA(n_components=count_of(self.n_components, X.shape[1]))
        Z = self.pca_.fit_transform(X, nominal=levels)
        if n_folds > len(Y):
            note(f"mlnb_ga: folds is {n_folds}, but the training rows allow only {len(Y)}.")
        self.mask_: BoolArray = np.ones(Z.shape[1], dtype=bool)
        self.losses_ = np.empty(0)
        if Z.shape[1] > 1:
            folds = even_folds(self._data_of(X, Y, levels), n_folds, rng)
            if len(folds) == 1:
                note("mlnb_ga: one group leaves no inner folds, so every component is used.")
            else:
                if len(folds) < min(n_folds, len(Y)):
                    note(f"mlnb_ga: folds is {n_folds}, but whole groups give {len(folds)}.")
                self._search(InnerLoss(Z, Y, folds, smoothing), rng)
        self._model = Gaussians(Z[:, self.mask_], Y, smoothing)
        self._model.note_lost_features(self.name)

    def _scores(self, X: Matrix) -> FloatArray:
        return self._model.scores(self.pca_.transform(X)[:, self.mask_])

    def _search(self, loss: Callable[[BoolArray], FloatArray], rng: np.random.Generator) -> None:
        masks = _not_empty(rng.random((self._value("population"), len(self.mask_))) < 0.5, rng)
        best: list[float] = []
        patience = self._value("patience")
        while True:
            losses = loss(masks)
            masks = masks[best_first(-losses)]
            best.append(losses.min())
            stalled = len(best) > patience and best[-1] > best[-1 - patience] - TIE
            if stalled or len(best) > self._value("generations"):
                break
            masks = self._breed(masks, rng)
        self.mask_, self.losses_ = masks[0], np.array(best)

    def _breed(self, ranked: BoolArray, rng: np.random.Generator) -> BoolArray:
        n_elites = self._value("elites")
        if n_elites >= len(ranked):
            n_elites = len(ranked) - 1
            note(f"mlnb_ga: elites is lowered to {n_elites}, to leave room for a child.")
        n_children = len(ranked) - n_elites
        weights = 1 / np.sqrt(np.arange(1, len(ranked) + 1))
        first, second = rng.choice(ranked, (2, n_children), p=weights / weights.sum())
        crossed = np.where(rng.random(first.shape) < 0.5, first, second)
        mutated = first ^ (rng.random(first.shape) < self._value("mutation"))
        n_crossed = round(self._value("crossover") * n_children)
        children = _not_empty(np.vstack([crossed[:n_crossed], mutated[n_crossed:]]), rng)
        return np.vstack([ranked[:n_elites], children])


class InnerLoss:
    """(Hamming loss + ranking loss) / 2 of masks over Z's columns, averaged over the folds.

    The columns are independent, so a mask's log-odds are a sum of evidence that all masks share.
    """

    def __init__(
        self, Z: FloatArray, Y: LabelArray, folds: Sequence[IndexArray], smoothing: float
    ) -> None:
        self._Z, self._Y, self._folds = Z, Y, folds
        self._models = [
            Gaussians(np.delete(Z, rows, axis=0), np.delete(Y, rows, axis=0), smoothing)
            for rows in folds
        ]
        self._kept: dict[tuple[int, int], FloatArray] = {}
        self._room = MOST_KEPT_CELLS
        self._known: dict[bytes, float] = {}

    def __call__(self, masks: BoolArray) -> FloatArray:
        new = {mask.tobytes(): mask for mask in masks if mask.tobytes() not in self._known}
        if new:
            weights = np.array(list(new.values()), dtype=np.float64)
            losses = [self._fold_losses(fold, weights) for fold in range(len(self._folds))]
            self._known.update(zip(new, np.mean(losses, axis=0), strict=True))
        return np.array([self._known[mask.tobytes()] for mask in masks])

    def _fold_losses(self, fold: int, weights: FloatArray) -> FloatArray:
        truth = self._Y[self._folds[fold]]
        relevant = truth.sum(axis=1)
        pairs = relevant * (truth.shape[1] - relevant)
        wrong, misordered = np.zeros(len(weights)), np.zeros(len(weights))
        for block, evidence in self._evidence(fold):
            sums = (weights @ evidence).reshape(len(weights), -1, truth.shape[1])
            scores = expit(sums + self._models[fold].prior_log_odds)
            wrong += (thresholded(scores).decisions != truth[block]).sum(axis=(1, 2))
            misordered += count_misordered_pairs(scores, truth[block]) @ (
                1 / np.maximum(pairs[block], 1)
            )
        return (wrong / truth.size + misordered / max(int((pairs > 0).sum()), 1)) / 2

    def _evidence(self, fold: int) -> Iterator[tuple[slice, FloatArray]]:
        """Blocks of the fold's rows, each with its evidence: columns by (rows x labels)."""
        rows = self._folds[fold]
        for block in blocks(len(rows), self._Z.shape[1] * self._Y.shape[1]):
            evidence = self._kept.get((fold, block.start))
            if evidence is None:
                evidence = self._models[fold].evidence_by_feature(self._Z[rows[block]])
                evidence = evidence.reshape(len(evidence), -1)
                if evidence.size <= self._room:
                    self._kept[fold, block.start] = evidence
                    self._room -= evidence.size
            yield block, evidence


def _not_empty(masks: BoolArray, rng: np.random.Generator) -> BoolArray:
    empty = np.flatnonzero(~masks.any(axis=1))
    masks[empty, rng.integers(masks.shape[1], size=len(empty))] = True
    return masks
