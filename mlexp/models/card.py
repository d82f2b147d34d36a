"""What a model says of itself: plain data, which can be read without opening its fitted steps."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, get_origin

from mlexp.core.spec import Spec, converted

_CODE_FIELDS = ("use", "version", "source", "path", "helpers")
_READING = {"label_count", "counted_from", "decimal_comma", "encoding"}


@dataclass(frozen=True)
class Card:
    """All of it is JSON data. docs/models.md describes the fields."""

    method: str
    setting: dict[str, Any]
    steps: list[dict[str, Any]]
    seed: int
    dataset: str
    rows: int
    files: dict[str, int]
    """The size of each training file by its name, to recognise it."""
    schema: dict[str, Any]
    reading: dict[str, Any]
    """Keywords of `read_blocks`: what the training file showed, and new rows may not."""
    metrics: list[dict[str, Any]]
    convention: str
    tuning: dict[str, Any]
    """Empty if there was one setting."""
    estimate: dict[str, Any]
    """The study's figures; empty if none were stored."""
    outside: list[dict[str, Any]]
    """The code of the steps from outside mlexp and scikit-learn."""
    method_versions: dict[str, int]
    packages: dict[str, str]
    trained: str
    fit: dict[str, Any] = field(default_factory=dict)
    """What the last step found: its `thresholds`, and an ensemble's `members`."""

    @property
    def labels(self) -> list[str]:
        return list(self.schema["labels"])

    @property
    def width(self) -> int:
        return len(self.schema["features"]) + sum(map(len, self.schema["text"].values()))


def parse_card(data: Mapping[str, Any]) -> Card:
    """Raises a `ValueError`, `KeyError` or `TypeError` if the data is not a card."""
    data = {"fit": {}, **data}
    for part in fields(Card):
        kind: Any = get_origin(part.type) or part.type
        if not isinstance(data.get(part.name), kind):
            raise ValueError(f"its description lacks {part.name!r}")
    card = Card(**{part.name: data[part.name] for part in fields(Card)})
    schema = card.schema
    lists = [schema["features"], schema["labels"], schema["label_columns"]]
    lists += [*schema["categories"], *dict(schema["text"]).values()]
    lists.append([schema[role] or "" for role in ("id", "group", "fold")])
    are_names = all(isinstance(v, list) and all(isinstance(n, str) for n in v) for v in lists)
    is_whole = len(schema["features"]) == len(schema["categories"]) and "tags" in schema
    if not (are_names and is_whole) or card.reading.keys() - _READING:
        raise ValueError("its description of the columns is wrong")
    return card


def step_data(spec: Spec) -> dict[str, Any]:
    """A step as a config would write it."""
    return {"use": spec.use, **converted(spec.params, step_data)}


def is_outside(spec: Spec) -> bool:
    home, colon, _ = spec.use.partition(":")
    is_ours = home.partition(".")[0] in ("mlexp", "sklearn") and spec.source is None
    return bool(colon) and not is_ours


def code_data(spec: Spec) -> dict[str, Any]:
    """All that is needed to load a user's code, with no disk."""
    return {name: getattr(spec, name) for name in _CODE_FIELDS} | {"helpers": dict(spec.helpers)}


def code_spec(data: Mapping[str, Any]) -> Spec:
    return Spec(params=data.get("params", {}), **{name: data[name] for name in _CODE_FIELDS})
