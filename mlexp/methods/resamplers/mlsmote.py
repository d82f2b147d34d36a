"""MLSMOTE: synthetic rows between the rows of each minority label."""

import numpy as np
from scipy import sparse

from mlexp.core.arrays import IndexArray, Matrix, stack
from mlexp.core.citation import Citation
from mlexp.core.labels import imbalance_ratios, label_counts, mean_ir
from mlexp.methods.base import Grade, TrainingData
from mlexp.methods.inputs import take_columns, to_dense
from mlexp.methods.numerics.neighbours import Neighbours
from mlexp.methods.numerics.new_rows import UnitRanges, between
from mlexp.methods.parameters import OneOf, Whole, param, seed_param
from mlexp.methods.resampler import Resampled, Resampler


class MLSMOTE(Resampler):
    """Multi-label synthetic minority oversampling.

    For each minority label in turn, each of its rows makes a new one towards one of its neighbours
    among them. The row and all those neighbours vote on its categories and labels. As in Mulan,
    rows made for earlier labels take part, so it can leave the labels less balanced.
    """

    name = "mlsmote"
    grade = Grade.VERIFIED
    citation = Citation(
        ("Charte, Francisco", "Rivera, Antonio J.", "del Jesus, María J.", "Herrera, Francisco"),
        2015,
        "MLSMOTE: Approaching imbalanced multilabel learning through synthetic instance generation",
        journal="Knowledge-Based Systems",
    )

    k: int = param(5, Whole(1), "number of neighbours; any that tie with the last also count")
    ties: str = param(
        "present", OneOf("present", "absent"), "a label with half the votes; mldr says absent"
    )
    random_state: int | None = seed_param()

    def _resample(self, data: TrainingData) -> Resampled:
        rng, counts = np.random.default_rng(self._value("random_state")), label_counts(data.Y)
        parts = [Resampled(data.X, data.Y, np.arange(len(data.Y)))]
        for label in np.flatnonzero(imbalance_ratios(counts) >= mean_ir(counts)):
            bags = ([cells[part.Y[:, label] == 1] for cells in part] for part in parts)
            X, Y, sources = map(stack, zip(*bags, strict=True))
            if len(Y) < 2:
                continue
            near = self._neighbours(UnitRanges(X, data.levels)(X))
            others = near.indices[near.indptr[:-1] + rng.integers(np.diff(near.indptr))]
            voters = near + sparse.identity(len(Y))
            new = _with_modes(between(X, X[others], data.levels, rng), X, voters, data.levels)
            lead = 2 * (voters @ Y) - np.diff(voters.indptr)[:, None]
            is_present = lead >= 0 if self._value("ties") == "present" else lead > 0
            parts.append(Resampled(new, is_present.astype(np.int8), sources))
        return Resampled._make(map(stack, zip(*parts, strict=True)))

    def _neighbours(self, points: Matrix) -> Matrix:
        """Rows by rows. A row is not its own."""
        search, n_rows = Neighbours(points), points.shape[0]
        k = min(self._value("k") + 1, n_rows)
        found = search.search(points, min(k + 1, n_rows))
        rows, blocks = zip(*search.with_ties(points, found, k), strict=True)
        near = sparse.vstack(blocks, "csr")[np.argsort(np.concatenate(rows))]
        return (near > sparse.identity(n_rows)).astype(np.float64).sorted_indices()


def _with_modes(new: Matrix, X: Matrix, voters: Matrix, levels: IndexArray) -> Matrix:
    """With each category the commonest among the voters, the first on a tie."""
    if not len(nominal := np.flatnonzero(levels)):
        return new
    codes, cells = to_dense(take_columns(X, nominal)), to_dense(new)
    most = np.zeros(codes.shape)
    for code in np.unique(codes[~np.isnan(codes)]):
        votes = voters @ (codes == code)
        cells[:, nominal] = np.where(votes > most, code, cells[:, nominal])
        most = np.maximum(most, votes)
    return sparse.csr_matrix(cells) if sparse.issparse(new) else cells
