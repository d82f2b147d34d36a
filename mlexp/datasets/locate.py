"""Which files make up a dataset: a folder's parts and label files, and the XML beside a file."""

import os
import re
from pathlib import Path

from mlexp.datasets.part_names import (
    FEATURES,
    LABELS,
    TEST,
    TRAIN,
    VALID,
    announce_parts,
    left_out,
    part_sets,
)
from mlexp.errors import DataError, listed, note
from mlexp.io.compression import bare

SUFFIXES = (
    (".arff", ".mat", ".csv", ".tsv", ".svm", ".libsvm"),
    (".txt", ".tab", ".dat", ".data", ".train", ".valid", ".val", ".dev", ".test", ""),
    (".npz", ".npy", ".parquet", ".pq", ".jsonl", ".ndjson", ".xlsx", ".xlsm"),
    (".json",),
)
"""A folder's data is looked for among the first kind that it has."""

_PAPERWORK = re.compile(r"readme|licen[cs]e|copying|notes?$|citation", re.IGNORECASE)
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_a-zA-Z]+")
_LABEL_WORDS = {*LABELS, "tags", "outputs", "output"}
_LIST_WORDS = {*_LABEL_WORDS, "class", "classes", "names", "vocab", "vocabulary", "feature", "meta"}
_FEATURE_WORDS = {*FEATURES, "xf", "feats", "embeddings"}


def dataset_name(path: Path) -> str:
    return path.resolve().name if os.path.isdir(path) else bare(path).stem  # noqa: PTH112


def is_label_file(text: str) -> bool:
    """Whether a `labels` text names a file: an XML of names, or the labels themselves."""
    suffix = bare(Path(text)).suffix.lower()
    is_vague = suffix in (".data", ".train", ".valid", ".val", ".dev", ".test", "")
    return suffix == ".xml" or (any(suffix in kind for kind in SUFFIXES) and not is_vague)


def data_files(path: Path) -> list[Path]:
    """A file alone; or a folder's parts in order, or else its only data file.

    If the labels are in files of their own, those follow. `split_sides` tells them apart.
    """
    if not os.path.isdir(path):  # noqa: PTH112 (Path's raises where permission is lacking)
        return [path]
    files = [file for file in _files_in(path) if not _PAPERWORK.match(bare(file).stem)]
    kinds = [[file for file in files if bare(file).suffix.lower() in kind] for kind in SUFFIXES]
    files = [file for kind in kinds for file in kind]
    if not files:
        raise DataError(f"{path}: holds no file that is named like data. Name the file.")
    candidates = next(filter(None, kinds))
    if all(set(_words(file)) <= _LIST_WORDS for file in candidates):  # as `classes.txt` is
        candidates = kinds[2] or kinds[3] or candidates
    found = _parts(candidates)
    if not found and len(candidates) > 1:
        found = next((parts for kind in kinds if len(parts := _parts(kind)) > 1), [])
    apart = _with_label_files(files)
    if apart and (not found or any(_side(file) in ("x", "y") for file in {*found} & {*apart})):
        found = apart
    if not found:
        raise DataError(
            f"{path}: holds {listed([file.name for file in candidates])}, which is not one "
            "train/test pair. Name one file, or give `train` and `test` in the config."
        )
    parts = split_sides(found)[0]
    announce_parts(path, [file.name for file in parts])
    if len(parts) == 1 and _is_part(parts[0]):
        note(f"{path}: {parts[0].name} has no partner here, so it is read alone.")
    unread = [file for file in files if file not in found]
    if names := [file.name for file in unread if file in candidates or _is_part(file)]:
        note(f"{path}: not read, since they are no part of {parts[0].name}: {listed(names)}.")
    return found


def split_sides(paths: list[Path]) -> tuple[list[Path], list[Path]]:
    """The files of features, and those of their labels, if any."""
    features, labels = paths[: len(paths) // 2], paths[len(paths) // 2 :]
    if len(features) == len(labels) and all(map(_holds_labels_of, labels, features)):
        return features, labels
    return paths, []


def label_parts(paths: list[Path], label_file: Path) -> list[Path]:
    """A label file for each part, found from that of the first by their names."""
    found = [label_file]
    for path in paths[1:]:
        beside = [file for file in _files_in(label_file.parent) if file.suffix == label_file.suffix]
        partners = [file for file in beside if _holds_labels_of(file, path)]
        if len(partners) != 1 or not _holds_labels_of(label_file, paths[0]):
            return [label_file]
        found += partners
    return found


def announce_validation_beside(paths: list[Path]) -> None:
    """For a training and a test file that were named one by one."""
    if len(paths) == 2 and (key := left_out(TRAIN, bare(paths[0]).name)):
        beside = (file for file in _files_if_any(paths[0].parent) if file not in paths)
        if names := [file.name for file in beside if left_out(VALID, bare(file).name) == key]:
            note(
                f"{paths[0].parent}: the validation part {listed(names)} is not read. "
                "To train on it too, name the folder."
            )


def xml_beside(path: Path) -> Path | None:
    """The XML named like the file: `yeast.xml` serves `yeast.arff` and `Yeast-train.arff.gz`."""
    stem = bare(path).stem
    stems = [stem, TEST.sub("", TRAIN.sub("", stem)).strip("-_. ")]
    stems += [stem[: mark.start()] for mark in reversed(list(re.finditer(r"[-_. (]", stem)))]
    by_stem = {bare(file).stem.casefold(): file for file in reversed(xml_files(path.parent))}
    return next((by_stem[key] for key in map(str.casefold, stems) if key in by_stem), None)


def xml_files(folder: Path) -> list[Path]:
    return [file for file in _files_if_any(folder) if bare(file).suffix.lower() == ".xml"]


def _files_if_any(folder: Path) -> list[Path]:
    try:
        return _files_in(folder)
    except DataError:
        return []


def _files_in(folder: Path) -> list[Path]:
    try:
        files = sorted(file for file in folder.iterdir() if file.is_file())
    except OSError as error:
        raise DataError(f"{folder}: cannot be listed: {error.strerror}.") from None
    return [file for file in files if not file.name.startswith((".", "~$"))]


def _is_part(file: Path) -> bool:
    return any(part.search(file.name) for part in (TRAIN, VALID, TEST))


def _parts(files: list[Path]) -> list[Path]:
    """The only set of parts, or the only file; otherwise nothing."""
    by_name = {bare(file).name: file for file in files}
    sets = part_sets([bare(file).name for file in files])
    if len(sets) == 1:
        return [by_name[name] for name in sets[0]]
    return files if len(files) == 1 else []


def _with_label_files(files: list[Path]) -> list[Path]:
    """The parts, then their label files; empty unless the names leave one way to pair them."""
    labels = [file for file in files if _side(file) == "y"]
    partners = {file: [y for y in labels if _holds_labels_of(y, file)] for file in files}
    parts = _parts([file for file in files if partners[file]])
    if not all(len(partners[part]) == 1 for part in parts):
        return []
    return parts + [partners[part][0] for part in parts]


def _words(file: Path) -> list[str]:
    stem = bare(file).stem
    for name, part in (("train", TRAIN), ("valid", VALID), ("test", TEST)):
        stem = re.sub(rf"(?i)(?<![a-z]){name}(?=[xy](?![a-z]))", f"{name} ", stem)
        stem = part.sub(f" {name} ", stem)
    return [word.casefold() for word in _WORDS.findall(stem)]


def _side(file: Path) -> str:
    """`y` for labels, `x` for features alone, and nothing if the name does not say."""
    words = set(_words(file))
    return "y" if words & _LABEL_WORDS else "x" if words & (_FEATURE_WORDS - {"data"}) else ""


def _holds_labels_of(labels: Path, features: Path) -> bool:
    if _side(labels) != "y" or _side(features) == "y":
        return False
    ours, theirs = (
        set(_words(file)) - _LABEL_WORDS - _FEATURE_WORDS for file in (labels, features)
    )
    return ours == theirs
