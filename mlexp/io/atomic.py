"""Writes files so that a reader, a crash or a full disk never meets half of one."""

import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from mlexp.errors import RunError

SUFFIX = ".draft"
SECONDS_UNTIL_ABANDONED = 3600
RESUME = "run the same command again: it continues from the trials that were stored."


@contextmanager
def writing(place: Path) -> Iterator[None]:
    """Turn a refusal of the disk into a message."""
    try:
        yield
    except OSError as error:
        reason = error.strerror or error
        raise RunError(f"Cannot write in {place}: {reason}. Mend that, and {RESUME}") from None


@contextmanager
def saving(what: object) -> Iterator[None]:
    """As `writing`, for one file that no run resumes."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise RunError(f"Cannot write {what}: {error.strerror or error}.") from None


@contextmanager
def drafts(*, sweeps: bool = False) -> Iterator[Callable[[Path], Path]]:
    """Yield a function that gives the path to write in place of a file.

    All the drafts are renamed into place at the end, in order, or none if anything fails. They
    keep the files' modes. With `sweeps`, those that a killed process left beside them are removed.
    """
    targets: dict[Path, Path] = {}

    def draft_of(target: Path) -> Path:
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.parent not in {other.parent for other in targets.values()} and sweeps:
            remove_drafts(target.parent, ".", SECONDS_UNTIL_ABANDONED)
        targets[draft := _draft_beside(target)] = target
        if target.is_file():
            draft.touch(0o600)
        return draft

    try:
        yield draft_of
        for draft, target in targets.items():
            with suppress(OSError):  # there is no earlier file, or its disk has no modes
                shutil.copymode(target, draft)
        _replace_all(targets)
    except BaseException:
        for draft in targets:
            with suppress(OSError):
                draft.unlink()
        raise


def write_whole(path: Path, content: bytes) -> None:
    with writing(path.parent), drafts() as draft_of:
        draft_of(path).write_bytes(content)


def remove_drafts(folder: Path, pattern: str, least_seconds: float = 0) -> None:
    """Delete the drafts that a killed process left, in the subfolders that match."""
    for draft in folder.glob(f"{pattern}/.{'[0-9a-f]' * 16}{SUFFIX}"):
        with suppress(OSError):
            if not least_seconds or time.time() - draft.stat().st_mtime >= least_seconds:
                draft.unlink()


def _draft_beside(target: Path) -> Path:
    return target.with_name(f".{secrets.token_hex(8)}{SUFFIX}")


def _replace_all(targets: Mapping[Path, Path]) -> None:
    """A file can refuse to be replaced, as on Windows while Excel has it open."""
    if len(targets) == 1:
        ((draft, target),) = targets.items()
        draft.replace(target)
        return
    backups: dict[Path, Path | None] = {}
    replaced: list[Path] = []
    try:
        for draft, target in targets.items():
            backups[target] = _backup(target)
            draft.replace(target)
            replaced.append(target)
    except BaseException as error:
        left_new = [path.name for path in replaced if not _restore(path, backups[path])]
        if not isinstance(error, OSError):
            raise
        state = "The earlier files are as they were."
        if left_new:
            state = f"These are now new, and the others old: {', '.join(left_new)}."
        raise RunError(
            f"Cannot replace {target}: {error.strerror or error}. {state} If it is open in "
            f"another program, close it, and {RESUME}"
        ) from None
    finally:
        for backup in filter(None, backups.values()):
            with suppress(OSError):
                backup.unlink()


def _backup(target: Path) -> Path | None:
    """A second name for the file, or None if there is no such file."""
    if not target.is_file():
        return None
    backup = _draft_beside(target)
    try:
        os.link(target, backup)
    except OSError:  # not every file system has hard links
        shutil.copyfile(target, backup)
    return backup


def _restore(target: Path, backup: Path | None) -> bool:
    try:
        target.unlink() if backup is None else backup.replace(target)
    except OSError:
        return False
    return True
