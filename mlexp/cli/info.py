"""`mlexp info`: describe datasets."""

from typing import TYPE_CHECKING, Any

import click

from mlexp.errors import MlexpError, note

if TYPE_CHECKING:
    from mlexp.core.dataset import Dataset

COLUMNS = ("instances", "features", "nominal", "labels", "cardinality", "density", "distinct")


@click.command()
@click.argument("sources", metavar="DATA...", nargs=-1, required=True)
@click.option(
    "--labels",
    metavar="L",
    help="A count (3: the first three columns; -3: the last three), names with commas between, "
    "one column of tags, or an XML file.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with each label's count.")
def info(sources: tuple[str, ...], labels: str | None, as_json: bool) -> None:
    """Describe datasets, and warn of problems that affect results.

    Each DATA is a public dataset's name, a file, or a folder that holds a train/test pair.
    """
    from mlexp.datasets import catalogue, load

    has_files = not all(map(catalogue.find, sources))
    summaries, faults = [], []
    for source in sources:
        try:
            public = catalogue.find(source)
            summaries.append(_summary(load(source, None if public and has_files else labels)))
        except MlexpError as error:
            faults.append(error)

    if as_json and not faults:
        import json

        found = summaries[0] if len(sources) == 1 else summaries
        click.echo(json.dumps(found, indent=2, ensure_ascii=False))
    elif summaries and not as_json:
        from tabulate import tabulate

        rows = [[summary[key] for key in ("name", *COLUMNS)] for summary in summaries]
        click.echo(tabulate(rows, ["dataset", *COLUMNS], floatfmt=".3f", disable_numparse=[0]))
    for summary in summaries:
        for warning in summary["warnings"]:
            note(warning)
    if faults:
        gravest = max(faults, key=lambda fault: fault.exit_status)
        raise type(gravest)("\n".join(map(str, faults)))


def _summary(dataset: "Dataset") -> dict[str, Any]:
    from mlexp.datasets.describe import concerns, statistics

    split = dataset.split
    return {
        "name": dataset.name,
        **statistics(dataset),
        "split": split and {"train": len(split.train), "test": len(split.test)},
        "label_counts": dict(zip(dataset.label_names, dataset.Y.sum(axis=0).tolist(), strict=True)),
        "warnings": [concern.message for concern in concerns(dataset)],
    }
