"""Groups and unknown labels, as they pass through the families to their base models."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlexp import BR, C45, DBR, FLBR, MlexpWarning, MLkNN, PruDent
from mlexp.methods.base import Classifier
from tests.methods.samples import mixed

X, Y, LEVELS = mixed(0, rows=120)
GROUPS = np.random.default_rng(0).integers(15, size=120)
GROUP_AS_FEATURE = GROUPS[:, None].astype(float)


class Witness(Classifier):
    """Reads each row's group from its first feature, and fails if the facts disagree."""

    fits, shared = [], []

    def _fit(self, X, Y, levels):
        told, true = self._fit_data.groups, X[:, 0]
        assert_array_equal(told[:, None] == told, true[:, None] == true)
        self.seen_, self.n_rows_ = set(true), len(Y)
        self.fits.append(len(Y))

    def _scores(self, X):
        if self.n_rows_ < len(GROUPS):
            self.shared.append(self.seen_ & set(X[:, 0]))
        return np.ones((len(X), self._n_labels))


@pytest.fixture
def witness():
    Witness.fits.clear()
    Witness.shared.clear()
    return Witness()


@pytest.mark.parametrize("family", [BR, DBR, PruDent])
def test_a_base_is_told_the_groups_of_its_rows(family, witness):
    known = np.random.default_rng(1).random(Y.shape) < 0.8
    family(base=witness).fit(GROUP_AS_FEATURE, Y, groups=GROUPS, known=known)
    assert len(witness.fits) >= 4


def test_flbr_holds_out_whole_groups(witness):
    FLBR(base=witness, threshold=0, stack_on="predictions").fit(GROUP_AS_FEATURE, Y, groups=GROUPS)
    assert witness.shared == [set()] * (4 + 3 * 4)


def test_flbr_on_one_group_uses_no_partners_and_says_so():
    with pytest.warns(MlexpWarning, match="one group"):
        model = FLBR(stack_on="predictions").fit(X, Y, LEVELS, groups=np.zeros(120))
    assert not any(map(len, model.partners_))


@pytest.mark.parametrize("base", [C45(), MLkNN(k=3)])
def test_br_leaves_out_the_rows_in_which_a_label_is_unknown(base):
    known = np.random.default_rng(2).random(Y.shape) < [0.6, 0.3, 1, 0]
    scores = BR(base=base).fit(X, Y, LEVELS, known=known).predict_proba(X)
    for label, rows in enumerate(known.T[:3]):
        alone = base.fit(X[rows], Y[rows, label], LEVELS).predict_proba(X)
        assert_array_equal(scores[:, [label]], alone)
    assert not scores[:, 3].any()
