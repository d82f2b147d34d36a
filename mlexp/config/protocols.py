"""The `protocol` of a config."""

import re
from typing import Any

from mlexp.config.located_values import Faults, Node
from mlexp.config.sweeps import Context, sweep_of
from mlexp.core.experiment import Protocol
from mlexp.errors import plain, suggest
from mlexp.methods.parameters import Check, Number, Whole

KEYS = ("cv", "ratios", "repeats", "assign")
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
        kinds = "given, or a mapping such as {cv: 10} or {ratios: [0.9, 0.8]}"
        raise node.must_be("protocol", kinds, suggest(node.text, ["given"]))
    fields = faults.fields(node, "protocol has no key", KEYS)
    values: dict[str, Any] = {}
    for key, name, least in (("cv", "folds", 2), ("repeats", "repeats", 1)):
        with faults.caught():
            if key in fields:
                values[name] = fields[key].checked(key, Whole(least))
    with faults.caught():
        if "assign" in fields:
            values["assign"] = fields["assign"].choice("assign", ASSIGNMENTS)
    if "ratios" in fields:
        values |= {"kind": "ratios", "ratios": _ratios(fields["ratios"], faults)}
        for key in fields.keys() & {"cv", "assign"}:
            faults.add(fields[key].error(f"`{key}` does not go with `ratios`. Remove one of them."))
    protocol = Protocol(**values)
    if protocol.assign == "interleaved" and protocol.repeats > 1:
        raise fields["repeats"].error(
            "interleaved folds are the same every time. Remove `repeats`, or use `assign: random`."
        )
    return protocol


def count_splits(protocol: Protocol) -> int:
    per_repeat = {"cv": protocol.folds, "ratios": len(protocol.ratios), "given": 1}
    return per_repeat[protocol.kind] * protocol.repeats


def _ratios(node: Node, faults: Faults) -> tuple[float, ...]:
    ratios = []
    items = sweep_of(node, Context(faults)) if node.value else None
    for item in items or node.listed or [node]:
        with faults.caught():
            ratios.append(item.checked("a ratio", Ratio()))
    return tuple(dict.fromkeys(ratios))
