"""Fitted objects to bytes and back, through skops. What the bytes name is checked first."""

import io
import json
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any

import skops.io
from sklearn.exceptions import InconsistentVersionWarning

from mlexp.core.spec import Spec
from mlexp.io import limits
from mlexp.models.state_checks import check_state
from mlexp.models.trusted_types import is_trusted
from mlexp.user_code import lookup
from mlexp.user_code.loader import UserCode, prefix_of


class Untrusted(Exception):
    """The state holds these types, which are not on the list."""


def to_bytes(state: Any) -> bytes:
    content: bytes = skops.io.dumps(state)
    return content


def from_bytes(content: bytes, *, trust: bool = False, code: Sequence[Spec] = ()) -> Any:
    """`code` has the users' files that trusted types may come from. Damage may raise anything."""
    nodes = _checked_nodes(content)
    types = {(node["__loader__"], node["__module__"], node["__class__"]) for node in nodes}
    trusted = {f"{module}.{name}" for _, module, name in types}
    if trust:
        _load_modules({module for _, module, _ in types}, code)
        trusted.update(skops.io.get_untrusted_types(data=content))
    elif others := {f"{kind[1]}.{kind[2]}" for kind in types if not is_trusted(*kind)}:
        raise Untrusted(*sorted(others))
    # The caller compares the versions, and says so once.
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
        state = skops.io.loads(content, trusted=sorted(trusted))
    check_state(state)
    return state


def _checked_nodes(content: bytes) -> list[dict[str, Any]]:
    """skops' record of each object, once it is known that they fit in memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
            raise ValueError("its steps are compressed twice")
        nodes = list(_nodes(json.loads(archive.read("schema.json"))))
        # An array is read once for each id that it has, and each time if it has none.
        arrays = {node.get("__id__") or object(): node for node in nodes if "file" in node}
        size, most = 0, min(limits.MAX_BYTES, limits.memory() // 2)
        for node in arrays.values():
            if (size := size + _unpacked_size(archive, node)) > most:
                raise ValueError(f"its arrays take more than {limits.in_units(most)}, the limit")
    return nodes


def _nodes(schema: Any) -> Iterator[dict[str, Any]]:
    pending = [schema]
    while pending:
        if isinstance(value := pending.pop(), dict):
            if isinstance(value.get("__loader__"), str):
                yield value
            pending += value.values()
        elif isinstance(value, list):
            pending += value


def _unpacked_size(archive: zipfile.ZipFile, node: dict[str, Any]) -> int:
    if node["__loader__"] != "SparseMatrixNode":
        return archive.getinfo(node["file"]).file_size
    with zipfile.ZipFile(io.BytesIO(archive.read(node["file"]))) as parts:
        if any(part.compress_type > zipfile.ZIP_DEFLATED for part in parts.infolist()):
            raise ValueError("a matrix is compressed in an unknown way")
        return sum(part.file_size for part in parts.infolist())


def _load_modules(names: set[str], code: Sequence[Spec]) -> None:
    for spec in code:
        prefix = prefix_of(spec)
        for name in sorted(name for name in names if name.startswith(prefix)):
            lookup.find(spec)
            UserCode(spec).module(name.removeprefix(prefix))
