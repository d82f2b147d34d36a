"""What a user says about a table, beyond which columns are the labels."""

from dataclasses import dataclass, fields
from typing import Any, Literal

ONE_COLUMN = ("id", "group", "fold")
MANY_COLUMNS = ("ignore", "nominal", "numeric", "text")
UNKNOWN = ("refuse", "skip")


@dataclass(frozen=True)
class Roles:
    id: str | None = None
    group: str | None = None
    fold: str | None = None
    ignore: tuple[str, ...] = ()
    nominal: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    min_positives: int = 0
    unknown: Literal["refuse", "skip"] = "refuse"
    encoding: str | None = None
    """That of a text file which is not Unicode."""

    def named(self) -> list[tuple[str, str]]:
        """Each role that is given, with a column's name as it was typed."""
        single = [(role, name) for role in ONE_COLUMN if (name := getattr(self, role))]
        return single + [(role, name) for role in MANY_COLUMNS for name in getattr(self, role)]

    def as_data(self) -> dict[str, Any]:
        """As a config would write it, without the defaults."""
        return {
            field.name: list(value) if isinstance(value, tuple) else value
            for field in fields(self)
            if (value := getattr(self, field.name)) != field.default
        }


ROLE_KEYS = tuple(field.name for field in fields(Roles))
