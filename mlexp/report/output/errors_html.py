"""The part of report.html on where the best method errs, for a user's own data."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

TABLES = {
    "weakest": ("The weakest labels", ("Label", "Positive rows", "Found", "F1")),
    "confused": ("The labels most often confused", ("Missed", "Predicted instead", "Rows")),
    "worst": ("The worst rows", ("Row", "Text", "Given", "Predicted")),
}
SIDE, MARGIN = 260, 45


def errors_html(found: Mapping[str, Any]) -> str:
    title = escape(f"{found['method']} on {found['dataset']}, over all its test rows.")
    tables = (_table(*TABLES[key], found[key]) for key in TABLES if found[key])
    return f"<p>{title}</p>\n{''.join(tables)}{_reliability(found['reliability'])}"


def _table(title: str, headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    def line(tag: str, values: Sequence[Any]) -> str:
        cells = (f"{v:.3f}" if isinstance(v, float) else escape(str(v)) for v in values)
        styles = (
            'style="text-align:left;white-space:normal"' * isinstance(v, str) for v in rows[0]
        )
        kept = (at for at in range(len(headings)) if any(row[at] != "" for row in rows))
        parts = [
            f"<{tag} {style}>{cell}</{tag}>" for cell, style in zip(cells, styles, strict=True)
        ]
        return f"<tr>{''.join(parts[at] for at in kept)}</tr>\n"

    body = "".join(line("td", row) for row in rows)
    head = line("th", headings)
    return f"<h3>{title}</h3>\n<table><thead>{head}</thead>\n<tbody>{body}</tbody></table>\n"


def _reliability(points: Sequence[Sequence[float]]) -> str:
    places = [(MARGIN + SIDE * said, 10 + SIDE * (1 - seen), n) for said, seen, n in points]
    marks = "".join(
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="#07b"><title>{n:,} cells</title></circle>'
        for x, y, n in places
    )
    ticks = "".join(
        f'<text x="{MARGIN + SIDE * t}" y="{SIDE + 26}">{t:g}</text>'
        f'<text x="{MARGIN - 14}" y="{14 + SIDE * (1 - t)}">{t:g}</text>'
        for t in (0, 0.5, 1)
    )
    return (
        f'<h3>Reliability</h3>\n<figure><svg role="img" width="{SIDE + MARGIN + 15}" '
        f'height="{SIDE + 50}" font-size="12" text-anchor="middle" fill="currentColor">'
        f'<path d="M{MARGIN} 10v{SIDE}h{SIDE}m-{SIDE} 0l{SIDE} -{SIDE}" fill="none" stroke="#999"/>'
        f'<polyline points="{" ".join(f"{x:.1f},{y:.1f}" for x, y, _ in places)}" fill="none" '
        f'stroke="#07b"/>{marks}{ticks}<text x="{MARGIN + SIDE / 2}" y="{SIDE + 44}">Score</text>'
        f'<text transform="translate(12 {10 + SIDE / 2}) rotate(-90)">Share that is positive</text>'
        "</svg>\n<figcaption>Cells in ten bins of their scores. On the diagonal, a score is a "
        "probability.</figcaption></figure>\n"
    )
