"""`mlexp init`: copy a shipped config into the current folder."""

import os
from pathlib import Path

import click

from mlexp.errors import ConfigError, RunError, plain, suggest


@click.command()
@click.argument("template", default="quickstart")
@click.option("--list", "only_list", is_flag=True, help="List the templates, and write nothing.")
def init(template: str, only_list: bool) -> None:
    """Write a shipped config here, as TEMPLATE.yaml.

    The default is quickstart. No file is ever overwritten.
    """
    templates = _templates()
    if only_list:
        click.echo(_listing(templates))
        return
    wanted = plain(template.removesuffix(".yaml"))
    config = next((path for name, path in templates.items() if plain(name) == wanted), None)
    if config is None:
        raise ConfigError(
            f"There is no template {template!r}.{suggest(template, templates)} "
            f"The templates are:\n{_listing(templates)}"
        )
    files = [config, *config.parent.glob(f"{config.stem}.py")]
    if taken := [file.name for file in files if os.path.lexists(file.name)]:
        raise ConfigError(f"{taken[0]} already exists, so nothing was written. Move it first.")
    for file in files:
        try:
            with Path(file.name).open("xb") as copy:
                copy.write(file.read_bytes())
        except OSError as error:
            raise RunError(f"Cannot write {file.name}: {error.strerror}.") from None
    names = " and ".join(file.name for file in files)
    click.echo(f"Wrote {names}. Next: mlexp run {config.name}")


def _templates() -> dict[str, Path]:
    """A wheel holds the repository's configs/ as mlexp/templates/."""
    package = Path(__file__).parent.parent
    folder = (
        package / "templates" if (package / "templates").is_dir() else package.parent / "configs"
    )
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def _listing(templates: dict[str, Path]) -> str:
    """One line for each template: its name and its opening comment."""
    width = max(map(len, templates), default=0)
    return "\n".join(
        f"{name:{width}}  {path.read_text(encoding='utf-8').splitlines()[0].lstrip('# ')}"
        for name, path in templates.items()
    )
