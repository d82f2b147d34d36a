"""Writes a first study for a user's file: its roles, folds, metrics and a few quick methods."""

import json
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from mlexp.core.dataset import Dataset
from mlexp.datasets import guess_roles, load
from mlexp.datasets.labels.naming import parse_labels
from mlexp.errors import DataError, MlexpWarning
from mlexp.methods.inputs import stored_values

FOLDS = 5
FEWEST_TO_TUNE = 10
"""Rows or groups to train on. Inner folds divide them, and a threshold's folds do so again."""
MOST_WORK_TO_SWEEP, MOST_WORK_FOR_FOLDS = 1e6, 2e8
"""Non-zero features times labels. A sweep takes twelve times the fits, and folds five times."""
WORK_OF_A_CALL = 20_000
"""What a fit costs however small its data is."""
MOST_SVM_ROWS, MOST_NEIGHBOUR_ROWS = 3000, 50_000
"""Their time grows with the square of the rows."""
MOST_FOREST_CELLS = 2e6
"""Rows times labels. Each node of each tree stores a share for every label."""
MOST_WORDS = 5000
FEWEST_ROWS_TO_DROP_WORDS = 50
MOST_NAMES = 30

COMMENTS = {
    "id": "names each row in the predictions",
    "group": "rows with one value stay on one side of every split",
    "fold": "gives each row's part",
    "ignore": "not features",
    "nominal": "categories, even if written as numbers",
    "text": "free text, read as word counts",
    "unknown": "unknown labels count in no metric",
    "encoding": "the file is not UTF-8",
}
_PLAIN = re.compile(r"(?!(true|false|null|yes|no|on|off|inf|nan)$)[a-z_][\w./-]*", re.IGNORECASE)

Line = tuple[str, str]
"""YAML, and its comment."""


def first_study(data: str, labels: str | None, encoding: str | None) -> str:
    """The text of a config."""
    # The guesses are stated in the config, and `run` gives the warnings that still apply.
    with warnings.catch_warnings(action="ignore", category=MlexpWarning):
        roles = guess_roles(data, labels, encoding=encoding)
        dataset = load(data, labels, **roles)
    if _n_units(dataset, np.arange(len(dataset.Y))) < 2:
        kind = "row" if dataset.groups is None else f"value of {roles['group']!r}"
        raise DataError(f"{data}: has one {kind}, and a study needs some to test on.")
    is_large = _work(dataset) > MOST_WORK_FOR_FOLDS
    protocol, n_training = _protocol(dataset, is_large=is_large)
    lines = [
        ("# A first study. The columns' roles are guesses: check them before you trust it.", ""),
        ("datasets:", ""),
        *_dataset(data, labels, roles, dataset),
        ("", ""),
        protocol,
        ("metrics: [micro_f1, macro_f1, hamming_loss, average_precision, macro_auc]", ""),
        ("convention: sklearn", "a label that a fold lacks has an F1 of 0, not 1"),
        ("pick: inner-cv", "a list of values is tuned on training rows alone"),
        ("tune: micro_f1", "chooses the setting, and the method for `mlexp train`"),
        ("", ""),
        ("methods:", ""),
        *_methods(dataset, can_tune=n_training >= FEWEST_TO_TUNE),
    ]
    return "".join(
        f"{text:34}  # {comment}\n" if comment else f"{text}\n" for text, comment in lines
    )


def _dataset(
    data: str, labels: str | None, roles: dict[str, Any], found: Dataset
) -> Iterator[Line]:
    yield f"  - path: {_yaml(data)}", f"{len(found.Y):,} rows"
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
        elif role == "group":
            yield "    # group: COLUMN", "if several rows come from one person, site or device"
    if n_rare := int((found.Y.sum(axis=0) < FOLDS).sum()):
        comment = f"would drop the labels too rare to learn: {n_rare:,} of {found.Y.shape[1]:,}"
        yield f"    # min_positives: {FOLDS}", comment


def _protocol(dataset: Dataset, *, is_large: bool) -> tuple[Line, int]:
    """With the fewest rows or groups that a split trains on."""
    if not dataset.groups_cut():
        parts = [dataset.split.train] if dataset.split else []
        if dataset.folds is not None:
            parts = [np.flatnonzero(dataset.folds != fold) for fold in np.unique(dataset.folds)]
        if parts:
            fewest = min(_n_units(dataset, rows) for rows in parts)
            return ("protocol: given", "the data's own split"), fewest
    n_units = _n_units(dataset, np.arange(len(dataset.Y)))
    comment = "each part gets its share of each label"
    if dataset.groups_cut():
        comment = "the data's own split divides groups, so it is not used"
    if is_large and n_units >= 10 * FOLDS:
        return ("protocol: {ratios: [0.8], assign: stratified}", comment), n_units // 2
    folds = min(FOLDS, n_units)
    return (f"protocol: {{cv: {folds}, assign: stratified}}", comment), n_units // 2


def _methods(dataset: Dataset, *, can_tune: bool) -> Iterator[Line]:
    """All but ML-kNN scale their own features."""
    n_rows, n_words = len(dataset.Y), sum(map(len, dataset.origin.text.values()))
    first = []
    if n_words:
        options = ", min_rows: 1" * (n_rows < FEWEST_ROWS_TO_DROP_WORDS)
        options += f", max_words: {MOST_WORDS}" * (n_words > MOST_WORDS)
        first.append(f"{{use: tfidf{options}}}" if options else "tfidf")
    is_swept = can_tune and _work(dataset) <= MOST_WORK_TO_SWEEP
    is_sparse = np.count_nonzero(stored_values(dataset.X)) < np.prod(dataset.X.shape) / 10
    leaf = int(np.ceil(dataset.Y.size / MOST_FOREST_CELLS))
    methods: dict[str, tuple[list[str], str]] = {
        "Logistic": ([], f"{{use: logistic, ridge: {'[1, 10, 100]' if is_swept else 10}}}"),
        "Forest": ([], f"{{use: rfpct, min_leaf: {leaf}}}" if leaf > 1 else "rfpct"),
    }
    if (n_words or is_sparse) and n_rows <= MOST_SVM_ROWS:
        methods["SVM"] = [], "svm"
    elif n_rows <= MOST_NEIGHBOUR_ROWS:
        methods["ML-kNN"] = ["minmax"], "mlknn"
    yield "  Baseline: prior", "each label's frequency: a method must beat this"
    if can_tune:
        yield "  # one_threshold tunes the score from which a label is predicted, as 0.5 misses", ""
        yield "  # rare ones. logistic, rfpct and svm need no scaling step.", ""
    for heading, (scalers, classifier) in methods.items():
        yield f"  {heading}:", ""
        yield from ((f"    - {step}", "") for step in (*first, *scalers))
        if can_tune:
            yield "    - {use: one_threshold, measure: micro_f1, shuffle: true,", ""
            yield f"       base: {classifier}}}", ""
        else:
            yield f"    - {classifier}", ""


def _work(dataset: Dataset) -> int:
    return int(np.count_nonzero(stored_values(dataset.X)) + WORK_OF_A_CALL) * dataset.Y.shape[1]


def _n_units(dataset: Dataset, rows: np.ndarray) -> int:
    return len(rows if dataset.groups is None else np.unique(dataset.groups[rows]))


def _yaml(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    if isinstance(value, int) or _PLAIN.fullmatch(value):
        return str(value)
    return json.dumps(value, ensure_ascii=not value.isprintable())
