"""`lift`, `mlsf` and `mlnb_ga` on grouped rows, and `lift` on many."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from mlexp import LIFT, MLNB, MLNBGA, MLSF, MlexpWarning
from mlexp.methods.classifiers import mlnb_ga
from mlexp.methods.numerics.row_sample import sample_rows
from tests.methods.samples import mixed

X, Y, _ = mixed(0, rows=60, labels=2)
GROUPS = np.arange(60) % 12


@pytest.mark.filterwarnings("ignore::mlexp.MlexpWarning")
@pytest.mark.parametrize(
    ("kind", "parameters"), [(MLSF, {}), (LIFT, {}), (LIFT, {"max_rows": 40})], ids=str
)
def test_the_base_gets_its_rows_groups(kind, parameters):
    seen = []

    class Spy(MLNB):
        def _fit(self, X, Y, levels):
            seen.append(self._fit_data.groups)
            super()._fit(X, Y, levels)

    kind(base=Spy(), **parameters).fit(X, Y, groups=GROUPS)
    assert_array_equal(seen, [GROUPS[sample_rows(60, parameters.get("max_rows"))]] * 2)


def test_mlnb_ga_keeps_groups_whole_in_its_folds(monkeypatch):
    folds, loss = [], mlnb_ga.InnerLoss
    monkeypatch.setattr(mlnb_ga, "InnerLoss", lambda *a: folds.extend(a[2]) or loss(*a))
    with pytest.warns(MlexpWarning, match="folds is 20, but whole groups give 12"):
        MLNBGA(folds=20, generations=1).fit(X, Y, groups=GROUPS)
    assert sorted(GROUPS[rows].tolist() for rows in folds) == [[group] * 5 for group in range(12)]


def test_mlnb_ga_cannot_search_within_one_group():
    with pytest.warns(MlexpWarning, match="one group"):
        assert MLNBGA().fit(X, Y, groups=0 * GROUPS).mask_.all()


def test_lift_learns_from_a_sample_beyond_max_rows():
    rows = sample_rows(60, 40)
    with pytest.warns(MlexpWarning, match="sample of 40 training rows"):
        found = LIFT(max_rows=40).fit(X, Y).predict_proba(X)
    assert_array_equal(found, LIFT().fit(X[rows], Y[rows]).predict_proba(X))


@pytest.mark.parametrize("rows", [X, sparse.random(60, 40, 0.1, random_state=0)])
def test_lift_scores_the_same_in_blocks(rows, monkeypatch):
    model = LIFT(base=MLNB()).fit(rows, Y)
    whole = model.predict_proba(rows)
    monkeypatch.setattr("mlexp.methods.numerics.design.BLOCK_CELLS", 30)
    assert_array_equal(model.predict_proba(rows), whole)
