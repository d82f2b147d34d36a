"""Which columns are the labels: a count, names, or Mulan's XML."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path

from mlexp.core.experiment import LabelSource
from mlexp.errors import DataError, listed, shown, suggest
from mlexp.io import limits
from mlexp.io.cells import tidy
from mlexp.io.compression import bare, read_bytes
from mlexp.io.text import decode, is_encoding

HOW_TO_SAY = (
    "Give --labels, or `labels` in the config: a count (3 for the first three columns, -3 for "
    "the last three), the labels' names, one column of tags, an XML file, or a file of labels."
)


@dataclass(frozen=True)
class Wanted:
    """The labels that were asked for: a count, or else names."""

    origin: str
    """Where the request came from, for messages."""
    count: int = 0
    names: tuple[str, ...] = ()
    is_found: bool = False
    """Whether nobody asked: the names are those of an XML file beside the data."""
    parents: dict[str, list[str]] = field(default_factory=dict)
    """Each name's parents, if an XML file gave the names."""

    def counted(self, columns: int) -> list[int]:
        positions = range(columns)
        return list(positions[: self.count] if self.count > 0 else positions[self.count :])

    @property
    def possible_names(self) -> list[str]:
        """One name with commas in it may be several."""
        return [*self.names, *(self.names[0].split(",") if len(self.names) == 1 else [])]


def parse_labels(labels: object) -> LabelSource:
    """Tell apart the kinds of `labels`, which on a command line are all text."""
    if labels is None:
        return None
    if isinstance(labels, os.PathLike):
        return Path(labels)
    if isinstance(labels, str):
        if re.fullmatch(r"\s*[-+]?[0-9]{1,18}\s*", labels):
            return parse_labels(int(labels))
        if bare(Path(labels)).suffix.lower() == ".xml":
            return Path(os.path.expanduser(labels))  # noqa: PTH111
        if labels.strip():
            return labels
    elif isinstance(labels, Integral):
        if labels and not isinstance(labels, bool):
            return int(labels)
    elif getattr(labels, "ndim", 1) > 1:
        raise DataError("labels must name columns. Join the labels to the table, and name them.")
    elif isinstance(labels, Iterable) and (names := [str(name) for name in labels]):
        return names
    raise DataError(f"labels cannot be {labels!r}. {HOW_TO_SAY}")


def wanted_by(labels: int | str | Path | list[str]) -> Wanted:
    if isinstance(labels, Path):
        parents = read_xml(labels)
        return Wanted(str(labels), names=tuple(parents), parents=parents)
    if isinstance(labels, int):
        return Wanted(f"labels: {labels}", count=labels)
    return Wanted("`labels`", names=(labels,) if isinstance(labels, str) else tuple(labels))


def check_count(place: Path | str, labels: LabelSource, count: int) -> None:
    """Data that marks its own labels accepts no `labels` but a count that agrees."""
    if labels is not None and labels not in (count, -count):
        raise DataError(f"{place}: marks its own {count} labels. Leave out `labels` ({labels}).")


def label_columns(path: Path, names: list[str], wanted: Wanted | None) -> list[int]:
    """The positions of the labels among the columns `names`, in ascending order."""
    if wanted is None:
        raise DataError(f"{path}: nothing says which columns are the labels. {HOW_TO_SAY}")
    if abs(wanted.count) >= len(names):
        raise DataError(
            f"{path}: `{wanted.origin}` leaves no features, since the number of columns is "
            f"{len(names)}. {HOW_TO_SAY}"
        )
    if wanted.count:
        return wanted.counted(len(names))
    return named_columns(path, names, wanted)


def named_columns(path: Path, names: list[str], wanted: Wanted) -> list[int]:
    """The positions of the columns that are wanted by name, in ascending order."""
    exact, loose = defaultdict(list), defaultdict(list)
    for position, name in enumerate(names):
        exact[name].append(position)
        loose[loosely(name)].append(position)

    def matches(name: str) -> list[int]:
        return exact.get(name) or loose.get(loosely(name), [])

    asked = list(wanted.names)
    if len(asked) == 1 and not matches(asked[0]):
        asked = [name.strip() for name in re.split("[,，]", asked[0]) if name.strip()] or asked
    if absent := [name for name in asked if not matches(name)]:
        raise DataError(
            f"{path}: has no column {listed(absent)}, which {wanted.origin} names."
            + (suggest(absent[0], names[:5000] + names[-5000:]) or f" It has {listed(names, 8)}.")
        )
    for name in asked:
        if len(matches(name)) > 1:
            raise DataError(f"{path}: several columns are named {shown(name)}. Rename them.")
    return sorted({matches(name)[0] for name in asked})


def read_xml(path: Path) -> dict[str, list[str]]:
    """The labels in a Mulan label file, each with those that it is nested in."""
    from defusedxml import DefusedXmlException, ElementTree

    content = read_bytes(path)
    if len(content) > limits.MAX_XML_BYTES:
        limit = limits.in_units(limits.MAX_XML_BYTES)
        raise DataError(f"{path}: is larger than {limit}, the limit for a label file.")
    text = decode(path, content, _declared_encoding(content))
    try:
        root = ElementTree.fromstring(text.strip())
    except DefusedXmlException:
        raise DataError(
            f"{path}: defines XML entities, which are refused. Write the label names out."
        ) from None
    except ElementTree.ParseError as error:
        raise DataError(
            f"{path}: is not valid XML ({error}). Mend it, or give the labels another way."
        ) from None
    nodes = [node for node in root.iter() if node.tag.rpartition("}")[2].lower() == "label"]
    names = {node: {k.lower(): v for k, v in node.items()}.get("name") for node in nodes}
    if not names or None in names.values():
        raise DataError(f'{path}: each label must be listed as <label name="..."/>.')
    parents: dict[str, list[str]] = {name: [] for name in names.values() if name}
    for node, name in names.items():
        for child in filter(None, map(names.get, node)):
            parents[child] += [name] if name else []
    return parents


def _declared_encoding(content: bytes) -> str | None:
    """The legacy encoding in an XML declaration. Editors leave `utf-8` there whatever they save."""
    declared = re.match(rb"\s*<\?xml[^>]*encoding\s*=\s*[\"']([-\w]+)", content)
    name = declared[1].decode() if declared else ""
    return name if is_encoding(name) and not re.search("(?i)utf|ascii", name) else None


def loosely(name: str) -> str:
    """A name with its case, spacing, escapes and accents normalised."""
    return tidy(name.replace("\\", "")).casefold()
