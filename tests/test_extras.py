"""Methods and parameters that need a library which is not always installed."""

import importlib
import pickle
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import mlexp
from mlexp import extras, manual
from mlexp.methods import classifiers, registry

NET = '''
import numpy as np
from mlexp.methods.base import Classifier
from mlexp.methods.parameters import Flag, param

class Net(Classifier):
    """A network."""

    name = "net"
    needs_extra = "%s"
    wide: bool = param(False, Flag(), "use more units", extra="heavy")

    def _fit(self, X, Y, levels):
        if self.needs_extra or self.wide:
            import heavy_library
        self.shares_ = Y.mean(axis=0)

    def _scores(self, X):
        return np.tile(self.shares_, (X.shape[0], 1))
'''
ADVICE = 'needs the `heavy` extra: run `pip install ".[heavy]"`'
CONFIG = {"datasets": {"path": "tiny.csv", "labels": -3}}


@pytest.fixture
def add_net(folder, monkeypatch):
    """Adds the built-in `net`, and its library as library/heavy_library.py."""
    Path("library").mkdir()
    Path("library/heavy_library.py").touch()
    monkeypatch.syspath_prepend(folder / "library")
    monkeypatch.setitem(extras.EXTRAS, "heavy", {"heavy_library": "heavy-library"})
    monkeypatch.setattr(classifiers, "__path__", [*classifiers.__path__, str(folder)])

    def forget():
        registry._modules.cache_clear()
        registry._method_in.cache_clear()
        for module in ("heavy_library", "mlexp.methods.classifiers.net"):
            sys.modules.pop(module, None)

    def add_net(extra):
        Path("net.py").write_text(NET % extra, encoding="utf-8")
        importlib.invalidate_caches()
        forget()

    yield add_net
    forget()


def uninstall():
    Path("library/heavy_library.py").unlink()
    sys.modules.pop("heavy_library", None)
    importlib.invalidate_caches()


def test_listing_and_checking_import_no_library(add_net, settings):
    add_net("heavy")
    assert "A network. Needs the `heavy` extra." in manual.overview()
    for text in (manual.details("net"), manual.pages()["methods/other-classifiers.md"]):
        assert re.search("Needs: +the `heavy` extra", text)
        assert "use more units. Needs the `heavy` extra" in text
    assert len(settings("net")) == 1
    assert "heavy_library" not in sys.modules


@pytest.mark.parametrize(("extra", "params"), [("heavy", {}), ("", {"wide": True})])
def test_every_way_in_names_the_missing_extra(add_net, refusal, data, extra, params):
    add_net(extra)
    step = {"use": "net", **params}
    mlexp.train({**CONFIG, "methods": {"M": step}}).save("m.mlexp")
    fitted = pickle.dumps(mlexp.Net(**params).fit(data.X, data.Y))
    uninstall()
    message = f"{'net' if extra else 'net with `wide`'} {ADVICE}"
    for method in (step, {"use": "br", "base": step}):
        assert refusal(f"methods:\n  M: {method}").startswith(f"study.yaml:2: {message}")
    for call in (
        lambda: mlexp.build(step),
        lambda: mlexp.Net(**params).fit(data.X, data.Y),
        lambda: pickle.loads(fitted),
    ):
        with pytest.raises(mlexp.MlexpError, match=re.escape(message)):
            call()
    with pytest.raises(mlexp.MlexpError, match=re.escape(f"m.mlexp: {message}")):
        mlexp.load_model("m.mlexp")


def test_a_parameter_needs_its_extra_only_when_it_is_set(add_net, refusal, data):
    add_net("")
    uninstall()
    assert mlexp.build("net").fit(data.X, data.Y).predict(data.X).shape == data.Y.shape
    assert ADVICE in refusal("methods:\n  M: {use: net, wide: [false, true]}")


def test_the_extras_are_those_of_the_package():
    project = tomllib.loads(Path(__file__).parents[1].joinpath("pyproject.toml").read_text("utf-8"))
    declared = project["project"]["optional-dependencies"]
    assert extras.EXTRAS.keys() == declared.keys() - {"test", "lint", "docs", "benchmark"}
    for extra, packages in extras.EXTRAS.items():
        assert all(package in " ".join(declared[extra]) for package in packages.values())


def test_a_name_an_alias_or_a_typo_imports_no_other_method():
    code = """
import sys, mlexp
from mlexp import errors
assert "numpy" not in sys.modules
from mlexp.methods import registry
assert registry.find("J48") is mlexp.C45 and registry.find("nothing") is None
print([name for name in sys.modules if ".classifiers." in name or ".selectors." in name])
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "['mlexp.methods.classifiers.c45']\n"


def test_no_method_imports_an_extra_as_it_is_listed():
    code = """
import sys
from mlexp import extras, manual
modules = [module for modules in extras.EXTRAS.values() for module in modules]
sys.modules.update(dict.fromkeys(modules))
manual.pages()
"""
    subprocess.run([sys.executable, "-c", code], check=True)
