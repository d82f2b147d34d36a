"""Native Word tables, with the three rules that journals ask for. Needs the `office` extra."""

import io
from collections.abc import Sequence
from typing import Any

from docx import Document
from docx.enum.section import WD_ORIENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt

from mlexp.report.table import Cell, Table, one_line

PANEL_WIDTH = 135
ROWS_PER_PAGE = 30
PAGE_CM = (29.7, 21.0)
MARGIN_CM = 2.0
CM_PER_LETTER = 0.17
HEAVY, LIGHT = "12", "4"
"""Rule weights, in eighths of a point."""


def as_word(tables: Sequence[Table]) -> bytes:
    document = Document()
    document.core_properties.author = document.core_properties.comments = ""
    style = document.styles["Normal"]
    style.font.name, style.font.size = "Times New Roman", Pt(9)
    style.paragraph_format.space_after = Pt(1)
    page = document.sections[0]
    page.orientation = WD_ORIENT.LANDSCAPE
    page.page_width, page.page_height = map(Cm, PAGE_CM)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(MARGIN_CM)
    for table in tables:
        caption = document.add_paragraph()
        caption.add_run(one_line(f"{table.subject or table.title}. ")).bold = True
        caption.add_run(one_line(table.caption))
        caption.paragraph_format.keep_with_next = True
        caption.paragraph_format.space_before = Pt(14)
        for position, panel in enumerate(table.fewest_panels(PANEL_WIDTH)):
            if position:
                # Word joins tables that touch.
                document.add_paragraph()
            _add_grid(document, panel)
        notes = " ".join(table.legend())
        document.add_paragraph().add_run(one_line(notes)).font.size = Pt(8)
    out = io.BytesIO()
    document.save(out)
    return out.getvalue()


def _add_grid(document: Any, table: Table) -> None:
    grid = document.add_table(rows=0, cols=len(table.header))
    grid.autofit = False
    for column, width in zip(grid.columns, _widths_cm(table), strict=True):
        column.width = Cm(width)
    last = len(table.rows) - 1
    for position, row in enumerate(table.rows):
        rules = {"top": HEAVY} if position == 0 else {}
        if position in (0, len(table.body), last):
            rules["bottom"] = HEAVY if position == last else LIGHT
        for column, (box, cell) in enumerate(zip(grid.add_row().cells, row, strict=True)):
            _add_rules(box, rules)
            if column == 0 and last < ROWS_PER_PAGE and position < last and not table.prose:
                box.paragraphs[0].paragraph_format.keep_with_next = True
            _fill(box.paragraphs[0], cell, centred=column >= table.stubs and not table.prose)
    grid.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))


def _widths_cm(table: Table) -> list[float]:
    widths = [(letters + 6) * CM_PER_LETTER for letters in table.widths]
    room = PAGE_CM[0] - 2 * MARGIN_CM
    if table.prose:
        widths[-1] = room - sum(widths[:-1])
    return [width * min(1, room / sum(widths)) for width in widths]


def _fill(paragraph: Any, cell: Cell, *, centred: bool) -> None:
    if centred:
        paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    run = paragraph.add_run(one_line(cell.figure))
    if cell.mark:
        run.bold, run.underline = cell.mark == "best", cell.mark == "second"
    if cell.flags:
        paragraph.add_run(cell.flags).font.superscript = True
    if cell.tail:
        paragraph.add_run(one_line(cell.tail))


def _add_rules(box: Any, rules: dict[str, str]) -> None:
    if not rules:
        return
    borders = OxmlElement("w:tcBorders")
    for side, weight in rules.items():
        borders.append(OxmlElement(f"w:{side}", {qn("w:val"): "single", qn("w:sz"): weight}))
    box._tc.get_or_add_tcPr().append(borders)
