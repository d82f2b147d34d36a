"""A stored trial is reused only if nothing that could move its numbers has changed."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from mlexp.config import load_config, prepare
from mlexp.core.dataset import ROWS_PER_DIGEST_BLOCK, Dataset, Split
from mlexp.engine.plan import Plan

ROWS = np.arange(ROWS_PER_DIGEST_BLOCK + 6)
DATA = Dataset(
    "d",
    np.column_stack([ROWS % 2, ROWS % 5]).astype(float),
    np.column_stack([ROWS % 3 > 0, ROWS % 3 < 2]).astype(np.int8),
    ["a", "b"],
    ["y", "z"],
    [(), ()],
    Split("given", ROWS[:-3], ROWS[-3:]),
)

pytestmark = pytest.mark.filterwarnings("ignore::mlexp.MlexpWarning")


def keys(dataset=DATA, **config):
    config = {"datasets": [dataset], "methods": ["prior"], "protocol": "given", **config}
    return set(Plan(*prepare(load_config(config))).trials)


def with_cell(array, at, value):
    changed = array.copy()
    changed[at] = value
    return changed


def test_every_change_to_the_data_gives_another_key():
    changes = [
        {},
        *({"X": with_cell(DATA.X, (r, 0), v)} for r in (0, -2) for v in (1e-300, np.nan)),
        {"X": DATA.X[:, ::-1]},
        *({"Y": with_cell(DATA.Y, (row, 0), 1)} for row in (0, -1)),
        {"categories": [("no", "yes"), ()]},
        {"split": Split("given", ROWS[3:], ROWS[:3])},
        {"split": Split("given", ROWS[:-4], ROWS[-4:])},
        *({"groups": groups} for groups in (ROWS, np.maximum(ROWS - 1, 0))),
        *({"known": with_cell(np.ones_like(DATA.Y, bool), (r, 0), False)} for r in (0, 3)),
        *({"words": np.arange(2) == column} for column in (0, 1)),
    ]
    found = [keys(replace(DATA, **change)).pop() for change in changes]
    assert [found.index(key) for key in found] == list(range(len(changes)))


def test_names_and_storage_leave_the_key_alone():
    renamed = replace(DATA, name="e", feature_names=["c", "d"], label_names=["v", "w"])
    assert keys(replace(renamed, X=sparse.csr_matrix(DATA.X))) == keys()


def test_every_kind_and_level_of_damage_gives_another_key():
    rates = [0.3, 0.301]
    damages = [{"missing": rates}, {"missing": {"rate": rates, "of": "entries"}}, {"noise": rates}]
    found = [keys(protocol={"given": True, **damage}) for damage in damages]
    assert len(keys().union(*found)) == 1 + len(damages) * len(rates)
