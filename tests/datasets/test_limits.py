import bz2
import gzip
import tracemalloc

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import mlexp
from mlexp.errors import DataError
from mlexp.io import compression, limits

MIB = 1 << 20


def test_a_file_over_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "d.arff").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(DataError, match="more than 8 GiB"):
        mlexp.load(tmp_path / "d.arff")


def test_size_is_counted_while_streaming(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 32 * MIB)
    monkeypatch.setattr(compression, "KEPT_WHILE_COUNTING", MIB)
    content = gzip.compress(b"0" * MIB) * 100
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match="more than 32 MiB"):
            read("d.csv.gz", content, -1)
        assert tracemalloc.get_traced_memory()[1] < 16 * MIB
    finally:
        tracemalloc.stop()


def test_a_large_file_is_whole_after_its_second_pass(save, monkeypatch):
    monkeypatch.setattr(compression, "KEPT_WHILE_COUNTING", 10)
    content = bytes(range(256)) * 50
    assert compression.read_bytes(save("d.bz2", bz2.compress(content))) == content


def test_expansion_matters_only_in_large_files(save, monkeypatch):
    path = save("d.bz2", bz2.compress(b"0" * MIB) * 3)
    monkeypatch.setattr(compression, "KEPT_WHILE_COUNTING", 10)
    assert len(compression.read_bytes(path)) == 3 * MIB
    monkeypatch.setattr(limits, "EXPANSION_CHECKED_ABOVE", 2 * MIB)
    with pytest.raises(DataError, match="expands more than 2,000 to 1"):
        compression.read_bytes(path)


def test_the_size_limit_reaches_inside_a_mat_file(tmp_path, monkeypatch):
    savemat(tmp_path / "d.mat", {"X": np.zeros((MIB // 2, 1))}, do_compression=True)
    monkeypatch.setattr(limits, "MAX_BYTES", 2 * MIB)
    monkeypatch.setattr(limits, "EXPANSION_CHECKED_ABOVE", MIB)
    with pytest.raises(DataError, match="more than 2 MiB"):
        mlexp.load(tmp_path / "d.mat")


@pytest.mark.parametrize(
    ("name", "start", "repeated", "end"),
    [
        ("d.arff", "", "@attribute x real\n", "@data\n"),
        ("d.csv", "", "x,", "\n"),
        ("d.txt", "1 2000000 3\n0 0:1\n", "", ""),
        ("d.svm", "1 4000000000:1\n", "", ""),
        ("d.svm", "4000000000 1:1\n", "", ""),
    ],
)
def test_over_a_million_columns_are_refused(name, start, repeated, end, read):
    with pytest.raises(DataError, match="the limit is 1 million"):
        read(name, start + repeated * 1_000_001 + end, -1)


def test_a_declared_shape_must_fit_in_memory(read, tmp_path):
    with pytest.raises(DataError, match="would not fit"):
        read("d.txt", "1000000000000 9 900000\n0 0:1\n")
    with h5py.File(tmp_path / "d.mat", "w") as file:
        file.create_dataset("X", shape=(900_000, 10**9), dtype="f8", chunks=(1, 10))
    with pytest.raises(DataError, match="would not fit"):
        mlexp.load(tmp_path / "d.mat")


@pytest.mark.parametrize("suffix", [".npz", ".xlsx", ".parquet", ".jsonl.gz"])
def test_the_size_limit_reaches_inside_the_newer_formats(suffix, tmp_path, monkeypatch):
    path = tmp_path / f"d{suffix}"
    frame = pd.DataFrame({"x": [f"{n}" + "a" * 30_000 for n in range(100)], "y": 1})
    {
        ".npz": lambda: np.savez_compressed(path, X=np.zeros((MIB // 2, 1))),
        ".xlsx": lambda: frame.to_excel(path),
        ".parquet": lambda: frame.to_parquet(path),
        ".jsonl.gz": lambda: frame.to_json(path, orient="records", lines=True),
    }[suffix]()
    monkeypatch.setattr(limits, "MAX_BYTES", 2 * MIB)
    assert path.stat().st_size < MIB
    with pytest.raises(DataError, match="more than 2 MiB"):
        mlexp.load(path, -1)


@pytest.mark.parametrize(
    ("shape", "message"), [((10**9, 900_000), "would not fit"), ((1, 1_000_001), "1 million")]
)
def test_the_limits_hold_for_the_shape_of_an_array(shape, message, tmp_path):
    with (tmp_path / "d.npy").open("wb") as file:
        header = {"descr": "|i1", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        file.write(bytes(1_000_001))
    with pytest.raises(DataError, match=message):
        mlexp.load(tmp_path / "d.npy", -1)


def test_a_list_in_json_counts_towards_the_columns(read):
    with pytest.raises(DataError, match="the limit is 1 million"):
        read("d.json", '[{"x": [' + "0," * 1_000_000 + '0], "y": 1}]', -1)
