"""The types that a model may hold without being trusted.

skops names each object's type, and the loader that will make it. The loader matters too: the ones
allowed for mlexp's classes set attributes, and call no constructor.
"""

import re
import sys
from functools import cache
from importlib import import_module

import numpy as np

_OURS = re.compile(r"mlexp\.(methods|kernels)(\.[a-z]\w*)+")
_SCALARS = {f"numpy.{kind.__name__}" for kind in np.sctypeDict.values()}
_PLAIN = {f"builtins.{name}" for name in ("bool", "int", "float", "str")}
_SPARSE = {
    f"scipy.sparse._{layout}.{layout}_{kind}"
    for layout in ("csr", "csc")
    for kind in ("matrix", "array")
}
_SCORE_FUNCTIONS = {
    "sklearn.feature_selection._univariate_selection.chi2",
    "sklearn.feature_selection._univariate_selection.f_classif",
    "sklearn.feature_selection._univariate_selection.f_regression",
    "sklearn.feature_selection._mutual_info.mutual_info_classif",
    "sklearn.feature_selection._mutual_info.mutual_info_regression",
}
_BY_LOADER = {
    "JsonNode": {"builtins.str"},
    "ListNode": {"builtins.list"},
    "TupleNode": {"builtins.tuple"},
    "SetNode": {"builtins.set"},
    "SliceNode": {"builtins.slice"},
    "DictNode": {"builtins.dict", "collections.OrderedDict", "sklearn.utils._bunch.Bunch"},
    "TypeNode": _PLAIN | _SCALARS,
    "NdArrayNode": {"numpy.ndarray"} | _SCALARS,
    "MaskedArrayNode": {"numpy.ma.MaskedArray", "numpy.ma.core.MaskedArray"},
    "DTypeNode": {"numpy.dtype"},
    "RandomStateNode": {"numpy.random.mtrand.RandomState"},
    "RandomGeneratorNode": {"numpy.random._generator.Generator"},
    "SparseMatrixNode": _SPARSE,
    "TreeNode": {"sklearn.tree._tree.Tree"},
    "FunctionNode": _SCORE_FUNCTIONS,
}
_ESTIMATORS_PARTS = re.compile(
    r"""sklearn\.(
        _loss\.(link|loss)\.[A-Z]\w+
      | calibration\._(CalibratedClassifier|SigmoidCalibration|TemperatureScaling)
      | dummy\.\w+
      | ensemble\._hist_gradient_boosting\.(binning\._BinMapper|predictor\.TreePredictor)
      | gaussian_process\.(kernels\.[A-Z]\w+|_gpc\._BinaryGaussianProcessClassifierLaplace)
      | metrics\._dist_metrics\.(Euclidean|Manhattan|Chebyshev)Distance64
      | model_selection\._split\.\w*(KFold|ShuffleSplit)
      | multiclass\._ConstantPredictor
      | neighbors\.(_kd_tree\.KDTree|_ball_tree\.BallTree)
      | neural_network\._stochastic_optimizers\.(Adam|SGD)Optimizer
    )""",
    re.VERBOSE,
)
_LOSSES = re.compile(r"sklearn\.(_loss\._loss\.Cy\w+|linear_model\._sgd_fast\.[A-Z]\w+)")
_READS_FILES = "sklearn.feature_extraction."
"""A vectorizer can be set to open the files that its input names."""


def is_trusted(loader: str, module: str, name: str) -> bool:
    full = f"{module}.{name}"
    if full in _BY_LOADER.get(loader, ()):
        return True
    if _OURS.fullmatch(module):
        kind = _class(module, name)
        return bool(kind) and loader == ("TupleNode" if hasattr(kind, "_fields") else "ObjectNode")
    if loader == "LossNode":
        # scikit-learn 1.6 also has this module under a short name, which its classes give.
        if module == "_loss" and sys.modules.get(module) is import_module("sklearn._loss._loss"):
            module = "sklearn._loss._loss"
        return bool(_LOSSES.fullmatch(f"{module}.{name}") and _class(module, name))
    if loader != "ObjectNode":
        return False
    if _ESTIMATORS_PARTS.fullmatch(full):
        return bool(_class(module, name))
    return full in _estimators()


def _class(module: str, name: str) -> type | None:
    """A class that the module itself defines. Raises if this version has no such thing."""
    found = getattr(import_module(module), name)
    is_its_own = isinstance(found, type) and module.endswith(found.__module__)
    return found if is_its_own else None


@cache
def _estimators() -> set[str]:
    from sklearn.utils import all_estimators

    names = (f"{kind.__module__}.{kind.__name__}" for _, kind in all_estimators())
    return {
        name
        for name in names
        if name.startswith("sklearn.")
        and (not name.startswith(_READS_FILES) or name.endswith(".TfidfTransformer"))
    }
