"""The look that all figures share, and their files."""

import hashlib
import io
import json
import logging
import re
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from mlexp.report.plots import math_names
from mlexp.report.table import one_line

DPI = 150
PAGE_INCHES = 7.2
FONT_SIZE = 8
NOTE_SIZE = 6.5
INCHES_PER_LETTER = 0.068
INCHES_PER_LINE = 0.16
# Marker and dash tell lines apart in greyscale; the counts share no factor, so pairs do not repeat.
MARKERS = "os^Dv*PX<>hpd1+"
DASHES = ("-", "--", "-.", (0, (3, 1, 1, 1, 1, 1)))
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#000000", "#b0559a", "#b8860b", "#4d9fd0")
CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "Microsoft YaHei",
    "SimHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "WenQuanYi Zen Hei",
    "Arial Unicode MS",
)
STYLE: dict[Any, Any] = {
    "font.size": FONT_SIZE,
    "axes.titlesize": FONT_SIZE + 0.5,
    "xtick.labelsize": FONT_SIZE - 1,
    "ytick.labelsize": FONT_SIZE - 1,
    "axes.formatter.useoffset": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    # A name such as `$x$` is text, not a formula.
    "text.parse_math": False,
}


class Plot(NamedTuple):
    """A figure that is not drawn yet."""

    name: str
    title: str
    caption: str
    """It opens with what the figure shows, so that a paper can use it without the title."""
    notes: Sequence[str]
    draw: Callable[[Any, Any], None]
    """Called with a new figure and `data`, which must hold all that it depends on."""
    data: Any
    """Tuples, lists, arrays, text and numbers."""
    names: Mapping[str, str] = {}
    """The methods and datasets, each with the LaTeX that its PDF shows, or ""."""

    @property
    def recipe(self) -> str:
        """Changes whenever the drawing could."""
        spelt = {name: tex for name, tex in self.names.items() if tex}
        code = _code_digest(), self.draw.__module__, self.draw.__name__
        text = _as_text([code, self.data, spelt])
        return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


class Drawing(NamedTuple):
    files: dict[str, bytes]
    """By suffix."""
    lacking: str = ""
    """The letters that no font has."""

    @property
    def inches(self) -> float:
        """Its width, which a PNG's header gives in pixels. An SVG is as wide as a page."""
        png = self.files.get("png")
        return PAGE_INCHES if png is None else int.from_bytes(png[16:20]) / DPI

    @property
    def is_wide(self) -> bool:
        """Whether it would be too small to read in one column of a paper."""
        return self.inches > 0.6 * PAGE_INCHES


def render(plot: Plot) -> Drawing:
    import matplotlib
    from matplotlib.figure import Figure

    logging.getLogger("fontTools").setLevel(logging.ERROR)
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        fonts, lacking = _fonts(_as_text([plot.data, *plot.names.values()]))
        matplotlib.rcParams.update({**STYLE, **fonts})
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure()
        plot.draw(figure, plot.data)
        png = io.BytesIO()
        figure.savefig(png, format="rgba", dpi=DPI)
        size = (int(figure.get_figwidth() * DPI), int(figure.get_figheight() * DPI))
        pdf = _pdf_with_names(plot) or _as_pdf(figure)
    return Drawing({"pdf": pdf, "png": _as_png(png.getvalue(), size)}, lacking)


def _pdf_with_names(plot: Plot) -> bytes | None:
    """None if no name in it has a LaTeX spelling, or matplotlib cannot set one."""
    from matplotlib.figure import Figure

    data = math_names.spelt(plot.data, plot.names)
    if math_names.MARK not in _as_text(data):
        return None
    try:
        plot.draw(figure := Figure(), data)
        math_names.set_formulas(figure)
        return _as_pdf(figure)
    except ValueError:
        return None


def _as_pdf(figure: Any) -> bytes:
    pdf = io.BytesIO()
    # Without a date, an unchanged figure is an unchanged file.
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return pdf.getvalue()


def _as_text(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False, default=lambda array: array.tolist())


@cache
def _code_digest() -> str:
    files = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def line_style(position: int) -> dict[str, Any]:
    return {
        "color": COLOURS[position % len(COLOURS)],
        "linestyle": DASHES[position % len(DASHES)],
        "linewidth": 0.9,
        "marker": MARKERS[position % len(MARKERS)],
        "markersize": 4,
        "markeredgewidth": 0.7,
        "markerfacecolor": "none" if position % 2 else None,
    }


def folded(text: str, letters: int) -> str:
    if text.startswith(math_names.MARK):
        # A formula must not be broken, and is shorter than its source.
        text = re.sub(r"(?<!\\)\$.+?\$", lambda found: found[0].replace(" ", "{}"), text)
        return textwrap.fill(text, letters + 12, break_on_hyphens=False, break_long_words=False)
    return textwrap.fill(one_line(text), letters, break_on_hyphens=False)


def text_inches(text: str) -> float:
    """The width of the longest line, in the current fonts."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    measure = text_to_path.get_text_width_height_descent
    is_math, lines = math_names.MARK in text, text.replace(math_names.MARK, "").split("\n")
    return max(measure(line, FontProperties(), is_math)[0] for line in lines) / 72


def set_size(figure: Any, width: float, height: float) -> tuple[float, float]:
    """Just above a whole number of pixels, which rounding then cannot lower."""
    width, height = ((round(side * DPI) + 0.25) / DPI for side in (width, height))
    figure.set_size_inches(width, height)
    return width, height


class Frame:
    """The heading above a drawing, and the key to its signs below."""

    def __init__(self, heading: str, note: str, width: float) -> None:
        letters = width / INCHES_PER_LETTER
        self._heading = folded(heading, int(letters))
        self._note = folded(note, int(letters * FONT_SIZE / NOTE_SIZE))
        self._width = width
        self.above = 0.1 + INCHES_PER_LINE * len(self._heading.splitlines())
        self.below = 0.04 + 0.12 * len(self._note.splitlines())

    def put(self, figure: Any, height: float) -> tuple[float, float]:
        """Size the figure for a drawing of that height, and return its width and height."""
        width, height = set_size(figure, self._width, self.above + height + self.below)
        figure.text(0.5, 1 - 0.06 / height, self._heading, ha="center", va="top")
        figure.text(0.06 / width, 0.04 / height, self._note, va="bottom", fontsize=NOTE_SIZE)
        return width, height


def _fonts(text: str) -> tuple[dict[Any, Any], str]:
    """The settings for this text, and the letters that remain without a font."""
    from matplotlib import font_manager

    def lacking(family: str, letters: set[str]) -> set[str]:
        font = font_manager.get_font(font_manager.findfont(family))
        return {letter for letter in letters if not font.get_char_index(ord(letter))}

    families = ["DejaVu Sans"]
    missing = lacking(families[0], {letter for letter in one_line(text) if not letter.isascii()})
    installed = _installed_fonts() if missing else set()
    for family in CHINESE_FONTS:
        if family in installed and (rest := lacking(family, missing)) != missing:
            families.append(family)
            missing = rest
    # Publishers ask for TrueType (42), which cannot embed the outlines of most Chinese fonts.
    settings = {"font.family": families, "pdf.fonttype": 42 if len(families) == 1 else 3}
    return settings, "".join(sorted(missing))


@cache
def _installed_fonts() -> set[str]:
    """The families, with those installed since matplotlib listed the fonts: it looks only once."""
    from matplotlib.font_manager import findSystemFonts, fontManager

    for path in sorted(set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}):
        with suppress(OSError, RuntimeError):  # damaged, or of a kind that matplotlib lacks
            fontManager.addfont(path)
    return {font.name for font in fontManager.ttflist}


def _as_png(pixels: bytes, size: tuple[int, int]) -> bytes:
    """A plot has few colours, and a palette makes its file a third of the size."""
    from PIL import Image

    out = io.BytesIO()
    image = Image.frombytes("RGBA", size, pixels).convert("RGB")
    image = image.quantize(method=Image.Quantize.MAXCOVERAGE)
    image.save(out, "PNG", dpi=(DPI, DPI))
    return out.getvalue()
