"""Which files make up a dataset: a folder's train/test pair, and the XML beside a file."""

import os
import re
from pathlib import Path

from mlexp.errors import DataError, note
from mlexp.io.compression import bare
from mlexp.io.text import listed

DATA_SUFFIXES = (".arff", ".mat", ".csv", ".tsv", ".svm", ".libsvm")
VAGUE_SUFFIXES = (".txt", ".tab", ".dat", ".data", ".train", ".test", "")

_WORD = r"(?:(?<![a-zA-Z])|(?<=[a-z])(?=T))(?i:{})(?![a-z])"
_TRAIN = re.compile(_WORD.format("training|train|trn|tra|训练集|训练"))
_TEST = re.compile(_WORD.format("testing|test|tst|测试集|测试"))
_PAPERWORK = re.compile(r"readme|licen[cs]e|copying|notes?$|citation", re.IGNORECASE)


def dataset_name(path: Path) -> str:
    return path.resolve().name if os.path.isdir(path) else bare(path).stem  # noqa: PTH112


def data_files(path: Path) -> list[Path]:
    """A file alone; or a folder's training and test files, or else its only data file."""
    if not os.path.isdir(path):  # noqa: PTH112 (Path's raises where permission is lacking)
        return [path]
    files = [file for file in _files_in(path) if not _PAPERWORK.match(bare(file).stem)]
    for suffixes in (DATA_SUFFIXES, VAGUE_SUFFIXES):
        if found := [file for file in files if bare(file).suffix.lower() in suffixes]:
            break
    else:
        raise DataError(f"{path}: holds no ARFF, MATLAB, CSV, TSV or LIBSVM file. Name the file.")
    tests = [(_role_left_out(_TEST, file), file) for file in found]
    pairs = [
        [train, test]
        for train in found
        if (key := _role_left_out(_TRAIN, train))
        for other, test in tests
        if other == key
    ]
    if len(pairs) == 1:
        return pairs[0]
    if len(found) == 1:
        if _role_left_out(_TRAIN, found[0]) or _role_left_out(_TEST, found[0]):
            note(f"{path}: {found[0].name} has no partner here, so it is read alone.")
        return found
    raise DataError(
        f"{path}: holds {listed([file.name for file in found])}, which is not one train/test "
        "pair. Name one file, or give `train` and `test` in the config."
    )


def xml_beside(path: Path) -> Path | None:
    """The XML named like the file: `yeast.xml` serves `yeast.arff` and `Yeast-train.arff.gz`."""
    stem = bare(path).stem
    stems = [stem, _TEST.sub("", _TRAIN.sub("", stem)).strip("-_. ")]
    stems += [stem[: mark.start()] for mark in reversed(list(re.finditer(r"[-_. (]", stem)))]
    by_stem = {bare(file).stem.casefold(): file for file in reversed(xml_files(path.parent))}
    return next((by_stem[key] for key in map(str.casefold, stems) if key in by_stem), None)


def xml_files(folder: Path) -> list[Path]:
    try:
        return [file for file in _files_in(folder) if bare(file).suffix.lower() == ".xml"]
    except DataError:
        return []


def _files_in(folder: Path) -> list[Path]:
    try:
        files = sorted(file for file in folder.iterdir() if file.is_file())
    except OSError as error:
        raise DataError(f"{folder}: cannot be listed: {error.strerror}.") from None
    return [file for file in files if not file.name.startswith((".", "~$"))]


def _role_left_out(role: re.Pattern[str], file: Path) -> str | None:
    """What the names of a pair's two files have in common; None if the file lacks the role."""
    name = bare(file).name
    if not (found := list(role.finditer(name))):
        return None
    return f"{name[: found[-1].start()]}/{name[found[-1].end() :]}".casefold()
