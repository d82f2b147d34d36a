"""Tables and figures as LaTeX floats. Nothing is scaled, and no type is below `\\scriptsize`."""

from collections.abc import Iterable, Iterator, Sequence

from mlexp.core.report_options import Options, points
from mlexp.report.formats.latex_layout import SIZES, Layout, fitted, heading_lines
from mlexp.report.formats.latex_text import Speller, is_wide
from mlexp.report.table import Cell, Table

MARKS = {"best": r"\textbf{%s}", "second": r"\underline{%s}", "": "%s"}
COLUMN = (220, 380)
WIDE_PAGE = (466, 420)
NARROW_PAGE = (326, 330)
"""The room for a table, less its caption and notes, in the smallest of the usual templates."""
PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,margin=2cm]{geometry}
\usepackage{booktabs,iftex}
\ifPDFTeX\IfFileExists{lmodern.sty}{\usepackage[T1]{fontenc}\usepackage{lmodern}}{}\fi
"""
CHINESE_PREAMBLE = r"""\ifPDFTeX
  \usepackage{CJKutf8}
  \AtBeginDocument{\begin{CJK}{UTF8}{gbsn}}\AtEndDocument{\clearpage\end{CJK}}
\else
  \usepackage{ctex}
\fi
"""
FLOATS_PER_PAGE_RUN = 6


class Latex:
    def __init__(self, options: Options, names: Iterable[str] = ()) -> None:
        """`names` are those of all the methods and datasets."""
        self._form, self._spell = options.latex, Speller(options.latex_names, names)
        self._width = options.latex_width and points(options.latex_width)
        self._layouts: dict[tuple[str, tuple[float, float]], Layout] = {}

    def table(self, table: Table) -> str:
        body = self._bare(table) if self._form == "tabular" else self._in_floats(table)
        return _needs("booktabs", body) + body

    def document(self, tables: Sequence[Table]) -> str:
        floats = [
            text for t in tables for text in self._floats(t, self._fitted(t, WIDE_PAGE), "table")
        ]
        # LaTeX gives up when too many floats wait for a page.
        for position in range(FLOATS_PER_PAGE_RUN - 1, len(floats), FLOATS_PER_PAGE_RUN):
            floats[position] += "\\clearpage\n"
        body = "\n".join(floats)
        preamble = PREAMBLE + (CHINESE_PREAMBLE if any(map(is_wide, set(body))) else "")
        return f"{preamble}\\begin{{document}}\n\n{body}\n\\end{{document}}\n"

    def figure(
        self, name: str, caption: str, notes: Sequence[str], inches: float, wide: bool
    ) -> str:
        environment = "figure*" if wide else "figure"
        width = rf"\ifdim\linewidth>{inches:.1f}in {inches:.1f}in\else\linewidth\fi"
        size = rf"width={{{width}}},height=0.72\textheight,keepaspectratio"
        lines = [
            rf"\begin{{{environment}}}[{_placement(environment)}]",
            r"\centering",
            rf"\includegraphics[{size}]{{figures/{name}.pdf}}",
            rf"\caption{{{self._spell(caption)}}}",
            rf"\label{{fig:{name.replace('_', '-')}}}",
            *self._notes(notes),
            rf"\end{{{environment}}}",
        ]
        body = "\n".join([*lines, ""])
        return _needs("graphicx", body) + body

    def _in_floats(self, table: Table) -> str:
        def floats(layout: Layout, environment: str) -> str:
            chosen = environment if self._form == "auto" else self._form
            return "\n".join(self._floats(table, layout, chosen))

        if self._width:
            layout = self._fitted(table, (self._width, WIDE_PAGE[1]))
            return floats(layout, "table" if layout.width <= COLUMN[0] else "table*")
        in_column = fitted(
            table, self._spell, *COLUMN, SIZES if self._form == "table" else SIZES[:2]
        )
        if self._form == "table" or (_is_whole(in_column) and not any(in_column.wraps[0][0])):
            return floats(in_column, "table")
        wide, narrow = (self._fitted(table, page) for page in (WIDE_PAGE, NARROW_PAGE))
        is_wide_page = rf"\ifdim\textwidth>{WIDE_PAGE[0] / 10:g}em"
        if (narrow.pages, narrow.wraps) == (wide.pages, wide.wraps):
            either = rf"{is_wide_page}{_type(wide)}\else{_type(narrow)}\fi"
            text = floats(narrow, "table*")
            return text if wide.size == narrow.size else text.replace(_type(narrow), either)
        return (
            "% The first layout is for wide pages, such as those of two columns.\n"
            f"{is_wide_page}\n{floats(wide, 'table*')}"
            f"\\else\n{floats(narrow, 'table*')}\\fi\n"
        )

    def _bare(self, table: Table) -> str:
        layout = self._fitted(table, (self._width or WIDE_PAGE[0], 1e9))
        comments = [f"Laid out for {_type(layout)}", table.paper_caption, *table.legend()]
        tabulars = map(self._tabular, layout.pages[0], layout.wraps[0])
        lines = [f"% {text if n == 0 else self._spell(text)}\n" for n, text in enumerate(comments)]
        return "".join(lines) + "\n\\par\\smallskip\n".join(tabulars) + "\n"

    def _fitted(self, table: Table, page: tuple[float, float]) -> Layout:
        if (table.name, page) not in self._layouts:
            self._layouts[table.name, page] = fitted(table, self._spell, *page)
        return self._layouts[table.name, page]

    def _floats(self, table: Table, layout: Layout, environment: str) -> Iterator[str]:
        """One float, or several if the rows would run off the page."""
        for page, (panels, wraps) in enumerate(zip(layout.pages, layout.wraps, strict=True)):
            caption = f"{table.subject or table.title}, continued." if page else table.paper_caption
            lines = [
                rf"\begin{{{environment}}}[{_placement(environment)}]",
                rf"\caption{{{self._spell(caption)}}}",
                *([] if page else [rf"\label{{tab:{table.name.replace('_', '-')}}}"]),
                rf"\smallskip\centering{_type(layout)}",
                "\n\\par\\smallskip\n".join(map(self._tabular, panels, wraps)),
                *self._notes(table.legend() if page == len(layout.pages) - 1 else ()),
                rf"\end{{{environment}}}",
            ]
            yield "\n".join([*lines, ""])

    def _notes(self, notes: Sequence[str]) -> list[str]:
        text = "\n".join(map(self._spell, notes))
        box = rf"\par\smallskip\parbox{{\linewidth}}{{\scriptsize\raggedright {text}}}"
        return [box] if text else []

    def _tabular(self, table: Table, wraps: Sequence[float]) -> str:
        def heading(cell: Cell, wrap: float) -> str:
            first, *rest = map(self._cell, [cell] if wrap else heading_lines(cell, self._spell))
            return rf"\shortstack{{{first}\\{rest[0]}}}" if rest else first

        def line(cells: Iterable[str]) -> str:
            text = " & ".join(cells)
            # booktabs reads a bracket after a rule as an option.
            return ("{}" if text.startswith("(") else "") + text + r" \\"

        body, footer = (
            [line(map(self._cell, r)) for r in rows] for rows in (table.body, table.footer)
        )
        # Centred figures would be shifted by the signs after them.
        side = "l" if table.prose or table.has_signs else "c"
        sides = ("l" if column < table.stubs else side for column in range(len(wraps)))
        columns = "".join(
            rf"p{{{share - 0.005:.2f}\linewidth}}" if share else letter
            for share, letter in zip(wraps, sides, strict=True)
        )
        return "\n".join(
            [
                rf"\begin{{tabular}}{{{columns}}}",
                r"\toprule",
                line(map(heading, table.header, wraps)),
                r"\midrule",
                *body,
                *([r"\midrule", *footer] if footer else []),
                r"\bottomrule",
                r"\end{tabular}",
            ]
        )

    def _cell(self, cell: Cell) -> str:
        flags = rf"\textsuperscript{{{self._spell(cell.flags)}}}" if cell.flags else ""
        if cell.numeric:
            figure = cell.figure.replace("-", "$-$").replace("±", r"$\pm$")
        else:
            figure = self._spell(cell.figure)
        return MARKS[cell.mark] % figure + flags + (cell.tail and self._spell(cell.tail))


def _is_whole(layout: Layout) -> bool:
    return len(layout.pages) == len(layout.pages[0]) == 1


def _type(layout: Layout) -> str:
    return rf"\{layout.size.command}\setlength{{\tabcolsep}}{{{layout.size.gap:g}pt}}"


def _placement(environment: str) -> str:
    return "!tp" if environment.endswith("*") else "!htbp"


def _needs(package: str, body: str) -> str:
    letters = [letter for letter in set(body) if not letter.isascii()]
    more = ""
    if any(map(is_wide, letters)):
        more = ", and for Chinese either ctex (xelatex) or CJKutf8 (pdflatex)"
    elif letters:
        more = ", and the fonts for its letters outside ASCII"
    return f"% Needs \\usepackage{{{package}}}{more}.\n"
