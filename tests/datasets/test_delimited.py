import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

import mlexp
from mlexp.errors import DataError, MlexpWarning

ROWS = ["1.5,7,1,0", "2.5,8,0,1", "3.5,7,1,1", "4.5,9,0,0", "5.5,7,1,0"]
BODY = "\n".join(ROWS) + "\n"
HEADER = "x,z,a,b\n"


def column(cells):
    return "x;a;b\n" + "".join(f"{cell};0;1\n" for cell in cells)


@pytest.mark.parametrize(
    "content",
    [
        BODY,
        BODY.replace(",", "   "),
        "# x z a b\n" + BODY.replace(",", " "),
        "0,1,2,3\n" + BODY,
        "400,410,a,b\n" + BODY.replace("\n", ",,\n"),
        "sep=;\n" + (HEADER + BODY).replace(",", ";"),
        "Ponds\n\n" + BODY,
        "Exported,2001-02-03\nRows,5\n" + HEADER + BODY,
        "size,size,seen,seen\n" + HEADER + BODY,
        HEADER + "m,m/s,,\n" + BODY,
        HEADER + "-,-,-,-\n" + BODY,
        HEADER + BODY + "Total,38,3,2\n",
        (HEADER + BODY).replace("\n", "\r\r\n"),
        HEADER + "".join(f'"{n + 1}",{row}\n' for n, row in enumerate(ROWS)),
        "," + HEADER + "".join(f"{n}.00,{row}\n" for n, row in enumerate(ROWS)),
        "Unnamed: 0," + HEADER + "".join(f"{9 - n},{row}\n" for n, row in enumerate(ROWS)),
        "day,Id," + HEADER + "".join(f"1/2/2001,{n},{row}\n" for n, row in enumerate(ROWS)),
        "".join(f"{n},{row}\n" for n, row in enumerate(ROWS)),
    ],
)
def test_the_table_is_found_whatever_surrounds_it(content, read):
    dataset = read("d.csv", content, -2)
    assert_array_equal(dataset.X, [[1.5, 7], [2.5, 8], [3.5, 7], [4.5, 9], [5.5, 7]])
    assert_array_equal(dataset.Y, [[1, 0], [0, 1], [1, 1], [0, 0], [1, 0]])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1,234", "2.5"], [1234, 2.5]),
        (["1.234", "2.000,5"], [1234, 2000.5]),
        (["1.234", "2"], [1.234, 2]),
        (["1 234,5", "1'000"], [1234.5, 1000]),
        (["12%", "0.7%"], [0.12, 0.007]),
        (["$1,200.50", "3 €"], [1200.5, 3]),
        (["(3)", "−4", "5-", "１２"], [-3, -4, -5, 12]),
        (["1", "#DIV/0!", "-", "None"], [1, nan, nan, nan]),
    ],
)
def test_numbers_are_read_in_their_local_spelling(cells, values, read):
    assert_array_equal(read("d.csv", column(cells), -2).X[:, 0], values)


def test_words_are_categories_whatever_their_spacing(read):
    dataset = read("d.csv", column(["soft mud", "None", "NA", "soft\xa0mud ", "None"]), -2)
    assert dataset.categories == [("None", "soft mud")]
    assert_array_equal(dataset.X[:, 0], [1, 0, nan, 1, 0])


def test_categories_that_differ_only_in_case_are_pointed_out(read):
    with pytest.warns(MlexpWarning, match="look alike.*'Mud', 'mud'"):
        read("d.csv", column(["mud", "Mud", "mud"]), -2)


def test_free_text_is_set_aside_with_a_note(read):
    rows = "".join(f"remark {n // 4 * 3 + min(n % 4, 2)},{n % 3},0,1\n" for n in range(40))
    with pytest.warns(MlexpWarning, match="set aside.*string column 'x'"):
        assert read("d.csv", HEADER + rows, -2).feature_names == ["z"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (column(["1,234", "5"]), r"d.csv:2: 'x' holds '1,234', which could be 1234 or 1.234"),
        (column(["1", "2", "3o"]), r"d.csv:4: 'x' holds '3o' among numbers"),
        (column(["1 kg", "2 kg", "3 kg"]), r"d.csv:2: .* with a unit"),
        (HEADER + BODY + "1,2,0\n", r"d.csv:7: the row has 3 cells"),
        (HEADER + BODY + "1,5,2,0,1\n", r"d.csv:7: the row has 5 cells"),
        (HEADER + BODY + "1,2,,1\n", r"d.csv:7: label 'a' is unknown"),
        (HEADER + "1,2,?,?\n" + BODY, r"d.csv:2: label 'a' is unknown"),
        (HEADER + BODY + '1,2,0,"1\n' + BODY, r"d.csv:7: a quote is not closed"),
        ("l.5,7,1,0\n" + BODY, r"d.csv:1: cannot tell whether this is the header"),
        (HEADER, r"no rows"),
        ("x,a,a\n1,0,1\n", r"several labels are named 'a'"),
    ],
)
def test_a_fault_is_named_with_its_line(content, message, read):
    with pytest.raises(DataError, match=message):
        read("d.csv", content, -2)


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["a b|c", "", "c"], ["a b", "c"]),
        (["u; v", "", "v"], ["u", "v"]),
        (["2,10", "", "10"], ["2", "10"]),
        (["['u, w', 'v']", "[]", "['v']"], ["u, w", "v"]),
        (["u v", "", "v", "u"], ["u", "v"]),
    ],
)
def test_tags_become_labels_in_sorted_order(cells, names, read):
    rows = "".join(f'0.5,"{cell}"\n' for cell in cells)
    dataset = read("d.csv", "x,tags\n" + rows, "tags")
    assert dataset.label_names == names
    assert_array_equal(dataset.Y[:3], [[1, 1], [0, 0], [0, 1]])


@pytest.mark.parametrize("cell", ["?", "NA", "u|?"])
def test_unknown_tags_are_refused(cell, read):
    with pytest.raises(DataError, match=r"d\.csv:3: the tags in 'tags' are unknown"):
        read("d.csv", f"x,tags\n1,u|v\n2,{cell}\n", "tags")


def test_tags_of_two_words_each_are_not_split(read):
    content = "x,tags\n1,grey heron\n2,grey seal\n3,common seal\n4,common heron\n"
    assert read("d.csv", content, "tags").label_names[0] == "common heron"


def test_one_column_of_zeros_and_ones_is_one_label(read):
    assert read("d.csv", HEADER + BODY, "b").label_names == ["b"]


def test_a_pair_is_typed_as_one_table(save, tmp_path):
    save("x_train.csv", column(["sand", "mud"]))
    save("x_test.csv", column(["rock", "sand"]).replace(";", ","))
    dataset = mlexp.load(tmp_path, ["a", "b"])
    assert_array_equal(dataset.X[:, 0], [2, 0, 1, 2])
    assert_array_equal(dataset.split.test, [2, 3])


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Größe", "héron"]),
        ("gbk", ["青蛙", "苍鹭"]),
        ("cp932", ["カエル", "鷺の数"]),
        ("cp1251", ["лягушка", "цапля"]),
    ],
)
def test_an_undeclared_encoding_is_recognised_and_announced(encoding, names, read):
    with pytest.warns(MlexpWarning, match="not UTF-8, so read as"):
        dataset = read("d.csv", f"x,z,{','.join(names)}\n{BODY}".encode(encoding), -2)
    assert dataset.label_names == names


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ["żaba", "łoś"]),
        ("cp932", ["カエル", "鷺の数"]),
        ("cp1251", ["лягушка", "цапля"]),
        ("cp1254", ["kurbağa", "balıkçıl"]),
        ("gbk", ["蠑螈", "蒼鷺"]),
        ("cp949", ["개구리", "왜가리"]),
    ],
)
def test_a_given_encoding_settles_a_few_names(encoding, names, save):
    path = save("d.csv", f"x,z,{','.join(names)}\n{BODY}".encode(encoding))
    assert mlexp.load(path, ",".join(names), encoding=encoding).label_names == names


def test_decimal_commas_beside_words_are_not_the_separator(read):
    dataset = read("d.csv", "x;a;b\n" + "0,5;yes;no\n1,5;no;yes\n" * 9, -2)
    assert_array_equal(dataset.X[:2], [[0.5], [1.5]])


def test_a_repeated_header_is_no_row(read):
    with pytest.warns(MlexpWarning, match="d.csv:7: skipped, as is any other repeat"):
        dataset = read("d.csv", HEADER + BODY + "\ufeff" + HEADER.upper() + BODY, -2)
    assert_array_equal(dataset.X, np.tile(read("once.csv", HEADER + BODY, -2).X, (2, 1)))
    with pytest.raises(
        DataError, match=r"d\.csv:7: repeats the header, with the columns in another"
    ):
        read("d.csv", HEADER + BODY + "z,x" + HEADER[3:] + BODY, -2)


@pytest.mark.parametrize(
    ("cells", "values"),
    [(["'a, b'", r"'it\'s'"], ("a, b", "it's")), (["'tis", "'twas'"], ("'tis", "'twas'"))],
)
def test_single_quotes_enclose_cells_only_if_they_all_do(cells, values, read):
    content = "x,bed,a\n" + "".join(f"1,{cell},0\n" for cell in cells * 3)
    assert read("d.csv", content, -1).categories[1] == values
