import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import sparse

import mlexp
from mlexp.cli import main
from mlexp.core.dataset import Dataset, Split
from mlexp.datasets.describe import concerns, statistics
from mlexp.datasets.public import catalogue
from mlexp.errors import MlexpWarning

MULAN = {
    "yeast": (2417, 103, 14, 4.237, 198),
    "birds": (645, 260, 19, 1.014, 133),
    "medical": (978, 1449, 45, 1.245, 94),
}
X = [[1, 2], [2, 0], [3, 1], [0, 4]]
Y = [[1, 0], [0, 1], [1, 1], [1, 0]]


@pytest.mark.parametrize("name", MULAN)
def test_the_figures_are_those_that_mulan_publishes(name, public):
    found = statistics(public(name))
    keys = ("instances", "features", "labels", "cardinality", "distinct")
    assert tuple(round(found[key], 3) for key in keys) == MULAN[name]


UNSPLIT = """cal500 foodtruck 20ng languagelog slashdot rcv1s1 corel16k1 chd49 water_quality imdb
yeast_bp yeast_cc"""


@pytest.mark.parametrize("name", catalogue.names())
def test_every_public_dataset_loads(name, mirror):
    dataset = mlexp.load(name)
    assert dataset.X.shape == (len(dataset.Y), len(dataset.feature_names))
    assert (dataset.split is None) == (name in UNSPLIT.split() or name.endswith("pseaac"))
    stored_sparse = name in ("bibtex", "corel5k", "delicious", "enron", "medical", "tmc2007")
    stored_sparse |= name in ("imdb", "goemotions")
    assert sparse.issparse(dataset.X) == stored_sparse


def test_the_protein_id_of_genbase_is_set_aside(mirror):
    with pytest.warns(MlexpWarning, match="id column 'protein'"):
        assert mlexp.load("genbase").X.shape == (662, 1185)


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(
    ("features", "labels", "expected"),
    [
        (X, Y, {}),
        (X, [[1, 0], [0, 1], [1, 1], [0, 0]], {"empty": "1 row has no labels"}),
        (X, [[1, 0, 0], [0, 1, 0], [1, 1, 0], [1, 0, 0]], {"labels": "no positive rows, so"}),
        (X, [[1, 0, 0], [0, 1, 0], [1, 1, 0], [1, 0, 1]], {"unseen": "in the given training"}),
        ([[1, 2], [0, 0], [3, 1], [0, 4]], Y, {"distance": "1 row is all-zero"}),
        ([[1, 2], [2, 0], [1, 2], [0, 4]], Y, {"distance": "1 row is a duplicate"}),
        ([[1, 5], [2, 5], [3, np.nan], [0, 5]], Y, {"constant": "constant: 'v'"}),
        ([[1, 900], [2, 0], [3, 1], [0, 4]], Y, {"scale": "'v' spans 900 and 'u' 3"}),
        ([[1, 0], [2, 1], [3, 1], [4, 0]], Y, {"leak": "'v' equals label 'b'"}),
        ([[1, 7], [2, 5], [3, 5], [4, 7]], Y, {"leak": "'v' equals label 'b'"}),
    ],
)
def test_each_concern_is_raised_alone(features, labels, expected, storage):
    labels = np.array(labels, dtype=np.int8)
    names, split = list("abc")[: labels.shape[1]], Split("given", np.arange(3), np.array([3]))
    matrix = storage(np.array(features, dtype=float))
    found = concerns(Dataset("d", matrix, labels, ["u", "v"], names, [(), ()], split))
    assert [concern.kind for concern in found] == list(expected)
    assert all(expected[concern.kind] in concern.message for concern in found)


@pytest.mark.parametrize(("numbers", "kinds"), [("34567", ["leak"]), ("35467", [])])
def test_a_feature_that_counts_the_rows_is_pointed_out(numbers, kinds, read):
    rows = "".join(f"{number},{row % 2},{1 - row % 2}\n" for row, number in enumerate(numbers))
    assert [concern.kind for concern in concerns(read("d.csv", "n,a,b\n" + rows, -2))] == kinds


def test_emotions_is_warned_about_scale_and_yeast_is_not(public):
    assert [concern.kind for concern in concerns(public("emotions"))] == ["scale"]
    assert concerns(public("yeast")) == []


@pytest.mark.parametrize(
    ("name", "from_mldr"),
    [
        ("emotions", (1.4780685, 0.0109524)),
        ("birds", (5.4069956, 0.0330276)),
        ("flags", (2.2547086, 0.0605858)),
        ("medical", (89.5013614, 0.0470560)),
        ("cal500", (20.5777832, 0.3372219)),
    ],
)
def test_the_measures_of_imbalance_are_mldrs(name, from_mldr, public):
    found = statistics(public(name))
    assert (found["mean_ir"], found["scumble"]) == pytest.approx(from_mldr, abs=1e-7)


def test_the_table_goes_to_standard_output_and_warnings_to_standard_error(save):
    path = save("007.csv", "x,a,b\n1,0,0\n2,1,1\n3,0,1\n")
    result = CliRunner().invoke(main, ["info", "yeast", str(path), "--labels", "-2"])
    assert [" ".join(line.split()) for line in result.stdout.splitlines()[2:]] == [
        "yeast 2417 103 0 14 4.237 0.303 198 7.197 0.104",
        "007 3 1 0 2 1.000 0.500 3 1.500 0.019",
    ]
    assert result.stderr.startswith("warning: 007: 1 row has no labels")


def test_json_of_several_datasets_is_a_list():
    printed = json.loads(CliRunner().invoke(main, ["info", "yeast", "Yeast", "--json"]).stdout)
    assert [item["split"] for item in printed] == [{"train": 1500, "test": 917}] * 2


def test_reading_arff_imports_nothing_heavy():
    code = "import sys, mlexp; mlexp.load('yeast'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "sklearn", "numba", "scipy"} & set(loaded)
