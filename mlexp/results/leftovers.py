"""Removes what earlier runs wrote and the latest one does not stand behind."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from mlexp.engine.store import STORE_NAME
from mlexp.errors import note
from mlexp.io.atomic import remove_drafts

PER_LABEL = "predictions/per_label.csv"
OUR_FOLDERS = ("predictions", "logs", "tables", "figures")
SECONDS_TO_WRITE = 600
"""Another run may be adding to the store or the logs, so a younger draft there may be in use."""


def remove_leftovers(folder: Path, earlier: Mapping[str, Any], latest: Mapping[str, Any]) -> None:
    """Going by two manifests, so that the user's own files stay. Call it in the turn to write."""
    remove_drafts(folder, ".")
    for name in OUR_FOLDERS:
        remove_drafts(folder, f"{name}/**", SECONDS_TO_WRITE * (name == "logs"))
    remove_drafts(folder, f"{STORE_NAME}/**", SECONDS_TO_WRITE)
    current = [folder / name for name in _files(latest)]
    # Where letter case is ignored, a renamed file can be its former self.
    spelt = {str(path).casefold(): path for path in current}
    for name in set(_files(earlier)):
        path = folder / name
        twin = spelt.get(str(path).casefold())
        try:
            if twin is None or not path.samefile(twin):
                path.unlink()
        except FileNotFoundError:
            continue
        except OSError as error:
            note(f"{path} is from an earlier run, and cannot be removed: {error.strerror}.")
        with suppress(OSError):
            for parent in PurePosixPath(name).parents[:-1]:
                (folder / parent).rmdir()
    if earlier.get("predictions") and not latest.get("predictions"):
        note("The predictions of the earlier run are removed. `predictions: true` writes them.")


def _files(manifest: Mapping[str, Any]) -> Iterator[str]:
    """A manifest may have been edited, so only paths inside our folders count."""
    names = [PER_LABEL] if manifest.get("predictions") else []
    with suppress(AttributeError, TypeError):
        for entry in (*manifest.get("predictions", ()), *manifest.get("failures", ())):
            names += [entry.get(kind) for kind in ("scores", "decisions", "raw", "log")]
    for name in names:
        parts = PurePosixPath(name).parts if isinstance(name, str) and "\\" not in name else ()
        if len(parts) > 1 and parts[0] in OUR_FOLDERS and ".." not in parts:
            yield name
