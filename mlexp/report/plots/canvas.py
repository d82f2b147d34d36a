"""The look that all figures share, and their files."""

import io
import logging
import textwrap
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from mlexp.errors import note
from mlexp.report.table import one_line

DPI = 130
FONT_SIZE = 8
INCHES_PER_LETTER = 0.068
INCHES_PER_LINE = 0.16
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
    "axes.titlesize": FONT_SIZE + 1,
    "axes.formatter.useoffset": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    # A name such as `$x$` is text, not a formula.
    "text.parse_math": False,
}


class Plot(NamedTuple):
    name: str
    title: str
    caption: str
    pdf: bytes
    png: bytes


def render(
    name: str, title: str, caption: str, texts: Iterable[str], draw: Callable[[Any], None]
) -> Plot:
    """Draw on a new figure. `texts` are the users' names in it, which decide the fonts."""
    import matplotlib
    from matplotlib.figure import Figure

    logging.getLogger("fontTools").setLevel(logging.ERROR)
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update({**STYLE, **_fonts("".join(texts))})
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure()
        draw(figure)
        pdf, png = io.BytesIO(), io.BytesIO()
        # Without a date, an unchanged figure is an unchanged file.
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        figure.savefig(png, format="png", dpi=DPI)
    return Plot(name, title, caption, pdf.getvalue(), _with_palette(png))


def folded(text: str, letters: int) -> str:
    return textwrap.fill(one_line(text), letters, break_on_hyphens=False)


def text_inches(text: str) -> float:
    """The width of the longest line, in the current fonts."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    measure = text_to_path.get_text_width_height_descent
    return max(measure(line, FontProperties(), False)[0] for line in text.split("\n")) / 72


def add_heading(figure: Any, heading: str) -> None:
    """Put a heading at the top of a figure, which must have left room for it."""
    figure.text(0.5, 1 - 0.08 / figure.get_figheight(), heading, ha="center", va="top")


def heading_inches(heading: str) -> float:
    return 0.12 + INCHES_PER_LINE * (heading.count("\n") + 1)


def _fonts(text: str) -> dict[Any, Any]:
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
    if missing:
        note(
            f"No font found has {''.join(sorted(missing))}, so figures show boxes instead. "
            "For Chinese names, install Noto Sans CJK."
        )
    # Publishers ask for TrueType (42), which cannot embed the outlines of most Chinese fonts.
    return {"font.family": families, "pdf.fonttype": 42 if len(families) == 1 else 3}


@cache
def _installed_fonts() -> set[str]:
    """The families, with those installed since matplotlib listed the fonts: it looks only once."""
    from matplotlib.font_manager import findSystemFonts, fontManager

    for path in sorted(set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}):
        with suppress(OSError, RuntimeError):  # damaged, or of a kind that matplotlib lacks
            fontManager.addfont(path)
    return {font.name for font in fontManager.ttflist}


def _with_palette(png: io.BytesIO) -> bytes:
    """A plot has few colours, and a palette makes its file a third of the size."""
    from PIL import Image

    out = io.BytesIO()
    image = Image.open(png).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)
    image.save(out, "PNG", dpi=(DPI, DPI))
    return out.getvalue()
