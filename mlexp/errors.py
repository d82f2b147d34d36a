"""What mlexp tells a user when something is wrong, and the exit status that goes with it."""

import difflib
import re
import unicodedata
import warnings
from collections.abc import Iterable, Sequence

EXIT_FAILED = 1
EXIT_USAGE = 2
EXIT_CHECK = 3
EXIT_INTERRUPTED = 130

UNDECODED = re.compile(r"[\w.-]{0,30}[\ud800-\udfff][\w.\ud800-\udfff-]{0,30}")
"""A name with bytes that are not UTF-8, as Python gets it from a file name or an argument."""


class MlexpError(Exception):
    """A fault that the user can mend. Its text says where, what and how; no traceback is shown."""

    exit_status = EXIT_USAGE


class ConfigError(MlexpError, ValueError):
    """A config, a flag or a method's parameter is wrong."""


class DataError(MlexpError, ValueError):
    """A dataset or a results folder cannot be read as it is."""


class RunError(MlexpError):
    """Sound input could not be worked through: a download, a disk or a cluster failed."""

    exit_status = EXIT_FAILED


class MlexpWarning(UserWarning):
    """Something was assumed, capped or approximated, and may bear on the results."""


def note(message: str) -> None:
    """Tell the user something without stopping. The command line prints each text once."""
    warnings.warn(message, MlexpWarning, stacklevel=3)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shown(value: str) -> str:
    """A value as a message quotes it."""
    return repr(value if len(value) <= 60 else value[:57] + "...")


def listed(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(shown, names[:most])) + more


def encodable(text: str) -> str:
    """With an escape for each undecoded byte, so that it can be written to any file."""
    return text.encode(errors="backslashreplace").decode()


def plain(name: str) -> str:
    """A name without its case and punctuation, so that `ML-kNN` and `mlknn` compare equal."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def suggest(word: str, options: Iterable[str]) -> str:
    """` Did you mean 'x'?` for the option nearest to a misspelt word; empty if none is near."""
    by_plain = {plain(option): option for option in options}
    nearest = difflib.get_close_matches(plain(word), by_plain, n=1)
    return f" Did you mean {by_plain[nearest[0]]!r}?" if nearest else ""
