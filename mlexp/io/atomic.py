"""Writing files so that a reader, a crash or a full disk never meets half of one."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mlexp.errors import RunError


@contextmanager
def writing(place: Path) -> Iterator[None]:
    """Turn a refusal of the disk into a message."""
    try:
        yield
    except OSError as error:
        raise RunError(
            f"Cannot write in {place}: {error.strerror or error}. Mend that, and run the same "
            "command again: it continues from the trials that were stored."
        ) from None


@contextmanager
def drafts() -> Iterator[Callable[[Path], Path]]:
    """Yield a function that gives the path to write in place of a file.

    All the drafts are renamed into place at the end, in order, or none if the block fails.
    """
    targets: dict[Path, Path] = {}

    def draft_of(target: Path) -> Path:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{secrets.token_hex(8)}.draft")
        targets[draft] = target
        return draft

    try:
        yield draft_of
        for draft, target in targets.items():
            draft.replace(target)
    except BaseException:
        for draft in targets:
            with suppress(OSError):
                draft.unlink()
        raise


def write_whole(path: Path, content: bytes) -> None:
    with writing(path.parent), drafts() as draft_of:
        draft_of(path).write_bytes(content)
