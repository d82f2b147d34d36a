"""Writes a first study for a user's file: its roles, folds, metrics and a few quick methods."""

import json
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from mlexp.core.dataset import Dataset
from mlexp.core.labels import label_counts, suits_label_tree
from mlexp.core.metrics import MANY_LABEL_METRICS
from mlexp.datasets import guess_roles, load
from mlexp.datasets.labels.naming import parse_labels
from mlexp.errors import DataError, MlexpWarning

FOLDS = 5
MOST_ROWS_FOR_FOLDS = 1000
METRICS = ["micro_f1", "macro_f1", "hamming_loss", "average_precision", "macro_auc"]
BASELINE: dict[str, Any] = {"use": "calibrate", "base": "prior", "measure": "micro_f1"}
FEWEST_ROWS_TO_DROP_WORDS = 50
MOST_NAMES = 30

COMMENTS = {
    "id": "names each row in the predictions",
    "group": "not a feature: its rows stay on one side of every split",
    "fold": "gives each row's part",
    "ignore": "not features",
    "nominal": "categories, even if written as numbers",
    "text": "free text",
    "unknown": "unknown labels count in no metric",
    "encoding": "the file is not UTF-8",
    "hierarchy": "no label is predicted without its parent",
    **dict.fromkeys(("numeric", "min_positives", "header", "tag_separator", "label_values"), ""),
}
_PLAIN = re.compile(r"(?!(true|false|null|yes|no|on|off|inf|nan)$)[a-z_][\w./-]*", re.IGNORECASE)

Line = tuple[str, str]
"""YAML, and its comment."""


def first_study(data: str, labels: str | None, given: dict[str, Any]) -> str:
    """The text of a config."""
    # The guesses are stated in the config, and `run` gives the warnings that still apply.
    with warnings.catch_warnings(action="ignore", category=MlexpWarning):
        roles = guess_roles(data, labels, **given)
        dataset = load(data, labels, **roles)
    if n_units(dataset) < 2:
        kind = "row" if dataset.groups is None else f"value of {dataset.origin.group!r}"
        raise DataError(f"{data}: has one {kind}, and a study needs some to test on.")
    protocol = protocol_for(dataset)
    why = (
        "the data's own split" if protocol == "given" else "each part gets its share of each label"
    )
    lines = [
        ("# A first study. The columns' roles are guesses: check them before you trust it.", ""),
        ("datasets:", ""),
        *_dataset(data, labels, roles, dataset),
        ("", ""),
        (
            f"protocol: {_yaml(protocol)}",
            "the data's split divides groups" if dataset.groups_cut() else why,
        ),
        (f"metrics: {_yaml(metrics_for(dataset))}", ""),
        ("pick: inner-cv", "a list of values is tuned on training rows alone"),
        ("tune: micro_f1", "chooses the setting, and the method for `mlexp train`"),
        ("", ""),
        ("methods:", ""),
        *_methods(dataset),
    ]
    return "".join(
        f"{text:34}  # {comment}\n" if comment else f"{text}\n" for text, comment in lines
    )


def _dataset(
    data: str, labels: str | None, roles: dict[str, Any], found: Dataset
) -> Iterator[Line]:
    yield f"  - path: {_yaml(data)}", f"{found.Y.shape[0]:,} rows"
    if (given := parse_labels(labels)) is not None:
        value = given if isinstance(given, int) else labels
        yield f"    labels: {_yaml(value)}", f"{found.Y.shape[1]:,} labels"
    schema = found.schema
    pairs = zip(schema["features"], schema["categories"], strict=True)
    nominal = [name for name, values in pairs if values]
    # Other formats declare their types.
    is_typed_by_cells = {".csv", ".tsv", ".xlsx"} & {s.lower() for s in Path(data).suffixes}
    are_distinct = len(set(schema["features"])) == len(schema["features"])
    if is_typed_by_cells and are_distinct and 0 < len(nominal) <= MOST_NAMES:
        roles = {**roles, "nominal": nominal}
    for role, comment in COMMENTS.items():
        if role in roles:
            yield f"    {role}: {_yaml(roles[role])}", comment
        elif role == "group" and found.groups is None:
            yield "    # group: COLUMN", "if several rows come from one person, site or device"
    if "min_positives" not in roles and (n_rare := int((label_counts(found.Y) < FOLDS).sum())):
        comment = f"would drop the labels too rare to learn: {n_rare:,} of {found.Y.shape[1]:,}"
        yield f"    # min_positives: {FOLDS}", comment


def protocol_for(dataset: Dataset) -> str | dict[str, Any]:
    """The data's own split unless it divides groups, or else one that gives a quick estimate."""
    if not dataset.groups_cut() and (dataset.split or dataset.folds is not None):
        return "given"
    if n_units(dataset) >= 10 * FOLDS and dataset.Y.shape[0] > MOST_ROWS_FOR_FOLDS:
        return {"ratios": [0.8], "assign": "stratified"}
    return {"cv": min(FOLDS, n_units(dataset)), "assign": "stratified"}


def n_units(dataset: Dataset) -> int:
    return int(dataset.Y.shape[0] if dataset.groups is None else len(np.unique(dataset.groups)))


def metrics_for(dataset: Dataset) -> list[str]:
    if has_many_labels(dataset):
        return [
            "micro_f1",
            "macro_f1",
            *(name for name in MANY_LABEL_METRICS if name != "micro_f1"),
        ]
    return [*METRICS, *["pooled_auprc"] * bool(dataset.parents)]


def has_many_labels(dataset: Dataset) -> bool:
    return suits_label_tree(dataset.X, dataset.Y)


def _methods(dataset: Dataset) -> Iterator[Line]:
    """All three tune their decisions alike, so that none seems to gain by that alone."""
    if has_many_labels(dataset):
        yield "  Baseline: prior", "ignores the features"
        yield "  Auto: {use: auto, effort: quick}", "a label tree; `normal` averages three"
        return
    first = ""
    if dataset.origin.text:
        first = (
            "tfidf, "
            if dataset.Y.shape[0] >= FEWEST_ROWS_TO_DROP_WORDS
            else "{use: tfidf, min_rows: 1}, "
        )
    yield f"  Baseline: {_yaml(BASELINE)}", "ignores the features"
    yield f"  Logistic: [{first}{_yaml(BASELINE | {'base': 'logistic', 'folds': 3})}]", ""
    if dataset.Y.shape[0] <= MOST_ROWS_FOR_FOLDS:
        yield "  Auto: auto", "an ensemble that tunes itself"
    else:
        yield "  Auto: {use: auto, effort: quick}", "`normal` is a little better, and slower"


def _yaml(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_yaml(key)}: {_yaml(item)}' for key, item in value.items())}}}"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float) or _PLAIN.fullmatch(value):
        return str(value)
    return json.dumps(value, ensure_ascii=not value.isprintable())
