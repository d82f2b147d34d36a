"""Any dataset in any dialect reads back the same; a damaged file never gives a traceback."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

import mlexp
from mlexp.datasets.formats import delimited_rows
from mlexp.datasets.write import write_dataset
from mlexp.errors import DataError
from mlexp.io import text_file
from tests.datasets import fuzzing
from tests.datasets.dialects import (
    PACKERS,
    WRITERS,
    assert_same,
    assert_same_values,
    pick,
    random_dataset,
    random_file,
)

SEEDS = 60


@pytest.mark.parametrize("suffix", WRITERS)
def test_any_dialect_reads_back_the_same(suffix, read, monkeypatch):
    for seed in range(SEEDS):
        rng = np.random.default_rng(seed)
        # Small blocks put their edges, and both ways of reading, inside one file.
        monkeypatch.setattr(text_file, "BLOCK", pick(rng, [50, 400, 1 << 20]))
        monkeypatch.setattr(delimited_rows, "CELLS_PER_BLOCK", pick(rng, [30, 1 << 20]))
        dataset, content, labels = random_file(rng, suffix)
        packing = pick(rng, list(PACKERS))
        loaded = read(f"{seed}{suffix}{packing}", PACKERS[packing](content), labels)
        (assert_same if suffix in (".arff", ".csv") else assert_same_values)(loaded, dataset)


@pytest.mark.parametrize("suffix", fuzzing.SUFFIXES)
def test_a_damaged_file_gives_sound_data_or_an_error_that_names_it(suffix, tmp_path):
    warnings.simplefilter("error", RuntimeWarning)
    seeds = range(2 * SEEDS if suffix in WRITERS else SEEDS // 3)
    refused = sum(fuzzing.try_one(seed, suffix, tmp_path) for seed in seeds)
    # Nearly any damage to fastText's free text leaves a sound file.
    assert refused > (0 if suffix == ".txt" else len(seeds) / 3)


@pytest.mark.parametrize("packing", [".gz", ".bz2", ".xz"])
def test_damage_to_a_compressed_file_never_changes_the_data(packing, read):
    for seed in range(SEEDS // 2):
        rng = np.random.default_rng(seed)
        dataset, content, _ = random_file(rng, ".arff")
        damaged = bytearray(PACKERS[packing](content))
        at = rng.integers(len(damaged))
        damaged[at : pick(rng, [at + 1, None])] = rng.bytes(1)
        try:
            loaded = read(f"{seed}.arff{packing}", bytes(damaged))
        except DataError:
            continue
        assert_same(loaded, dataset)


@pytest.mark.parametrize("suffix", [".arff", ".csv", ".mat"])
def test_written_rows_load_back_the_same(suffix, tmp_path):
    for seed in range(SEEDS // 2):
        rng = np.random.default_rng(seed)
        dataset = random_dataset(rng)
        # Codes out of order, and numbers as nominal values, are what CSV would forget.
        words = pick(rng, [("2", "10", "1"), ("z", "it's, 5%", "a b"), ("NA", "None", "é")])
        dataset = replace(
            dataset,
            X=pick(rng, [np.asarray, sparse.csr_matrix])(dataset.X),
            categories=[words if values else () for values in dataset.categories],
        )
        rows = rng.permutation(len(dataset.Y))[: pick(rng, [1, len(dataset.label_names), 12])]
        write_dataset(dataset, rows, tmp_path / f"{seed}{suffix}")
        loaded = mlexp.load(tmp_path / f"{seed}{suffix}")
        assert_same(loaded, replace(dataset, X=dataset.X[rows], Y=dataset.Y[rows]))


@pytest.mark.parametrize("suffix", [".arff", ".csv", ".mat"])
@pytest.mark.parametrize("name", ["birds", "medical"])
def test_public_rows_survive_writing(name, suffix, public, tmp_path):
    dataset, rows = public(name), np.arange(0, 600, 20)
    write_dataset(dataset, rows, tmp_path / f"fold{suffix}")
    loaded = mlexp.load(tmp_path / f"fold{suffix}")
    assert_same(loaded, replace(dataset, X=dataset.X[rows], Y=dataset.Y[rows]))


def test_rows_without_labels_are_written_without_a_label_count_or_file(tmp_path):
    dataset = random_dataset(np.random.default_rng(0))
    unlabelled = replace(dataset, Y=dataset.Y[:, :0], label_names=[])
    write_dataset(unlabelled, np.arange(3), tmp_path / "test.arff")
    assert [path.name for path in tmp_path.iterdir()] == ["test.arff"]
    assert (tmp_path / "test.arff").read_bytes().startswith(b"@RELATION sample\n")
