"""How people spell numbers, truth and missing values."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_TRUE = "true t yes y on pos positive present wahr ja vrai oui verdadero vero sí si да 是 真"
_FALSE = "false f no n off neg negative absent falsch nein faux non falso нет 否 假"
_NO_NUMBER = "none nil missing unknown n.a. n.a n.d. nd - -- --- – — . .. -nan (blank) (null)"
_SPREADSHEET_ERRORS = "#div/0! #value! #num! #null! #ref! #name?"

TRUE = frozenset(_TRUE.split())
FALSE = frozenset(_FALSE.split())
MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "#na", "<na>", "nan", "null", "\\n", "#nv"})
MISSING_NUMBER = MISSING | {*_NO_NUMBER.split(), *_SPREADSHEET_ERRORS.split()}
"""Among numbers these can only mean a missing value. Among words, some are words."""

_NUMBER = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_INFINITY = re.compile(r"[-+]?inf(?:inity)?", re.IGNORECASE)


def number(text: str) -> float | None:
    """A plainly written number. Stricter than `float`, which reads `1_0` as ten."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    return float(text) if _NUMBER.fullmatch(text) or _INFINITY.fullmatch(text) else None


def tidy(text: str) -> str:
    """A category or tag without the differences that cannot be seen: spacing and Unicode forms."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def near_twins(texts: Iterable[str]) -> list[str]:
    """The texts that differ from another only in letter case or a final full stop."""
    keys = {text: text.casefold().rstrip(".") for text in texts}
    counts = Counter(keys.values())
    return [text for text, key in keys.items() if counts[key] > 1]


def truth(text: str) -> float:
    """1 for a word for true and 0 for one for false; a number as it is; otherwise NaN."""
    word = text.strip().casefold()
    if word in TRUE or word in FALSE:
        return float(word in TRUE)
    value = number(word.replace(",", "."))
    return math.nan if value is None else value
