"""A method in another language: exported folds out, rankings and scores back in."""

import csv
from pathlib import Path

import h5py
import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.io import loadmat, savemat

import mlexp
from mlexp.cli import main
from mlexp.config import prepare
from mlexp.errors import DataError
from mlexp.methods.external.imported import bind
from mlexp.methods.external.number_files import read_table
from mlexp.splits import make_splits
from mlexp.steps.shared_fits import fit_and_score

pytestmark = pytest.mark.usefixtures("folder")

RANKINGS = """
protocol: {cv: 2}
methods:
  R: [{use: rankings, file: r.csv, counted_from: 1, n_features: [2, 3]}, mlnb]
"""
SCORES = "protocol: {cv: 2}\nmethods: {S: {use: scores, file: r.csv}}"


@pytest.fixture
def export(load):
    """Exports a config, puts `answer` in every fold as r.csv, and returns the folds' folders."""

    def export(text, answer=None, suffix="csv"):
        load(text)
        result = CliRunner().invoke(main, ["export", "study.yaml", "--format", suffix])
        assert result.exit_code == 0, result.output
        index = csv.DictReader(Path("folds/index.csv").read_text().splitlines())
        folders = [Path("folds", row["folder"]) for row in index]
        for folder in folders if answer else ():
            (folder / "r.csv").write_text(answer)
        return folders

    return export


def first_trial(experiment):
    experiment, datasets = prepare(experiment)
    split = make_splits(datasets["tiny"], experiment.protocol, experiment.seed)[0]
    chain = bind(experiment.methods[0].settings["tiny"][0].chain, datasets["tiny"], split)
    return chain, next(fit_and_score([chain], datasets["tiny"], split, 0))


@pytest.mark.parametrize("suffix", ["csv", "arff", "mat"])
def test_a_fold_holds_the_training_rows_and_the_test_rows_without_labels(load, export, suffix):
    data = mlexp.load("tiny.csv", -3)
    splits = make_splits(data, load(RANKINGS).protocol, 0)
    for folder, split in zip(export(RANKINGS, suffix=suffix), splits, strict=True):
        train = mlexp.load(folder / f"train.{suffix}")
        assert_array_equal(train.X, data.X[split.train])
        assert_array_equal(train.Y, data.Y[split.train])
        path = folder / f"test.{suffix}"
        if suffix == "mat":
            test = np.hstack([loadmat(path)["X"], loadmat(path)["Y"]])
        else:
            # ARFF keeps the labels' columns, as unknown values.
            rows = [row.removesuffix(",?,?,?") for row in path.read_text().splitlines()[-20:]]
            test = np.loadtxt(rows, delimiter=",")
        assert_array_equal(test, data.X[split.test])


def test_inner_folds_are_exported_and_required_under_inner_cv(export, refusal):
    tuned = RANKINGS + "pick: inner-cv"
    export(RANKINGS, "3 1 2")
    assert "fold-1-inner-1" in refusal(tuned)
    assert len(export(tuned)) == 2 + 2 * 3


def test_a_ranking_is_counted_as_the_config_says_and_its_content_is_the_key(load, export):
    export(RANKINGS, "6\n1\n2\n")
    chain, outcome = first_trial(load(RANKINGS))
    assert outcome.selected == (5, 0)
    export(RANKINGS, "6,1,2")
    assert first_trial(load(RANKINGS))[0][0].digest == chain[0].digest
    export(RANKINGS, "1,6,2,3")
    assert first_trial(load(RANKINGS))[0][0].digest != chain[0].digest


@pytest.mark.parametrize(
    ("header", "row"),
    [("z,X,y", "0.3,0.1,0.2"), ("V1,V2,V3", "0.1,0.2,0.3"), ("x,typo,z", "0.1,0.2,0.3")],
)
def test_scores_are_matched_to_the_labels_by_name_or_else_by_position(load, export, header, row):
    export(SCORES, f"{header}\n" + f"{row}\n" * 20)
    assert_array_equal(first_trial(load(SCORES))[1].prediction.scores, [[0.1, 0.2, 0.3]] * 20)


def test_decision_values_are_the_scores(load, export):
    export(SCORES, f"0 {np.log(3)} {-np.log(3)}\n" * 20)
    _, outcome = first_trial(load(SCORES, "methods.S.kind=decision"))
    assert_allclose(outcome.prediction.scores, [[0, np.log(3), -np.log(3)]] * 20)


def test_imported_decisions_are_pointed_out(load, export):
    export(SCORES, "0,1,1\n" * 20)
    assert "0/1 decisions" in first_trial(load(SCORES))[1].notes[0]


@pytest.mark.parametrize(
    ("config", "answer", "words"),
    [
        (RANKINGS, None, "r.csv is missing"),
        (RANKINGS, "0 1 2", "index 0, which is out of range"),
        (RANKINGS, "3", "ranks 1 features, but n_features is 2"),
        (RANKINGS, "1 2 2", "repeated index, 2"),
        (RANKINGS, "1 2\n3 4", "shape (2, 2)"),
        (RANKINGS, "NA\n1\n2\n3", "'NA'"),
        (RANKINGS, "#N/A\n1\n2\n3", "'#N/A'"),
        (RANKINGS, "1\n#DIV/0!\n2\n3", "'#DIV/0!'"),
        (RANKINGS, "n/a\n1\n2\n3", "'n/a'"),
        (RANKINGS, "1\n#NV\n2\n3", "'#NV'"),
        (RANKINGS, "#SPILL!\n1\n2\n3", "'#SPILL!'"),
        (RANKINGS, '1\n""\n2\n3', "'NaN'"),
        (SCORES, "0.5,0.5,0.5\n" * 19, "20 test rows by 3 labels"),
        (SCORES, ("0.5 " * 20 + "\n") * 3, "Transpose"),
        (SCORES, "0.5,NaN,0.5\n" * 20, "NaN"),
        (SCORES, "-1,2,0\n" * 20, "kind: decision"),
        (SCORES, "z,typo,y\n" + "0.3,0.1,0.2\n" * 20, "column 1 is headed 'z'"),
    ],
    ids=range(17),
)
def test_a_faulty_file_is_refused_before_any_fit(export, refusal, config, answer, words):
    export(config, answer)
    message = refusal(config)
    assert "r.csv" in message
    assert words in message


@pytest.mark.parametrize("change", ["seed=1", "protocol.cv=3", "datasets.0.labels=-2"])
def test_files_made_for_other_folds_are_refused(export, refusal, change):
    export(RANKINGS, "3 1 2")
    assert "exported for other folds" in refusal(RANKINGS, change)


@pytest.mark.parametrize(
    "content",
    [
        "3,1,2,\n",
        "3\t1\t2",
        "\ufeff3\r\n1\r\n2\r\n\r\n",
        "   3.0000000e+00   1.0000000e+00   2.0000000e+00\n",
        '"3"\n"1"\n"2"',
        '"x"\n3\n1\n2',
        '"","x"\n"1",3\n"2",1\n"3",2',
        '"x"\n"1" 3\n"2" 1\n"3" 2',
        ",0\n0,3\n1,1\n2,2",
        "a;b;c\n3,0;1,0;2,0",
        "3,0\t1,0\t2,0",
        "3,0 1,0 2,0",
        "\t3\n\t1\n\t2\n",
        ",3\n,1\n,2\n",
        "sep=;\n3;1;2",
        "3.0,\t1.0,\t2.0",
        "# Created by Octave\n 3 1 2\n",
    ],
)
def test_numbers_are_read_as_other_programs_write_them(content):
    Path("r.txt").write_bytes(content.encode())
    assert read_table(Path("r.txt"))[0].ravel().tolist() == [3, 1, 2]


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("3,1,9,2", [3, 1, 9, 2]),
        ("1,234,5", [1, 234, 5]),
        ("1,234,567\n", [1, 234, 567]),
        ("my best first\n880,203,211,447,820", [880, 203, 211, 447, 820]),
        ("1 234 567", [1, 234, 567]),
        ("1,000;7.0;30.0", [1000, 7, 30]),
        ("1,250;0,5", [1.25, 0.5]),
    ],
)
def test_a_comma_is_a_separator_or_is_settled_by_the_other_numbers(content, values):
    Path("r.txt").write_text(content)
    assert read_table(Path("r.txt"))[0].tolist() == [values]


@pytest.mark.parametrize("content", ["1,000;7;30", "1,000\n7\n30", "1.250;0,5", "x\n0,1\n0,5"])
def test_a_number_with_two_readings_is_refused(content):
    Path("r.txt").write_text(content)
    with pytest.raises(DataError, match=r"r\.txt:\d: "):
        read_table(Path("r.txt"))


def test_a_mat_file_of_version_7_3_is_read():
    with h5py.File("r.mat", "w", userblock_size=512) as file:
        file["order"] = [[3.0], [1.0], [2.0]]
    assert read_table(Path("r.mat"))[0].tolist() == [[3, 1, 2]]


def test_a_mat_file_too_large_for_memory_is_refused():
    savemat("r.mat", {"scores": sparse.csc_matrix((2**30, 2**16))})
    with pytest.raises(DataError, match="would not fit"):
        read_table(Path("r.mat"))


def test_a_mat_file_must_hold_one_variable():
    savemat("r.mat", {"order": [3, 1, 2]})
    assert read_table(Path("r.mat"))[0].tolist() == [[3, 1, 2]]
    savemat("r.mat", {"order": [3, 1, 2], "weights": [1, 2, 3]})
    with pytest.raises(DataError, match="one numeric variable"):
        read_table(Path("r.mat"))
