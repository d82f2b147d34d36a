"""Reads figures and names of metrics as people copy them out of papers."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

from mlexp.core.metrics import Metric
from mlexp.errors import plain
from mlexp.io.cells import plain_result, readings
from mlexp.metrics import METRICS, find_metric
from mlexp.report.inputs.source import Score

ALIASES = {
    "hamming_loss": "hl hloss hamming hamloss 汉明损失 海明损失",
    "one_error": "oe oneerr 1error 1错误率 单错误率",
    "coverage": "cv cov coverageerror 覆盖率 覆盖度",
    "ranking_loss": "rl rloss rankloss 排序损失",
    "average_precision": "ap avgprec avgpre aveprec avgprecision aveprecision lrap 平均精度",
    "coverage_normalised": "coveragenormalized normalizedcoverage",
    "subset_accuracy": "exactmatch subsetacc",
    "example_f1": "examplebasedf1 f1samples samplesf1",
    "micro_f1": "f1micro microf microaveragedf1",
    "macro_f1": "f1macro macrof macroaveragedf1",
    "macro_auc": "aucmacro macroaveragedauc",
    "micro_auc": "aucmicro microaveragedauc",
    "example_accuracy": "examplebasedaccuracy",
    "example_precision": "examplebasedprecision",
    "example_recall": "examplebasedrecall",
    "micro_precision": "microaveragedprecision",
    "micro_recall": "microaveragedrecall",
    "macro_precision": "macroaveragedprecision",
    "macro_recall": "macroaveragedrecall",
}
SPELLINGS = {word: METRICS[name] for name, words in ALIASES.items() for word in words.split()}
ARROW = re.compile(r"[↑⬆]|[↓⬇]|\$?\\(up|down)arrow\$?")
MISSING = {"", "na", "nan", "none", "null", "nil", "dnf", "oom", "timeout", "missing", "x"}
LATEX_COMMAND = re.compile(r"\\(text\w+|math\w+|underline|emph|bf|bm|bullet|circ|dagger)\b")
DECORATION = re.compile(r"</?\w+>|[*_${}†‡§•●○◦∘↑↓▲▼△▽⋆★✓\\]|\+$")
PLUS_MINUS = re.compile(r"\\pm|\+\s*/?\s*-|&plusmn;")
DIGITS = r"[0-9]++(?:[.,][0-9]++)*+|[.,][0-9]++"
NUMBER = rf"(?:[0-9]++[.,](?![0-9])|{DIGITS})(?:e[+-]?[0-9]{{1,2}})?%?"
FIGURE = re.compile(
    rf"(?P<mean>[+-]?{NUMBER}) ?(?:± ?(?P<std>{NUMBER}) ?)?"
    rf"(?:[(\[] ?(?P<sign>± ?)?(?P<aside>{NUMBER}) ?[)\]])?",
    re.IGNORECASE,
)
RANK = re.compile(r"[1-9]\d*([.,][05])?")


def clean(text: str) -> str:
    """A field without stray spaces, bold marks around it, or the guard against formulas."""
    text = " ".join(re.sub("[\u200b\ufeff]", "", text).split())
    text = re.sub(r"^\*\*(.+)\*\*$|^\\textbf\{(.+)\}$", r"\1\2", text)
    return re.sub(r"^'(?=[=+@-])", "", text)


@lru_cache
def measure_of(text: str) -> Metric | None:
    """The metric that a heading names. An arrow gives the direction of one that mlexp lacks.

    Raises ValueError if the arrow contradicts a known metric.
    """
    arrow = ARROW.search(text)
    upward = arrow and (arrow[0] in "↑⬆" or arrow[1] == "up")
    title = re.sub(r"\(\s*(mean.*?)?\)|\bmean$", "", ARROW.sub("", text).replace("%", "")).strip()
    spelling = plain(unicodedata.normalize("NFKC", title))
    forms = title, spelling, spelling.removesuffix("mean")
    if known := next(filter(None, (SPELLINGS.get(f) or find_metric(f) for f in forms)), None):
        if arrow and upward != known.higher_is_better:
            better = "higher" if known.higher_is_better else "lower"
            raise ValueError(f"{text!r} has the wrong arrow: {better} is better for {known.name}.")
        return known
    if arrow and spelling:
        return Metric(re.sub(r"\W+", "_", title.casefold()).strip("_"), title, bool(upward))
    return None


def own_metric(text: str, own: Iterable[Metric]) -> Metric | None:
    """The user's metric that a heading names, with or without its arrow."""
    spelling = plain(ARROW.sub("", text))
    return next((m for m in own if spelling and spelling in (plain(m.name), plain(m.title))), None)


def has_figure(fields: Iterable[str]) -> bool:
    return any((score := score_of(field)) and score.known for field in fields)


def score_of(text: str, *, percent: bool = False) -> Score | None:
    """`0.512±0.013`, `.512 (0.01)`, `**51.2%**` or a dash; None if it is none of these."""
    text = _undecorated(text)
    if plain(text) in (*MISSING, "failed"):
        return Score(failed=plain(text) == "failed")
    match = FIGURE.fullmatch(text)
    if match is None or not all(map(readings, re.findall(DIGITS, text))):
        return None
    std, aside = match["std"], match["aside"]
    if std is None and aside and (match["sign"] or not RANK.fullmatch(aside)):
        std = aside
    percent = percent or "%" in text
    mean = _decimal(match["mean"], percent)
    digits = max(0, -int(mean.as_tuple().exponent))
    return Score(float(mean), float(_decimal(std, percent) if std else "nan"), digits=digits)


def numbers_in(text: str) -> list[str]:
    """The mean, deviation and rank of a figure, as written. Empty for any other text."""
    return re.findall(DIGITS, _undecorated(text)) if has_figure([text]) else []


def with_points(text: str, marks: set[str]) -> str:
    """A figure such as `1,234±56`, rewritten plainly under these decimal marks.

    Text that has only one reading is returned as it is. Raises ValueError if `marks` leave a doubt.
    """
    if all(len(set(readings(digits).values())) == 1 for digits in numbers_in(text)):
        return text
    return re.sub(DIGITS, lambda digits: plain_result(digits[0], marks), _undecorated(text))


def _undecorated(text: str) -> str:
    # Superscripts mark ranks and footnotes. Remove them before NFKC turns them into digits.
    text = re.sub(r"[⁰¹²³⁴-⁹⁽⁾]|\^\{.*?\}|\^\w", "", text)
    text = PLUS_MINUS.sub("±", unicodedata.normalize("NFKC", text).replace("−", "-"))
    return DECORATION.sub("", LATEX_COMMAND.sub("", text)).strip()


def _decimal(text: str, percent: bool) -> Decimal:
    """Takes the point as the decimal mark if both fit: `with_points` has settled those cases."""
    found = readings(re.sub(r",(?![0-9])", "", text.rstrip("%")))
    return Decimal(found.get(".") or found[","]).scaleb(-2 if percent else 0)
