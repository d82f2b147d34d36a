"""Multi-label classification experiments.

The names in `__all__` are the public interface. They load on first use, so that the command
line starts without NumPy.
"""

from importlib import import_module
from typing import Any

from mlexp import old_paths
from mlexp.version import __version__ as __version__

old_paths.install()

_PUBLIC_MODULES = {
    "load": "datasets",
    "run": "api",
    "build": "api",
    "Dataset": "core.dataset",
    "MlexpError": "errors",
    "MlexpWarning": "errors",
    "BR": "methods.classifiers.br",
    "C45": "methods.classifiers.c45",
    "CC": "methods.classifiers.cc",
    "CPDBR": "methods.classifiers.cpdbr",
    "DBR": "methods.classifiers.dbr",
    "ECC": "methods.classifiers.ecc",
    "FBR": "methods.classifiers.fbr",
    "FLBR": "methods.classifiers.flbr",
    "GCC": "methods.classifiers.gcc",
    "LIFT": "methods.classifiers.lift",
    "MLkNN": "methods.classifiers.mlknn",
    "MLNB": "methods.classifiers.mlnb",
    "MLNBGA": "methods.classifiers.mlnb_ga",
    "MLSF": "methods.classifiers.mlsf",
    "PruDent": "methods.classifiers.prudent",
    "Discretize": "methods.preprocessing.discretize",
    "MinMax": "methods.preprocessing.minmax",
    "Standardize": "methods.preprocessing.standardize",
    "DEC": "methods.projections.dec",
    "MDDMProj": "methods.projections.mddm_proj",
    "MDDMSpc": "methods.projections.mddm_spc",
    "PCA": "methods.projections.pca",
    "D2F": "methods.selectors.d2f",
    "FIMF": "methods.selectors.fimf",
    "GRRO": "methods.selectors.grro",
    "LRFS": "methods.selectors.lrfs",
    "LWMF": "methods.selectors.lwmf",
    "MFSKA": "methods.selectors.mfs_ka",
    "MFSLM": "methods.selectors.mfslm",
    "MFSLS": "methods.selectors.mfsls",
    "MUCO": "methods.selectors.muco",
    "PMU": "methods.selectors.pmu",
    "RandomSelector": "methods.selectors.random",
    "RFML": "methods.selectors.rf_ml",
    "SCLS": "methods.selectors.scls",
    "WFSAM": "methods.selectors.wfsam",
}
__all__ = list(_PUBLIC_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC_MODULES:
        raise AttributeError(f"module 'mlexp' has no attribute {name!r}")
    return getattr(import_module(f"mlexp.{_PUBLIC_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
