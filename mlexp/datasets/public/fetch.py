"""Put a public dataset's files in the data folder. A file appears there only once checked."""

import hashlib
import lzma
import os
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from mlexp.datasets.public.catalogue import CatalogueEntry, Source
from mlexp.errors import DataError, RunError, note
from mlexp.io.atomic import drafts

BUNDLED = Path(__file__).with_name("bundled")


def data_folder() -> Path:
    return Path(os.environ.get("MLEXP_DATA") or "data").expanduser()


def fetch(
    entry: CatalogueEntry,
    mirror: str | None = None,
    *,
    replace: bool = False,
    into: Path | None = None,
) -> list[Path]:
    """The paths of the dataset's files. Absent ones go in the data folder, or `into` another.

    A file with other content may be someone's work, so it stops the fetch; with `replace`, it is
    renamed instead.
    """
    folder = data_folder() / entry.name
    target = into / entry.name if into else folder
    mirror = mirror or os.environ.get("MLEXP_MIRROR")
    paths = {name: folder / name for name in entry.files}
    try:
        for name, sources in entry.files.items():
            if _is_sound(path := paths[name], sources):
                continue
            if path.exists() and not replace:
                raise DataError(
                    f"{path}: is not the published file: its SHA-256 differs. Run `mlexp fetch "
                    f"{entry.name}` to get it again, or name this file or its folder to use it."
                )
            path = paths[name] = target / name
            with drafts() as draft_of, draft_of(path).open("wb") as file:
                _get(entry, name, mirror, file, folder)
                if path.exists() and not _is_sound(path, sources):
                    _keep_aside(path)
    except OSError as error:
        raise RunError(
            f"{target}: cannot be written: {error.strerror}. Set MLEXP_DATA to another folder."
        ) from None
    finally:
        with suppress(OSError):
            target.rmdir()  # Succeeds only if nothing arrived.
    return list(paths.values())


def is_present(entry: CatalogueEntry) -> bool:
    return all(os.path.lexists(data_folder() / entry.name / name) for name in entry.files)


def _is_sound(path: Path, sources: list[Source]) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    listed = (BUNDLED / "SHA256SUMS").read_text(encoding="ascii").splitlines()
    return f"{digest}  {path.name}" in listed or any(digest == s.sha256 for s in sources)


def _get(
    entry: CatalogueEntry, name: str, mirror: str | None, file: BinaryIO, folder: Path
) -> None:
    if (packed := BUNDLED / f"{name}.xz").is_file():
        file.write(lzma.decompress(packed.read_bytes()))
        return
    from mlexp.datasets.public.download import download

    if faults := download(entry, name, mirror, file):
        raise RunError(
            f"Could not fetch {entry.name}:\n"
            + "".join(f"  {fault}\n" for fault in faults)
            + f"Put {', '.join(entry.files)} in {folder.absolute()}, or set MLEXP_MIRROR to a "
            f"folder or URL that holds {entry.name}/{name}."
        )


def _keep_aside(path: Path) -> None:
    kept = path.with_name(f"{path.name}.old")
    while kept.exists():
        kept = kept.with_name(f"{kept.name}.old")
    path.rename(kept)
    note(f"{path}: was not the published file, and is kept as {kept.name}.")
