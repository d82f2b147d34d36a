"""A file read in blocks, for prediction."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import mlexp
from mlexp.datasets.blocks import read_blocks
from mlexp.datasets.formats import delimited_rows, json_rows, parquet
from mlexp.datasets.values import row_texts
from mlexp.errors import DataError
from mlexp.io import text_file
from tests.datasets.dialects import dense

ARFF = "@attribute code string\n@attribute x real\n@attribute z real\n@data\n"
WRITERS = {
    ".csv": lambda frame, path: frame.to_csv(path, index=False),
    ".tsv.gz": lambda frame, path: frame.to_csv(path, sep="\t", decimal=","),
    ".jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    ".parquet": lambda frame, path: frame.to_parquet(path, row_group_size=500),
    ".arff": lambda frame, path: path.write_text(ARFF + frame.to_csv(index=False, header=False)),
}


def frame(rows):
    numbers = np.arange(rows)
    return pd.DataFrame({"code": [f"{n:06}" for n in numbers], "x": numbers / 8, "z": 1.125})


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(text_file, "LARGEST_HELD", 0)
    monkeypatch.setattr(text_file, "BLOCK", 2000)
    monkeypatch.setattr(text_file, "CHUNK", 2000)
    monkeypatch.setattr(delimited_rows, "CELLS_PER_BLOCK", 300)
    monkeypatch.setattr(parquet, "ROWS_PER_BLOCK", 100)
    monkeypatch.setattr(json_rows, "RECORDS_PER_BLOCK", 100)


def values(tables, name):
    found = []
    for table in tables:
        index = [column.name for column in table.columns].index(name)
        texts, cells = table.columns[index].values, table.column(index).tolist()
        found += [texts[int(cell)] for cell in cells] if texts else cells
    return found


@pytest.mark.parametrize("suffix", WRITERS)
def test_the_blocks_make_up_the_file(suffix, tmp_path):
    written, path = frame(400), tmp_path / f"d{suffix}"
    WRITERS[suffix](written, path)
    tables = list(read_blocks(path, ["code"], ["x", "z"]))
    assert len(tables) > 2
    for name in written:
        assert values(tables, name) == written[name].tolist()


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet", ".arff", ".svm"])
def test_memory_does_not_grow_with_the_file(suffix, tmp_path):
    path, peaks = tmp_path / f"d{suffix}", []
    write = WRITERS.get(suffix, lambda rows, path: path.write_text("1:0.5 2:1.125\n" * len(rows)))
    for rows in (10, 500, 5000):
        write(frame(rows), path)
        tracemalloc.start()
        try:
            assert sum(t.cells.shape[0] for t in read_blocks(path, ["code"], ["x", "z"])) == rows
            peaks.append(tracemalloc.get_traced_memory()[1])
        finally:
            tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_a_decimal_comma_late_in_the_file_holds_for_its_first_block(save):
    path = save("d.csv", "x;z\n" + "1.234;1\n" * 300 + "0,5;1\n")
    assert values(read_blocks(path, numeric=["x", "z"]), "x") == [1234] * 300 + [0.5]


def test_only_the_columns_asked_for_as_numbers_can_be_at_fault(save):
    path = save("d.csv", "x,z\n" + "1,2\n" * 300 + "1,5 kg\n")
    assert values(read_blocks(path, numeric=["x"]), "x") == [1] * 301
    with pytest.raises(DataError, match=r"d\.csv:302: 'z' holds '5 kg', but must be a number"):
        list(read_blocks(path, numeric=["z"]))


@pytest.mark.parametrize(("name", "heading"), [("d.csv", "text\n"), ("d.txt", "")])
def test_one_column_of_text(name, heading, save):
    lines = ["a deep pond", "reeds and mud", "a dry bed"]
    path = save(name, heading + "\n".join(lines))
    assert values(read_blocks(path, ["text", "labels"]), "text") == lines


def test_a_table_without_a_header_needs_the_right_width(save):
    names, path = ["feature1", "feature2"], save("d.csv", "1,0.5,2\n0,1.5,3\n")
    assert values(read_blocks(path, ["label1"], names, label_count=1), "feature1") == [0.5, 1.5]
    with pytest.raises(DataError, match="has no header and 3 columns, but needs 2 features"):
        list(read_blocks(path, ["label1"], names))


@pytest.mark.parametrize(
    ("training", "row"), [("0 0:1 2:1\n", [0, 5, 0]), ("1 1:1 3:1\n", [5, 0, 0])]
)
def test_libsvm_rows_are_numbered_as_in_training(training, row, save):
    first = mlexp.load(save("train.svm", training)).origin.habits["counted_from"]
    names = ["feature1", "feature2", "feature3"]
    (table,) = read_blocks(save("new.svm", "1:5\n"), numeric=names, counted_from=first)
    assert_array_equal(dense(table.cells), [row])


def test_an_array_needs_the_right_width(tmp_path):
    np.save(tmp_path / "X.npy", np.eye(2, 3))
    (table,) = read_blocks(tmp_path / "X.npy", numeric=["feature1", "feature3"])
    assert_array_equal(table.cells, np.eye(2, 3))
    with pytest.raises(DataError, match="has 3 features, but 2 are needed"):
        list(read_blocks(tmp_path / "X.npy", numeric=["feature1", "feature2"]))


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_a_block_of_gaps_has_the_nested_columns_of_the_others(tmp_path, suffix):
    full = {"n": 1, "v": [1.5, 2.5], "about": {"age": 3}, "tags": ["a"]}
    frame = pd.DataFrame([full] * 100 + [dict.fromkeys(full) | {"n": 2}])
    path = tmp_path / f"d.{suffix}"
    frame.to_parquet(path) if suffix == "parquet" else frame.to_json(
        path, orient="records", lines=True
    )
    _, last = read_blocks(path, ["tags"], ["n", "v1", "v2", "about.age"])
    assert [column.name for column in last.columns] == ["n", "v1", "v2", "about.age", "tags"]
    assert np.isnan(last.cells[0, 1:4]).all()
    assert row_texts(last, 4) == ["?"]


def test_true_and_false_are_numbers_where_numbers_are_needed(save):
    (table,) = read_blocks(save("d.csv", "a,b\nTrue,1\nfalse,2\n"), numeric=["a", "b"])
    assert table.cells[:, 0].tolist() == [1, 0]


def test_a_header_above_texts_is_no_row(save):
    (table,) = read_blocks(save("d.txt", "id\tText\n1\tbig frog\n2\ta newt\n"), ["text", "labels"])
    assert row_texts(table, 1) == ["big frog", "a newt"]


@pytest.mark.parametrize(
    ("name", "content", "gaps"),
    [
        ("d.csv", "text,n\nfrog,1\n,\n\n,\nnewt,2\n", [[0, 0], [1, 2]]),
        ("d.txt", "big frog\n\na newt\n", [[0, 0], [1, 0]]),
        ("d.csv", 'text,n\n"big\n\nfrog",1\nnewt,2\n\n', [[0, 0], [0, 0]]),
    ],
)
def test_blank_lines_and_empty_rows_are_counted(save, name, content, gaps):
    (table,) = read_blocks(save(name, content), ["text"])
    assert table.gaps.tolist() == gaps
