"""What a reader is asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeAlias

from mlexp.datasets.labels.naming import Wanted, check_count, label_columns, loosely
from mlexp.datasets.raw_table import RawTable
from mlexp.errors import DataError
from mlexp.io.text import is_encoding

Labelled: TypeAlias = tuple[RawTable, list[int]]
"""A table, and the positions of its labels."""


@dataclass(frozen=True)
class Request:
    wanted: Wanted | None = None
    as_text: tuple[str, ...] = ()
    """Columns whose cells are kept as they are written."""
    numeric: tuple[str, ...] = ()
    """Columns that must hold numbers."""
    holds: Literal["both", "features", "labels"] = "both"
    """What the file holds, since features and labels may be in separate files."""
    rows: tuple[int, ...] = ()
    """For files of labels, how many rows of features each part has."""
    decimal_comma: bool = False
    """Whether the training file had one. That settles `1.234` where the file itself does not."""
    counted_from: Mapping[str, int] = field(default_factory=dict)
    """The number of the first `feature` and `label`, if the training file was LIBSVM."""
    encoding: str | None = None
    """That of text which is not Unicode: as the user gave it, or the training file's."""
    header: int | None = None
    """As in `Roles`."""
    label_columns: tuple[str, ...] = ()
    """Those of the training file, which new rows may lack."""

    def __post_init__(self) -> None:
        if self.encoding is not None and not is_encoding(self.encoding):
            raise DataError(f"encoding must be a name such as cp1252, not {self.encoding!r}.")

    @property
    def names(self) -> list[str]:
        """The names that the file is expected to have."""
        return [*(self.wanted.possible_names if self.wanted else []), *self.as_text, *self.numeric]

    def labels_among(self, path: Path, names: Sequence[str]) -> list[int]:
        if self.holds == "both":
            return label_columns(path, list(names), self.wanted)
        return list(range(len(names))) if self.holds == "labels" else []

    def with_parents(self, found: Labelled) -> Labelled:
        """With the hierarchy of the XML file that named the labels, if one did."""
        found[0].parents.update(self.wanted.parents if self.wanted else {})
        return found

    def check_own_labels(self, path: Path, count: int) -> None:
        """A file that marks its own labels accepts no `labels` but a count that agrees."""
        if self.wanted:
            check_count(path, self.wanted.count or list(self.wanted.names), count)

    def highest(self, kind: str) -> int:
        """The highest number among names such as `feature12`; 0 if there is none."""
        numbers = (name.removeprefix(kind) for name in self.names if name.startswith(kind))
        return max((int(text) for text in numbers if text.isdecimal()), default=0)

    def keeps_text(self, name: str) -> bool:
        return bool(self.as_text) and loosely(name) in self._text_keys

    def needs_numbers(self, name: str) -> bool:
        return name in self._exact_numeric or (
            bool(self.numeric) and loosely(name) in self._numeric_keys and not self.keeps_text(name)
        )

    def mentions(self, name: str) -> bool:
        return loosely(name) in self._keys

    @cached_property
    def _text_keys(self) -> set[str]:
        return set(map(loosely, self.as_text))

    @cached_property
    def _exact_numeric(self) -> set[str]:
        return set(self.numeric)

    @cached_property
    def _numeric_keys(self) -> set[str]:
        return set(map(loosely, self.numeric))

    @cached_property
    def _keys(self) -> set[str]:
        return set(map(loosely, self.names))


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(1, count + 1)]
