"""What to write in place of a name that is no method: a typo, or a class of Mulan, MEKA or Weka."""

import re

from mlexp.config.located_values import typing_advice
from mlexp.errors import plain, suggest
from mlexp.methods import registry
from mlexp.methods.external.imported import IMPORTED

ABSENT = ("WFSNR", "MFSR", "MFS-RMI-IL")
"""Rivals in the MFSLM paper that have no recoverable definition."""
TOOLS = {"mulan": "Mulan", "meka": "MEKA", "weka": "Weka"}
RENAMED = {
    "BinaryRelevance": "br",
    "ClassifierChain": "cc",
    "EnsembleOfClassifierChains": "ecc",
    "MultiLabelStacking": "stacking",
    "MBR": "stacking",
    "LabelPowerset": "lp",
    "LC": "lp",
    "PrunedSets": "ps",
    "EnsembleOfPrunedSets": "eps",
    "Pairwise": "rpc",
    "CalibratedLabelRanking": "clr",
    "PCut1": "pcut",
    "PCutL": "pcut",
    "ZeroR": "prior",
}
"""The classes whose names differ from ours in more than case and punctuation."""
CLOSEST_STEPS = {
    "MLkNN": "[minmax, mlknn]",
    "BRkNN": "[minmax, brknn]",
    "IBLR_ML": "[minmax, iblr]",
    "LabelPowerset": "{use: lp, scores: winner}",
    "MultiLabelStacking": "{use: stacking, features: false, inputs: floor}",
    "MBR": "{use: stacking, folds: 0, inputs: floor}",
    "PCutL": "{use: pcut, per_label: true}",
    "Logistic": "{use: logistic, ridge: 1e-8}",
}
"""Where our defaults are not theirs."""
_CLASS_PATH = re.compile(rf"({'|'.join(TOOLS)})\.[\w.]+", re.IGNORECASE)


def no_such_method(name: str) -> str:
    if plain(name) in map(plain, ABSENT):
        return (
            f"{name} has no recoverable definition, so mlexp does not have it. "
            "Import its rankings instead: see `mlexp methods rankings`."
        )
    names = [*registry.builtins(), *registry.ALIASES, *IMPORTED]
    advice = java_advice(name) or typing_advice(name) or suggest(name, names)
    parts = [part.strip() for part in re.split(r"[+,]", name)]
    if len(parts) > 1 and all(map(registry.find, parts)):
        advice = f" Write a chain as a list: [{', '.join(parts)}]."
    return f"there is no method {name!r}.{advice} See `mlexp methods`."


def java_advice(text: str) -> str:
    """What to write for a class, with or without its package and options; empty if it is none."""
    path = next(iter(text.split()), "")
    package, _, name = path.removesuffix(".java").rpartition(".")
    if package and not _CLASS_PATH.fullmatch(path):
        return ""
    method = registry.find(_value_for(name, RENAMED) or name)
    if method and (package or _value_for(name, RENAMED)):
        step = _value_for(name, CLOSEST_STEPS)
        return f" Did you mean {method.name!r}?" + (f" To match {name}, write {step}." * bool(step))
    if not package:
        return ""
    return (
        f" mlexp has nothing like {TOOLS[package.partition('.')[0].lower()]}'s {name}, "
        "but it can import its results: see `mlexp methods scores`."
    )


def _value_for(name: str, table: dict[str, str]) -> str:
    return next((value for key, value in table.items() if plain(key) == plain(name)), "")
