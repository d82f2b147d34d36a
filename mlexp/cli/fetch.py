"""`mlexp fetch`: get public datasets."""

import click

from mlexp.errors import RunError


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Fetch every public dataset.")
@click.option("--list", "listing", is_flag=True, help="List the datasets, with their credit.")
@click.option(
    "--mirror",
    metavar="DIR|URL",
    help="Fetch only from here, laid out as NAME/FILE. Default: $MLEXP_MIRROR.",
)
def fetch(names: tuple[str, ...], everything: bool, listing: bool, mirror: str | None) -> None:
    """Put checked copies of public datasets in data/NAME/.

    MLEXP_DATA moves the data folder. Files that are already there need no network.
    """
    if not (names or everything or listing):
        raise click.UsageError(
            "Name a dataset, as in `mlexp fetch yeast`, or give --all or --list."
        )

    from mlexp.datasets.public import catalogue
    from mlexp.datasets.public import fetch as fetching

    entries = [catalogue.require(name) for name in names]
    if everything or not names:
        entries = [catalogue.require(name) for name in catalogue.names()]
    if listing:
        from tabulate import tabulate

        rows = [
            (
                entry.name,
                sum(sources[0].size for sources in entry.files.values()) / 1e6,
                "yes" if fetching.is_present(entry) else "no",
                entry.credit,
            )
            for entry in entries
        ]
        click.echo(tabulate(rows, ["dataset", "MB", "fetched", "credit"], floatfmt=".2f"))
        return

    faults = []
    for entry in entries:
        try:
            paths = fetching.fetch(entry, mirror, replace=True)
        except RunError as error:
            faults.append(str(error))
        else:
            click.echo(f"{entry.name}: {paths[0].parent} (credit: {entry.credit})")
    if faults:
        raise RunError("\n".join(faults))
