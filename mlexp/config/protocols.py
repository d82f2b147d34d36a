"""The `protocol` of a config."""

import re
from typing import Any

from mlexp.config.located_values import FLAGS, Faults, Node
from mlexp.config.methods.sweeps import Context, sweep_of
from mlexp.core.experiment import Condition, Protocol
from mlexp.errors import plain, suggest
from mlexp.methods.parameters import Check, Number, Whole

KEYS = ("cv", "ratios", "repeats", "assign", "given", "missing", "noise")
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
    kinds = [kind for kind in fields if kind in ("missing", "noise")]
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


def _conditions(kind: Any, node: Node, faults: Faults) -> list[Condition]:
    cells = ("positives", "entries") if kind == "missing" else ("negatives",)
    of: Any = cells[0]
    if node.is_mapping and not {"from", "to"} & node.value.keys():
        fields = faults.fields(node, f"{kind} has no key", ("rate", "of"))
        if "rate" not in fields:
            raise node.error(f"{kind} needs `rate`, as in {{rate: [0.2, 0.4], of: {cells[-1]}}}.")
        node, of = fields["rate"], fields["of"].choice("of", cells) if "of" in fields else of
    levels = _numbers(node, f"a level of {kind}", Number(least=0, below=1), faults)
    return [Condition(kind, level + 0.0, of) for level in levels]


def _numbers(node: Node, what: str, check: Check, faults: Faults) -> tuple[float, ...]:
    numbers = []
    items = sweep_of(node, Context(faults)) if node.value else None
    for item in items or node.listed or [node]:
        with faults.caught():
            numbers.append(item.checked(what, check))
    return tuple(dict.fromkeys(numbers))
