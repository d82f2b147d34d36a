"""The variables in a MAT-file: up to version 7 through SciPy, and 7.3 through h5py."""

import io
import math
import struct
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from mlexp.errors import DataError
from mlexp.io import limits
from mlexp.io.compression import CHUNK, library_faults

HEADER_BYTES = 128
DEEPEST = 16

_MATRIX, _COMPRESSED = 14, 15
_PLAIN_TYPES = frozenset({1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18})
_CELL, _STRUCT, _CHAR, _SPARSE = 1, 2, 4, 5
_NUMERIC = range(6, 16)
_COMPLEX = 0x800


def read_variables(path: Path, content: bytes) -> dict[str, Any]:
    """Arrays, sparse matrices and cell arrays by name. A struct's fields count as variables."""
    fix = "Get it again, or save it with `save -v7`"
    with library_faults(path, "a MATLAB file", fix), warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        is_hdf5 = b"\x89HDF" in (content[:4], content[512:516])
        return _read_hdf5(path, content) if is_hdf5 else _read_classic(path, content)


def _read_classic(path: Path, content: bytes) -> dict[str, Any]:
    from scipy.io import loadmat

    is_version_4 = 0 in content[:4]
    loaded = loadmat(io.BytesIO(content if is_version_4 else _checked(path, content)))
    variables = {name: value for name, value in loaded.items() if not name.startswith("__")}
    for value in list(variables.values()):
        if value.dtype.names and value.size == 1:
            variables = {field: value[field].item() for field in value.dtype.names} | variables
    for value in variables.values():
        if hasattr(value, "check_format"):
            value.check_format(full_check=True)
    return variables


def _checked(path: Path, content: bytes) -> bytes:
    """The file, decompressed within the limits, with only the variables that are plain data.

    SciPy trusts the tags in a file, and a damaged one can crash the interpreter.
    """
    order = {b"IM": "<", b"MI": ">"}.get(content[126:HEADER_BYTES])
    if order is None:
        raise ValueError("no MAT-file header")
    variables = list(_elements(memoryview(content)[HEADER_BYTES:], order))
    size = 0
    for kind, body in variables:
        if kind == _COMPRESSED and len(content) * 1032 > limits.EXPANSION_CHECKED_ABOVE:
            for chunk in _inflate(body):
                size += len(chunk)
                limits.check_size(path, size, len(content))
    kept: list[bytes | memoryview] = [content[:HEADER_BYTES]]
    for kind, body in variables:
        if kind == _COMPRESSED:
            kind, body = next(_elements(memoryview(zlib.decompress(body)), order))
        if kind != _MATRIX:
            raise ValueError("a variable has an unknown tag")
        if _is_plain_data(path, body, order, 0):
            kept += [struct.pack(order + "II", kind, len(body)), body]
    return b"".join(kept)


def _inflate(body: memoryview) -> Iterator[bytes]:
    inflater = zlib.decompressobj()
    step = CHUNK // 64
    return (inflater.decompress(body[at : at + step]) for at in range(0, len(body), step))


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    at = 0
    while at < len(data):
        kind, size = struct.unpack_from(order + "II", data, at)
        if kind >> 16:  # Up to four bytes share their tag's eight.
            kind, size, start, following = kind & 0xFFFF, kind >> 16, at + 4, at + 8
        else:
            start = at + 8
            following = start + size + (0 if kind == _COMPRESSED else -size % 8)
        if start + size > min(len(data), following):
            raise ValueError("a variable stops early")
        yield kind, data[start : start + size]
        at = following


def _is_plain_data(path: Path, matrix: memoryview, order: str, depth: int) -> bool:
    """False for objects and functions. Raises ValueError if the parts do not fit together."""
    if not matrix:
        return depth > 0
    parts = list(_elements(matrix, order))
    flags, _ = struct.unpack(order + "II", parts[0][1])
    kind = flags & 0xFF
    if depth > DEEPEST or kind not in (_CELL, _STRUCT, _CHAR, _SPARSE, *_NUMERIC):
        return False
    shape = np.frombuffer(parts[1][1], order + "u4").tolist()
    if kind != _SPARSE:
        limits.check_shape(path, math.prod(shape[:-1]), shape[-1])
    plain = {_CELL: 3, _STRUCT: 5, _SPARSE: 6}.get(kind, 4)
    plain += bool(flags & _COMPLEX) and kind not in (_CELL, _STRUCT, _CHAR)
    inner = math.prod(shape) if kind in (_CELL, _STRUCT) else 0
    if kind == _STRUCT:
        inner *= len(parts[4][1]) // struct.unpack(order + "I", parts[3][1])[0]
    if (
        len(shape) < 2
        or len(parts) != plain + inner
        or any(tag not in _PLAIN_TYPES for tag, _ in parts[:plain])
        or any(tag != _MATRIX for tag, _ in parts[plain:])
    ):
        raise ValueError("a variable's parts do not fit together")
    return all(_is_plain_data(path, body, order, depth + 1) for _, body in parts[plain:])


def _read_hdf5(path: Path, content: bytes) -> dict[str, Any]:
    try:
        import h5py
    except ImportError:
        raise DataError(
            f"{path}: is a MATLAB 7.3 file, which needs h5py. "
            "Add the `mat73` extra (pip install h5py), or save it with `save -v7`."
        ) from None
    from scipy import sparse

    size = 0

    def array(node: Any) -> Any:
        nonlocal size
        if node.external or node.is_virtual:
            raise ValueError("a variable is stored in another file")
        limits.check_shape(path, math.prod(node.shape[1:]), math.prod(node.shape[:1]))
        size += node.nbytes
        limits.check_size(path, size, len(content))
        return np.asarray(node[()])

    def members(group: Any) -> dict[str, Any]:
        names = [name for name in group if not name.startswith("#")]
        links = {name: group.get(name, getlink=True) for name in names}
        return {name: group[name] for name in names if isinstance(links[name], h5py.HardLink)}

    def value(node: Any, depth: int = 0) -> Any:
        if "MATLAB_sparse" in node.attrs:
            parts = {name: array(part).ravel() for name, part in members(node).items()}
            shape = (int(node.attrs["MATLAB_sparse"]), len(parts["jc"]) - 1)
            stored = (parts.get("data", []), parts.get("ir", []), parts["jc"])
            matrix = sparse.csc_matrix(stored, shape=shape, dtype=np.float64)
            matrix.check_format(full_check=True)
            return matrix
        if isinstance(node, h5py.Group) or "MATLAB_empty" in node.attrs or depth > 2:
            return np.empty((0, 0))
        cells = array(node).T  # MATLAB stores columns first.
        if node.attrs.get("MATLAB_class") in (b"char", "char"):
            return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in cells])
        if h5py.check_ref_dtype(node.dtype):
            for at in np.ndindex(cells.shape):
                cells[at] = value(file[cells[at]], depth + 1)
        return cells

    with h5py.File(io.BytesIO(content), "r") as file:
        nodes = members(file)
        for node in list(nodes.values()):
            if isinstance(node, h5py.Group) and "MATLAB_sparse" not in node.attrs:
                nodes = members(node) | nodes
        return {name: value(node) for name, node in nodes.items()}
