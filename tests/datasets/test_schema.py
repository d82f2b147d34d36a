"""Reading a second table as the first was read."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import mlexp
from mlexp.datasets.blocks import read_blocks
from mlexp.datasets.columns.schema import apply_schema, text_columns
from mlexp.datasets.formats.frames import read_frame
from mlexp.datasets.formats.request import Request
from mlexp.errors import DataError, MlexpWarning

FIRST = """key,colour,zip,size,note,tags
k1,red,007,1.5,big frog,a b|c
k2,green,12,2.5,big newt,c
k3,blue,12,3.5,,d
"""


@pytest.fixture
def first(save):
    return mlexp.load(save("first.csv", FIRST), "tags", id="key", nominal="zip", text="note")


def applied(dataset, **columns):
    schema = json.loads(json.dumps(dataset.schema))
    request = Request(as_text=tuple(text_columns(schema)), holds="features")
    table, _ = read_frame(pd.DataFrame(columns), Path("new"), request)
    return apply_schema(schema, table)


def test_columns_are_matched_by_name_and_categories_by_value(first):
    rows = applied(
        first,
        note=["Big big toad", None],
        extra=[1, 2],
        Size=[4.0, np.nan],
        zip=[7.0, 12.0],
        colour=["Red", "pink"],
    )
    assert_array_equal(rows.X.toarray(), [[2, 0, 4, 2, 0, 0], [np.nan, 1, np.nan, 0, 0, 0]])
    assert (rows.unseen, rows.Y, rows.ids) == ({"colour": ["pink"]}, None, None)


@pytest.mark.parametrize("tags", [["a b", "e|c", "?"], [["a b"], ["e", "c"], [None]]])
def test_labels_and_ids_come_too_if_the_table_has_them(first, tags):
    rows = applied(first, key=list("uvw"), colour="red", zip=12, size=1.0, note="", tags=tags)
    assert_array_equal(rows.Y, [[1, 0, 0], [0, 1, 0], [0, 0, 0]])
    assert_array_equal(rows.known.all(axis=1), [True, True, False])
    assert (rows.ids, rows.other_tags) == (["u", "v", "w"], ["e"])


def test_the_same_categories_in_another_order_get_the_first_files_codes(save):
    text = "@relation r\n@attribute c {%s}\n@attribute y {0,1}\n@data\nred,1\nblue,0\n"
    first = mlexp.load(save("first.arff", text % "red,green,blue"), -1)
    second = mlexp.load(save("second.arff", text % "blue,red,green"), like=first)
    assert_array_equal(second.X, [[0], [2]])


def test_a_missing_column_and_a_word_among_numbers_are_refused(first):
    with pytest.raises(DataError, match=r"new: has no column 'colour'.* Did you mean 'color'"):
        applied(first, color=["red"], zip=12, size=1.0, note="")
    with pytest.raises(DataError, match="'size' holds 'big'"):
        applied(first, colour=["red"], zip=12, size="big", note="")


def test_a_file_read_like_itself_is_itself(first, tmp_path):
    again = mlexp.load(tmp_path / "first.csv", like=first)
    assert (again.digest, again.ids, again.schema) == (first.digest, first.ids, first.schema)


def test_a_file_that_numbers_its_categories_otherwise_gets_the_first_files_codes(save):
    arff = "@relation 'd: -C -1'\n@attribute colour {%s}\n@attribute a {0,1}\n@data\n%s"
    first = mlexp.load(save("a.arff", arff % ("red,green,blue", "red,1\nblue,0\n")))
    second = save("b.arff", arff % ("pink,blue,red", "red,1\nblue,0\npink,0\n"))
    with pytest.warns(MlexpWarning, match=r"'colour' has values that .* missing: 'pink'"):
        assert_array_equal(mlexp.load(second, like=first).X.ravel(), [0, 2, np.nan])


@pytest.mark.parametrize(
    ("cells", "later", "labels"),
    [
        (["(none)", "a|b", "b"], "(none)", [1, 0, 0]),
        (["a b", "b", "a"], "a b", [1, 1]),
        (["[0, 1]", "[1]", "[2]"], "[0, 1]", [1, 1, 0]),
        (["[0, 1]", "[1, 1]"], "[0, 1]", [0, 1]),
    ],
)
def test_a_single_row_has_its_tags_read_as_the_whole_column_had(cells, later, labels):
    first = mlexp.load(pd.DataFrame({"x": 0.5, "tags": cells}), "tags")
    assert applied(first, x=[0.5], tags=later).Y.tolist() == [labels]


def test_like_keeps_the_groups(save):
    first = mlexp.load(save("a.csv", "who,x,y\nann,1,0\nbo,2,1\n"), -1, group="who")
    second = mlexp.load(save("b.csv", "who,x,y\ncy,1,0\ndi,2,1\ncy,3,1\n"), like=first)
    assert second.groups.tolist() == [0, 1, 0]
    assert mlexp.load(save("c.csv", "x,y\n1,0\n"), like=first).groups is None


def test_like_numbers_a_libsvm_file_as_the_first(save):
    first = mlexp.load(save("a.svm", "0,2 0:1 3:2\n1 1:5\n"))
    second = mlexp.load(save("b.svm", "1 1:7\n1 2:8\n"), like=first)
    assert second.X.toarray().tolist() == [[0, 7, 0, 0], [0, 0, 8, 0]]
    assert second.Y.tolist() == [[0, 1, 0]] * 2


def test_like_finds_a_frames_labels_by_the_names_that_a_header_gave(save):
    header = "@relation 'r: -C 1'\n@attribute y {0,1}\n@attribute x numeric\n@data\n"
    first = mlexp.load(save("a.arff", header + "0,1.5\n1,2.5\n"))
    assert mlexp.load(pd.DataFrame({"x": [3.5], "y": [1]}), like=first).Y.tolist() == [[1]]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a;b;y\n1.234;2;1\n", [1234, 2]),
        ("a;b;y\n1,234;2;1\n", [1.234, 2]),
        ("a;b;y\n1.234;2.5;1\n", [1.234, 2.5]),
        ("a,b,y\n1.234,2,1\n", [1.234, 2]),
    ],
)
def test_a_doubtful_number_is_read_as_in_the_first_file(save, content, expected):
    first = mlexp.load(save("first.csv", "a;b;y\n1.200;2,5;1\n900;3,5;0\n"), -1)
    assert mlexp.load(save("new.csv", content), like=first).X.tolist() == [expected]
    (block,) = read_blocks(save("new.csv", content), numeric=["a", "b"], **first.origin.habits)
    assert block.cells[0, :2].tolist() == expected


def test_a_text_column_keeps_its_text_however_the_rows_arrive(first, save):
    assert first.texts["note"].tolist() == ["big frog", "big newt", ""]
    notes = ["Two  toads,\nand a Frog!", "", "007", "Two  toads,\nand a Frog!"]
    frame = pd.DataFrame({"colour": "red", "zip": 12, "size": 1.5, "NOTE": notes, "tags": "c"})
    path = save("new.csv", frame.to_csv(index=False))
    (block,) = read_blocks(path, text_columns(first.schema))
    for rows in (
        mlexp.load(path, like=first),
        mlexp.load(frame, like=first),
        apply_schema(first.schema, block),
    ):
        assert (rows.texts["note"].dtype, rows.texts["note"].tolist()) == (object, notes)
    assert mlexp.load(frame, "tags", text="NOTE").texts["NOTE"].tolist() == notes
    assert mlexp.load(frame, "tags", ignore="NOTE").texts is None


def test_a_dataset_pickled_before_texts_and_parents_has_neither(first):
    old = object.__new__(mlexp.Dataset)
    vars(old).update({k: v for k, v in vars(first).items() if k not in ("texts", "parents")})
    again = pickle.loads(pickle.dumps(old))
    assert (again.texts, again.parents, again.digest) == (None, None, first.digest)
