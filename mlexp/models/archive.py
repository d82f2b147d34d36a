"""The model file: a ZIP archive of a card in JSON, and of the fitted steps as skops writes them."""

import json
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from mlexp.errors import DataError, MlexpError
from mlexp.io import limits
from mlexp.io.atomic import drafts, saving
from mlexp.models.card import Card, parse_card

FORMAT = 1
SUFFIX = ".mlexp"
CARD, STATE = "mlexp-model.json", "steps.skops"
MAX_CARD_BYTES = 256 << 20
_NAME_AT = 30
"""Where a ZIP archive has the name of its first member."""


def is_model(path: Path) -> bool:
    """By its first bytes, so that a model that was cut short is still known as one."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            head = file.read(_NAME_AT + len(CARD))
    except OSError:
        return False
    return head.startswith(b"PK\3\4") and head[_NAME_AT:] == CARD.encode()


def check_destination(path: Path) -> None:
    with saving(path):
        if path.is_dir():
            raise DataError(f"{path} is a folder. Name a file, such as {path / 'model'}{SUFFIX}.")
        is_empty = path.is_file() and not path.stat().st_size
        if path.exists() and not is_empty and not is_model(path):
            raise DataError(
                f"{path} is not a model, and would be overwritten. Move it, or name another file."
            )
        folder = next(filter(Path.exists, path.resolve().parents))
        tempfile.TemporaryFile(dir=folder).close()


def write(path: Path, card: Card, state: bytes) -> None:
    check_destination(path)
    text = json.dumps({"format": FORMAT, **asdict(card)}, indent=1)
    if len(text) > MAX_CARD_BYTES or len(text) + len(state) > limits.MAX_BYTES:
        raise _too_large(path)
    with (
        saving(path),
        drafts(sweeps=True) as draft_of,
        zipfile.ZipFile(draft_of(path.resolve()), "w", zipfile.ZIP_DEFLATED, True, 1) as archive,
    ):
        archive.writestr(CARD, text)
        archive.writestr(STATE, state)


def read(path: Path) -> tuple[Card, bytes]:
    """The card and the fitted steps, both checked against their checksums."""
    try:
        if not path.is_dir():
            path.open("rb").close()
    except OSError as error:
        raise DataError(f"{path}: cannot be read: {error.strerror}.") from None
    if not is_model(path):
        raise DataError(
            f"{path}: is not an mlexp model. `mlexp train CONFIG` makes one, and "
            "`mlexp predict` takes it first, before the data."
        )
    with refusing_damage(path), zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > limits.MAX_BYTES or archive.getinfo(CARD).file_size > MAX_CARD_BYTES:
            raise _too_large(path)
        _check_memory(path, size)
        data = json.loads(_member(archive, CARD))
        if type(version := data["format"]) is not int or version < 1:
            raise ValueError("it has no format version")
        if version > FORMAT:
            raise DataError(
                f"{path}: has model format {version}, from a later mlexp. This one reads up to "
                f"format {FORMAT}. Upgrade mlexp."
            )
        return parse_card(data), _member(archive, STATE)


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    """Parsers raise almost anything on damaged input."""
    try:
        yield
    except MlexpError:
        raise
    except Exception as error:
        raise damaged(path, error) from None


def damaged(path: Path, error: Exception) -> DataError:
    return DataError(f"{path}: the model is damaged ({reason(error)}). Copy or train it again.")


def reason(error: BaseException) -> str:
    line = str(error).strip().partition("\n")[0].rstrip(".")[:200]
    if isinstance(error, zipfile.BadZipFile):
        return "a checksum is wrong" if "CRC" in line else "it is cut short, or was altered"
    is_plain = type(error) is ValueError or isinstance(error, MlexpError)
    return line if is_plain else f"{type(error).__name__}: {line}"


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    # Only these are unpacked a piece at a time, and so stop at the declared size.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is compressed in an unknown way")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _check_memory(path: Path, size: int) -> None:
    # The bytes, skops' copy of them and the arrays are held at the same time.
    if 3 * size > limits.memory():
        raise DataError(
            f"{path}: holds {limits.in_units(size)}, too much to open in "
            f"{limits.in_units(limits.memory())} of memory. Use a larger machine."
        )


def _too_large(path: Path) -> DataError:
    return DataError(
        f"{path}: is over the limit for a model: {limits.in_units(limits.MAX_BYTES)} unpacked, and "
        f"{limits.in_units(MAX_CARD_BYTES)} for its description. Train a smaller one."
    )
