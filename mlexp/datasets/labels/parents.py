"""Each label's parents: as the data declares them, from names that are paths, or from a file."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import TypeAlias

from mlexp.datasets.labels.naming import loosely
from mlexp.errors import DataError, listed, note, shown, suggest
from mlexp.io.delimited import find_separator, records
from mlexp.io.text_file import TextFile

Hierarchy: TypeAlias = dict[str, list[str]]
"""Each node's parents."""

NO_NODE = ("", "root", "none")
_CHILD = ("child", "label", "tag", "name", "term", "node", "id", "category", "class")


def is_separator(setting: str) -> bool:
    """As against the name of a file."""
    return not any(map(str.isalnum, setting))


def given_hierarchy(setting: str, names: list[str]) -> Hierarchy:
    """The labels, and all their ancestors. A node that is a label is spelt as that is."""
    if is_separator(setting):
        return _from_paths(names, setting.strip() or setting)
    return _from_file(Path(setting).expanduser(), names)


def positions_of(
    place: Path | str, hierarchy: Hierarchy, names: list[str]
) -> tuple[tuple[int, ...], ...] | None:
    """`Dataset.parents`. A node that is not among the labels passes its parents to its children."""
    exact = {name: at for at, name in enumerate(names)}
    loose = {loosely(name): at for name, at in exact.items() if name not in hierarchy}
    parents: list[set[int]] = [set() for _ in names]
    nearest: dict[str, set[int]] = {}
    for node in _top_down(place, hierarchy):
        nearest[node] = {at for parent in hierarchy.get(node, ()) for at in nearest[parent]}
        if (at := exact[node] if node in exact else loose.pop(loosely(node), None)) is not None:
            parents[at], nearest[node] = nearest[node], {at}
    return tuple(tuple(sorted(above)) for above in parents) if any(parents) else None


def _top_down(place: Path | str, hierarchy: Hierarchy) -> list[str]:
    try:
        return list(TopologicalSorter(hierarchy).static_order())
    except CycleError as error:
        cycle = " > ".join(map(shown, error.args[1][:8]))
        raise DataError(
            f"{place}: the hierarchy has a cycle, so a label is its own ancestor: {cycle}. "
            "Remove one of those links."
        ) from None


def _from_paths(names: list[str], separator: str) -> Hierarchy:
    def key(steps: list[str]) -> tuple[str, ...]:
        return tuple(filter(None, map(loosely, steps)))

    node_of = {key(name.split(separator)): name for name in names}
    hierarchy: Hierarchy = {}
    for name in names:
        while name not in hierarchy:
            above = name.rstrip(separator + " ").rpartition(separator)[0].strip()
            path = key(above.split(separator))
            hierarchy[name] = [node_of.setdefault(path, above)] if path else []
            name = node_of[path] if path else name
    return hierarchy


def _from_file(path: Path, names: list[str]) -> Hierarchy:
    spelling = {loosely(name): name for name in names}
    labels, rows = set(spelling), _pairs(path)
    declared = labels | {loosely(child) for _, child, _ in rows}
    uses = Counter(loosely(parent) for _, _, parent in rows)
    whole: Hierarchy = {}
    for line, child, parent in rows:
        above = whole.setdefault(spelling.setdefault(loosely(child), child), [])
        if (key := loosely(parent)) not in declared:
            if key in NO_NODE:
                continue
            # A slip is made once, or is like a known name. The top of a tree is neither.
            if (hint := suggest(parent, names[:5000])) or uses[key] == 1:
                raise DataError(
                    f"{path}:{line}: the parent {shown(parent)} is unknown: it is not a label, and "
                    f"has no row of its own.{hint} If it is at the top, add the row `{parent},`."
                )
            declared.add(key)
        above.append(spelling.setdefault(key, parent))
    top_down, needed = _top_down(path, whole), set(names)
    if absent := sorted(needed.difference(top_down)):
        if len(absent) == len(names):
            raise DataError(f"{path}: names none of the labels, such as {listed(absent, 3)}.")
        note(f"{path}: does not name {listed(absent)}, so those labels have no parent.")
    for node in reversed(top_down):
        needed.update(whole.get(node, ()) if node in needed else ())
    return {node: whole.get(node, []) for node in top_down if node in needed}


def _pairs(path: Path) -> list[tuple[int, str, str]]:
    """Each row's line, child and parent. A header may put the parent first."""
    text = TextFile(path)
    rows = list(records(path, text.lines(), find_separator(path, text.head, "\t;,|，") or ","))
    if wide := next((row for row in rows if row.width > 2), None):
        raise DataError(f"{path}:{wide.line}: has {wide.width} cells. Write `child,parent` rows.")
    pairs = [(row.line, row.cells[0].strip(), "".join(row.cells[1:]).strip()) for row in rows]
    for at, (_, first, second) in enumerate(pairs[:5]):
        if "parent" in loosely(second) and loosely(first).startswith(_CHILD):
            return [pair for pair in pairs[at + 1 :] if pair[1]]
        if "parent" in loosely(first) and loosely(second).startswith(_CHILD):
            return [(line, child, parent) for line, parent, child in pairs[at + 1 :] if child]
    return [pair for pair in pairs if pair[1]]
