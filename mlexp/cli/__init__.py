"""The `mlexp` command. Each subcommand imports its work when called, so `--help` is instant."""

import sys
import warnings
from importlib import import_module
from typing import Any

import click

from mlexp.errors import EXIT_INTERRUPTED, EXIT_USAGE, UNDECODED, MlexpError, MlexpWarning
from mlexp.terminal import prepare_streams, say
from mlexp.version import __version__

COMMANDS = (
    *("run", "compare", "train", "predict", "explain", "review"),
    *("fetch", "info", "methods", "init", "export"),
)


class _Commands(click.Group):
    """Loads each command from the module of its name, and turns errors into exit statuses."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"mlexp.cli.{cmd_name}"), cmd_name)
        return command

    def main(self, *arguments: Any, **options: Any) -> Any:
        prepare_streams()
        try:
            return super().main(*arguments, **options)
        except MlexpError as error:
            say(str(error))
            sys.exit(error.exit_status)

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            _print_notes_once()
            try:
                return super().invoke(ctx)
            except UnicodeEncodeError as error:
                if not (found := UNDECODED.search(error.object)):
                    raise
                say(f"{found[0]!a} is not valid UTF-8. Rename it, and run the command again.")
                ctx.exit(EXIT_USAGE)
            except KeyboardInterrupt:
                say("Interrupted.")
                ctx.exit(EXIT_INTERRUPTED)


def _print_notes_once() -> None:
    said: set[str] = set()

    def show(message: Warning | str, *_: Any, **__: Any) -> None:
        if str(message) not in said:
            said.add(str(message))
            say(f"warning: {message}")

    warnings.simplefilter("always", MlexpWarning)
    warnings.showwarning = show


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="mlexp")
def main() -> None:
    """Multi-label classification experiments from one YAML file.

    Start with `mlexp init`, then `mlexp run quickstart.yaml`.
    """
