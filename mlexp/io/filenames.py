"""File names made from names that users choose."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

LONGEST_STEM = 48
_PLAIN = re.compile(r"[a-z0-9]+([-_][a-z0-9]+)*")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def slug(name: str) -> str:
    """One safe, readable part of a path. Distinct names give distinct parts, in any letter case.

    A plain lower-case name stays as it is. Any other gets a hash after `--`, which no plain
    name holds: `ML-kNN` becomes `ml-knn--` and ten hex digits.
    """
    if len(name) <= LONGEST_STEM and _PLAIN.fullmatch(name) and not _WINDOWS_DEVICE.fullmatch(name):
        return name
    stem = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:LONGEST_STEM].rstrip("-")
    return _hashed(stem, name)


def readable_names(names: Iterable[str], longest: int = LONGEST_STEM) -> dict[str, str]:
    """A safe part of a path for each name, distinct in any letter case: `ML-kNN` gets `ml-knn`.

    Names that would share a part get a hash after `--`, except one that is already spelt so.
    """
    stems = {name: _simplified(name)[:longest].rstrip("-_") for name in names}
    uses = Counter(stems.values())
    return {
        name: stem
        if stem and (uses[stem] == 1 or stem == name) and not _WINDOWS_DEVICE.fullmatch(stem)
        else _hashed(stem, name)
        for name, stem in stems.items()
    }


def _simplified(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    # `BR+` and `BR` often stand in one study.
    text = re.sub(r"\+(?!\s*\w)", " plus ", text)
    return "-".join(re.findall(r"[a-z0-9]+(?:_[a-z0-9]+)*", text))


def _hashed(stem: str, name: str) -> str:
    digest = hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()
    return f"{stem or 'name'}--{digest[:10]}"
