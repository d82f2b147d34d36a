"""Selections on public data, against numbers from other programs."""

import csv
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from mlexp import MFSLM
from tests.methods.selectors.samples import selector

with (Path(__file__).parents[2] / "reference" / "selections.csv").open(newline="") as file:
    SELECTIONS = list(csv.DictReader(file))


def training_part(dataset):
    return dataset.X[dataset.split.train], dataset.Y[dataset.split.train], dataset.levels


@pytest.mark.parametrize("row", SELECTIONS, ids=lambda row: f"{row['dataset']}-{row['method']}")
def test_the_first_ten_features_match_the_reference(row, public):
    fitted = selector(row["method"], n_features=10).fit(*training_part(public(row["dataset"])))
    assert fitted.selected_.tolist() == [int(index) for index in row["first_ten"].split()]


def test_mfslm_weighs_the_emotions_labels_as_the_reference_does(public):
    weights = MFSLM().fit(*training_part(public("emotions"))).label_weights_
    assert_allclose(weights, [0.152557, 0.101799, 0.185112, 0.195112, 0.16513, 0.200289], atol=5e-7)


def test_mfslm_fills_its_pool_on_emotions_in_the_reference_order(public):
    data, order = training_part(public("emotions")), [46, 0, 2, 35, 66, 38, 4, 59]
    for size in range(1, len(order) + 1):
        assert set(MFSLM(n_features=size, pool=1).fit(*data).selected_) == set(order[:size])
