"""Keeps the import paths of earlier releases working, for pickles and for users' method files.

Editing an import in a user's file would change its hash, and refit its trials.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOVED = {
    "methods.binning": ["methods.numerics.binning"],
    "methods.centres": ["methods.numerics.kmeans"],
    "methods.counts": ["methods.numerics.information"],
    "methods.criteria": ["methods.families.information", "methods.numerics.arithmetic"],
    "methods.label_models": ["methods.families.label_models"],
    "methods.neighbours": ["methods.numerics.neighbours"],
    "methods.pipeline": ["steps.pipeline"],
    "methods.preprocessing.scaler": ["methods.families.scaler"],
    "methods.projections.centred": ["methods.numerics.centring"],
    "methods.projections.projection": ["methods.families.projection"],
    "methods.relevance": ["methods.families.binary_relevance"],
    "nouns": [],
    "nouns.arrays": ["core.arrays"],
    "nouns.citation": ["core.citation"],
    "nouns.dataset": ["core.dataset"],
    "nouns.results": ["core.results"],
}
"""Each old module, and the modules that now hold its names."""
RENAMED = {"refuse_wide": "check_feature_limit"}


class _OldPaths:
    """An import finder and loader. It comes last, so a real module always wins."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, inner = name.partition(".")
        if package != "mlexp" or inner not in MOVED:
            return None
        return ModuleSpec(name, self, is_package=not MOVED[inner])  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for home in MOVED[module.__name__.partition(".")[2]]:
            names = vars(import_module(f"mlexp.{home}"))
            vars(module).update({k: v for k, v in names.items() if not k.startswith("__")})
            vars(module).update({old: names[new] for old, new in RENAMED.items() if new in names})


def install() -> None:
    sys.meta_path.append(_OldPaths())
