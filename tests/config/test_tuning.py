"""`search`, and tuning on a hold-out."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import mlexp
from mlexp.cli import main
from mlexp.config import load_config, prepare
from mlexp.core.experiment import Tune
from mlexp.errors import ConfigError
from mlexp.splits import inner_splits


def drawn(count, seed=0, **sweep):
    method = {
        "use": "boost",
        "search": count,
        "leaves": [7, 15, 31],
        "rate": [0.1, 0.2, 0.3],
        **sweep,
    }
    experiment = load_config({"datasets": ["yeast"], "methods": {"M": method}, "seed": seed})
    return {setting.label for setting in experiment.methods[0].settings["yeast"]}


def test_a_search_draws_by_the_seed_and_keeps_its_earlier_settings():
    assert [len(drawn(count)) for count in (2, 5, 20)] == [2, 5, 9]
    assert drawn(2) < drawn(5) < drawn(20)
    assert drawn(5) != drawn(5, seed=1)
    assert len(drawn(4, n_trees={"from": 1, "to": 999}, bins={"from": 2, "to": 255})) == 4


def test_a_hold_out_keeps_groups_whole(lab):
    frame = pd.read_csv("toy.csv").assign(g=np.arange(61) // 3, part=["train"] * 45 + ["test"] * 16)
    data = mlexp.load(frame, "y0,y1", group="g", fold="part")
    (inner,) = inner_splits(data, data.split, Tune(holdout=0.2), 0)
    assert (len(inner.test), sorted([*inner.train, *inner.test])) == (9, list(range(45)))
    assert not set(data.groups[inner.train]) & set(data.groups[inner.test])


def test_the_validation_part_chooses_the_setting(lab):
    parts = ["train"] * 30 + ["valid"] * 11 + ["test"] * 20
    pd.DataFrame(
        {"x": lab.X[:, 0], "part": parts, "a": [0, 0, 1] * 10 + [1] * 11 + [0] * 20}
    ).to_csv("d.csv", index=False)
    keys = {"datasets": [{"path": "d.csv", "labels": "a", "fold": "part"}], "protocol": "given"}
    keys |= {"pick": "inner-cv", "tune": {"metric": "hamming_loss", "holdout": "valid"}}
    results = lab.run({"M": {"use": "threshold", "base": "prior", "value": [0.9, 0.1]}}, **keys)
    assert results.picks.setting.tolist() == ["value=0.1"]
    printed = CliRunner().invoke(main, ["compare", str(lab.out)]).stdout
    assert "on the validation part" in " ".join(printed.split())
    assert mlexp.train("study.yaml").setting == {"value": 0.1}
    with pytest.raises(ConfigError, match="no validation part"):
        prepare(load_config("study.yaml", ["datasets=[yeast]"]))
