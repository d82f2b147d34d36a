"""Whole runs against the figures of the original tools. Each reference row names its source."""

import json
from pathlib import Path

import pytest

import mlexp

FILES = sorted((Path(__file__).parent / "reference").glob("*.jsonl"))
LINES = [line for file in FILES for line in file.read_text().splitlines()]


def title(case):
    steps = case["method"] if isinstance(case["method"], list) else [case["method"]]
    names = "+".join(step if isinstance(step, str) else step["use"] for step in steps)
    return f"{case['dataset']}-{names}-{'given' if case['protocol'] == 'given' else 'cv'}"


@pytest.fixture(scope="module")
def folder_of(tmp_path_factory):
    """Rows that differ only in their metrics or convention share a folder, and so their fits."""
    folders = {}

    def folder_of(case):
        fit = json.dumps([case["dataset"], case["protocol"], case["method"]])
        if fit not in folders:
            folders[fit] = tmp_path_factory.mktemp("reference")
        return folders[fit]

    return folder_of


@pytest.mark.parametrize("case", list(map(json.loads, LINES)), ids=title)
def test_a_run_gives_the_reference_figures(case, public, folder_of, monkeypatch):
    dataset = public(case["dataset"])
    monkeypatch.setattr("mlexp.api.write_report", lambda *_: None)
    monkeypatch.setattr("mlexp.config.data_checks.load_source", lambda *_: dataset)
    config = {
        "datasets": [case["dataset"]],
        "protocol": case["protocol"],
        "methods": {"method": case["method"]},
        "convention": case["convention"],
        "metrics": list(case["expect"]),
        "pick": "mean",
    }
    results = mlexp.run(config, out=folder_of(case), jobs=1)
    assert not results.manifest["failures"]
    (found,) = results.summary.to_dict("records")
    for metric, expected in case["expect"].items():
        scale = dataset.Y.shape[1] if metric == "coverage" else 1
        assert found[metric] == pytest.approx(expected, abs=case["tolerance"] * scale), metric
