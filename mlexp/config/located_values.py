"""A config as a tree that remembers where each value was written, and the faults found in it."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mlexp.core.arrays import from_polars, is_frame
from mlexp.core.dataset import Dataset
from mlexp.errors import UNDECODED, ConfigError, DataError, encodable, plain, suggest
from mlexp.methods.parameters import Check

MOST_LEVELS = 32
MOST_FAULTS_SHOWN = 50
LONGEST_QUOTE = 60
WIDE_PUNCTUATION = "：，、；｛｝［］【】“”‘’"
# YAML 1.2, and Python's None. Unlike in YAML 1.1, 1e-3 is a number, and `no` and 9:1 are text.
WORDS = {"": None, "~": None, "null": None, "None": None, "true": True, "false": False}
WORDS |= {
    form(word): WORDS[word] for word in ("null", "true", "false") for form in (str.title, str.upper)
}
FLAGS = dict.fromkeys(("true", "yes", "on"), "true") | dict.fromkeys(
    ("false", "no", "off"), "false"
)
WHOLE = re.compile(r"[-+]?[0-9]{1,100}(_[0-9]{3}){0,30}")
REAL = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")


@dataclass(frozen=True, eq=False)
class Node:
    value: Any
    """A scalar, a list of nodes, or nodes by the text of their keys."""
    place: str
    text: str = ""
    """A scalar as it was typed, since a name may look like a number."""
    key: "Node | None" = None

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.value, dict)

    @property
    def items(self) -> list["Node"]:
        """A list's items. One value stands for a list of one."""
        return list(self.value) if self.is_list else [self]

    @property
    def listed(self) -> list["Node"]:
        """As `items`, but `a, b` without brackets is also a list."""
        if not isinstance(self.value, str) or "," not in self.text:
            return self.items
        words = filter(None, map(str.strip, self.text.split(",")))
        return [Node(resolve(word), self.place, word) for word in words] or [self]

    @property
    def data(self) -> Any:
        if self.is_list:
            return [item.data for item in self.value]
        if self.is_mapping:
            return {(v.key.value if v.key else k): v.data for k, v in self.value.items()}
        return self.value

    @property
    def key_place(self) -> str:
        return (self.key or self).place

    def error(self, message: str) -> ConfigError:
        return ConfigError(f"{self.place}: {message}")

    def must_be(self, name: str, kind: object, advice: str = "") -> ConfigError:
        shown = "empty" if self.value is None else repr(self.data)
        shown = shown if len(shown) <= LONGEST_QUOTE else shown[:LONGEST_QUOTE] + "..."
        return self.error(
            f"{name} must be {kind}, not {shown}.{typing_advice(self.text) or advice}"
        )

    def checked(self, name: str, check: Check) -> Any:
        try:
            # A number in quotes is still a number.
            number = resolve(self.text.strip()) if isinstance(self.value, str) else None
            return check.parse(number if type(number) in (int, float) else self.data)
        except ValueError:
            words = re.findall(r"\w+", str(check)) if isinstance(self.value, str) else []
            raise self.must_be(name, check, _misspelling(self.text, words)) from None

    def name(self, what: str) -> str:
        if not self.text.strip():
            raise self.must_be(what, "a name")
        return self.text.strip()

    def choice(self, what: str, options: Mapping[str, str] | Collection[str]) -> str:
        """The option named here, in any case and punctuation. A mapping adds other spellings."""
        spellings = options if isinstance(options, Mapping) else {name: name for name in options}
        for spelling, option in spellings.items():
            if plain(spelling) == plain(self.text):
                return option
        names = list(dict.fromkeys(spellings.values()))
        raise self.must_be(what, f"one of {', '.join(names)}", suggest(self.text, names))

    def path(self, what: str, folder: Path) -> Path:
        return locate(self.name(what), folder)

    def existing(self, what: str, folder: Path) -> Path:
        if not exists(path := self.path(what, folder)):
            raise self.error(no_such_file(path))
        return path

    def listed_files(self, folder: Path) -> list["Node"]:
        """As `listed`, but a file's name may hold a comma."""
        return self.items if exists(folder / self.text) else self.listed

    def split(self, keys: Collection[str]) -> tuple[dict[str, "Node"], dict[str, "Node"]]:
        """A mapping's values for these keys, however they are spelt, and the rest as written."""
        own = {key_form(key): value for key, value in self.value.items() if key_form(key) in keys}
        return own, {key: value for key, value in self.value.items() if key_form(key) not in keys}


class Faults:
    """Gathers a config's errors, so that the user sees them all at once."""

    def __init__(self) -> None:
        self._messages: dict[str, None] = {}
        self.count = 0

    def add(self, error: Exception | str) -> None:
        self._messages[str(error)] = None
        self.count += 1

    @contextmanager
    def caught(self, place: str = "") -> Iterator[None]:
        try:
            yield
        except (ConfigError, DataError) as error:
            self.add(f"{place}: {error}" if place else error)

    def fields(
        self, node: Node, owner: str, known: Collection[str], see: str = ""
    ) -> dict[str, Node]:
        """A mapping's values by known key, whatever its case, hyphens or spaces."""
        found: dict[str, Node] = {}
        for key, value in node.value.items():
            name = key if key in known else key_form(key)
            if name in found:
                self.add(f"{value.key_place}: duplicate key {key!r}. Keep one of them.")
            elif name in known:
                found[name] = value
            else:
                advice = typing_advice(key) or suggest(key, known)
                advice = advice or f" It takes: {', '.join(known) or 'none'}."
                self.add(f"{value.key_place}: {owner} {key!r}.{advice}{see}")
        return found

    def each(self, fields: Mapping[str, Node], read: Callable[[str, Node], Any]) -> dict[str, Any]:
        """What `read` makes of each key and value, less those that it refuses."""
        values = {}
        for key, node in fields.items():
            with self.caught():
                values[key] = read(key, node)
        return values

    def as_error(self) -> ConfigError:
        messages = sorted(self._messages, key=_line_of)
        if (hidden := len(messages) - MOST_FAULTS_SHOWN) > 0:
            messages[MOST_FAULTS_SHOWN:] = [f"... and {hidden:,} more."]
        return ConfigError("\n".join(messages))

    def raise_any(self) -> None:
        if self.count:
            raise self.as_error()


@dataclass(frozen=True, eq=False, repr=False)
class InMemory:
    """A `Dataset` or a DataFrame among the datasets of a config given in Python."""

    data: Any

    def __repr__(self) -> str:
        return f"a {type(self.data).__name__}"


def from_data(value: Any, place: str, level: int = 0) -> Node:
    """A config given in Python, where the path of keys stands for the line."""
    if level > MOST_LEVELS:
        raise ConfigError(f"{place}: nested more than {MOST_LEVELS} levels deep.")
    is_data = isinstance(value, Dataset) or is_frame(value := from_polars(value))
    if is_data and place.lower().startswith("config.datasets"):
        return Node(InMemory(value), place)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        children = {}
        for key, item in value.items():
            inner = f"{place}.{key}"
            child = from_data(item, inner, level + 1)
            children[str(key)] = replace(child, key=from_data(key, inner))
        return Node(children, place)
    if isinstance(value, list | tuple | range):
        return Node([from_data(v, f"{place}.{i}", level + 1) for i, v in enumerate(value)], place)
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if value is not None and not isinstance(value, str | int | float):
        raise ConfigError(
            f"{place}: a config holds text, numbers, lists and mappings, not a "
            f"{type(value).__name__}. Name code by its import path, as in 'sklearn.svm:LinearSVC'."
        )
    # A folder's name reaches no table, so any will do.
    if isinstance(value, str) and UNDECODED.search(value.rpartition(os.sep)[2]):
        raise ConfigError(f"{encodable(place)}: {value!a} is not valid UTF-8. Rename it.")
    return Node(value, place, "" if value is None else str(value))


def resolve(text: str) -> Any:
    """The value of unquoted text."""
    if text in WORDS:
        return WORDS[text]
    if WHOLE.fullmatch(text):
        return int(text)
    if REAL.fullmatch(text):
        return float(text)
    return float(text.replace(".", "")) if text.lower() in (".inf", "-.inf") else text


def key_form(key: str) -> str:
    return re.sub(r"[\s-]+", "_", key.strip().lower())


def locate(text: str, folder: Path) -> Path:
    """A path from the config's folder. One typed on Windows works elsewhere too."""
    path = folder / os.path.expanduser(text)  # noqa: PTH111 (Path's raises on an unknown user)
    return path if exists(path) or "\\" not in text else locate(text.replace("\\", "/"), folder)


def exists(path: Path) -> bool:
    """Unlike `Path.exists`, false for a name that the system refuses."""
    return os.path.exists(path)  # noqa: PTH110


def no_such_file(path: Path) -> str:
    siblings = [file.name for file in path.parent.glob("*")] if exists(path.parent) else []
    advice = suggest(path.name, siblings) or " Paths are relative to the config."
    return f"there is no file or folder '{path}'.{advice}"


def typing_advice(text: str) -> str:
    """The cause of a puzzling word, if it lies in how the YAML was typed."""
    if mark := next((mark for mark in text if mark in WIDE_PUNCTUATION), None):
        return f" Replace {mark!r} with plain ASCII punctuation."
    if text.startswith("```"):
        return " Remove this line: it is Markdown."
    if re.match(r"[A-Za-z_]+(:\S|\s*=)", text):
        return " Write `key: value`, with a colon and then a space."
    return ""


def _misspelling(text: str, words: list[str]) -> str:
    if re.fullmatch(r"\d+,\d+", text):
        return " Write a decimal point, or a list in brackets."
    return suggest(text, [word for word in words if len(word) > 3])


def _line_of(message: str) -> int:
    found = re.match(r".*?:(\d+): ", message)
    return int(found[1]) if found else 0
