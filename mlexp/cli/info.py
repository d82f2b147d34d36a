"""`mlexp info`: describe datasets, or a model."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mlexp.cli.options import role_options
from mlexp.errors import MlexpError, note

if TYPE_CHECKING:
    from mlexp.core.dataset import Dataset

COLUMNS = (
    *("instances", "features", "nominal", "labels", "cardinality", "density", "distinct"),
    *("mean_ir", "scumble"),
)


@click.command()
@click.argument("sources", metavar="DATA... | MODEL", nargs=-1, required=True)
@role_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with each label's count.")
def info(sources: tuple[str, ...], labels: str | None, as_json: bool, **roles: Any) -> None:
    """Describe datasets, and warn of problems that affect results. Or describe a model.

    Each DATA is a public dataset's name, a file, or a folder that holds a train/test pair.
    COLUMNS are names with commas between.
    """
    from mlexp.datasets import load
    from mlexp.datasets.public import catalogue
    from mlexp.models.archive import SUFFIX, is_model

    if any(is_model(Path(source)) or source.endswith(SUFFIX) for source in sources):
        if len(sources) > 1 or labels or any(roles.values()):
            raise click.UsageError("Give a model alone, with no option but --json.")
        click.echo(_model(Path(sources[0]), as_json=as_json))
        return
    has_files = not all(map(catalogue.find, sources))
    summaries, faults = [], []
    for source in sources:
        try:
            is_beside_files = has_files and catalogue.find(source)
            dataset = load(source) if is_beside_files else load(source, labels, **roles)
            summaries.append(_summary(dataset))
        except MlexpError as error:
            faults.append(error)

    if as_json and not faults:
        found = summaries[0] if len(sources) == 1 else summaries
        click.echo(json.dumps(found, indent=2, ensure_ascii=False))
    elif summaries and not as_json:
        from tabulate import tabulate

        rows = [[summary[key] for key in ("name", *COLUMNS)] for summary in summaries]
        click.echo(tabulate(rows, ["dataset", *COLUMNS], floatfmt=".3f", disable_numparse=[0]))
        for summary in summaries:
            if parts := list(_role_parts(summary)):
                click.echo(f"{summary['name']}: {'; '.join(parts)}.")
    for summary in summaries:
        for warning in summary["warnings"]:
            note(warning)
    if faults:
        gravest = max(faults, key=lambda fault: fault.exit_status)
        raise type(gravest)("\n".join(map(str, faults)))


def _model(path: Path, *, as_json: bool) -> str:
    from mlexp.models import archive, describing

    card, _ = archive.read(path)
    with archive.refusing_damage(path):
        if as_json:
            return json.dumps(describing.as_data(card), indent=2, ensure_ascii=False)
        return describing.as_text(card)


def _role_parts(summary: dict[str, Any]) -> Iterator[str]:
    if summary["groups"]:
        yield f"{summary['groups']:,} groups"
    if summary["folds"]:
        yield f"{len(summary['folds']):,} given folds"
    if summary["depth"]:
        yield f"the labels form a hierarchy of {summary['depth']} levels"
    if summary["candidates"]:
        yield f"it trains on candidate labels, {summary['candidates']:.3f} to a row"
    if summary["words"]:
        yield f"{summary['words']:,} of the features are words"


def _summary(dataset: "Dataset") -> dict[str, Any]:
    import numpy as np

    from mlexp.core.hierarchy import top_down
    from mlexp.core.labels import label_counts
    from mlexp.datasets.describe import concerns, statistics

    split, candidates = dataset.split, dataset.candidates
    depths = np.ones(dataset.Y.shape[1], np.int64)
    for label, parents in top_down(dataset.links) if dataset.parents else ():
        depths[label] = depths[parents].max() + 1
    sizes = [] if dataset.folds is None else np.bincount(dataset.folds).tolist()
    return {
        "name": dataset.name,
        **statistics(dataset),
        "split": split and {"train": len(split.train), "test": len(split.test)},
        "folds": dict(zip(dataset.fold_names, sizes, strict=True)) or None,
        "groups": None if dataset.groups is None else int(dataset.groups.max()) + 1,
        "words": sum(map(len, dataset.origin.text.values())),
        "label_counts": dict(
            zip(dataset.label_names, label_counts(dataset.Y).tolist(), strict=True)
        ),
        "depth": dataset.parents and int(depths.max()),
        "candidates": None if candidates is None else float(candidates.sum(axis=1).mean()),
        "warnings": [concern.message for concern in concerns(dataset)],
    }
