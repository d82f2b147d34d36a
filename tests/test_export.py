import csv
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import mlexp
from mlexp.cli import main

WEKA = Path("/usr/share/java/weka.jar")
HEADER = "@relation 'toy: -C -2'\n@attribute 'pond no' real\n@attribute b {u,v}\n"
HEADER += "@attribute x {0,1}\n@attribute y {0,1}\n@data\n"
ROWS = [(n // 2, "uv"[n % 2], n // 2 % 2, n // 3 % 2) for n in range(24)]
DENSE, SPARSE = "{},{},{},{}\n", "{{0 {},1 {},2 {},3 {}}}\n"


@pytest.fixture
def export(tmp_path):
    """Returns the folds' folders, and what was said."""

    def run(protocol="{ratios: [0.5]}", row=DENSE, roles="", more="methods: [mlnb]"):
        (tmp_path / "toy.arff").write_text(HEADER + "".join(row.format(*r) for r in ROWS))
        config = tmp_path / "study.yaml"
        config.write_text(f"datasets: [{{path: toy.arff{roles}}}]\nprotocol: {protocol}\n{more}")
        result = CliRunner().invoke(main, ["export", str(config), "--format", "arff"])
        assert result.exit_code == 0, result.output
        index = csv.DictReader((tmp_path / "folds" / "index.csv").read_text().splitlines())
        return [tmp_path / "folds" / fold["folder"] for fold in index], result.stderr

    return run


@pytest.mark.parametrize(("row", "ending"), [(DENSE, ",?,?"), (SPARSE, "2 ?,3 ? }")])
def test_the_test_file_has_the_training_header_and_no_label(row, ending, export):
    (fold,), _ = export(row=row)
    train, test = (
        (fold / f"{part}.arff").read_text().split("@DATA\n") for part in ("train", "test")
    )
    assert train[0] == test[0]
    assert [line.endswith(ending) for line in test[1].splitlines()] == [True] * 12


@pytest.mark.parametrize("row", [DENSE, SPARSE])
def test_weka_predicts_the_exported_test_rows(row, export):
    if not (WEKA.exists() and shutil.which("java")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Debian's weka package")
    (fold,), _ = export(row=row)
    command = ["java", "-cp", WEKA, "weka.classifiers.trees.J48", "-p", "0"]
    files = ["-t", fold / "train.arff", "-T", fold / "test.arff"]
    printed = subprocess.run([*command, *files], capture_output=True, text=True, check=True)
    assert (printed.stdout.count("1:?"), printed.stderr) == (12, "")


def test_each_condition_gets_its_damaged_labels_which_inner_folds_share(export):
    sweep = "pick: inner-cv\nmethods: {m: {use: mlknn, k: [1, 2]}}"
    (outer, *inner), said = export("{ratios: [0.5], missing: [0, 0.5]}", more=sweep)
    whole, harmed = (mlexp.load(outer / f"train{name}.arff") for name in ("", "-missing-0.5"))
    assert (harmed.Y <= whole.Y).all()
    assert harmed.Y.sum() == whole.Y.sum() // 2
    assert "train-missing-0.5.arff" in said
    assert len(inner) == 3
    rows = set(map(tuple, np.hstack([harmed.X, harmed.Y])))
    for fold in inner:
        part = mlexp.load(fold / "train-missing-0.5.arff")
        assert set(map(tuple, np.hstack([part.X, part.Y]))) <= rows


def test_hidden_entries_are_written_as_unknown(export):
    (fold,), _ = export("{ratios: [0.5], missing: {rate: [0.25], of: entries}}")
    assert (fold / "train-missing-0.25.arff").read_text().count("?") == 6


def test_groups_are_written_beside_the_training_rows(export):
    (fold,), said = export(roles=", group: pond no")
    groups = np.loadtxt(fold / "train-groups.csv", skiprows=1)
    assert len(groups) == len(mlexp.load(fold / "train.arff").Y)
    assert (groups[::2] == groups[1::2]).all()
    assert len(set(groups)) == len(groups) / 2
    assert "train-groups.csv" in said
