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


@pytest.mark.parametrize("case", list(map(json.loads, LINES)), ids=title)
def test_a_run_gives_the_reference_figures(case, public, tmp_path, monkeypatch):
    monkeypatch.setattr("mlexp.api.write_report", lambda results: None)
    n_labels = public(case["dataset"]).Y.shape[1]
    config = {
        "datasets": [case["dataset"]],
        "protocol": case["protocol"],
        "methods": {"method": case["method"]},
        "convention": case["convention"],
        "metrics": list(case["expect"]),
        "pick": "mean",
    }
    (found,) = mlexp.run(config, out=tmp_path, jobs=1).summary.to_dict("records")
    for metric, expected in case["expect"].items():
        scale = n_labels if metric == "coverage" else 1
        assert found[metric] == pytest.approx(expected, abs=case["tolerance"] * scale), metric
