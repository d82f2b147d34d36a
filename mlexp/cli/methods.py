"""`mlexp methods`: describe the built-in methods."""

import click


@click.command()
@click.argument("name", required=False)
def methods(name: str | None) -> None:
    """List the methods by family, or describe one.

    With a NAME, show its parameters, defaults, grade, citation and choices.
    """
    from mlexp import manual

    click.echo(manual.overview() if name is None else manual.details(name))
