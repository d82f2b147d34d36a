"""`mlexp explain`."""

import json
from pathlib import Path

import click

from mlexp.cli.options import PATH, TRUST, option
from mlexp.cli.start_up import quick_imports


@click.command()
@click.argument("model", type=PATH)
@click.argument("data", type=PATH)
@option("--row", "ID", "Explain this row's labels. Without ids, give its number from 1.")
@option("--top", "N", "How many features for each label.", click.IntRange(1), default=10)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@TRUST
def explain(model: Path, data: Path, row: str | None, top: int, as_json: bool, trust: bool) -> None:
    """Show the columns and words that matter most to each label, on the rows of DATA.

    An effect is a change in the log odds. A positive one speaks for the label.
    """
    with quick_imports():
        from mlexp.models import explaining
        from mlexp.models.model import load

    opened = load(model, trust=trust)
    found = explaining.explain(opened._card, opened._fitted, data, row, top)
    if as_json:
        click.echo(json.dumps(found, indent=2, ensure_ascii=False))
        return
    for label, effects in found.items():
        click.echo(label)
        for entry in effects:
            click.echo(f"  {entry['effect']:+7.3f}  {entry['feature']}")
