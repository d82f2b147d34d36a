"""Tells a file's format from its content, and then from its name."""

import re
from pathlib import Path

from mlexp.datasets.formats.fasttext import is_fasttext
from mlexp.errors import DataError
from mlexp.io.compression import bare, read_start
from mlexp.io.text_file import TextFile

SAMPLE = 1 << 16

_PICKLE = (
    "is a Python pickle, which is never loaded, since loading one can run code. Save the table "
    "with `to_csv` (.csv) or `to_parquet`, or the arrays with `numpy.savez(file, X=X, Y=Y)`."
)
_NOT_DATA = {
    rb"\x80[\x02-\x05]|[]}]q\0|\([dl]p[01]\n": _PICKLE,
    rb"c(?:copy_?reg|numpy|pandas|scipy)[\w.]*\n\w+\n": _PICKLE,
    rb"\xd0\xcf\x11\xe0": "is an old or locked Excel workbook. Save it as .xlsx or CSV.",
    rb"Rar!\x1a|7z\xbc\xaf|\x28\xb5\x2f\xfd|(?s:.{257})ustar[ \0]": "is an archive. Unpack it.",
    rb"%PDF-": "is a PDF document, not data.",
    rb"ARROW1\0|FEA1\0": "is a Feather file. Save it as Parquet or CSV.",
    rb"RD[XAB][23]\n|X\n\0\0\0[\x02\x03]": "is in R's own format. Save it with `write.csv`.",
    rb"%%MatrixMarket": "is a Matrix Market file. Save it with `scipy.sparse.save_npz`.",
    rb"version https://git-lfs": "is a Git LFS pointer, not the data. Run `git lfs pull`.",
    rb"# Created by Octave": "is in Octave's text format. Save it with `save -v7`.",
    rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body|!--)": (
        "is a web page (html), not data. Download the raw file instead."
    ),
    rb"(?:\xef\xbb\xbf)?\s*<(?:\?xml|labels)": "is XML. Name the data file that goes with it.",
}
_PICKLE_SUFFIXES = (".pkl", ".pickle", ".joblib", ".pt", ".pth")
_ARFF = re.compile(r"^[ \t]*+@(?:relation|attribute)\s", re.IGNORECASE | re.MULTILINE)
_JSON = re.compile(r"\s*+(?:\[\s*+)?\{\s*+\"(?:[^\"\\]|\\.)*+\"\s*+:")
_BRACKET = re.compile(r"^[ \t]*+[{\[]", re.MULTILINE)
_LIBSVM_ROW = re.compile(r"[-+0-9,. \t]*?(?:(?<![^ \t])[0-9]++:[-+.0-9eE]++[ \t]*+)++(?:#.*)?")


def binary_format(path: Path) -> str:
    """`text` for any file that is none of the binary formats."""
    start, suffix = read_start(path, SAMPLE), bare(path).suffix.lower()
    if not start:
        raise _empty(path)
    for pattern, fault in _NOT_DATA.items():
        if re.match(pattern, start):
            raise DataError(f"{path}: {fault}")
    if start.startswith(b"PK\x03\x04"):
        return _archive_format(path, start, suffix)
    if suffix in _PICKLE_SUFFIXES and not start.isascii():
        raise DataError(f"{path}: {_PICKLE}")
    if start.startswith(b"\x93NUMPY"):
        return "NumPy"
    if start.startswith(b"PAR1\x15") or (start.startswith(b"PAR1") and suffix == ".parquet"):
        return "Parquet"
    is_marked = start.startswith(b"MATLAB ") and start[126:128] in (b"IM", b"MI")
    return "MATLAB" if is_marked or suffix == ".mat" or start.startswith(b"\x89HDF") else "text"


def text_format(text: TextFile, *, has_labels_named: bool) -> str:
    head, suffix = text.head, bare(text.path).suffix.lower()
    if not head or head.isspace():
        raise _empty(text.path)
    if suffix == ".arff" or _ARFF.search(head, 0, SAMPLE):
        return "ARFF"
    if suffix in (".svm", ".libsvm"):
        return "LIBSVM"
    is_named_table = suffix in (".csv", ".tsv")
    is_named_json = suffix in (".json", ".jsonl", ".ndjson") and _BRACKET.search(head)
    if is_named_json or (_JSON.match(head) and not is_named_table):
        return "JSON"
    if not (is_named_table and has_labels_named) and is_fasttext(head):
        return "fastText"
    if is_named_table:
        return "CSV"
    lines = [line for line in head[:SAMPLE].split("\n") if not line.startswith("#")][:50]
    starts = [line[:200].rpartition(" ")[0] if len(line) > 200 else line for line in lines]
    return "LIBSVM" if any(map(_LIBSVM_ROW.fullmatch, starts)) else "CSV"


def _archive_format(path: Path, start: bytes, suffix: str) -> str:
    first_member = start[30 : 30 + int.from_bytes(start[26:28], "little")]
    if first_member.endswith(b".pkl") or suffix in _PICKLE_SUFFIXES:
        raise DataError(f"{path}: {_PICKLE}")
    if first_member.endswith(b".npy") and suffix != ".zip":
        return "NumPy"
    is_office = first_member.startswith((b"[Content_Types]", b"docProps/", b"_rels/", b"xl/"))
    if suffix in (".xlsx", ".xlsm") or (is_office and b"xl/" in start and suffix != ".xlsb"):
        return "Excel"
    raise DataError(
        f"{path}: is a ZIP archive, or a document other than an Excel workbook. "
        "Unpack it if it is an archive; save a sheet as .xlsx or CSV."
    )


def _empty(path: Path) -> DataError:
    return DataError(f"{path}: the file is empty. Save or download it again.")
