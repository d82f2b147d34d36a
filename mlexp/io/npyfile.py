"""The arrays in NumPy's .npy and .npz files, and the matrix that SciPy's `save_npz` writes."""

import math
from pathlib import Path
from typing import IO, Any

from numpy.lib import format as npy

from mlexp.errors import DataError, listed, note
from mlexp.io import limits
from mlexp.io.compression import bare, library_faults, open_archive, seekable

MAGIC = b"\x93NUMPY"

_NO_PICKLES = (
    "Python objects, which only a pickle can restore, and loading one can run code. Save numbers, "
    "as with `X.astype(float)`, or a table as CSV."
)


def read_arrays(path: Path) -> dict[str, Any]:
    """By name. A file of one array names it after itself."""
    with seekable(path) as file, library_faults(path, "a NumPy file"):
        is_single = file.read(len(MAGIC)) == MAGIC
        file.seek(0)
        if is_single:
            arrays = {bare(path).stem: _array(path, file)}
        else:
            archive, arrays = open_archive(path, file), {}
            for name in archive.namelist():
                with archive.open(name) as member:
                    arrays[name.removesuffix(".npy")] = _array(path, member)
        if {"format", "shape", "data"} <= arrays.keys():
            return {bare(path).stem: _sparse(path, file, arrays["shape"])}
    plain = {name: array for name, array in arrays.items() if array is not None}
    if objects := [name for name in arrays if name not in plain]:
        if sum(array.ndim == 2 for array in plain.values()) < 2:
            raise DataError(f"{path}: {listed(objects)} holds {_NO_PICKLES}")
        note(f"{path}: {listed(objects)} is not read, since it holds {_NO_PICKLES}")
    return plain


def _array(path: Path, file: IO[bytes]) -> Any:
    """None if it holds objects."""
    is_first_version = npy.read_magic(file) == (1, 0)
    header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = header(file)
    if dtype.hasobject:
        return None
    rows, columns = math.prod(shape[:1]), math.prod(shape[1:])
    limits.check_shape(path, rows, columns, max(8, dtype.itemsize))
    file.seek(0)
    array = npy.read_array(file, allow_pickle=False)
    for part in [array[name] for name in dtype.names] if dtype.names else [array]:
        if part.dtype.kind == "U":  # NumPy takes any four bytes for a character
            part.astype(part.dtype.newbyteorder("<")).tobytes().decode("utf-32-le")
    return array


def _sparse(path: Path, file: IO[bytes], shape: Any) -> Any:
    from scipy import sparse

    limits.check_shape(path, int(max(shape)), 1)
    file.seek(0)
    matrix = sparse.load_npz(file)
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return sparse.csr_matrix(matrix)
