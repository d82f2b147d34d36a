"""Tables as HTML."""

from collections.abc import Iterable
from html import escape

from mlexp.report.table import Cell, Table

PANEL_WIDTH = 145
MOST_ROWS_UNSCROLLED = 60
MARKS = {"best": "<strong>{}</strong>", "second": "<u>{}</u>", "": "{}"}
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;
  max-width: 75rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
h2 a { float: right; font-size: 15px; text-decoration: none; color: #777 }
.answer { font-size: 17px }
aside { background: #fff8e6; border-left: 4px solid #e0a100; padding: .1rem 1rem; max-width: 58rem }
aside h2 { margin: .6rem 0 0; border: 0; font-size: 17px }
aside ul { margin: .3rem 0 .8rem }
nav > ol { columns: 3 16rem }
nav li { break-inside: avoid }
nav ul { font-size: 13px; padding-left: 1rem }
figure { margin: 2rem 0 }
figcaption, p { max-width: 60rem }
img { max-width: 100%; height: auto }
.narrow { display: inline-block; vertical-align: top; width: 34rem; max-width: 100%;
  margin-right: 2rem }
.long { max-height: 80vh }
.long thead th { position: sticky; top: 0; background: #fff }
.scroll, pre { overflow-x: auto }
table { border-collapse: collapse; margin: .5rem 0; font-variant-numeric: tabular-nums;
  font-size: 13.5px; border-top: 2px solid; border-bottom: 2px solid }
th, td { padding: .15rem .6rem; text-align: center; vertical-align: top; white-space: nowrap }
thead th { white-space: normal; vertical-align: bottom; border-bottom: 1px solid }
tbody th, tfoot th { font-weight: normal }
tfoot { border-top: 1px solid }
tbody tr:hover { background: #f2f2f2 }
.stub, .left td, .left th, .prose td, .prose th { text-align: left }
.prose td { white-space: normal }
.note { font-size: 13px; color: #555; margin: .1rem 0 }
"""


def as_html(table: Table) -> str:
    return "\n".join(
        [
            f'<figure id="{table.name}">',
            f"<figcaption><strong>{escape(table.title)}.</strong> {escape(table.caption)}"
            "</figcaption>",
            *map(_grid, table.fewest_panels(PANEL_WIDTH)),
            f"{notes_html(table.legend())}</figure>\n",
        ]
    )


def notes_html(notes: Iterable[str]) -> str:
    return "".join(f'<p class="note">{escape(note)}</p>\n' for note in notes)


def html_document(title: str, body: str) -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{STYLE}</style>\n</head>\n"
        f"<body>\n<h1>{escape(title)}</h1>\n{body}</body>\n</html>\n"
    )


def _grid(table: Table) -> str:
    # Centred figures would be shifted by the signs after them.
    kind = ' class="prose"' if table.prose else ' class="left"' if table.has_signs else ""
    box = "scroll long" if len(table.body) > MOST_ROWS_UNSCROLLED else "scroll"
    lines = [f'<div class="{box}"><table{kind}>']
    for tag, rows in (("thead", [table.header]), ("tbody", table.body), ("tfoot", table.footer)):
        cells = ([_cell(c, tag == "thead", i < table.stubs) for i, c in enumerate(r)] for r in rows)
        if rows:
            lines += [f"<{tag}>", *(f"<tr>{''.join(row)}</tr>" for row in cells), f"</{tag}>"]
    return "\n".join([*lines, "</table></div>"])


def _cell(cell: Cell, in_header: bool, is_stub: bool) -> str:
    flags = f"<sup>{cell.flags}</sup>" if cell.flags else ""
    text = MARKS[cell.mark].format(escape(cell.figure)) + flags + escape(cell.tail)
    if not (in_header or is_stub):
        return f"<td>{text}</td>"
    stub = ' class="stub"' if is_stub else ""
    return f'<th scope="{"col" if in_header else "row"}"{stub}>{text}</th>'
