"""Marks the slow tests, keeps all off the network, and finds the public datasets."""

import gc
import os
import re
import tempfile
from functools import cache
from importlib.util import find_spec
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

NETWORKS = r"\b(dela|clif|cgmvae|chmcnn|networks|test_networks)\b"
SLOW = (
    "test_weka_",
    "test_a_reader_can_follow_the_page",
    "test_the_shipped_config_reproduces",
    "test_awkward_data_gives_sound_output",
    "test_scikit_learns_checks_pass",
    "test_every_public_dataset_loads",
    "test_dask.py",
    "test_a_real_model",
    NETWORKS,
    "test_published.py",
    "test_benchmark.py",
    "test_memory_follows_the_positives",
    r"test_a_run_gives_the_reference_figures\[(?!flags|emotions)",
    # These start fresh interpreters, or wait for a time limit.
    "fresh_process",
    "test_a_script_with_threads",
    "test_a_stopped_run",
    "test_two_runs_on_one_folder",
    "test_a_run_with_n_jobs",
    "in_a_parallel_grid_search",
    "test_the_example_script",
    "test_helpers_do_not_hang",
    r"test_each_kernel_is_compiled_once.*\[False",
    r"test_one_bad_trial.*\[hang",
)
"""Patterns for the ids of the tests that `make test` leaves to `make test-all`."""


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out of `make test`")


def pytest_itemcollected(item):
    if re.search("|".join(SLOW), item.nodeid):
        item.add_marker("slow")
    if re.search(NETWORKS, item.nodeid) and not find_spec("torch"):
        item.add_marker(pytest.mark.skip(reason="needs the deep extra"))


def pytest_collection_finish():
    # Else every full garbage collection, in each fork too, walks all the libraries and tests.
    gc.freeze()


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nFAILED: no test may skip in CI.", red=True)
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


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
    """The folder of public datasets. Without it a test skips."""
    if not MIRROR.is_dir():
        pytest.skip("needs the public datasets: set MLEXP_MIRROR to a folder that holds them")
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
