"""Parses YAML into nodes, within size limits, with error messages that give the fix."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from mlexp.config.located_values import MOST_LEVELS, Faults, Node, exists, resolve, typing_advice
from mlexp.errors import ConfigError, DataError, suggest
from mlexp.io.text import decode

MOST_BYTES = 1 << 20
MOST_NODES = 100_000

_COMMENT_LINE = re.compile(rb"^[ \t]*+#[^\r\n\0]*+(?!\0)", re.MULTILINE)


def read_file(path: Path, faults: Faults) -> Node:
    if not exists(path):
        nearby = [file.name for file in path.parent.glob("*.y*ml")]
        advice = suggest(path.name, nearby) or " `mlexp init` writes one."
        raise ConfigError(f"{path}: no such config.{advice}")
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"{path}: cannot read the config: {error.strerror}.") from None
    if len(content) > MOST_BYTES:
        raise ConfigError(f"{path}: over the limit of 1 MiB for a config. Is it a dataset?")
    # A comment pasted in another encoding must not change how the values are read.
    content = _COMMENT_LINE.sub(lambda line: line[0] if line[0].isascii() else b"", content)
    try:
        text = decode(path, content)
    except DataError as error:
        raise ConfigError(str(error)) from None
    return _parse(text, lambda line: f"{path}:{line}", faults)


def read_override(override: str) -> tuple[list[str], Node]:
    """The dotted path and the value of `--set KEY=VALUE`."""
    place, faults = f"--set {override}", Faults()
    key, equals, text = override.partition("=")
    path = [part.strip() for part in key.split(".")]
    if not equals or not all(path):
        raise ConfigError(f"{place}: write KEY=VALUE, as in seed=1 or methods.FLBR.keep=0.3.")
    value = _parse(text, lambda _: place, faults)
    faults.raise_any()
    return path, value


def _parse(text: str, place_of: Callable[[int], str], faults: Faults) -> Node:
    lines = [_tidy(line) for line in re.split(r"\r\n?|\n", text)]
    tabbed = [number for number, line in enumerate(lines, 1) if re.match(r" *\t\s*[^#\s]", line)]
    for number in tabbed:
        faults.add(f"{place_of(number)}: a tab in the indentation. YAML needs spaces there.")
    text = "\n".join(re.sub(r"^\s+", lambda gap: gap[0].expandtabs(2), line) for line in lines)
    try:
        return _Composer(YAML(typ="safe", pure=True).parse(text), place_of, faults).document()
    except (YAMLError, AssertionError) as error:  # An unknown %YAML version fails an assert.
        if not tabbed:
            line, message = _explain(error, text)
            faults.add(f"{place_of(line)}: {message}")
    except ConfigError as error:
        faults.add(error)
    raise faults.as_error()


def _tidy(line: str) -> str:
    """Replace no-break spaces, full-width spaces and tabs within a line by plain spaces."""
    line = re.sub(r"(?<![^\s:,\-\[{])[\u00a0\u3000]", " ", line).rstrip()
    body = line.lstrip()
    return line[: len(line) - len(body)] + body.replace("\t", " ")


def _explain(error: Exception, text: str) -> tuple[int, str]:
    problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
    context = getattr(error, "context", None) or ""
    is_unclosed = any(word in context for word in ("flow", "quoted", "simple key"))
    mark = getattr(error, "context_mark" if is_unclosed else "problem_mark", None)
    index = mark.line if mark else text.count("\n", 0, getattr(error, "position", 0))
    lines = text.split("\n")
    index = min(index, len(lines) - 1)
    advice = " Check the indentation, and quote text that holds ': ' or starts with punctuation."
    if "escape" in problem or "hexdecimal" in problem:
        advice = " Put a path with backslashes in single quotes."
    elif "flow" in context or "quoted" in context:
        advice = " Check the commas, and close the bracket or quote that opens on this line."
    for near in (index, max(index - 1, 0)):
        if cause := typing_advice(lines[near].partition("#")[0].strip()):
            index, advice = near, cause
            break
    return index + 1, f"this is not valid YAML ({problem}).{advice}"


class _Composer:
    """Builds nodes from the parser's events, counting an alias at its expanded size."""

    def __init__(self, stream: Iterator[Any], place_of: Callable[[int], str], faults: Faults):
        self.stream, self.place_of, self.faults = stream, place_of, faults
        self.anchors: dict[str, tuple[Node, int, int]] = {}
        self.nodes = self.deepest = 0

    def document(self) -> Node:
        documents = []
        for event in self.stream:
            if isinstance(event, events.NodeEvent):
                documents.append(self._node(event, 1))
        documents = [node for node in documents if node.value is not None]
        if len(documents) > 1:
            raise documents[1].error("a config is one YAML document. Remove the `---` above.")
        return documents[0] if documents else Node(None, self.place_of(1))

    def _node(self, event: Any, level: int) -> Node:
        place = self.place_of(event.start_mark.line + 1)
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                advice = suggest(event.anchor, self.anchors) or " Quote text that starts with '*'."
                raise ConfigError(f"{place}: no anchor &{event.anchor} ends above this.{advice}")
            node, size, height = self.anchors[event.anchor]
            self._count(place, size, level + height)
            return node
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            self.faults.add(f"{place}: a config takes no YAML tags. Remove {event.tag}.")
        before, outer_deepest, self.deepest = self.nodes, self.deepest, 0
        self._count(place, 1, level - isinstance(event, events.ScalarEvent))
        if isinstance(event, events.ScalarEvent):
            node = self._scalar(event, place)
        elif isinstance(event, events.SequenceStartEvent):
            node = Node(self._children(level), place)
        else:
            node = Node(self._mapping(self._children(level)), place)
        if event.anchor:
            self.anchors[event.anchor] = node, self.nodes - before, self.deepest - level
        self.deepest = max(self.deepest, outer_deepest)
        return node

    def _count(self, place: str, nodes: int, level: int) -> None:
        self.nodes += nodes
        self.deepest = max(self.deepest, level)
        if level > MOST_LEVELS:
            raise ConfigError(f"{place}: nested past the limit of {MOST_LEVELS} levels.")
        if self.nodes > MOST_NODES:
            raise ConfigError(
                f"{place}: over the limit of {MOST_NODES:,} YAML nodes, with aliases expanded. "
                "Write a long sweep as a range: {from: 1, to: 500}."
            )

    def _children(self, level: int) -> list[Node]:
        children = []
        while not isinstance(event := next(self.stream), events.CollectionEndEvent):
            children.append(self._node(event, level + 1))
        return children

    def _scalar(self, event: Any, place: str) -> Node:
        try:
            # JSON writes a character beyond U+FFFF as two escapes.
            text = event.value.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeError:
            text = ascii(event.value)
            self.faults.add(f"{place}: {text} holds an escape that is no character. Remove it.")
        return Node(text if event.style or event.tag else resolve(text), place, text)

    def _mapping(self, children: list[Node]) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if key.is_list or key.is_mapping:
                self.faults.add(key.error("a key must be text. Quote it, or check the brackets."))
            elif key.text == "<<" and all(item.is_mapping for item in value.items):
                for item in value.items:
                    merged = item.value | merged
            elif key.text in own:
                first = own[key.text].key_place
                self.faults.add(
                    key.error(
                        f"duplicate key {key.text!r}, first at {first}. Rename or remove one."
                    )
                )
            else:
                place = key.place if value.value is None else value.place
                own[key.text] = replace(value, key=key, place=place)
        return merged | own
