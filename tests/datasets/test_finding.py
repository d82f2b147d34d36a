"""Names, folders, pairs, label files, and files that are not data."""

import pytest

import mlexp
from mlexp.core.experiment import DataSource
from mlexp.datasets import load_source
from mlexp.errors import DataError

XML = '<labels><label name="b"/><label name="a"/></labels>'


def arff(rows):
    return "@relation r\n@attribute x real\n@attribute a {0,1}\n@attribute b {0,1}\n@data\n" + (
        "1,0,1\n" * rows
    )


@pytest.mark.parametrize(
    ("train", "test", "xml"),
    [
        ("Ponds-train-sparse.arff", "Ponds-test-sparse.arff", "ponds.XML"),
        ("PondsTrain.ARFF", "PondsTest.ARFF", "Ponds.xml"),
        ("train.arff", "test.arff", "labels.xml"),
        ("contest_training.arff", "contest_testing.arff", "contest.xml"),
    ],
)
def test_a_folder_loads_its_pair_and_a_file_only_itself(train, test, xml, save, tmp_path):
    files = {train: arff(3), test: arff(2), xml: XML, "all.arff": arff(9), "README.txt": "Ponds"}
    for name, content in files.items():
        save(name, content)
    pair, alone = mlexp.load(tmp_path), mlexp.load(tmp_path / train)
    assert (pair.split.train.tolist(), pair.split.test.tolist()) == ([0, 1, 2], [3, 4])
    assert (len(alone.Y), alone.split, alone.label_names) == (3, None, ["a", "b"])


def test_a_folder_of_several_datasets_is_refused(save, tmp_path):
    for name in ("a-train", "a-test", "b-train", "b-test"):
        save(f"{name}.arff", arff(1))
    with pytest.raises(DataError, match="not one train/test pair"):
        mlexp.load(tmp_path)


def test_a_config_entry_names_the_dataset_and_its_files(save):
    files = {"train": save("u.arff", arff(2)), "test": save("v.arff", arff(1))}
    dataset = load_source(DataSource("theirs", labels=save("w.xml", XML), **files))
    assert (dataset.name, len(dataset.split.test)) == ("theirs", 1)


@pytest.mark.parametrize("labels", [-2, "-2", "b, A", ["b", "a"], ("a", "b")])
def test_labels_come_in_column_order_however_they_are_given(labels, read):
    assert read("d.arff", arff(1), labels).label_names == ["a", "b"]


@pytest.mark.parametrize("labels", [0, True, "", [], 1.5, 3, "c", "absent.xml"])
def test_impossible_labels_are_refused(labels, read):
    with pytest.raises(DataError, match=r"labels|absent\.xml"):
        read("d.arff", arff(1), labels)


def test_a_label_file_is_also_looked_for_beside_the_data(read, save):
    save("other.xml", '<labels><label name="b"/></labels>')
    assert read("d.arff", arff(1), "other.xml").label_names == ["b"]


def test_labels_cannot_redefine_a_public_dataset():
    with pytest.raises(DataError, match="marks its own 14 labels"):
        mlexp.load("yeast", -3)


def test_a_misspelt_name_or_file_gets_a_suggestion(save, tmp_path):
    save("ponds.arff", arff(1))
    with pytest.raises(DataError, match="Did you mean 'emotions'"):
        mlexp.load("emotion")
    with pytest.raises(DataError, match=r"Did you mean 'ponds\.arff'"):
        mlexp.load(tmp_path / "pond.arff")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PK\x03\x04...", "Excel workbook"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (XML, "is XML"),
        (bytes(range(256)), "is not text"),
    ],
)
def test_what_is_not_data_is_called_by_its_name(content, message, read):
    with pytest.raises(DataError, match=message):
        read("d.csv", content, -1)


@pytest.mark.parametrize("other", ["info.txt", "about.json", "classification.xlsx", "X.npy"])
def test_a_folder_with_one_table_is_read_whatever_lies_beside_it(other, save, tmp_path):
    save("classification.arff", arff(2))
    save(other, "?")
    assert len(mlexp.load(tmp_path, -2).Y) == 2
