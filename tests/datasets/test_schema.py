"""Reading a second table as the first was read."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import mlexp
from mlexp.datasets.formats.frames import frame_table
from mlexp.datasets.schema import apply_schema, text_columns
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
    table = frame_table(pd.DataFrame(columns), Path("new"), text_columns(schema))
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
