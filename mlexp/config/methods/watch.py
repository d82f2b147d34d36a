"""`watch`: the files and folders that a user's step or metric reads."""

from pathlib import Path

from mlexp.config.located_values import Node
from mlexp.core.spec import Spec
from mlexp.errors import ConfigError
from mlexp.user_code.watched_files import watching

WATCH = "watch"


def with_watched(spec: Spec, node: Node, folder: Path) -> Spec:
    paths = [item.existing(f"a file in `{WATCH}`", folder) for item in node.listed_files(folder)]
    try:
        return watching(spec, paths)
    except ConfigError as error:
        raise node.error(str(error)) from None
