"""Tags in every form that a cell may take."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy import array, str_
from numpy.testing import assert_array_equal

import mlexp
from mlexp.datasets.labels import printed
from mlexp.errors import DataError

BOTH_SECOND_FIRST = [[1, 1], [0, 1], [1, 0]]


def table(cells, heading="tags"):
    file = io.StringIO()
    rows = ([row + 0.5, *([c] if isinstance(c, str) else c)] for row, c in enumerate(cells))
    csv.writer(file).writerows([["x", *heading.split(",")], *rows])
    return file.getvalue()


@pytest.mark.parametrize(
    "cells",
    [
        ["['frog' 'grey heron']", "['grey heron']", "['frog']"],
        ["['frog'\n 'grey heron']", "grey heron", "('frog',)"],
        ["array(['frog', 'grey heron'], dtype='<U10')", "list(['grey heron'])", "{'frog'}"],
        ["frozenset({'frog', 'grey heron'})", "[np.str_('grey heron')]", "[b'frog']"],
        ['c("frog", "grey heron")', "grey heron", "frog"],
        ['{frog,"grey heron"}', '{"grey heron"}', "{frog}"],
        ["[frog; grey heron]", "[grey heron]", "[frog]"],
        ["[frog][grey heron]", "[grey heron]", "[frog]"],
        ["<frog> <grey heron>", "<grey heron>", "<frog>"],
        ["'frog', 'grey heron'", "'grey heron'", "'frog'"],
        ["frog:0.9|grey heron:0.5", "grey heron:1", "frog:.2"],
        ['{"frog": true, "grey heron": true}', '{"frog": false, "grey heron": true}', '{"frog":1}'],
        ["Counter({'frog': 2, 'grey heron': 1})", "{'grey heron': np.float32(.5)}", "{frog: 3}"],
        ["[('frog', 0.9), ('grey heron', 0.4)]", "[('grey heron', 1)]", "[['frog', 2]]"],
        ['{"7": "frog", "9": "grey heron"}', '{"9": "grey heron"}', '{"7": "frog"}'],
        [
            '[{"label": "frog", "score": 1}, {"label": "grey heron", "score": 0.7}]',
            '[{"label": "frog", "score": 0}, {"label": "grey heron", "score": 0.7}]',
            '{"id": 3, "name": "frog"}',
        ],
    ],
)
def test_each_form_gives_the_same_labels(cells, read):
    dataset = read("d.csv", table([*cells, ""]), "tags")
    assert dataset.label_names == ["frog", "grey heron"]
    assert_array_equal(dataset.Y, [*BOTH_SECOND_FIRST, [0, 0]])


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["[0, 1]", "[1]", "[0]"], ["0", "1"]),
        (["[ 2. 12.]", "[12.]", "[2.]"], ["2", "12"]),
        (["2 12", "12", "2"], ["2", "12"]),
        (["[np.int64(2), np.int64(12)]", "[np.int64(12)]", "tensor([2])"], ["2", "12"]),
        (["[401.1, 401.10]", "[401.10]", "[401.1]"], ["401.1", "401.10"]),
        (["[007, 012]", "[012]", "[007]"], ["007", "012"]),
        (["[Crohn's, flu]", "[flu]", "[Crohn's]"], ["Crohn's", "flu"]),
        (["GO:0001|GO:0002", "GO:0002", "GO:0001"], ["GO:0001", "GO:0002"]),
        (["(none)|otitis", "otitis", "(none)"], ["(none)", "otitis"]),
        (["flu, otitis (a, b)", "otitis (a, b)", "flu"], ["flu", "otitis (a, b)"]),
        (["__label__a __label__b", "__label__b", "__label__a"], ["a", "b"]),
    ],
)
def test_a_tag_keeps_its_spelling(cells, names, read):
    dataset = read("d.csv", table(cells), "tags")
    assert dataset.label_names == names
    assert_array_equal(dataset.Y, BOTH_SECOND_FIRST)


@pytest.mark.parametrize(
    "cells",
    [
        ["[1 1]", "[0 1]", "[1 0]"],
        ["[1. 1.]", "[0. 1.]", "[1. 0.]"],
        ["[ 1  1]", "[-1  1]", "[ 1 -1]"],
        ["[ True  True]", "[False  True]", "[np.True_, np.False_]"],
        ["['1', '1']", "['0', '1']", "['1', '0']"],
        ["[[1 1]]", "tensor([0., 1.])", "array([1, 0], dtype=int8)"],
        ["1 1", "0 1", "1 0"],
        ["1,1", "0,1", "1,0"],
        ["11", "01", "10"],
    ],
)
def test_each_place_of_a_vector_is_a_label(cells, read):
    dataset = read("d.csv", table(cells), "tags")
    assert dataset.label_names == ["label1", "label2"]
    assert_array_equal(dataset.Y, BOTH_SECOND_FIRST)


@pytest.mark.parametrize(
    ("cells", "fault"),
    [
        (["[1, 0, 1]", "[1, 0]", "[0, 0, 1]"], "2 places"),
        (["[1, 0, 1]", "[1, 2, 0]", "[0, 0, 1]"], "'2' beside 0 and 1"),
        (["[1, 0, 0]", "[0.2, 0.7, 0.1]", "[0.5, 0.3, 0.2]"], "'0.2' beside"),
        (["[1, 0, 1]", "", "[0, 0, 1]"], "unknown"),
        (["[1 0 1]", "[0 1 ... 0 1]", "[0 0 1]"], "shortened"),
        (["['a']", "['a', 'b", "['b']"], "not a whole list"),
        (["['a']", "a|b", "['b']"], "not a whole list"),
        (["['a']", "[['a'], ['b', 'c']]", "['b']"], "neither"),
        (["{'a': 1}", "{'a': 'high'}", "{'b': 1}"], "neither"),
        (["['a']", "[open('f')]", "['b']"], "not a whole list"),
        (["<a><b>", "<a>b", "<b>"], "not in brackets"),
        (["['a']", "[" * 5000 + "]" * 5000, "['b']"], "not a whole list"),
    ],
)
def test_what_fits_no_form_is_refused_with_its_line(cells, fault, read):
    with pytest.raises(DataError, match=rf"d\.csv:3: .*{fault}"):
        read("d.csv", table(cells), "tags")


@settings(max_examples=40, derandomize=True)
@given(st.lists(st.text("ab '\",[]\\é#", min_size=1), max_size=12))
def test_printed_collections_are_read_back(tags):
    for form in (tags, tuple(tags), list(map(str_, tags)), array(tags)):
        assert printed.parse(repr(form)) == printed.parse(str(form)) == tags


@pytest.mark.parametrize(("a", "b", "c"), [("a", "b", "c"), ("3", "7", "12")])
def test_tags_may_be_spread_over_columns(a, b, c, read):
    cells = [[b, a], [c, "NA"], [a, ""], ["20", c]]
    dataset = read("d.csv", table(cells, "tag1,tag2"), -2)
    rows = [{dataset.label_names[at] for at in row.nonzero()[0]} for row in dataset.Y]
    assert rows == [{a, b}, {c}, {a}, {"20", c}]


@pytest.mark.parametrize(
    "cells",
    [
        [["1", "0"], ["0", "l"], ["0", "1"]],
        [["red", "big"], ["green", "small"], ["red", "small"]],
        [["low", "low"], ["high", "low"], ["high", "high"]],
    ],
)
def test_slips_and_class_variables_are_not_spread_tags(cells, read):
    with pytest.raises(DataError, match="a label is 0 or 1"):
        read("d.csv", table(cells, "u,v"), -2)


@pytest.mark.parametrize("word", ["yes", "no"])
def test_one_word_for_true_or_false_among_others_is_a_tag(word, read):
    dataset = read("d.csv", table([f"{word}|maybe", "maybe", word, "later"]), "tags")
    assert dict(zip(dataset.label_names, dataset.Y.sum(axis=0), strict=True))[word] == 2


def test_columns_of_one_name_hold_tags_even_if_no_tag_is_in_both(read):
    cells = [["frog", "wet"], ["newt", ""], ["toad", "dry"], ["frog", ""]]
    dataset = read("d.csv", table(cells, "tag1,tag2"), -2)
    assert sorted(dataset.label_names) == ["dry", "frog", "newt", "toad", "wet"]
    with pytest.raises(DataError, match="a label is 0 or 1"):
        read("e.csv", table(cells, "animal,ground"), -2)


def test_unknown_tags_may_be_skipped(save):
    path = save("d.csv", table(["a|b", "?", "a|?", ""]))
    dataset = mlexp.load(path, "tags", unknown="skip")
    assert_array_equal(dataset.Y, [[1, 1], [0, 0], [1, 0], [0, 0]])
    assert_array_equal(dataset.known, [[1, 1], [0, 0], [1, 0], [1, 1]])
