"""File names made from names that users choose."""

import hashlib
import re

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
    digest = hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()
    return f"{stem or 'name'}--{digest[:10]}"
