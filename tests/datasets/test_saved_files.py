"""The files in tests/inputs, as users save them. Each case.json holds the right outcome."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import sparse

import mlexp
from mlexp.cli import main

INPUTS = Path(__file__).parent.parent / "inputs"
CASES = {path.parent.name: json.loads(path.read_bytes()) for path in INPUTS.glob("*/case.json")}
READABLE = sorted(name for name, case in CASES.items() if "expect" in case)
REFUSED = sorted(name for name, case in CASES.items() if "error" in case)
SPARSE_CASES = ("sparse", "svm", "instance-weights", "xc-")


def info(name):
    case = CASES[name]
    labels = [] if case["labels"] is None else ["--labels", str(case["labels"])]
    return CliRunner().invoke(main, ["info", str(INPUTS / name / case["file"]), "--json", *labels])


def test_every_case_is_found():
    assert len(READABLE) + len(REFUSED) == 93


@pytest.mark.parametrize("name", READABLE)
def test_a_saved_file_gives_its_known_figures(name):
    case = CASES[name]
    expected = dict(case["expect"])
    total = expected.pop("numeric_sum")
    printed = json.loads(info(name).stdout)
    assert {key: printed[key] for key in expected} == expected

    dataset = mlexp.load(INPUTS / name / case["file"], case["labels"])
    X = dataset.X.toarray() if sparse.issparse(dataset.X) else dataset.X
    assert np.nansum(X[:, ~dataset.nominal]) == total
    assert (X.dtype, dataset.Y.dtype) == (np.float64, np.int8)
    assert X.flags.c_contiguous
    assert sparse.issparse(dataset.X) == any(word in name for word in SPARSE_CASES)


@pytest.mark.parametrize("name", REFUSED)
def test_a_doubtful_file_is_refused_with_its_cause(name):
    result = info(name)
    assert (result.exit_code, result.stdout) == (2, "")
    message = result.stderr.replace(str(INPUTS / name), "")
    for word in CASES[name]["error"]:
        assert word in message
