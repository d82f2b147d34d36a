"""`--set KEY=VALUE`, where KEY is a dotted path into the config and VALUE is YAML."""

from dataclasses import replace

from mlexp.config.located_values import Node, key_form
from mlexp.errors import plain, suggest

RIVAL_PROTOCOL_KEYS = {
    "cv": {"ratios", "given"},
    "ratios": {"cv", "given"},
    "given": {"cv", "ratios", "repeats", "assign"},
}
KEY_OF_BARE_WORD = {"methods": "use", "datasets": "path", "tune": "metric", "pick": "default"}


def overridden(node: Node, path: list[str], value: Node, trail: tuple[str, ...] = ()) -> Node:
    """The config with one value replaced. Nodes are copied, so an alias's other uses stay."""
    if not path:
        return replace(value, key=node.key)
    if trail == ("methods",) and path[1:] and all(item.text for item in node.listed):
        # In a plain list of names, each is its own heading.
        path = [node.listed[_index(node.listed, path[0], value)].text, *path[1:]]
        node = replace(node, value={item.text: item for item in node.listed}, text="")
    if trail == ("methods",) and node.is_mapping:
        return _set_method(node, path, value)
    if node.is_list or (trail == ("datasets",) and path[0].isdecimal()):
        items = node.items
        index = _index(items, path[0], value)
        items[index] = overridden(items[index], path[1:], value, (*trail, str(index)))
        return replace(node, value=items, text="")
    children = dict(node.value) if node.is_mapping else _spelt_out(node, trail)
    key = _existing(children, path[0], trail)
    if trail == ("protocol",):
        rivals = RIVAL_PROTOCOL_KEYS.get(key_form(key), set())
        if key_form(key) == "ratios" and "cv" in map(key_form, children):
            rivals = rivals | {"assign"}  # it was written for the folds
        children = {name: child for name, child in children.items() if key_form(name) not in rivals}
    child = children.get(key, Node(None, value.place))
    children[key] = overridden(child, path[1:], value, (*trail, key_form(key)))
    return replace(node, value=children, text="")


def _set_method(methods: Node, path: list[str], value: Node) -> Node:
    # A heading may hold dots, as C4.5 does.
    for length in range(len(path), 0, -1):
        heading = _existing(methods.value, ".".join(path[:length]), ())
        if heading in methods.value:
            method = overridden(methods.value[heading], path[length:], value, ("methods", heading))
            return replace(methods, value={**methods.value, heading: method})
    if len(path) > 1 and path[-1][0].isalpha():
        advice = suggest(path[0], methods.value) or f" It has: {', '.join(methods.value)}."
        raise value.error(f"the config has no method {path[0]!r}.{advice}")
    return replace(methods, value={**methods.value, ".".join(path): value})


def _existing(children: dict[str, Node], key: str, trail: tuple[str, ...]) -> str:
    # A foreign method's parameters may differ only in case.
    if key in children or trail[:1] == ("methods",):
        return key
    return next((name for name in children if key_form(name) == key_form(key)), key)


def _spelt_out(node: Node, trail: tuple[str, ...]) -> dict[str, Node]:
    """The mapping that a bare word is short for."""
    if trail == ("protocol",) and plain(node.text) == "given":
        return {"given": Node(True, node.place, "true")}
    # Steps and datasets lie at any depth.
    section = trail[0] if len(trail) == 1 or trail[:1] in (("methods",), ("datasets",)) else ""
    if section in KEY_OF_BARE_WORD and isinstance(node.value, str):
        return {KEY_OF_BARE_WORD[section]: replace(node, key=None)}
    return {}


def _index(items: list[Node], word: str, value: Node) -> int:
    """An item by its position from 0, or by its name."""
    if word.isdecimal() and int(word) < len(items):
        return int(word)
    names = [_name(item) for item in items]
    matches = [index for index, name in enumerate(names) if plain(name) == plain(word)]
    if len(matches) != 1:
        options = ", ".join(f"{index} ({name})" for index, name in enumerate(names))
        raise value.error(
            f"{word!r} does not single out an item of this list. Use one of: {options}."
        )
    return matches[0]


def _name(item: Node) -> str:
    if item.is_mapping:
        item = next((item.value[key] for key in ("use", "name", "path") if key in item.value), item)
    return item.text.rpartition(":")[2]
