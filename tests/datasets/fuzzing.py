"""Damages sound files at random. Each must then give a sound dataset, or an error that names it.

`python -m tests.datasets.fuzzing SECONDS [SUFFIX ...]` goes on for that long with each format.
"""

import io
import json
import sys
import tempfile
import time
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import savemat

import mlexp
from mlexp.datasets.blocks import read_blocks
from mlexp.datasets.formats import numbers
from mlexp.errors import DataError, MlexpWarning
from mlexp.io import text_file
from tests.datasets.dialects import WRITERS, dense, pick, random_file

SPLINTERS = [
    *(bytes([mark]) for mark in b",;\t \n\r\"'{}[]?:%@#/\\-.e0\0\xff"),
    *(b"", b"9" * 30, b"1e999", b"nan", b"null", b"true", b"[]", b"{}", b'""', b"{2}", b"\\ud800"),
    *(b"\nTotal", b"@data", b"__label__", "\u00b2".encode(), "\u2028".encode()),
]
NEWER = (".json", ".jsonl", ".parquet", ".xlsx", ".npz", ".npy", ".txt", ".clus.arff", ".cells.mat")
SUFFIXES = (*WRITERS, *NEWER)


def sound_file(rng, suffix):
    """Its bytes, and the `labels` that read it."""
    if suffix in WRITERS:
        return random_file(rng, suffix)[1:]
    X, Y = rng.normal(size=(7, 3)).round(2), rng.integers(2, size=(7, 2))
    tags = [pick(rng, [["a"], ["a", "b c"], []]) for _ in X]
    frame = pd.DataFrame({"x": X[:, 0], "v": X.tolist(), "bed": [*"uvuvuvu"], "tags": tags})
    file, labels = io.BytesIO(), pick(rng, ["tags", -1])
    if suffix == ".json":
        frame.to_json(file, orient=pick(rng, ["records", "columns", "split", "index", "values"]))
    elif suffix == ".jsonl":
        rows = [{**row, "site": {"z": 1}} for row in frame.to_dict("records")]
        return "\n".join(map(json.dumps, rows)).encode(), "tags"
    elif suffix == ".parquet":
        frame.to_parquet(file, compression=None)
    elif suffix == ".xlsx":
        frame.to_excel(file)
    elif suffix == ".txt":
        return b"__label__a __label__b a deep pond\n__label__a reeds\n" * 3, None
    elif suffix == ".clus.arff":
        header = b"@attribute x real {2}\n@attribute c hierarchical 1,1/2,2\n@data\n"
        return header + b"1,1/2@2\n2 1\n{0 3,1 2}\n", None
    elif suffix == ".npy":
        np.save(file, np.hstack([X, Y]))
        labels = -2
    elif suffix == ".npz" and rng.integers(2):
        sparse.save_npz(file, sparse.csr_matrix(np.hstack([X, Y])))
        labels = -2
    elif suffix == ".npz":
        np.savez(
            file, X_train=X[:4], y_train=Y[:4], X_test=X[4:], y_test=Y[4:], label_names=[*"ab"]
        )
        labels = None
    else:
        parts = [np.array([M[:4], M[4:], None], dtype=object)[:2] for M in (X, Y)]
        savemat(file, {"data": parts[0], "target": parts[1]})
        labels = None
    return file.getvalue(), labels


def damaged(rng, content):
    if content.startswith(b"PK") and rng.integers(4):  # inside, where no checksum gives it away
        file = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(content)) as sound, zipfile.ZipFile(file, "w") as archive:
            target = pick(rng, [n for n in sound.namelist() if "sheet" in n or ".npy" in n])
            for name in sound.namelist():
                member = sound.read(name)
                archive.writestr(name, damaged(rng, member) if name == target else member)
        return file.getvalue()
    changed = bytearray(content)
    for _ in range(rng.integers(1, 4)):
        at, start = rng.integers(len(changed) + 1, size=2)
        splinter = pick(rng, [*SPLINTERS, rng.bytes(1), *[changed[start : start + 40]] * 3])
        length = pick(rng, [0, 0, 1, 1, 30, len(changed), *[len(splinter)] * 6])
        changed[at : at + length] = splinter
    return bytes(changed)


def outcome(path, labels):
    """The dataset, or None if the file is refused."""
    try:
        loaded = mlexp.load(path, labels)
    except DataError as error:
        assert path.name in str(error)
        return None
    assert loaded.X.shape == (len(loaded.Y), len(loaded.feature_names))
    assert np.isin(loaded.Y, (0, 1)).all()
    assert not np.isinf(dense(loaded.X)).any()
    return loaded


def try_one(seed, suffix, folder):
    """Whether the damaged file was refused. Read as a large file is, it must give the same."""
    rng = np.random.default_rng(seed)
    content, labels = sound_file(rng, suffix)
    path = folder / f"damaged{suffix}"
    path.write_bytes(damaged(rng, content))
    loaded = outcome(path, labels)
    if suffix in (".arff", ".csv"):
        usual = text_file.LARGEST_HELD, text_file.BLOCK, numbers.COMPILED_FROM_BYTES
        text_file.LARGEST_HELD, text_file.BLOCK, numbers.COMPILED_FROM_BYTES = 0, 64, 0
        try:
            large = outcome(path, labels)
        finally:
            text_file.LARGEST_HELD, text_file.BLOCK, numbers.COMPILED_FROM_BYTES = usual
        assert (loaded and loaded.digest) == (large and large.digest)
    try:
        for table in read_blocks(path, ["bed"], ["x"]):
            assert table.cells.shape == (sum(map(len, table.lines)), len(table.columns))
    except DataError as error:
        assert path.name in str(error)
    return loaded is None


def main(seconds, suffixes):
    warnings.simplefilter("ignore", MlexpWarning)
    warnings.simplefilter("error", RuntimeWarning)
    faults = 0
    for suffix in suffixes:
        end, seed = time.process_time() + seconds, 0
        with tempfile.TemporaryDirectory() as folder:
            while time.process_time() < end:
                seed += 1
                try:
                    try_one(seed, suffix, Path(folder))
                except Exception as error:
                    faults += 1
                    print(f"{suffix}, seed {seed}: {error!r}"[:200], flush=True)
        print(f"{suffix}: {seed} files", flush=True)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]), sys.argv[2:] or SUFFIXES))
