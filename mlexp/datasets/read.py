"""Tell a file's format from its content, and hand it to that format's reader."""

import os
import re
from pathlib import Path

from mlexp.core.dataset import Dataset
from mlexp.core.experiment import LabelSource
from mlexp.datasets.assemble import from_table
from mlexp.datasets.formats import arff
from mlexp.datasets.labels import Wanted, label_columns, wanted_by
from mlexp.datasets.locate import xml_beside, xml_files
from mlexp.datasets.raw_table import RawTable, join
from mlexp.errors import DataError, note
from mlexp.io.compression import bare, read_bytes
from mlexp.io.text import SAMPLE, decode

_SAVE_AS_CSV = "Unpack it if it is an archive; save a workbook's sheet as CSV."
_NOT_DATA = {
    rb"PK\x03\x04": f"is a ZIP archive or an Excel workbook. {_SAVE_AS_CSV}",
    rb"\xd0\xcf\x11\xe0": "is an Excel workbook. Save the sheet as CSV.",
    rb"Rar!\x1a|7z\xbc\xaf|\x28\xb5\x2f\xfd|(?s:.{257})ustar[ \0]": "is an archive. Unpack it.",
    rb"%PDF-": "is a PDF document, not data.",
    rb"version https://git-lfs": "is a Git LFS pointer, not the data. Run `git lfs pull`.",
    rb"# Created by Octave": "is in Octave's text format. Save it with `save -v7`.",
    rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body|!--)": (
        "is a web page (html), not data. Download the raw file instead."
    ),
    rb"(?:\xef\xbb\xbf)?\s*<(?:\?xml|labels)": "is XML. Name the data file that goes with it.",
}
_ARFF = re.compile(r"^[ \t]*+@(?:relation|attribute)\s", re.IGNORECASE | re.MULTILINE)
_LIBSVM_ROW = re.compile(r"[-+0-9,. \t]*?(?:(?<![^ \t])[0-9]++:[-+.0-9eE]++[ \t]*+)++(?:#.*)?")


def read_dataset(name: str, paths: list[Path], labels: LabelSource) -> Dataset:
    """Read one file, or a training file and its test file."""
    try:
        return _read(name, paths, labels)
    except MemoryError:
        raise DataError(
            f"{paths[0]}: does not fit in memory. Use fewer rows or columns, or a sparse format."
        ) from None


def _read(name: str, paths: list[Path], labels: LabelSource) -> Dataset:
    contents = [_content(path) for path in paths]
    if len(paths) == 2 and paths[0].samefile(paths[1]):
        note(f"{paths[0]}: is both the training and the test file, which flatters every method.")
    if _shared_format(paths, list(map(_binary_format, paths, contents))) == "MATLAB":
        from mlexp.datasets.formats import matlab

        return matlab.read(name, paths, contents, labels)

    source = labels if labels is not None else xml_beside(paths[0])
    if isinstance(source, Path) and not os.path.lexists(source):
        source = beside if os.path.lexists(beside := paths[0].parent / source) else source
    wanted = None if source is None else wanted_by(source)
    expected = [label for label in wanted.possible_names if "," not in label] if wanted else []
    texts = [decode(path, contents.pop(0), expected) for path in paths]
    kind = _shared_format(paths, list(map(_text_format, paths, texts)))
    if kind == "LIBSVM":
        from mlexp.datasets.formats import libsvm

        return libsvm.read(name, paths, texts, labels)
    if kind == "CSV":
        from mlexp.datasets.formats import delimited

        return from_table(name, *delimited.read(paths, texts, wanted))
    return from_table(name, *_read_arff(paths, texts, wanted, asked=labels is not None))


def _read_arff(
    paths: list[Path], texts: list[str], wanted: Wanted | None, *, asked: bool
) -> tuple[RawTable, list[int]]:
    headers = list(map(arff.read_header, paths, texts))
    wanted = wanted or headers[0].wanted or _only_xml(paths[0])
    names = [column.name for column in headers[0].columns]
    positions = label_columns(paths[0], names, wanted)
    option = headers[0].wanted
    if not asked and wanted and option and positions != option.counted(len(names)):
        note(f"{paths[0]}: the labels come from {wanted.origin}, not from its {option.origin}.")
    tables = [
        arff.read_table(path, texts.pop(0), header)
        for path, header in zip(paths, headers, strict=True)
    ]
    return (tables[0] if len(tables) == 1 else join(*tables)), positions


def _content(path: Path) -> bytes:
    content = read_bytes(path)
    start = content[:SAMPLE]
    for pattern, fault in _NOT_DATA.items():
        if re.match(pattern, start):
            raise DataError(f"{path}: {fault}")
    if not content or content.isspace():
        raise DataError(f"{path}: the file is empty. Save or download it again.")
    return content


def _shared_format(paths: list[Path], formats: list[str]) -> str:
    if formats[0] != formats[-1]:
        raise DataError(
            f"{paths[1]}: is {formats[1]}, but {paths[0].name} is {formats[0]}. "
            "Save the training and test files in one format."
        )
    return formats[0]


def _binary_format(path: Path, content: bytes) -> str:
    marked = content.startswith(b"MATLAB ") and content[126:128] in (b"IM", b"MI")
    named = bare(path).suffix.lower() == ".mat"
    return "MATLAB" if marked or named or content.startswith(b"\x89HDF") else "text"


def _text_format(path: Path, text: str) -> str:
    if not text or text.isspace():
        raise DataError(f"{path}: the file is empty. Save or download it again.")
    suffix = bare(path).suffix.lower()
    if suffix == ".arff" or _ARFF.search(text, 0, SAMPLE):
        return "ARFF"
    if suffix in (".svm", ".libsvm"):
        return "LIBSVM"
    if suffix in (".csv", ".tsv"):
        return "CSV"
    lines = [line for line in text[:SAMPLE].split("\n") if not line.startswith("#")][:50]
    starts = [line[:200].rpartition(" ")[0] if len(line) > 200 else line for line in lines]
    return "LIBSVM" if any(map(_LIBSVM_ROW.fullmatch, starts)) else "CSV"


def _only_xml(path: Path) -> Wanted | None:
    """The one label file in the folder, whatever its name, when nothing else tells."""
    if len(files := xml_files(path.parent)) != 1:
        return None
    try:
        wanted = wanted_by(files[0])
    except DataError:
        return None
    note(f"{path}: the labels come from {files[0].name}, the only XML file beside it.")
    return Wanted(f"{wanted.origin} (override it with --labels)", names=wanted.names)
