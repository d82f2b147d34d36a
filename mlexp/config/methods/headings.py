"""The headings under `methods`, with `{use}` standing for each name in a list."""

from collections.abc import Iterator
from dataclasses import replace

from mlexp.config.located_values import Faults, Node, key_form

PLACEHOLDER = "{use}"


def read_headings(node: Node, faults: Faults) -> dict[str, Node]:
    """Methods by heading. In a plain list of names, each is its own heading."""
    if node.is_mapping and "use" not in node.value:
        pairs = [pair for item in node.value.items() for pair in _expanded(*item)]
    elif all(item.text for item in node.listed):
        pairs = [(item.text, item) for item in node.listed]
    else:
        raise node.error("put each method under its table heading, as in `ML-kNN: mlknn`.")
    methods: dict[str, Node] = {}
    for heading, method in pairs:
        if not heading.strip() or methods.setdefault(heading.strip(), method) is not method:
            faults.add(f"{method.key_place}: {heading!r} is an empty or a duplicate heading.")
    return methods


def _expanded(heading: str, method: Node) -> list[tuple[str, Node]]:
    lists = list(dict.fromkeys(_lists_of_names(method))) if PLACEHOLDER in heading else []
    if not lists:
        return [(heading, method)]
    if len(lists) > 1 or not lists[0].value:
        raise method.error(
            f"{PLACEHOLDER} in a heading needs exactly one list of names, as in `use: [pmu, scls]`."
        )
    return [
        (
            heading.replace(PLACEHOLDER, name.name("a method in `use`").rpartition(":")[2]),
            _swapped(method, lists[0], replace(name, key=lists[0].key)),
        )
        for name in lists[0].value
    ]


def _lists_of_names(node: Node) -> Iterator[Node]:
    if node.is_list:
        for item in node.value:
            yield from _lists_of_names(item)
    for key, child in node.value.items() if node.is_mapping else ():
        if key_form(key) == "use" and child.is_list:
            yield child
        elif key_form(key) != "literal":
            yield from _lists_of_names(child)


def _swapped(node: Node, old: Node, new: Node) -> Node:
    if node is old:
        return new
    if node.is_list:
        return replace(node, value=[_swapped(item, old, new) for item in node.value])
    if node.is_mapping:
        return replace(node, value={k: _swapped(v, old, new) for k, v in node.value.items()})
    return node
