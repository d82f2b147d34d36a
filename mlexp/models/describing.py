"""A model's card, as `mlexp info` and `mlexp train` show it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from tabulate import tabulate

from mlexp.core.experiment import label_of
from mlexp.models.archive import FORMAT
from mlexp.models.card import Card

NAMES_SHOWN, LABELS_SHOWN = 12, 50


def as_data(card: Card) -> dict[str, Any]:
    """Without the users' source code."""
    metrics = [entry["name"] for entry in card.metrics]
    outside = [entry["use"] for entry in card.outside]
    shown = {"labels": card.labels, "metrics": metrics, "outside": outside}
    return {"format": FORMAT, **asdict(card), **shown}


def as_text(card: Card) -> str:
    rows = list(_facts(card))
    width = max(len(name) for name, _ in rows)
    text = "\n".join(f"{name:{width}}  {value}" for name, value in rows)
    return "\n\n".join(filter(None, [text, _members(card), _estimate(card)]))


def label_table(columns: dict[str, Any]) -> str:
    """The commonest labels' figures."""
    keys = ("label", "positives", "predicted", "precision", "recall", "f1", "auc")
    rows = sorted(zip(*(columns[key] for key in keys), strict=True), key=lambda row: -row[1])
    cells = [[None if cell != cell else cell for cell in row] for row in rows[:LABELS_SHOWN]]
    table = tabulate(cells, keys, "plain", ".3f", missingval="-", disable_numparse=[0])
    return table + f"\nand {len(rows) - LABELS_SHOWN:,} rarer labels" * (len(rows) > LABELS_SHOWN)


def _members(card: Card) -> str:
    if not card.fit.get("blend"):
        return ""
    rows = [*card.fit["members"], {"member": "blend", "weight": 1.0, **card.fit["blend"]}]
    cells = [[row[key] for key in ("member", "weight", "brier", "micro_f1")] for row in rows]
    table = tabulate(
        cells, ("member", "weight", "Brier ↓", "micro F1 ↑"), "plain", ("", ".2f", ".4f", ".3f")
    )
    reached = "precision {precision:.3f} and recall {recall:.3f}".format(**card.fit["decisions"])
    return f"On the held-out scores that tuned it:\n{table}\nIts decisions there have {reached}."


def figure_table(rows: Sequence[tuple[str, bool, str]]) -> str:
    """From each metric's title, whether higher is better, and its figure."""
    cells = [(f"{title} {'↑' if is_higher else '↓'}", text) for title, is_higher, text in rows]
    return tabulate(cells, tablefmt="plain", disable_numparse=True)


def _facts(card: Card) -> Iterator[tuple[str, str]]:
    schema, tuning = card.schema, card.tuning
    yield "method", card.method
    for position, step in enumerate(card.steps):
        yield "" if position else "steps", _step(step)
    if tuning:
        rows = tuning.get("holdout") or f"{tuning['folds']} folds"
        how = f"the best of {tuning['settings']:,} by {tuning['metric']} on {rows}"
        yield "setting", f"{label_of(card.setting)} ({how})"
    yield "trained", f"on {card.rows:,} rows of {card.dataset}, {card.trained}, seed {card.seed}"
    if schema["id"]:
        yield "id", schema["id"]
    pairs = list(zip(schema["features"], schema["categories"], strict=True))
    columns = {
        "numeric": [name for name, values in pairs if not values],
        "nominal": [f"{name} ({len(values):,} values)" for name, values in pairs if values],
        "text": [f"{name} ({len(words):,} words)" for name, words in schema["text"].items()],
        "labels": card.labels,
    }
    yield from ((kind, _some(names)) for kind, names in columns.items() if names)
    if len(set(cuts := card.fit.get("thresholds", []))) == 1:
        yield "threshold", f"{cuts[0]:.3g}"
    elif cuts:
        shown = ("never" if cut > 1 else f"{cut:.3g}" for cut in cuts)
        yield "thresholds", _some([*map("{} {}".format, card.labels, shown)])
    if card.outside:
        yield "needs --trust", _some([entry["use"] for entry in card.outside])
    yield "versions", ", ".join(f"{name} {version}" for name, version in card.packages.items())


def _estimate(card: Card) -> str:
    if not (estimate := card.estimate):
        return "No cross-validated figures: `mlexp run` had stored none that no test row had tuned."
    rows = []
    for metric in card.metrics:
        if figure := estimate["figures"].get(metric["name"]):
            spread = "" if figure["std"] is None else f" ± {figure['std']:.3f}"
            text = f"{figure['mean']:.3f}{spread}"
            if floor := estimate.get("baseline", {}).get(metric["name"]):
                text += f"  (baseline {floor['mean']:.3f})"
            rows.append((metric["title"], metric["better"] == "higher", text))
    n_splits = estimate["splits"]
    title = f"Cross-validated on {n_splits} splits" if n_splits > 1 else "On held-out test rows"
    if estimate["optimistic"]:
        title += " (optimistic, as those rows also made the choice)"
    return f"{title}:\n{figure_table(rows)}"


def _step(step: dict[str, Any]) -> str:
    params = (f"{name}={_value(value)}" for name, value in step.items() if name != "use")
    return f"{step['use']}({', '.join(params)})".removesuffix("()")


def _value(value: Any) -> str:
    if isinstance(value, dict) and "use" in value:
        return _step(value)
    if isinstance(value, list) and all(isinstance(item, dict) for item in value):
        return f"[{', '.join(map(_value, value))}]"
    return value if isinstance(value, str) else json.dumps(value)


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMES_SHOWN:,} more" * (len(names) > NAMES_SHOWN)
    return ", ".join(names[:NAMES_SHOWN]) + more
