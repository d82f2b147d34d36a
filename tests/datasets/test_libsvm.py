import pytest
from numpy.testing import assert_array_equal

import mlexp
from mlexp.errors import DataError


def test_a_pair_is_numbered_together(save, tmp_path):
    save("trn_ponds.txt", "1 1:5\n1,2 2:6\n")
    save("tst_ponds.txt", "0 0:7 3:8\n")
    dataset = mlexp.load(tmp_path)
    assert_array_equal(dataset.X.toarray(), [[0, 5, 0, 0], [0, 0, 6, 0], [7, 0, 0, 8]])
    assert_array_equal(dataset.Y, [[0, 1, 0], [0, 1, 1], [1, 0, 0]])


@pytest.mark.parametrize(("rows", "labels"), [(2, [1, 1]), (3, [1, 0, 1])])
def test_the_declared_count_tells_whether_a_blank_line_is_a_row(rows, labels, read):
    assert_array_equal(read("d.txt", f"{rows} 2 2\n0 0:1\n\n0 1:1\n").Y[:, 0], labels)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 1:1\n? 1:2\n", r"d.svm:2: expected labels"),
        ("1 1:1\n-1 1:2\n", r"d.svm:2: expected labels"),
        ("1 1:1\n1 2 1:2\n", r"d.svm:2: expected labels with commas"),
        ("1 1:1\n2 1:2 3:\n", r"d.svm:2: expected index:value, but found '3:'"),
        ("1 1:1 1:2\n", r"d.svm:1: feature 1 comes twice"),
        ("3 2 2\n0 0:1\n", r"declares 3 rows, but it has 1"),
        ("2 2 2\n0 0:1\n1 2:1\n", r"d.svm:3: has feature 2, but the first line declares 2"),
        ("1:1\n2:1\n", r"no row has a label"),
    ],
)
def test_a_fault_is_named_with_its_line(content, message, read):
    with pytest.raises(DataError, match=message):
        read("d.svm", content)


@pytest.mark.parametrize("gap", ["?", "nan", "NA"])
def test_a_missing_value_is_not_a_zero(gap, read):
    dataset = read("d.svm", f"0 0:{gap} 1:2\n1 1:3\n")
    assert_array_equal(dataset.X.toarray(), [[float("nan"), 2], [0, 3]])
