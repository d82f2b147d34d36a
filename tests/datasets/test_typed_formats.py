"""JSON, Parquet, Excel and fastText."""

import datetime
import json
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import mlexp
from mlexp.datasets.formats.frames import read_frame
from mlexp.datasets.formats.request import Request
from mlexp.datasets.read import read_table
from mlexp.errors import DataError, MlexpWarning

FRAME = pd.DataFrame(
    {
        "depth": [1.234, None, -3.0, 4.5],
        "bed": ["sand", "mud", None, "mud"],
        "frog": [True, False, True, False],
        "newt": [0, 0, 1, 1],
    }
)
X = [[1.234, 1], [np.nan, 0], [-3, np.nan], [4.5, 0]]
Y = [[1, 0], [0, 0], [1, 1], [0, 1]]
RECORDS = json.loads(FRAME.to_json(orient="records"))


def assert_ponds(dataset):
    assert_array_equal(dataset.X, X)
    assert_array_equal(dataset.Y, Y)
    assert dataset.categories == [(), ("mud", "sand")]


def texts(table, index):
    return [table.columns[index].values[int(code)] for code in table.column(index)]


@pytest.mark.parametrize(
    "content",
    [
        *(FRAME.to_json(orient=way) for way in ("records", "columns", "index", "split", "values")),
        FRAME.to_json(orient="table", index=False),
        FRAME.to_json(orient="records", lines=True),
        "\n".join(json.dumps(record, indent=1) for record in RECORDS),
        "\n\n".join(json.dumps({k: v for k, v in r.items() if v is not None}) for r in RECORDS),
        json.dumps(FRAME.to_dict("list")),
        f"// saved in May\n{json.dumps(RECORDS)}",
        json.dumps({"version": 2, "rows": RECORDS}),
        json.dumps({f"pond {n}": record for n, record in enumerate(RECORDS)}),
        json.dumps({"test": RECORDS[3:], "dev": RECORDS[2:3], "train": RECORDS[:2]}),
    ],
)
def test_every_shape_of_json_gives_the_table(content, read):
    assert_ponds(read("d.json", content, -2))


def test_nested_values_become_columns_unless_they_are_asked_for(read):
    rows = [
        {"site": {"depth": n}, "vector": [n, 0.5], "tags": tags}
        for n, tags in enumerate([["a"], ["a", "b"], []])
    ]
    dataset = read("d.txt", "\n".join(map(json.dumps, rows)), "tags")
    assert dataset.feature_names == ["site.depth", "vector1", "vector2"]
    assert_array_equal(dataset.X, [[0, 0, 0.5], [1, 1, 0.5], [2, 2, 0.5]])
    assert_array_equal(dataset.Y, [[1, 0], [1, 1], [0, 0]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"x": 1, "t": ["a"]}\n{"x": 2, "t": ["a"', r"d.json:2: is not valid JSON"),
        ('[\n{"x": 1, "t": ["a"]},\n{"x": 2 "t": []}]', r"d.json:3: is not valid JSON"),
        ('{"x": 1, "t": ["a"]}\n{"x": 2, "t": null}', r"d.json:2: .* unknown"),
        ('{"x": 1, "t": ["a"]}\n{"x": 2, "x": 3, "t": []}', r"d.json:2: .* 'x' comes twice"),
        ('{"x": 1, "t": ["a"]}\n7', r"d.json:2: expected a record"),
        ('{"x": 1, "t": ["a"]}\n{"x": 1' + "0" * 400 + ', "t": []}', r":2: 'x' is infinite"),
        ('{"x": [1, 2], "t": [["a"]]}', r"lists differ in length"),
        ("[" * 100_000, r"nested too deeply"),
        ("[]", r"no rows"),
    ],
    ids=range(9),
)
def test_a_fault_in_json_is_named_with_its_line(content, message, read):
    with pytest.raises(DataError, match=message):
        read("d.json", content, "t")


def test_parquet_keeps_types_and_does_not_count_a_saved_index(tmp_path):
    frame = FRAME.astype({"bed": "category"}).set_axis([7, 3, 9, 1])
    frame.insert(0, "day", datetime.date(2024, 1, 2))
    frame.to_parquet(tmp_path / "d.parquet")
    assert_ponds(mlexp.load(tmp_path / "d.parquet", -2))


@pytest.mark.parametrize("labels", ["y", -1])
def test_parquet_lists_of_numbers_are_features_or_labels(labels, tmp_path):
    vectors = np.arange(8, dtype=np.float32).reshape(4, 2)
    pd.DataFrame({"v": list(vectors), "y": Y}).to_parquet(tmp_path / "d.parquet")
    dataset = mlexp.load(tmp_path / "d.parquet", labels)
    assert dataset.feature_names == ["v1", "v2"]
    assert_array_equal(dataset.X, vectors)
    assert_array_equal(dataset.Y, Y)


def test_parquet_parts_are_typed_together(tmp_path):
    FRAME[:1].to_parquet(tmp_path / "train-00000-of-00001.parquet")
    FRAME[1:].to_parquet(tmp_path / "test-00000-of-00001.parquet")
    assert_ponds(mlexp.load(tmp_path, "frog,newt"))


def test_a_column_with_a_role_keeps_its_cells_as_written(tmp_path):
    frame = pd.DataFrame({"n": [2**60 + 1, 2**60], "zip": ["007", "5 kg"], "a": [0, 1]})
    frame.to_parquet(tmp_path / "d.parquet")
    frame.to_csv(tmp_path / "d.csv", index=False)
    frame.to_json(tmp_path / "d.json")
    tables = [
        read_table([path], -1, Request(as_text=("N", "zip")))[0] for path in tmp_path.iterdir()
    ]
    for table in (
        *tables,
        read_frame(frame, tmp_path, Request(None, ("n", "zip"), holds="features"))[0],
    ):
        assert texts(table, 0) == [str(2**60 + 1), str(2**60)]
        assert texts(table, 1) == ["007", "5 kg"]


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "d.xlsx")
        return tmp_path / "d.xlsx"

    return write


HEADER, ROWS = list(FRAME), [list(record.values()) for record in RECORDS]


def test_a_sheet_is_read_as_people_lay_it_out(workbook):
    rows = [
        ["Ponds, 2024"],
        [],
        *([None, *row] for row in [HEADER, *ROWS[:3], ["4,5", *ROWS[3][1:]]]),
    ]
    with pytest.warns(MlexpWarning, match="'Counts' is read, and not 'About'"):
        assert_ponds(mlexp.load(workbook(About=[["Made in May"]], Counts=rows), -2))


def test_sheets_named_as_parts_are_the_given_split(workbook):
    dataset = mlexp.load(workbook(Test=[HEADER, ROWS[3]], Train=[HEADER, *ROWS[:3]]), -2)
    assert_ponds(dataset)
    assert dataset.split.test.tolist() == [3]


def test_a_formula_without_a_result_is_not_taken_for_a_gap(workbook):
    with pytest.raises(DataError, match="cell A6 of 'S' is a formula with no stored result"):
        mlexp.load(workbook(S=[HEADER, *ROWS, ["=1+1", "mud", 0, 1]]), -2)


@pytest.mark.parametrize(
    ("module", "write", "extra"),
    [("pyarrow", "to_parquet", "parquet"), ("openpyxl", "to_excel", "office")],
)
def test_a_missing_library_is_named_with_its_extra(module, write, extra, tmp_path, monkeypatch):
    getattr(FRAME, write)(tmp_path / "d.xlsx")
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(DataError, match=rf"`{extra}` extra \(pip install {module}\)"):
        mlexp.load(tmp_path / "d.xlsx", -2)


@pytest.mark.parametrize(
    "content",
    [
        "__label__frog __label__newt a deep, cold pond\n\n__label__frog reeds\n",
        "a deep, cold pond\t__label__frog __label__newt\nreeds __label__frog\n",
        "__label__frog,__label__newt , a deep, cold pond\n__label__frog , reeds\n",
    ],
)
def test_fasttext_rows_are_tags_and_text(content, save):
    table, labels = read_table([save("d.train", content)], None, Request())
    assert (table.columns[0].kind, texts(table, 0)) == ("text", ["a deep, cold pond", "reeds"])
    assert texts(table, *labels) == ["['frog', 'newt']", "['frog']"]
