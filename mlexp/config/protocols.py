"""The `protocol` of a config."""

import re
from typing import Any

from mlexp.config.located_values import FLAGS, Faults, Node
from mlexp.config.methods.sweeps import Context, sweep_of
from mlexp.core.conditions import Condition
from mlexp.core.experiment import Protocol
from mlexp.errors import plain, suggest
from mlexp.methods.parameters import Check, Number, Whole

CONDITIONS = ("missing", "noise", "candidates", "single_positive", "labelled", "feature_noise")
KEYS = ("cv", "ratios", "repeats", "assign", "given", "otherwise", *CONDITIONS)
CELLS = {"missing": ("positives", "entries"), "noise": ("negatives",)}
CHECKS: dict[str, Check] = {"candidates": Whole(0), "labelled": Number(above=0, most=1)}
ASSIGNMENTS = ("random", "stratified", "interleaved")


class Ratio(Check):
    def parse(self, value: Any) -> float:
        parts = re.split(r"[:：]", value) if isinstance(value, str) else []
        if len(parts) == 2 and min(map(float, parts)) > 0:
            value = float(parts[0]) / (float(parts[0]) + float(parts[1]))
        return float(f"{Number(above=0, below=1).parse(value):.12g}")

    def __str__(self) -> str:
        return "the share of rows to train on, such as 0.9, 90% or 9:1"


def read_protocol(node: Node, faults: Faults) -> Protocol:
    if plain(node.text) in ("given", "cv"):
        return Protocol("given" if plain(node.text) == "given" else "cv")
    if not node.is_mapping:
        forms = "given, or a mapping such as {cv: 10} or {ratios: [0.9, 0.8]}"
        raise node.must_be("protocol", forms, suggest(node.text, ["given"]))
    fields = faults.fields(node, "protocol has no key", KEYS)
    single = {key: node for key, node in fields.items() if key in ("cv", "repeats", "assign")}
    values = faults.each(single, _single_value)
    if "cv" in values:
        values["folds"] = values.pop("cv")
    if "ratios" in fields:
        ratios = _numbers(fields["ratios"], "a ratio", Ratio(), faults)
        values |= {"kind": "ratios", "ratios": ratios}
        if "cv" in fields:
            faults.add(fields["cv"].error("`cv` does not go with `ratios`. Remove one of them."))
        if values.get("assign") == "interleaved":
            faults.add(fields["assign"].error("`assign: interleaved` does not go with `ratios`."))
    if "given" in fields and (
        fields["given"].value is None or fields["given"].choice("given", FLAGS) == "true"
    ):
        values["kind"] = "given"
        for key in fields.keys() & {"cv", "ratios", "repeats", "assign"}:
            faults.add(fields[key].error(f"`{key}` does not go with `given`. Remove one of them."))
    if "otherwise" in fields:
        if values.get("kind") != "given":
            raise fields["otherwise"].error("`otherwise` goes with `given: true`.")
        ratio = fields["otherwise"].checked("otherwise", Ratio())
        values |= {"ratios": (ratio,), "assign": "stratified"}
    kinds = [kind for kind in fields if kind in CONDITIONS]
    values["conditions"] = tuple(
        c for kind in kinds for c in _conditions(kind, fields[kind], faults)
    )
    protocol = Protocol(**values)
    if protocol.assign == "interleaved" and protocol.repeats > 1:
        raise fields["repeats"].error(
            "interleaved folds are the same every time. Remove `repeats`, or use `assign: random`."
        )
    return protocol


def count_splits(protocol: Protocol) -> int:
    per_repeat = {"cv": protocol.folds, "ratios": len(protocol.ratios), "given": 1}
    return per_repeat[protocol.kind] * protocol.repeats * max(1, len(protocol.conditions))


def _single_value(key: str, node: Node) -> Any:
    if key == "assign":
        return node.choice(key, ASSIGNMENTS)
    return node.checked(key, Whole(2 if key == "cv" else 1))


def _conditions(key: str, node: Node, faults: Faults) -> list[Condition]:
    if key == "single_positive":
        flags = dict.fromkeys(item.choice(key, FLAGS) == "true" for item in node.listed or [node])
        return [Condition(key, float(flag)) for flag in flags if any(flags)]
    kind, of, check = key, CELLS.get(key, ("",))[0], CHECKS.get(key, Number(least=0, below=1))
    has_keys = node.is_mapping and not {"from", "to", "by_dataset"} & node.value.keys()
    if has_keys and key == "candidates":
        recipes = faults.fields(node, "candidates has no key", ("fill_to", "share"))
        if len(recipes) != 1:
            raise node.must_be(key, "a list, or one of {fill_to: [3, 5]} and {share: [0.5, 1]}")
        ((recipe, node),) = recipes.items()
        kind, check = f"{key}_{recipe}", Number(least=0) if recipe == "share" else check
    elif has_keys and key in CELLS:
        fields, cells = faults.fields(node, f"{key} has no key", ("rate", "of")), CELLS[key]
        if "rate" not in fields:
            raise node.error(f"{key} needs `rate`, as in {{rate: [0.2, 0.4], of: {cells[-1]}}}.")
        node, of = fields["rate"], fields["of"].choice("of", cells) if "of" in fields else of
    table = node.value.get("by_dataset") if node.is_mapping else None
    datasets: dict[float, list[str]] = {}
    for name, levels in table.value.items() if table and table.is_mapping else [("", node)]:
        for level in _numbers(levels, f"a level of {key}", check, faults):
            datasets.setdefault(level + 0.0, []).extend(filter(None, [name]))
    return [Condition(kind, level, of, tuple(names)) for level, names in datasets.items()]


def _numbers(node: Node, what: str, check: Check, faults: Faults) -> tuple[float, ...]:
    numbers = []
    items = sweep_of(node, Context(faults)) if node.value else None
    for item in items or node.listed or [node]:
        with faults.caught():
            numbers.append(item.checked(what, check))
    return tuple(dict.fromkeys(numbers))
