"""Results folders with chosen figures, laid out as docs/results.md says, with nothing fitted."""

import json
import re
import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
from click.testing import CliRunner

from mlexp.cli import main
from mlexp.metrics import METRICS
from mlexp.report.contents import Contents
from mlexp.report.inputs.run import Run
from mlexp.results import read_results

HOSTILE = ["50%_a&b", "<b>", "=1+1", "a|b", "$x$", "../x", "艺术"]
AP, HL, RL = "average_precision", "hamming_loss", "ranking_loss"
FAILED = np.nan
TIMES = {"fit_seconds": 1.0, "predict_seconds": 0.5}


def mlexp(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def tables(folder, *arguments):
    """The printed tables by title, each on one line."""
    text = mlexp("compare", folder, "--format", "markdown", *arguments).stdout
    parts = re.split(r"^\*\*(.+?)\.\*\*", text, flags=re.MULTILINE)[1:]
    return {
        title: " ".join(body.split()) for title, body in zip(parts[::2], parts[1::2], strict=True)
    }


def contents_of(results, **options):
    run = Run(results)
    return Contents([run], replace(run.options, **options))


def plots_of(results, figures=("all",)):
    sections, _ = contents_of(results, figures=figures).figures
    return {plot.name: plot for some in sections.values() for plot in some}


def drawn(plot):
    from matplotlib.figure import Figure

    figure = Figure()
    plot.draw(figure, plot.data)
    return figure


def with_labels(results, support, seed=0):
    """The results with made-up figures for labels of that support."""
    random, rows = np.random.default_rng(seed), []
    for dataset, method in results.summary[["dataset", "method"]].drop_duplicates().to_numpy():
        for number, count in enumerate(support):
            figures = random.beta(1 + np.log1p(count), 3, 4) if count else [np.nan] * 4
            rows.append([dataset, method, "", "", f"label {number}", count, *figures])
    names = ["dataset", "method", "setting", "pick", "label", "positives"]
    columns = [*names, "precision", "recall", "f1", "auc"]
    table = {name: cells.to_numpy() for name, cells in pd.DataFrame(rows, columns=columns).items()}
    return replace(results, tables={**results.tables, "per_label": table})


def make_conditions(folder, by_condition, **config):
    """As `make_results`, with the figures of each condition, such as `missing=0.2`."""
    parts = {
        name: make_results(folder, figures, **config) for name, figures in by_condition.items()
    }
    manifest, written = json.loads((folder / "manifest.json").read_text()), {}
    for table in ("summary", "folds", "picks", "baselines", "selected"):
        whole = pd.concat(
            getattr(part, table).assign(condition=name) for name, part in parts.items()
        )
        content = whole.to_csv(index=False, lineterminator="\n").encode()
        (folder / f"{table}.csv").write_bytes(content)
        written[f"{table}.csv"] = {"rows": len(whole), "crc32": zlib.crc32(content)}
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format": 2, "tables": written}))
    return read_results(folder)


def table_of(methods, **by_dataset):
    """`table_of("AB", d1=[0.5, 0.6])` gives A 0.5 and B 0.6 on d1."""
    return {d: dict(zip(methods, row, strict=True)) for d, row in by_dataset.items()}


def make_results(folder, figures, *, metrics=(AP,), steps=None, baseline=None, data="a", **config):
    """`figures` is by dataset and method. A figure is a number, a list over the folds, or a tuple
    of these over the metrics; a sweep is a dict of figures by setting, such as `k=1`.
    """
    config = {
        "protocol": {"cv": 3, "repeats": 1, "assign": "random"},
        "seed": 0,
        "pick": ["each"],
        "tune": {"metric": AP, "folds": 3},
        "convention": "mulan",
        "claims": [],
        **config,
        "metrics": list(metrics),
    }
    splits = [f"fold {number + 1}" for number in range(config["protocol"]["cv"])]
    rows = {name: [] for name in ("summary", "folds", "picks", "baselines", "selected")}
    methods = {}
    for dataset, by_method in figures.items():
        for method, figure in by_method.items():
            sweep = figure if isinstance(figure, dict) else {"": figure}
            sweep = {label: _array(value, metrics, splits) for label, value in sweep.items()}
            names = {"dataset": dataset, "method": method}
            rows["folds"] += _trials(names, sweep, metrics, splits)
            if baseline is not None and len(sweep) > 1:
                flat = {"": _array(baseline, metrics, splits)}
                rows["baselines"] += _trials(names, flat, metrics, splits)
            for pick in config["pick"]:
                rows["summary"] += _summary(names, sweep, metrics, pick)
            # inner-cv always takes the first setting here.
            first = next(iter(sweep))
            rows["picks"] += [{**names, "split": s, "setting": first} for s in splits if first]
            facts = {"steps": [_step((steps or {}).get(method, {}))], "settings": {}}
            methods.setdefault(method, facts)["settings"].update({s: _values(s) for s in sweep})
    folder.mkdir(parents=True, exist_ok=True)
    keys = ["dataset", "method", "setting", "split"]
    columns = {
        "baselines": [*keys, *metrics, "status"],
        "picks": [*keys, "inner_score"],
        "selected": [*keys, "features"],
    }
    for name, table in rows.items():
        pd.DataFrame(table, columns=columns.get(name)).to_csv(folder / f"{name}.csv", index=False)
    manifest = {
        "format": 1,
        "name": folder.name,
        "finished": config.pop("finished", "2020-01-01T00:00:00+00:00"),
        "config": config,
        "datasets": {name: _dataset(data, splits, config["seed"]) for name in figures},
        "methods": methods,
        "notes": [],
        "failures": [],
        "packages": {"mlexp": "1.0"},
    }
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return read_results(folder)


def _array(figure, metrics, splits):
    by_metric = figure if isinstance(figure, tuple) else [figure] * len(metrics)
    return np.array([np.broadcast_to(value, len(splits)) for value in by_metric], dtype=float)


def _values(label):
    pairs = (part.split("=") for part in label.split(", ") if part)
    return {name: json.loads(value) if value[-1].isdigit() else value for name, value in pairs}


def _status(figures):
    return "failed" if np.isnan(figures).any() else "ok"


def _trials(names, sweep, metrics, splits):
    return [
        {**names, "setting": label, "split": split}
        | dict(zip(metrics, figures, strict=True))
        | {**TIMES, "status": _status(figures)}
        for label, array in sweep.items()
        for split, figures in zip(splits, array.T, strict=True)
    ]


def _summary(names, sweep, metrics, pick):
    labels, stack = list(sweep), np.array(list(sweep.values()))
    bests = {}
    if pick == "each":
        chosen = sweep
    elif pick == "best-on-test":
        signs = [1 if METRICS[metric].higher_is_better else -1 for metric in metrics]
        best = (stack.mean(axis=2) * signs).argmax(axis=0)
        chosen = {"": stack[best, range(len(metrics))]}
        bests = {f"{m}_setting": labels[i] for m, i in zip(metrics, best, strict=True)}
    else:
        chosen = {"": stack.mean(axis=0) if pick == "mean" else stack[0]}
    for label, array in chosen.items():
        row = {**names, "setting": label, "pick": pick, "splits": array.shape[1]}
        for metric, figures in zip(metrics, array, strict=True):
            row |= {metric: figures.mean(), f"{metric}_std": figures.std(ddof=1)}
        yield row | TIMES | {"status": _status(array)} | bests


def _step(changes):
    step = {"use": "mlknn", "role": "classifier", "grade": "verified", "citation": None}
    return step | {"choices": [], "fit_on": "train", "version": "1", "params": {}} | changes


def _dataset(data, splits, seed):
    sizes = {"train": 10 * (len(splits) - 1), "test": 10}
    return {
        "digest": data * 64,
        "instances": 10 * len(splits),
        "features": 20,
        "nominal": 0,
        "labels": 4,
        "cardinality": 1.5,
        "density": 0.375,
        "distinct": 9,
        "credit": "",
        "citation": None,
        "splits": [{"name": s, **sizes, "digest": f"{seed} {s}/{len(splits)}"} for s in splits],
    }
