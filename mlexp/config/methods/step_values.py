"""How to read a value that no `Check` describes, and which sweeps may not be meant as such."""

import json
from contextlib import suppress
from typing import Any

from mlexp.config.located_values import FLAGS, Node, resolve
from mlexp.config.methods.step_lookup import IMPORT_PATH, Target
from mlexp.errors import note
from mlexp.methods.parameters import Number, Size


def foreign_value(name: str, node: Node, default: Any) -> Any:
    """A value as Python code expects it, going by the parameter's default."""
    if isinstance(default, bool) and node.text.lower() in FLAGS:
        return FLAGS[node.text.lower()] == "true"
    number = resolve(node.text)
    if type(default) in (int, float) and type(number) in (int, float):
        is_count = type(default) is int and "e" in node.text.lower() and number.is_integer()
        return int(number) if is_count else number
    if node.text.endswith("%"):
        with suppress(ValueError):
            # scikit-learn's `percentile` counts to 100.
            return float(node.text[:-1]) if "percent" in name else Number().parse(node.text)
    try:
        json.dumps(node.data, sort_keys=True)
    except TypeError:
        raise node.must_be(name, "a mapping whose keys are all text or all numbers") from None
    return node.data


def names_code(node: Node) -> bool:
    if node.is_mapping:
        return "use" in node.value
    home, colon, _ = node.text.rpartition(":")
    return bool(colon) and (
        home.endswith(".py") or ("." in home and bool(IMPORT_PATH.fullmatch(node.text)))
    )


def note_doubts(name: str, node: Node, target: Target) -> None:
    values = [item.value for item in node.items]
    if not node.is_list or not all(isinstance(value, int | float) for value in values):
        return
    if target.is_foreign and isinstance(target.defaults.get(name), tuple | list):
        note(
            f"{node.place}: {name}: {values} is a sweep, with one number in each setting. "
            f"For one list, write {{literal: {values}}}."
        )
    has_one = any(type(value) is int and value == 1 for value in values)
    if isinstance(target.checks.get(name), Size) and has_one and min(values) < 1:
        note(f"{node.place}: in {name}, 1 means one feature. For all of them, write 100%.")
