"""Matches the roles that a user gave to a table's columns."""

from collections import defaultdict
from collections.abc import Mapping
from numbers import Integral
from os import PathLike
from typing import Any

from mlexp.core.roles import MANY_COLUMNS, ONE_COLUMN, UNKNOWN, Roles
from mlexp.datasets.labels.naming import Wanted, named_columns
from mlexp.datasets.raw_table import RawTable
from mlexp.errors import DataError, listed, note, shown
from mlexp.io.cells import truth

FEATURE_ROLES = ("nominal", "numeric", "text")

Assigned = dict[str, list[int]]
"""For each role, the positions of its columns. A role without any has an empty list."""


def parse_roles(given: dict[str, Any]) -> Roles:
    """Roles from keyword arguments or flags. None stands for one that was not given."""
    return Roles(**{k: parse_role(k, value) for k, value in given.items() if value is not None})


def parse_role(role: str, value: Any) -> Any:
    word = str(value).lower()
    if role == "label_values":
        return _label_values(value)
    if role in ("group", "header", "hierarchy") and word in ("false", "no", "none"):
        return False
    if role == "hierarchy":
        if word in ("", "true", "yes") or not isinstance(value, str | PathLike):
            raise DataError(
                f'hierarchy must be a separator such as "/", a file of `child,parent` rows, or '
                f"false, not {value!r}. One that the data declares is read without it."
            )
        return str(value)
    if role == "header":
        if word not in ("true", "yes") and not (word.isdecimal() and int(word)):
            raise DataError(f"header must be true, false or a line's number from 1, not {value!r}.")
        return int(word) if word.isdecimal() else True
    if role == "tag_separator":
        return "" if word == "none" else str(value)
    is_one = isinstance(value, str | Integral) or not hasattr(value, "__iter__")
    names = tuple(str(name).strip() for name in ([value] if is_one else value))
    if role in ONE_COLUMN and (len(names) != 1 or not names[0]):
        raise DataError(f"{role} must be the name of one column, not {shown(str(value))}.")
    if role == "unknown" and value not in UNKNOWN:
        raise DataError(f"unknown must be {' or '.join(UNKNOWN)}, not {value!r}.")
    if role == "min_positives":
        if not (isinstance(value, Integral) and int(value) >= 0):
            raise DataError(f"min_positives must be a number of rows, such as 10, not {value!r}.")
        return int(value)
    return names if role in MANY_COLUMNS else "".join(names)


def _label_values(value: Any) -> tuple[tuple[str, int | str], ...]:
    """From a mapping, or from text such as `{-1: unknown, "": 0}` or `-1=unknown,=0`."""
    if isinstance(value, str):
        pairs = (pair.replace("=", ":").rpartition(":") for pair in value.strip("{} ").split(","))
        value = {cell.strip("\"' "): meaning.strip("\"' ") for cell, _, meaning in pairs}
    if not isinstance(value, Mapping) or not all(
        truth(str(meaning)) in (0, 1) or str(meaning).lower() == "unknown"
        for meaning in value.values()
    ):
        raise DataError(
            'label_values must map cells to 1, 0 or unknown, as in {-1: unknown, "": 0}, '
            f"not {shown(str(value))}."
        )
    return tuple(
        ("" if cell is None else str(cell), "unknown" if n != n else int(n))
        for cell, n in ((cell, truth(str(meaning))) for cell, meaning in value.items())
    )


def read_as_text(roles: Roles) -> list[str]:
    """The columns whose cells a reader should leave as they were written."""
    names = (name for role, name in roles.named() if role != "numeric")
    return [part for name in names for part in Wanted("", names=(name,)).possible_names]


def assign(table: RawTable, roles: Roles) -> Assigned:
    names = table.names
    assigned: Assigned = {role: [] for role in (*ONE_COLUMN, *MANY_COLUMNS)}
    roles_of = defaultdict(set)
    for role, name in roles.named():
        found = named_columns(table.paths[0], names, Wanted(f"`{role}`", names=(name,)))
        if role in ONE_COLUMN and len(found) > 1:
            raise DataError(f"{table.paths[0]}: `{role}` takes one column, not {shown(name)}.")
        assigned[role] = sorted({*assigned[role], *found})
        for index in found:
            roles_of[index].add(role)
    for index, held in roles_of.items():
        if len(held) > 1 and held.intersection(FEATURE_ROLES):
            raise DataError(
                f"{table.paths[0]}: {shown(names[index])} is given as "
                f"{' and as '.join(f'`{role}`' for role in sorted(held))}. Keep one of them."
            )
    return assigned


def labels_beside(table: RawTable, labels: list[int], assigned: Assigned, count: int) -> list[int]:
    """The label columns. A `count` of them passes over the columns that have a role."""
    role_of = {index: role for role, indices in assigned.items() for index in indices}
    if not (both := [index for index in labels if index in role_of]):
        return labels
    beyond = range(labels[-1] + 1, len(table.columns)) if count > 0 else range(labels[0])[::-1]
    more = [index for index in beyond if index not in role_of][: len(both)]
    if not count or len(more) < len(both):
        raise DataError(
            f"{table.paths[0]}: {shown(table.columns[both[0]].name)} is a label, so it cannot be "
            f"given as `{role_of[both[0]]}` too. Remove it there, or list the labels by name."
        )
    labels = sorted({*labels, *more} - {*both})
    passed, first, last = (
        listed([table.columns[index].name for index in indices])
        for indices in (both, labels[:1], labels[-1:])
    )
    note(f"{table.paths[0]}: `labels: {count}` passes over {passed}, and takes {first} to {last}.")
    return labels
