"""Keeps every test off the network, and finds the public datasets for those that need them."""

import os
import tempfile
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

import mlexp

# Before NumPy loads: the tests run in parallel, and idle threads would spin on the same cores.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

pytest_plugins = ["tests.fixtures.configs", "tests.fixtures.lab"]

ROOT = Path(__file__).resolve().parent.parent
MIRROR = Path(os.environ.get("MLEXP_MIRROR") or ROOT.parent / "shared" / "datasets").resolve()

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def _scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("isolated")


@pytest.fixture(autouse=True)
def _no_network(_scratch, monkeypatch):
    """With a mirror set, mlexp contacts no other host."""
    scratch = Path(tempfile.mkdtemp(dir=_scratch))
    monkeypatch.setenv("MLEXP_MIRROR", str(MIRROR if MIRROR.is_dir() else scratch))
    monkeypatch.setenv("MLEXP_DATA", str(scratch / "data"))


@pytest.fixture(scope="session")
def mirror():
    """The folder of public datasets. Without it a test skips, or fails in CI."""
    if not MIRROR.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs the public datasets: set MLEXP_MIRROR to a folder that holds them")
    return MIRROR


@pytest.fixture(scope="session")
def public(request):
    """Loads a public dataset by name, once. Yeast ships with mlexp, so it never skips."""

    @cache
    def load(name):
        if name != "yeast":
            request.getfixturevalue("mirror")
        return mlexp.load(name)

    return load
