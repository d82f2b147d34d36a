"""Which trials are fitted together."""

import pytest

from mlexp.config import prepare
from mlexp.engine.plan import Plan


@pytest.mark.parametrize(
    ("methods", "sizes"),
    [
        ("{A: [minmax, mlknn], B: [minmax, mlnb], C: [minmax, standardize, br]}", [1, 1, 1]),
        ("{A: [minmax, {use: mlknn, k: [3, 5]}], B: [standardize, mlknn]}", [1, 2]),
        ("{A: [minmax, {use: scls, n_features: 2}, mlknn], B: [minmax, scls, br]}", [2]),
        ("{A: [pca, mlknn], B: [pca, mlnb]}", [2]),
    ],
)
def test_jobs_split_at_the_first_costly_step(load, methods, sizes):
    plan = Plan(*prepare(load(f"protocol: {{ratios: 0.5}}\nmethods: {methods}")))
    assert sorted(len(job.trials) for job in plan.jobs(plan.trials.values())) == sizes
