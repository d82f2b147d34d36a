"""report.html: the whole report in one file that needs no other."""

from base64 import b64encode
from collections.abc import Iterable
from html import escape

from mlexp.report.analysis.study import Study
from mlexp.report.contents import Contents
from mlexp.report.formats.html import as_html, figcaption, html_document
from mlexp.report.output import bibliography
from mlexp.report.plots.canvas import Plot
from mlexp.report.wording import listed

MOST_ITEMS = 50


def page(contents: Contents) -> str:
    study = contents.study
    tables = {title: "".join(map(as_html, some)) for title, some in contents.sections.items()}
    plots, left_out = contents.figures
    references = bibliography.bibtex(study)
    sections = {
        "Set-up": _paragraphs([bibliography.setup_paragraph(study), *_disk_use(study)])
        + _items(study.warnings),
        "Failures": _items(_failures(study)),
        **tables,
        "Tests": tables.get("Tests", "") + _paragraphs(contents.remarks),
        "Figures": "".join(map(_figure, plots)) + _paragraphs(left_out),
        "Notes": _items([note for run in study.runs for note in run.manifest.get("notes", ())]),
        "Choices made": _items(bibliography.choices(study)),
        "References": references and f"<pre>{escape(references)}</pre>\n",
    }
    anchors = {title: title.lower().replace(" ", "_") for title in sections if sections[title]}
    links = " ".join(f'<a href="#_{anchor}">{title}</a>' for title, anchor in anchors.items())
    body = "".join(f'<h2 id="_{a}">{title}</h2>\n{sections[title]}' for title, a in anchors.items())
    return html_document(listed(s.name for s in study.sources), f"<nav>{links}</nav>\n{body}")


def _failures(study: Study) -> list[str]:
    return [
        ", ".join(filter(None, (failure[key] for key in ("dataset", "method", "setting", "split"))))
        + f": {failure['error']}"
        for run in study.runs
        for failure in run.manifest.get("failures", ())
    ]


def _disk_use(study: Study) -> list[str]:
    return [
        f"The test scores of {kept['kept']:,} of {kept['trials']:,} trials are kept, so that a new "
        f"metric refits none of those. They take {kept['bytes'] / 1e6:,.1f} MB on disk, within a "
        f"score_budget of {kept['budget'] / 1e6:,g} MB."
        for run in study.runs
        if (kept := run.manifest.get("scores"))
    ]


def _paragraphs(texts: Iterable[str]) -> str:
    return "".join(f"<p>{escape(text)}</p>\n" for text in texts)


def _items(texts: list[str]) -> str:
    if len(texts) > MOST_ITEMS:
        texts = [*texts[:MOST_ITEMS], f"{len(texts) - MOST_ITEMS:,} more are in manifest.json."]
    items = "".join(f"<li>{escape(text)}</li>\n" for text in texts)
    return items and f"<ul>\n{items}</ul>\n"


def _figure(plot: Plot) -> str:
    source = f"data:image/png;base64,{b64encode(plot.png).decode()}"
    return (
        f'<figure id="{plot.name}">\n<img alt="{escape(plot.title)}" src="{source}">\n'
        f"{figcaption(plot.title, plot.caption)}\n</figure>\n"
    )
