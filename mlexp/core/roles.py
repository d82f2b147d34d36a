"""What a user says about a table, beyond which columns are the labels."""

from dataclasses import dataclass, fields
from typing import Any, Literal

ONE_COLUMN = ("id", "group", "fold")
MANY_COLUMNS = ("ignore", "nominal", "numeric", "text")
UNKNOWN = ("refuse", "skip")
READING = ("encoding", "header", "tag_separator", "label_values")
"""The keys that say how a file is written, and give no column a role."""


@dataclass(frozen=True)
class Roles:
    id: str | None = None
    group: str | Literal[False] | None = None
    """False if the rows are independent. None leaves that to the data."""
    fold: str | None = None
    ignore: tuple[str, ...] = ()
    nominal: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    min_positives: int = 0
    unknown: Literal["refuse", "skip"] = "refuse"
    encoding: str | None = None
    """That of a text file which is not Unicode."""
    header: int | None = None
    """Its line; True for the first that has cells, and False if there is none."""
    tag_separator: str | None = None
    hierarchy: str | Literal[False] | None = None
    """What separates the steps of a label's path, or a file of parents. False flattens."""
    label_values: tuple[tuple[str, int | str], ...] = ()
    """Label cells, and what each means: 1, 0 or `unknown`."""

    def named(self) -> list[tuple[str, str]]:
        """Each role that is given, with a column's name as it was typed."""
        single = [(role, name) for role in ONE_COLUMN if (name := getattr(self, role))]
        return single + [(role, name) for role in MANY_COLUMNS for name in getattr(self, role)]

    def as_data(self) -> dict[str, Any]:
        """As a config would write it, without the defaults."""
        given = {f.name: v for f in fields(self) if (v := getattr(self, f.name)) != f.default}
        kinds: dict[str, Any] = dict.fromkeys(MANY_COLUMNS, list) | {"label_values": dict}
        return {key: kinds[key](value) if key in kinds else value for key, value in given.items()}


ROLE_KEYS = tuple(field.name for field in fields(Roles))
