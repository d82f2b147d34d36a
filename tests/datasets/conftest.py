import warnings

import pytest

import mlexp
from mlexp.datasets.formats import numbers
from mlexp.errors import MlexpWarning
from mlexp.io import text_file


@pytest.fixture(autouse=True)
def _quiet_notes():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", MlexpWarning)
        yield


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a file in a fresh folder, and returns its path."""

    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(save):
    return lambda name, content, labels=None: mlexp.load(save(name, content), labels)


@pytest.fixture
def as_if_large(monkeypatch):
    """Tiny files are read as large ones are: from disk, in many blocks, by the compiled parser."""
    monkeypatch.setattr(text_file, "LARGEST_HELD", 0)
    monkeypatch.setattr(text_file, "BLOCK", 64)
    monkeypatch.setattr(numbers, "COMPILED_FROM_BYTES", 0)
