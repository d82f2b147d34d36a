"""Multi-label classification experiments.

The names in `__all__` are the public interface. They load on first use, so that the command
line starts without NumPy.
"""

from importlib import import_module
from typing import Any

from mlexp.version import __version__ as __version__

_PUBLIC_MODULES = {
    "load": "datasets",
    "run": "api",
    "build": "api",
    "train": "models",
    "load_model": "models",
    "Dataset": "core.dataset",
    "MlexpError": "errors",
    "MlexpWarning": "errors",
    "BPMLL": "methods.classifiers.bpmll",
    "BR": "methods.classifiers.br",
    "BRkNN": "methods.classifiers.brknn",
    "C45": "methods.classifiers.c45",
    "CC": "methods.classifiers.cc",
    "CLML": "methods.classifiers.clml",
    "CLR": "methods.classifiers.clr",
    "CPDBR": "methods.classifiers.cpdbr",
    "CPLST": "methods.classifiers.cplst",
    "DBR": "methods.classifiers.dbr",
    "ECC": "methods.classifiers.ecc",
    "ELIFT": "methods.classifiers.elift",
    "EPCC": "methods.classifiers.epcc",
    "EPS": "methods.classifiers.eps",
    "FBR": "methods.classifiers.fbr",
    "FLBR": "methods.classifiers.flbr",
    "Forest": "methods.classifiers.forest",
    "GCC": "methods.classifiers.gcc",
    "GLOCAL": "methods.classifiers.glocal",
    "HOMER": "methods.classifiers.homer",
    "IBLR": "methods.classifiers.iblr",
    "KELM": "methods.classifiers.kelm",
    "LIFT": "methods.classifiers.lift",
    "LLSF": "methods.classifiers.llsf",
    "LLSFDL": "methods.classifiers.llsf_dl",
    "Logistic": "methods.classifiers.logistic",
    "LP": "methods.classifiers.lp",
    "LSML": "methods.classifiers.lsml",
    "MetaLabeler": "methods.classifiers.metalabeler",
    "MLRBF": "methods.classifiers.ml_rbf",
    "MLkNN": "methods.classifiers.mlknn",
    "MLNB": "methods.classifiers.mlnb",
    "MLNBGA": "methods.classifiers.mlnb_ga",
    "MLSF": "methods.classifiers.mlsf",
    "NaiveBayes": "methods.classifiers.naive_bayes",
    "OneThreshold": "methods.classifiers.one_threshold",
    "PCC": "methods.classifiers.pcc",
    "PCut": "methods.classifiers.pcut",
    "PLST": "methods.classifiers.plst",
    "Prior": "methods.classifiers.prior",
    "PruDent": "methods.classifiers.prudent",
    "PS": "methods.classifiers.ps",
    "RAkEL": "methods.classifiers.rakel",
    "RAkELd": "methods.classifiers.rakeld",
    "RCut": "methods.classifiers.rcut",
    "RFPCT": "methods.classifiers.rfpct",
    "RPC": "methods.classifiers.rpc",
    "SCut": "methods.classifiers.scut",
    "Stacking": "methods.classifiers.stacking",
    "SVM": "methods.classifiers.svm",
    "Threshold": "methods.classifiers.threshold",
    "Discretize": "methods.preprocessing.discretize",
    "MinMax": "methods.preprocessing.minmax",
    "Standardize": "methods.preprocessing.standardize",
    "TfIdf": "methods.preprocessing.tfidf",
    "UnitRows": "methods.preprocessing.unit_rows",
    "DEC": "methods.projections.dec",
    "LDAKm": "methods.projections.lda_km",
    "MDDMProj": "methods.projections.mddm_proj",
    "MDDMSpc": "methods.projections.mddm_spc",
    "MLDA": "methods.projections.mlda",
    "MLSI": "methods.projections.mlsi",
    "MVMD": "methods.projections.mvmd",
    "PCA": "methods.projections.pca",
    "D2F": "methods.selectors.d2f",
    "FIMF": "methods.selectors.fimf",
    "GRRO": "methods.selectors.grro",
    "LRFS": "methods.selectors.lrfs",
    "LWMF": "methods.selectors.lwmf",
    "MCLS": "methods.selectors.mcls",
    "MDFS": "methods.selectors.mdfs",
    "MFSKA": "methods.selectors.mfs_ka",
    "MFSLM": "methods.selectors.mfslm",
    "MFSLS": "methods.selectors.mfsls",
    "MIFS": "methods.selectors.mifs",
    "MLMLFS": "methods.selectors.mlmlfs",
    "MUCO": "methods.selectors.muco",
    "PMU": "methods.selectors.pmu",
    "RandomSelector": "methods.selectors.random",
    "RFML": "methods.selectors.rf_ml",
    "RFS": "methods.selectors.rfs",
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
