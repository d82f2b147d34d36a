"""Time and peak memory of reading each format, and of dense text against `pandas.read_csv`.

Run `python -m benchmarks.reading [SHARE]`, where SHARE shrinks the files. The rows are random.
Each file is read in a new process that has already read a tenth of it, so imports and loading
the compiled parser are left out of both figures. Needs Linux, 1 GB of temporary files and 4 GB of
memory.
"""

import gzip
import io
import re
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from hashlib import sha256
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.io import savemat

from benchmarks import harness

ROWS, FEATURES, LABELS = 7395, 1836, 159
"""The shape of bibtex."""
FEATURE_SHARE, LABEL_SHARE = 0.037, 0.015
DENSE_ROWS, DENSE_FEATURES, DENSE_LABELS = 8000, 300, 10
SPELLINGS = {"0 and 1": "%d", "6 decimals": "%.6f", "17 digits": "%.17g"}
SCALE = 10

NAMES = [f"word{n}" for n in range(FEATURES)] + [f"tag{n}" for n in range(LABELS)]
ARFF_HEADER = "@relation r\n" + "".join(f"@attribute {n} {{0,1}}\n" for n in NAMES) + "@data\n"


def dense_rows(cells: np.ndarray) -> Iterator[str]:
    return (",".join(map(str, row.tolist())) for row in cells)


def sparse_rows(cells: np.ndarray) -> Iterator[str]:
    return ("{" + ",".join(f"{n} 1" for n in np.flatnonzero(row)) + "}" for row in cells)


def libsvm_rows(cells: np.ndarray) -> Iterator[str]:
    for row in cells:
        labels = ",".join(map(str, np.flatnonzero(row[FEATURES:])))
        yield " ".join([labels, *(f"{n}:1" for n in np.flatnonzero(row[:FEATURES]))])


def rows_with_text(cells: np.ndarray) -> Iterator[str]:
    return (f"entry {number},{row}" for number, row in enumerate(dense_rows(cells)))


TEXT_FORMATS: dict[str, tuple[str, str, Callable[[np.ndarray], Iterator[str]]]] = {
    "ARFF, sparse": ("sparse.arff", ARFF_HEADER, sparse_rows),
    "ARFF, sparse, gzip": ("sparse.arff.gz", ARFF_HEADER, sparse_rows),
    "ARFF, dense": ("dense.arff", ARFF_HEADER, dense_rows),
    "CSV": ("plain.csv", ",".join(NAMES) + "\n", dense_rows),
    "CSV with a text column": ("text.csv", ",".join(["title", *NAMES]) + "\n", rows_with_text),
    "LIBSVM": ("rows.svm", "", libsvm_rows),
}


def write(title: str, cells: np.ndarray, scale: int, folder: Path) -> Path:
    if title not in TEXT_FORMATS:
        stored = sparse.vstack([sparse.csr_matrix(cells, dtype=float)] * scale, format="csc")
        savemat(
            path := folder / f"{scale}.mat", {"X": stored[:, :FEATURES], "Y": stored[:, FEATURES:]}
        )
        return path
    name, header, rows = TEXT_FORMATS[title]
    content = (header + "".join(f"{row}\n" for row in rows(cells)) * scale).encode()
    path = folder / f"{scale}-{name}"
    path.write_bytes(gzip.compress(content, 6) if name.endswith(".gz") else content)
    return path


def memory(field: str) -> int:
    found = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) * 1024


def with_mlexp(path: Path, labels: int, first: Path) -> Callable[[], tuple[int, int]]:
    """The work gives the rows, and the bytes that reading has added at its peak."""
    import mlexp

    warnings.simplefilter("ignore")
    mlexp.load(first, -labels)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = memory("VmRSS")
    return lambda: (len(mlexp.load(path, -labels).Y), memory("VmHWM") - before)


def with_pandas(path: Path) -> Callable[[], int]:
    import pandas as pd

    return lambda: len(pd.read_csv(path))


def digest(X: np.ndarray) -> str:
    return sha256(np.ascontiguousarray(X).data).hexdigest()


def against_pandas(title: str, rows: int, folder: Path) -> Iterator[list[object]]:
    import mlexp

    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, DENSE_FEATURES))
    cells = np.hstack([X > 1 if title == "0 and 1" else X, rng.random((rows, DENSE_LABELS)) < 0.3])
    formats = [SPELLINGS[title]] * DENSE_FEATURES + ["%d"] * DENSE_LABELS
    np.savetxt(body := io.StringIO(), cells, formats, ",")
    expected = np.loadtxt(body.getvalue().splitlines(), delimiter=",")[:, :DENSE_FEATURES]
    names = [f"c{n}" for n in range(cells.shape[1])]
    kinds = ["numeric"] * DENSE_FEATURES + ["{0,1}"] * DENSE_LABELS
    declared = "".join(f"@attribute {n} {kind}\n" for n, kind in zip(names, kinds, strict=True))
    for suffix, header in ("csv", ",".join(names) + "\n"), ("arff", declared + "@data\n"):
        small, large = folder / f"small.{suffix}", folder / f"large.{suffix}"
        small.write_text(header + body.getvalue())
        large.write_text(header + body.getvalue() * SCALE)
        read = mlexp.load(small, -DENSE_LABELS).X
        harness.require(digest(read) == digest(expected), "the numbers are those of numpy.loadtxt")
        once, ours = (harness.call(with_mlexp, p, DENSE_LABELS, small) for p in (small, large))
        theirs = harness.call(with_pandas, folder / "large.csv")
        harness.require(ours.result[0] == theirs.result == rows * SCALE, "every row is read")
        array = expected.nbytes * SCALE
        ratios = ours.cpu / theirs.cpu, ours.cpu / once.cpu, ours.result[1] / array
        yield [f"{suffix.upper()}, {title}", array / 1e6, ours.cpu, *ratios]


def each_format(rows: int) -> Iterator[list[object]]:
    shares = np.repeat([FEATURE_SHARE, LABEL_SHARE], [FEATURES, LABELS])
    cells = (np.random.default_rng(0).random((rows, len(shares))) < shares).astype(np.int8)
    for title in (*TEXT_FORMATS, "MATLAB, sparse"):
        with tempfile.TemporaryDirectory() as folder:
            small, large = (write(title, cells, scale, Path(folder)) for scale in (1, SCALE))
            once, used = (
                harness.call(with_mlexp, p, LABELS, small, repeats=1) for p in (small, large)
            )
            harness.require(used.result[0] == rows * SCALE, "every row is read")
            yield [title, large.stat().st_size / 1e6, once.cpu, used.cpu, used.result[1] / 1e6]


def main(share: float = 1) -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = round(DENSE_ROWS * share)
        table = [row for title in SPELLINGS for row in against_pandas(title, rows, Path(folder))]
    ratios = ["time / pandas", "time / a tenth of the rows", "peak / array"]
    harness.show("Dense text", ["file", "array MB", "CPU s", *ratios], table)
    headings = ["format", "10× file MB", "1× CPU s", "10× CPU s", "10× peak MB"]
    harness.show("The shape of bibtex", headings, each_format(round(ROWS * share)))


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
