"""What a name says of a file, sheet, key or variable: its part, and whether it holds labels."""

import re
from pathlib import Path

from mlexp.errors import listed, note, plain, shown

FEATURES = ("data", "x", "features", "feature", "fea", "feat", "inputs", "input")
LABELS = ("target", "targets", "y", "labels", "label", "gnd")

_WORD = r"(?:(?<![a-zA-Z])|(?<=[a-z])(?=[A-Z])|(?<![a-zA-Z][xyXY])(?<=[xyXY]))(?i:{})(?![a-z])"
TRAIN = re.compile(_WORD.format("training|train|trn|tra|训练集|训练"))
VALID = re.compile(
    _WORD.format("validation|validate|valid|val|vld|development|devel|dev|eval|验证集|验证")
)
TEST = re.compile(_WORD.format("testing|test|tst|测试集|测试"))


def left_out(part: re.Pattern[str], name: str) -> str | None:
    """What the names of a dataset's parts have in common; None if the name lacks the part."""
    if not (found := list(part.finditer(name))):
        return None
    return f"{name[: found[-1].start()]}/{name[found[-1].end() :]}".casefold()


def part_sets(names: list[str]) -> list[list[str]]:
    """Each training part, followed by its validation parts and its test part.

    With no test part anywhere, a validation part serves as one.
    """
    validating, testing = ({name: left_out(p, name) for name in names} for p in (VALID, TEST))
    with_test, without = [], []
    for train in names:
        if key := left_out(TRAIN, train):
            valid = [name for name in names if validating[name] == key]
            with_test += [[train, *valid, test] for test in names if testing[test] == key]
            without += [[train, *valid]] * bool(valid)
    return with_test or without


def ordered_parts(path: Path, names: list[str]) -> list[str]:
    """The sheets or keys of one file that are the parts of a dataset; empty if none are."""
    if len(sets := part_sets(names)) != 1:
        return []
    announce_parts(path, sets[0])
    if others := [name for name in names if name not in sets[0]]:
        note(f"{path}: {listed(sets[0])} are read, and not {listed(others)}.")
    return sets[0]


def announce_parts(path: Path, names: list[str]) -> None:
    if len(names) > 2:
        note(f"{path}: the validation part {listed(names[1:-1])} joins the training part.")
    if len(names) > 1 and not TEST.search(names[-1]):
        note(f"{path}: has no test part, so {shown(names[-1])} serves as one.")


def spellings(words: tuple[str, ...], parts: tuple[str, ...]) -> set[str]:
    """Names such as `traindata` and `ytrain`, to compare with `plain` ones."""
    return {plain(name) for w in words for part in parts for name in (part + w, w + part)}
