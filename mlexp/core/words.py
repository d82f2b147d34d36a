"""How text is cut into words. Saved models hold vocabularies made so: it must not change."""

import re
import unicodedata

# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff"
# `\w` lacks the accents and vowel signs of Latin, Hebrew, Arabic and the Indic scripts.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_LETTERS = rf"(?:[^\W_{_UNSPACED}]|[{_MARKS}])+"
_WORD = re.compile(rf"([{_UNSPACED}]+)|({_LETTERS})")
_TOKEN = re.compile(rf"{_LETTERS}(?:'{_LETTERS})?|[^\s\ufe0f\u200d]")


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def words_in(text: str) -> list[str]:
    """Runs of letters and digits, in lower case; in a script without spaces, pairs of them."""
    words = []
    for run, word in _WORD.findall(folded(text)):
        words += [word] if word else [run[at : at + 2] for at in range(max(1, len(run) - 1))]
    return words


def tokens_in(text: str) -> list[str]:
    """Words with their apostrophes, and each other character: emoji, punctuation, or Han."""
    return _TOKEN.findall(folded(text).replace("’", "'"))


def without_token(text: str, token: str) -> str:
    text = folded(text).replace("’", "'")
    return _TOKEN.sub(lambda found: " " if found[0] == token else found[0], text)
