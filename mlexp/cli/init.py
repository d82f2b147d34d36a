"""`mlexp init`: write a shipped config, or a first study of a file, into the current folder."""

import os
from pathlib import Path
from typing import Any

import click

from mlexp.cli.options import option, role_options
from mlexp.errors import ConfigError, RunError, plain, suggest

STUDY = "study.yaml"


@click.command()
@click.argument("template", required=False)
@click.option("--list", "only_list", is_flag=True, help="List the templates, and write nothing.")
@option("--data", "FILE", f"Write {STUDY}, a first study for this file.")
@role_options
def init(
    template: str | None, only_list: bool, data: str | None, labels: str | None, **roles: Any
) -> None:
    """Write a shipped config here, as TEMPLATE.yaml, or a study of your own data.

    The default is quickstart. No file is ever overwritten.
    """
    if data is not None:
        if template or only_list:
            raise click.UsageError("--data writes a study of its own. Give no template with it.")
        _write_study(data, labels, roles)
        return
    if given := [key for key, value in ({"labels": labels} | roles).items() if value]:
        raise click.UsageError(f"--{given[0].replace('_', '-')} goes with --data FILE.")
    template = template or "quickstart"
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
    _check_free([file.name for file in files])
    for file in files:
        _create(file.name, file.read_bytes())
    names = " and ".join(file.name for file in files)
    click.echo(f"Wrote {names}. Next: mlexp run {config.name}")


def _write_study(data: str, labels: str | None, roles: dict[str, Any]) -> None:
    from mlexp.models.first_study import first_study

    _check_free([STUDY])
    text = first_study(data, labels, roles)
    _create(STUDY, text.encode())
    click.echo(f"{text}\nWrote {STUDY}. Check the roles above. Next: mlexp run {STUDY}")


def _check_free(names: list[str]) -> None:
    if taken := [name for name in names if os.path.lexists(name)]:
        raise ConfigError(f"{taken[0]} already exists, so nothing was written. Move it first.")


def _create(name: str, content: bytes) -> None:
    try:
        with Path(name).open("xb") as file:
            file.write(content)
    except OSError as error:
        raise RunError(f"Cannot write {name}: {error.strerror}.") from None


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
