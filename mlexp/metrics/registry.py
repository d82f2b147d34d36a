"""The built-in metrics by name."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TypeVar

from mlexp.core.metrics import CONVENTIONS, Metric
from mlexp.errors import plain
from mlexp.metrics.evaluation import Evaluation

Function = TypeVar("Function", bound=Callable[..., float])
"""From an evaluation and a convention to a value, or to NaN if the rows leave it undefined."""

METRICS: dict[str, Metric] = {}
"""Those with a fixed name."""
_AT_K: dict[str, Metric] = {}
_FORMULAS: dict[str, Callable[..., float]] = {}
_ROUTINE: list[str] = []


def as_mulan(*conventions: str) -> dict[str, str]:
    return dict.fromkeys(conventions, "mulan")


def metric(
    name: str,
    title: str,
    *,
    higher_is_better: bool,
    of: str,
    follows: Mapping[str, str] | None = None,
    version: int = 1,
    is_share: bool = True,
    routine: bool = False,
    needs: str = "",
    depth: int | None = None,
) -> Callable[[Function], Function]:
    """Register a formula. One whose name ends in `_at_K` also takes `k`.

    `follows` maps conventions onto others with the same rule; None if all have one rule.
    A `routine` metric is cheap enough to store for every trial, whether it is asked for or not.
    `depth` is how many of a row's best scores it reads, if not all or K.
    """
    depth = 0 if of == "decisions" else depth
    if follows is None:
        follows = {convention: "mulan" for convention in CONVENTIONS if convention != "mulan"}

    def register(formula: Function) -> Function:
        table = _AT_K if name.endswith("_at_K") else METRICS
        table[name] = Metric(
            name, title, higher_is_better, of, version, follows, is_share, needs=needs, depth=depth
        )
        _FORMULAS[name] = formula
        if routine:
            _ROUTINE.append(name)
        return formula

    return register


def names() -> list[str]:
    """For messages. A name that takes any K is shown with 3."""
    return [*METRICS, *(name.replace("K", "3") for name in _AT_K)]


def find_metric(word: str) -> Metric | None:
    """The metric of that name or title, in any case and punctuation."""
    wanted = plain(word.replace("@", "at"))
    for known in METRICS.values():
        if wanted in (plain(known.name), plain(known.title)):
            return known
    if found := re.fullmatch(r"(\D*[^\d.,-]|\D*-at-)([1-9][0-9]{0,8})", word.strip()):
        for known in _AT_K.values():
            if plain(known.name) == plain(f"{found[1]}k".replace("@", "at")):
                return builtin(known.name[:-1] + found[2])
    return None


def builtin(name: str) -> Metric:
    """By its exact name."""
    if name in METRICS:
        return METRICS[name]
    stem, _, k = name.rpartition("_")
    known = _AT_K[f"{stem}_K"]
    return replace(known, name=name, title=known.title[:-1] + k, depth=int(k))


def measure(case: Evaluation, name: str, convention: str) -> float:
    """A built-in metric's value."""
    if name in METRICS:
        known, formula = METRICS[name], _FORMULAS[name]
    else:
        stem, _, k = name.rpartition("_")
        known, formula = _AT_K[f"{stem}_K"], partial(_FORMULAS[f"{stem}_K"], k=int(k))
    if not len(case.truth):
        return float("nan")
    return formula(case, known.follows.get(convention, convention))


def routine_figures(case: Evaluation) -> Iterator[tuple[str, float]]:
    """Each routine metric's column and value, under each of its distinct conventions."""
    for name in _ROUTINE:
        if case.is_cut and METRICS[name].depth is None:
            continue
        for convention in CONVENTIONS:
            if convention not in METRICS[name].follows:
                yield METRICS[name].column(convention), measure(case, name, convention)
