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
    "score": "metrics.scoring",
    "train": "models",
    "load_model": "models",
    "Dataset": "core.dataset",
    "WithText": "methods.base.texts",
    "MlexpError": "errors",
    "MlexpWarning": "errors",
    "RandomSelector": "methods.selectors.random",
}
"""All but the methods whose class is named as its file is, which the registry finds."""


def __getattr__(name: str) -> Any:
    if name in _PUBLIC_MODULES:
        return getattr(import_module(f"mlexp.{_PUBLIC_MODULES[name]}"), name)
    # Python also asks here for a submodule that it has yet to import.
    if name == "__all__" or name[:1].isupper():
        from mlexp.methods import registry

        if name == "__all__":
            return sorted({*_PUBLIC_MODULES, *(m.__name__ for m in registry.builtins().values())})
        if (method := registry.find(name)) and method.__name__ == name:
            return method
    raise AttributeError(f"module 'mlexp' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "__version__"]
