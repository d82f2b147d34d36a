"""Remembers which files a report wrote, so that the next one replaces those and no others."""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from mlexp.errors import note
from mlexp.io.atomic import drafts, writing

LEDGER_NAME = ".report.json"
RECIPES = "recipes"
FOLDERS = ("tables", "figures")
OWN_NAME = re.compile(r"report\.html|(tables|figures)/[\w-]+\.\w+")


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._digests = self._read()
        recipes = self._listing().get(RECIPES)
        self.recipes = recipes if isinstance(recipes, dict) else {}
        """By the name of a figure, what it was drawn from."""

    @property
    def names(self) -> list[str]:
        return list(self._digests)

    def intact(self, name: str) -> bytes:
        """A file's content, if that is what the last report wrote, and otherwise empty."""
        with suppress(OSError):
            content = (self.folder / name).read_bytes()
            if self._digests.get(name) == [_digest(content)]:
                return content
        return b""

    def replace(self, files: Mapping[str, bytes], recipes: Mapping[str, str]) -> None:
        """Write the files and remove the stale ones. What a user wrote or edited is kept."""
        with writing(self.folder):
            for name in FOLDERS:
                (self.folder / name).mkdir(parents=True, exist_ok=True)
            new = {name: [_digest(content)] for name, content in files.items()}
            # Read again for what another run wrote meanwhile. Both versions are listed until the
            # end, so that after a crash neither looks edited.
            listings = (self._digests, self._read(), new)
            ours = {
                name: [digest for listing in listings for digest in listing.get(name, ())]
                for listing in listings
                for name in listing
            }
            self._save(ours)
            for name, digests in ours.items():
                path = self.folder / name
                present = _digest(path.read_bytes()) if path.is_file() else None
                if present and present not in digests:
                    _set_aside(path)
                if name not in files:
                    path.unlink(missing_ok=True)
                elif present not in new[name]:
                    with drafts() as draft_of:
                        draft_of(path).write_bytes(files[name])
            self._save({**new, RECIPES: recipes})

    def _listing(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / LEDGER_NAME).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def _read(self) -> dict[str, list[str]]:
        pairs = self._listing().items()
        return {n: some for n, some in pairs if OWN_NAME.fullmatch(n) and isinstance(some, list)}

    def _save(self, listing: Mapping[str, Any]) -> None:
        with drafts() as draft_of:
            draft_of(self.folder / LEDGER_NAME).write_text(json.dumps(listing, indent=0) + "\n")


def _digest(content: bytes) -> str:
    # Git may change the line ends of a committed report, which is no edit.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _set_aside(path: Path) -> None:
    names = (path.with_name(f"{path.stem}.kept{number}{path.suffix}") for number in count(1))
    kept = next(name for name in names if not name.exists())
    path.rename(kept)
    note(f"{path} was not as mlexp wrote it, so it is kept as {kept.name}.")
