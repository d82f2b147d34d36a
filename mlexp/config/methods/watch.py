"""`watch`: the files and folders that a user's step or metric reads."""

from pathlib import Path

from mlexp.config.located_values import Node, exists, no_such_file
from mlexp.core.spec import Spec
from mlexp.errors import ConfigError
from mlexp.user_code.watched_files import watching

WATCH = "watch"


def with_watched(spec: Spec, node: Node, folder: Path) -> Spec:
    items = node.items if exists(folder / node.text) else node.listed
    paths = [item.path(f"a file in `{WATCH}`", folder) for item in items]
    for item, path in zip(items, paths, strict=True):
        if not exists(path):
            raise item.error(no_such_file(path))
    try:
        return watching(spec, paths)
    except ConfigError as error:
        raise node.error(str(error)) from None
