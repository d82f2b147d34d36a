"""A dataset's given splits: from its files, or from a column of parts or folds."""

import re

import numpy as np

from mlexp.core.arrays import IndexArray
from mlexp.core.dataset import Split
from mlexp.datasets.raw_table import RawTable
from mlexp.datasets.values import natural_order, required_texts, texts_of, without_point
from mlexp.errors import DataError, listed, note, plain, shown
from mlexp.io.cells import MISSING, truth

MOST_FOLDS = 1000
MOST_GUESSED_FOLDS = 20

_PARTS = {
    "train": re.compile(r"(?:train(?:ing|val)?|trn|tra?|learn(?:ing)?)(?:set|data)?|训练集?"),
    "valid": re.compile(
        r"(?:val(?:id(?:ation|ate)?)?|dev(?:elopment)?|va|eval(?:uation)?)(?:set|data)?|验证集?"
    ),
    "test": re.compile(
        r"(?:(?:public|private)?test(?:ing)?|tst|te|holdout|heldout)(?:set|data)?|测试集?"
    ),
}
_FLAG = re.compile(r"(?:is|in)(.+)|(.+)(?:flag|mask)")
_SURE_NAME = re.compile(
    r"(?:s?k|cv|strat(?:ified)?k?|group|test|val(?:id)?|\d+)folds?\d*|fold(?:id|idx|index|no|nr|num|number)"
)
_LIKELY_NAME = re.compile(
    r"(?:data)?(?:folds?|split|partition|cv)(?:id|no|\d+)?|cvsplit|traintest(?:split)?"
)
_FOLD_VALUE = re.compile(r"(?:k?fold|split|cv|[fk])?\d+|[a-z]")


def given_split(table: RawTable) -> Split | None:
    """The split that a table's files make: the last one is its test part."""
    rows = table.cells.shape[0]
    training = int(table.starts[-1]) if len(table.lines) > 1 else table.training_rows
    if training is None:
        return None
    if not 0 < training < rows:
        note(f"{table.paths[0]}: its split trains on {training} of {rows} rows, so is ignored.")
        return None
    return Split("given", np.arange(training), np.arange(training, rows))


def read_folds(
    table: RawTable, index: int
) -> tuple[Split | None, IndexArray | None, tuple[str, ...]]:
    """One split, or else each row's fold and the folds' names."""
    name = table.columns[index].name
    place = f"{table.paths[0]}: the fold column {shown(name)}"
    texts, codes = required_texts(table, index, "fold")
    values = [without_point(text).casefold() for text in texts]
    distinct = sorted(set(values), key=natural_order)
    if not 1 < len(distinct) <= MOST_FOLDS:
        raise DataError(
            f"{place} must have 2 to {MOST_FOLDS:,} values, but has {len(distinct):,}: "
            f"{listed(distinct)}. To keep rows together in random folds, give it as `group`."
        )
    if len(table.lines) > 1:
        note(f"{place} gives the split, in place of the files.")
    parts = _parts(name, values)
    if "train" not in parts and None in parts:
        position = {value: at for at, value in enumerate(distinct)}
        return None, np.array([position[value] for value in values])[codes], _names(distinct)
    if None in parts or "train" not in parts or len(set(parts)) == 1:
        odd = parts.index(None) if None in parts else 0
        raise DataError(
            f"{table.first_place(codes == odd)}: {shown(name)} holds "
            f"{shown(texts[odd])}, but a fold column holds either train and test (and valid), "
            f"or the names of folds. It has {listed(distinct)}."
        )
    if len(set(parts)) == len(_PARTS):
        note(f"{place} has a validation part, which joins the training rows.")
    held_out = "test" if "test" in parts else "valid"
    tested = np.array([part == held_out for part in parts])[codes]
    return Split("given", np.flatnonzero(~tested), np.flatnonzero(tested)), None, ()


def validation_rows(table: RawTable, fold: list[int]) -> IndexArray | None:
    """Those of a part between the training and the test rows, by a fold column or by the files."""
    if not fold:
        return np.arange(table.starts[1], table.starts[-1]) if len(table.lines) > 2 else None
    texts, codes = texts_of(table, fold[0])
    parts = _parts(table.names[fold[0]], [without_point(text).casefold() for text in texts])
    is_valid = np.array([part == "valid" for part in parts])
    return np.flatnonzero(is_valid[codes]) if {"valid", "test"} <= set(parts) else None


def looks_like_folds(table: RawTable, index: int) -> bool:
    """Whether a column says which fold or part each row is in."""
    column = table.columns[index]
    if column.kind == "nominal" and 1 < len(column.values) <= 2 * len(_PARTS):
        parts = {_part(value) for value in column.values}
        if "train" in parts and None not in parts and any(len(v) > 2 for v in column.values):
            return True
    name = plain(column.name)
    is_sure = _SURE_NAME.fullmatch(name) or _flagged_part(column.name, bare=False)
    if not is_sure and not _LIKELY_NAME.fullmatch(name):
        return False
    texts, codes = texts_of(table, index)
    values = [plain(without_point(text)) for text in texts if text.casefold() not in MISSING]
    if is_sure:
        return len(values) <= MOST_GUESSED_FOLDS and (
            column.kind == "nominal" or all(text.lstrip("-").isdigit() for text in texts if text)
        )
    if all(map(_part, values)):
        return bool(values)
    # A measurement or a word count named `split` has gaps between its values, or rare ones.
    counts = np.bincount(codes)
    numbers = sorted(int(text) for text in texts if re.fullmatch(r"-?[0-9]{1,9}", text))
    has_gaps = bool(numbers) and (numbers[0] > 1 or numbers[-1] - numbers[0] >= len(numbers))
    return (
        1 < len(values) <= MOST_GUESSED_FOLDS
        and all(_FOLD_VALUE.fullmatch(value) or _part(value) for value in values)
        and (column.kind == "nominal" or len(numbers) == len(values))
        and not has_gaps
        and bool(5 * counts.min() >= counts.mean())
    )


def _part(value: str) -> str | None:
    return next((part for part, words in _PARTS.items() if words.fullmatch(plain(value))), None)


def _flagged_part(name: str, *, bare: bool) -> str | None:
    """The part that a column such as `is_train` flags. With `bare`, `train` is such a name too."""
    if match := _FLAG.fullmatch(plain(name)):
        # `is_valid` is as often a check on the row, and `intra` is a word.
        word = match[1] or match[2]
        return _part(word) if bare or (len(word) > 3 and word != "valid") else None
    return _part(name) if bare else None


def _parts(name: str, values: list[str]) -> list[str | None]:
    flagged = _flagged_part(name, bare=True)
    if flagged and all(truth(value) in (0, 1) for value in values):
        other = "test" if flagged == "train" else "train"
        return [flagged if truth(value) else other for value in values]
    return [_part(value) for value in values]


def _names(values: list[str]) -> tuple[str, ...]:
    """`fold 3` for `3` and `fold_3`. They name folders too, so they keep to safe characters."""
    words = [re.sub(r"^k?fold[\s_-]*(?=\d)", "", value) for value in values]
    words = [re.sub(r"[^\w-]+", "_", word)[:40] for word in words]
    if len(set(words)) < len(words):
        words = [str(number) for number in range(1, len(words) + 1)]
    return tuple(f"fold {word}" for word in words)
