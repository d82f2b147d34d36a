import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

import mlexp
from mlexp.errors import DataError, MlexpWarning
from tests.datasets.dialects import dense


def arff(rows, first="x numeric", label="{0,1}"):
    return (
        f"@relation 'r: -C -2'\n@attribute {first}\n@attribute z real\n"
        f"@attribute a {label}\n@attribute b {label}\n@data\n{rows}\n"
    )


@pytest.mark.parametrize(
    ("declaration", "name", "values"),
    [
        ("due date numeric", "due date", ()),
        ("pct% REAL % of cover", "pct%", ()),
        ("x integer [0,9]", "x", ()),
        ("'x y'numeric", "x y", ()),
        ("x{1,0}", "x", ("1", "0")),
        ("'x {y}' {1 0}", "x {y}", ("1", "0")),
        ("x {1, % first\n 'a}',\n 2}", "x", ("1", "a}", "2")),
        ("'a\\tb\\u00e9' numeric", "a\tbé", ()),
    ],
)
def test_attributes_are_read_as_people_declare_them(declaration, name, values, read):
    dataset = read("d.arff", arff("1,2,0,1", declaration))
    assert (dataset.feature_names[0], dataset.categories[0]) == (name, values)


@pytest.mark.parametrize(
    "rows", ["10,1,0,1\n?,2,1,0\n2,3,0,0", "{0 10,1 1,3 1}\n{0 ?,1 2,2 1}\n{1 3}"]
)
@pytest.mark.parametrize("ending", ["", " % read cell by cell"])
def test_numbers_as_nominal_values_get_their_declared_codes(rows, ending, read):
    dataset = read("d.arff", arff(rows + ending, "x {2,1,10}"))
    assert_array_equal(dense(dataset.X), [[2, 1], [nan, 2], [0, 3]])


def test_a_quoted_question_mark_is_a_value_if_it_is_declared(read):
    dataset = read("d.arff", arff("'?',1,0,1\n?,1,1,0", "x {u,'?'}"))
    assert_array_equal(dataset.X[:, 0], [1, nan])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (arff("1,2,0,1\n1,2,0,1,1"), r"d.arff:8: the row has 5 values"),
        (arff("1_0,2,0,1"), r":7: 'x' is numeric, but holds '1_0'"),
        (arff("1,inf,0,1"), r":7: 'z' is infinite"),
        (arff("{1 1e999}"), r":7: 'z' is infinite"),
        (arff("3,2,0,1", "x {1,2}"), r":7: 'x' holds '3', which is not among"),
        (arff("0,2,0,1", "x {1,2}"), r":7: 'x' holds '0', which is not among"),
        (arff("{0 1,4 1}"), r":7: index 4 is past"),
        (arff("{0 1,0 2}"), r":7: index 0 comes twice"),
        (arff("{0 1,1}"), r":7: expected an index and a value"),
        (arff("{0 1,1 2"), r":7: the sparse row has no closing"),
        (arff("{0 1,3 ?}"), r":7: label 'b' is unknown"),
        (arff("1,2,-1,1\n1,2,0,0", label="numeric"), r":7: label 'a' is -1, and the labels"),
        (arff("1,2,u,v", label="{u,v}"), r":7: label 'a' holds 'u'"),
        (arff(""), r"no rows"),
        (arff("1,2,0,1", "x {u,u}"), r":2: cannot read the values"),
        (arff("1,2,0,1", "x {u,v"), r":2: cannot read the values"),
        (arff("1,2,0,1", "x numerc"), r":2: cannot read the attribute"),
        (arff("1,2,0,1", "x relational"), r":2: 'x' is relational"),
        ("x,a\n1,0\n", r"no @data line"),
    ],
)
def test_a_fault_is_named_with_its_line(content, message, read):
    with pytest.raises(DataError, match=message):
        read("d.arff", content)


@pytest.mark.parametrize(
    ("declaration", "cells", "is_id"),
    [
        ("ID numeric", range(10), True),
        ("age numeric", range(10), False),
        ("id numeric", [0, 1] * 5, False),
        ("x {0,1,2,3,4,5,6,7,8,9}", [*range(9), 0], True),
        ("x {0,1,2,3,4,5,6,7,8,9}", [*range(5)] * 2, False),
    ],
)
def test_only_a_column_that_tells_rows_apart_is_an_id(declaration, cells, is_id, read):
    dataset = read("d.arff", arff("\n".join(f"{cell},1,0,1" for cell in cells), declaration))
    assert len(dataset.feature_names) == 2 - is_id


@pytest.mark.parametrize("test_rows", ["v,1,0,1\nw,2,1,0", "{1 1,3 1}\n{0 w,1 2,2 1}"])
def test_a_pair_matches_nominal_values_by_name(test_rows, save, tmp_path):
    save("train.arff", arff("u,0,0,1", "x {u,v}"))
    save("test.arff", arff(test_rows, "x {v,w}"))
    dataset = mlexp.load(tmp_path)
    assert dataset.categories[0] == ("u", "v", "w")
    assert_array_equal(dense(dataset.X), [[0, 0], [1, 1], [2, 2]])


def test_an_xml_that_overrules_the_count_is_announced(read, save):
    save("d.xml", '<labels><label name="A"/></labels>')
    with pytest.warns(MlexpWarning, match="d.xml, not from its -C -2"):
        assert read("d.arff", arff("1,2,0,1")).label_names == ["a"]


def test_an_xml_that_was_asked_for_is_not(save, recwarn):
    xml = save("d.xml", '<labels><label name="A"/></labels>')
    assert mlexp.load(save("d.arff", arff("1,2,0,1")), xml).label_names == ["a"]
    assert not recwarn


@pytest.mark.parametrize(
    ("declaration", "values"),
    [("x numeric {0.5}", ()), ("x {1,0} {2} % heavy", ("1", "0")), ("x {1}", ("1",))],
)
def test_an_attribute_weight_is_not_a_list_of_values(declaration, values, read):
    dataset = read("d.arff", arff("1,2,0,1", declaration))
    assert (dataset.feature_names[0], dataset.categories[0]) == ("x", values)


@pytest.mark.parametrize(
    "row", ["'a b' 2,0 1", "'a b',2\t0, 1 {3}", "{0 'a b' 1 2, 3 1}", "{0,'a b',1,2,3,1}"]
)
def test_commas_and_spaces_separate_alike(row, read):
    dataset = read("d.arff", arff(row, "x {u,'a b'}"))
    assert_array_equal(np.hstack([dense(dataset.X), dataset.Y]), [[1, 2, 0, 1]])


@pytest.mark.parametrize(
    ("nodes", "rows", "names", "Y"),
    [
        ("1/1,1/2", ["1/2", "1"], ["1", "1/1", "1/2"], [[1, 0, 1], [1, 0, 0]]),
        ("root/a,root/b,a/c,b/c", ["c", "b@a"], ["a", "b", "c"], [[1, 1, 1], [1, 1, 0]]),
    ],
)
def test_a_clus_row_has_the_ancestors_of_its_nodes(nodes, rows, names, Y, read):
    header = f"@attribute class hierarchical {nodes}\n@attribute x real\n@data\n"
    dataset = read("d.arff", header + "".join(f"{row},5\n" for row in rows))
    assert (dataset.label_names, dataset.Y.tolist()) == (names, Y)
    assert_array_equal(dataset.X, [[5], [5]])
    with pytest.raises(DataError, match=r"d\.arff:4: 'class' holds '9', which is not in its"):
        read("d.arff", header + "9,5\n")
