"""Large files stay on disk and go through the compiled parser. No value may differ."""

import tracemalloc
from decimal import Decimal

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mlexp
from mlexp.datasets.formats.numbers import compiled_rows, keep_columns
from mlexp.errors import DataError
from mlexp.io.text_file import Block, TextFile
from tests.datasets.dialects import PACKERS, assert_same, pick, random_file


def parsed(cells):
    """Each cell's number, and whether it was left unread."""
    block = Block(1, ",".join(cells).encode() + b"\n")
    found = compiled_rows(block, ",", np.empty((1, len(cells))), allows_empty=True)
    return found.rows[0], found.unread


def test_numbers_are_rounded_as_python_rounds_them():
    rng = np.random.default_rng(0)
    values = (rng.normal(size=4000) * 10.0 ** rng.integers(-240, 240, 4000)).tolist()
    values += rng.normal(size=4000).tolist()
    cells = [form % value for value in values for form in ("%r", "%.17g", "%.18e", "%.6g")]
    cells += ["-0", "+.5", "5.", " 1E3 ", "0.000000000000000000000012", "9999999999999999999"]
    numbers, unread = parsed(cells)
    assert unread.sum() < 30  # exact ties, all between 1e16 and 1e24
    assert numbers[~unread].tobytes() == np.array(list(map(float, cells)))[~unread].tobytes()
    assert not unread[-16_006:].any()


def test_a_number_near_a_tie_is_right_or_left_to_python():
    values = np.random.default_rng(0).random(3000) * 2.0**58
    ties = [(Decimal(value) + Decimal(np.nextafter(value, np.inf))) / 2 for value in values]
    cells = [str(tie) for tie in ties] + [f"{tie / 2**70:.18e}" for tie in ties]
    cells += ["9007199254740993", "1e23", "4.9e-324", "1e999", "0." + "3" * 30]
    numbers, unread = parsed(cells)
    assert_array_equal(numbers[~unread], np.array(list(map(float, cells)))[~unread])
    assert 0 < unread.sum() < len(cells) * 0.6


def test_what_only_starts_like_a_number_is_left_unread():
    cells = [
        "1e",
        "1.2.3",
        "2001-04-10",
        "-",
        ".",
        "1 2",
        "0x10",
        "1_0",
        "5%",
        "nano",
        '"1"',
        "--1",
    ]
    assert parsed(cells)[1].all()
    numbers, unread = parsed(["?", "", "NA", "NaN", "1"])
    assert (np.isnan(numbers).tolist(), unread.any()) == ([True] * 4 + [False], False)


@pytest.mark.parametrize("suffix", [".arff", ".csv"])
def test_any_dialect_reads_back_the_same(suffix, read, as_if_large):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        dataset, content, labels = random_file(rng, suffix)
        packing = pick(rng, list(PACKERS))
        assert_same(read(f"{seed}{suffix}{packing}", PACKERS[packing](content), labels), dataset)


@pytest.mark.parametrize(
    ("content", "X"),
    [
        ("x;z;a;b\n" + "1.234;0,5;1;0\n" * 9, [1234, 0.5]),
        ("x,z,a,b\n" + "1,2,1,0\n" * 9 + "Total,18,9,0\n", [1, 2]),
        ("x,z,a,b\n" + "1,2,1,0\n" * 4 + "x,z,a,b\n" + "1,2,1,0\n" * 5, [1, 2]),
        ("x,z,a,b\n" + '1,"two\nlines",1,0\n' * 9, [1, 0]),
        ("x,z,a,b\r\r\n" + "1,NA,1,0\r\r\n,,,\r" * 9 + "\x1a", [1, np.nan]),
    ],
)
def test_rows_that_are_not_plain_numbers_are_still_understood(content, X, read, as_if_large):
    assert_array_equal(read("d.csv", content, -2).X, [X] * 9)


def test_a_late_fault_is_named_with_its_line(read, as_if_large):
    with pytest.raises(DataError, match=r"d\.csv:302: 'z' holds 'x2' among numbers"):
        read("d.csv", "x,z,a\n" + "1,2,1\n" * 300 + "1,x2,0\n", -1)


def test_a_late_legacy_byte_sets_the_encoding_of_the_whole_file(save, as_if_large):
    text = "a,b\n" * 300 + "héron,b\n"
    assert TextFile(save("d.csv", text.encode("cp1252"))).whole() == text


@pytest.mark.parametrize("suffix", [".csv", ".arff"])
def test_reading_takes_little_more_memory_than_the_array(suffix, save):
    rng = np.random.default_rng(0)
    rows = "".join(",".join(map(repr, row)) + ",1,0\n" for row in rng.random((50, 100)).tolist())
    line = "c{}," if suffix == ".csv" else "@attribute c{} real\n"
    header = "".join(map(line.format, range(102))).rstrip(",") + "\n@data" * (suffix == ".arff")
    path = save(f"d{suffix}", f"{header}\n{rows * 300}")
    parsed(["1"])  # compiles
    tracemalloc.start()
    try:
        X = mlexp.load(path, -2).X
        assert tracemalloc.get_traced_memory()[1] < 1.5 * X.nbytes
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("kept", [[0, 1, 2], [2, 3, 4], [0, 2, 3, 4], [1], [0, 1, 2, 3, 4]])
def test_columns_are_kept_in_place(kept):
    cells = np.random.default_rng(0).random((30_000, 5))
    assert_array_equal(keep_columns(cells.copy(), kept), cells[:, kept])
