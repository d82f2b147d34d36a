"""Features and labels in separate files, and a folder's validation part."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import savemat

import mlexp
from mlexp.core.experiment import DataSource
from mlexp.datasets import load_source
from mlexp.errors import DataError, MlexpWarning
from tests.datasets.dialects import dense

X = np.arange(12.0).reshape(6, 2) + 0.5
Y = np.array([[1, 0, 0], [0, 1, 1], [0, 0, 0], [1, 1, 0], [0, 0, 1], [1, 0, 1]])
TAGS = ["a", "b,c", "", "a,b", "c", "a,c"]
FEATURES = "id,x,z\n" + "".join(f"{n + 10},{x},{z}\n" for n, (x, z) in enumerate(X))
WRITERS = {
    ".npy": np.save,
    ".npz": lambda path, cells: sparse.save_npz(path, sparse.csr_matrix(cells)),
    ".mat": lambda path, cells: savemat(path, {"M": cells}),
    ".txt": np.savetxt,
    ".csv": lambda path, cells: pd.DataFrame(cells).add_prefix(f"{cells.dtype}_").to_csv(path),
    ".parquet": lambda path, cells: (
        pd.DataFrame(cells).add_prefix(f"{cells.dtype}_").to_parquet(path)
    ),
}


def assert_whole(dataset):
    assert_array_equal(dense(dataset.X), X)
    assert_array_equal(dataset.Y, Y)


@pytest.mark.parametrize("x", WRITERS)
@pytest.mark.parametrize("y", WRITERS)
def test_any_file_of_features_goes_with_any_file_of_labels(x, y, tmp_path):
    WRITERS[x](tmp_path / f"X{x}", X)
    WRITERS[y](tmp_path / f"Y{y}", Y.T if y == ".mat" else Y)
    assert_whole(mlexp.load(tmp_path / f"X{x}", f"Y{y}"))
    assert_whole(mlexp.load(tmp_path))


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(TAGS) + "\n",
        "\n".join(["tags", *TAGS]) + "\n\n\n",
        "\n".join(["species", *(f'"{tags}"' for tags in TAGS)]),
        "\n".join(TAGS).replace("a", "0").replace("b", "1").replace("c", "2"),
        "id;species\n" + "".join(f"{n + 10};{TAGS[n]}\n" for n in (5, 0, 3, 1, 2, 4)),
        "\n".join(",".join(map(str, row)) for row in Y),
    ],
)
def test_labels_as_lists_of_tags_or_by_id(content, read, save):
    assert_whole(read("d.csv", FEATURES, save("answers.csv", content)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n" + "1,0\n" * 5, r"has 5 rows of labels, but d.csv has 6"),
        ("a,b\n" + "1,0\n" * 7, r"has 7 rows of labels"),
        ("\n".join(["a", *TAGS]), r"has 7 rows of labels"),
        ("id,a\n" + "".join(f"{n},1\n" for n in range(6)), r"y.csv:2: 'id' is '0', but at"),
        ("x,a\n" + "1,0\n" * 6, r"has 'x', and so has d.csv"),
        ("a,b\n" + "1,0\n" * 5 + "1,2\n", r"y.csv:7: label 'b' holds '2'"),
    ],
)
def test_labels_that_do_not_match_the_features_are_refused(content, message, read, save):
    with pytest.raises(DataError, match=message):
        read("d.csv", FEATURES, save("y.csv", content))


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ("X_{}", "y_{}"),
        ("{}X", "{}Y"),
        ("x{}", "y{}"),
        ("ponds-{}-features", "ponds-{}-labels"),
        ("{}", "{}_labels"),
        ("{}_data", "{}_target"),
    ],
)
def test_the_names_in_a_folder_pair_each_part_with_its_labels(x, y, tmp_path):
    for part, rows in {"train": slice(2), "val": slice(2, 4), "test": slice(4, 6)}.items():
        np.save(tmp_path / x.format(part), X[rows])
        np.save(tmp_path / y.format(part), Y[rows])
    (tmp_path / "label_names.txt").write_text("a\nb\nc\n")
    dataset = mlexp.load(tmp_path)
    assert_whole(dataset)
    assert dataset.split.test.tolist() == [4, 5]
    train, test, labels = (
        tmp_path / f"{n}.npy" for n in (x.format("train"), x.format("test"), y.format("train"))
    )
    with pytest.warns(MlexpWarning, match="validation part .* is not read"):
        pair = load_source(DataSource("d", train=train, test=test, labels=labels))
    assert_array_equal(pair.Y, Y[[0, 1, 4, 5]])


@pytest.mark.parametrize(
    ("names", "test", "said"),
    [
        ("train.csv dev.csv test.csv", [4, 5], "'dev.csv' joins the training part"),
        ("PondsTrain.csv PondsValidation.csv PondsTest.csv", [4, 5], "joins the training part"),
        ("ponds.train ponds.valid", [2, 3], "'ponds.valid' serves as one"),
        ("train.csv test.csv holdout.csv", [2, 3], "not read.*'holdout.csv'"),
        ("train.csv test.csv valid.txt", [2, 3], "not read.*'valid.txt'"),
    ],
)
def test_no_part_of_a_folder_vanishes_silently(names, test, said, save, tmp_path):
    for number, name in enumerate(names.split()):
        save(name, f"x,a,b\n{number},1,0\n{number},0,1\n")
    with pytest.warns(MlexpWarning, match=said):
        dataset = mlexp.load(tmp_path, -2)
    assert dataset.split.test.tolist() == test
    assert_array_equal(dataset.X[:, 0], np.arange(test[-1] + 1) // 2)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("patient_id,visit_id", "patient_id,visit_id"),
        ("patient_id,Visit_ID", "patient_id,visit_id"),
    ],
)
@pytest.mark.parametrize("visits", [[1, 2, 3, 4, 5, 6], [1, 2, 3, 1, 2, 3]])
def test_rows_are_matched_by_all_the_ids_that_both_files_have(ours, theirs, visits, save):
    ids = [f"{7 + row // 3},{visit + 4}" for row, visit in enumerate(visits)]
    features = f"{ours},x,z\n" + "".join(
        f"{key},{x},{z}\n" for key, (x, z) in zip(ids, X, strict=True)
    )
    labels = f"{theirs},tags\n" + "".join(f'{ids[n]},"{TAGS[n]}"\n' for n in (2, 0, 1, 5, 4, 3))
    assert_array_equal(mlexp.load(save("d.csv", features), save("answers.csv", labels)).Y, Y)
