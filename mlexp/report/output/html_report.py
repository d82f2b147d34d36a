"""report.html: the whole report in one file that needs no other."""

from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from html import escape

from mlexp.errors import counted
from mlexp.report.contents import Contents
from mlexp.report.formats.html import as_html, html_document, notes_html
from mlexp.report.inputs.run import Run
from mlexp.report.output import bibliography
from mlexp.report.output.errors_html import errors_html
from mlexp.report.plots.canvas import Drawing, Plot
from mlexp.report.wording import listed

MOST_ITEMS = 50
PIXELS_PER_INCH = 130
MOST_NOTES_AT_TOP = 3
ORDER = (
    *("Summary", "Set-up", "Failures", "Datasets", "By level", "By metric", "Curves", "Tests"),
    *("Ablations", "Claims"),
    *("Choice of settings", "Sensitivity", "Convergence", "Stability", "Times", "By dataset"),
    *("Labels", "Label frequency", "Errors", "Notes", "Choices made", "References"),
)
FAILURE_KEYS = ("dataset", "condition", "method", "setting", "split")


def page(contents: Contents, drawings: Mapping[str, Drawing]) -> str:
    (plots, left_out), study, runs = contents.figures, contents.studies[0], contents.runs
    parts: dict[str, list[tuple[str, str, str]]] = {title: [] for title in ORDER}
    for title, tables in contents.sections.items():
        parts[title] += [(table.name, table.title, as_html(table)) for table in tables]
    for title, some in plots.items():
        parts[title] += [(f"figure-{p.name}", p.title, _figure(p, drawings[p.name])) for p in some]
    notes = [note for run in runs for note in run.manifest.get("notes", ())]
    references = bibliography.bibtex(study)
    texts = {
        "Set-up": _paragraphs([bibliography.setup_paragraph(contents.studies), *_disk_use(runs)]),
        "Failures": _items(_failures(runs)),
        "Tests": _paragraphs(contents.remarks if len(study.methods) > 1 else ()),
        "Errors": "".join(errors_html(e) for run in runs for e in run.manifest.get("errors", ())),
        "Notes": _items([*left_out, *notes]),
        "Choices made": _items(bibliography.choices(study)),
        "References": references and f"<pre>{escape(references)}</pre>\n",
    }
    # The first summary stands at the top. With one method there is none, but its figures do.
    first = parts["Summary"] or (parts["By dataset"] if contents.has_one_dataset else [])
    top = _paragraphs(contents.answers, "answer") + (first.pop(0)[2] if first else "")
    more = (
        [f"{counted(len(rest), 'more note')} below."] if (rest := notes[MOST_NOTES_AT_TOP:]) else []
    )
    if cautions := _items([*contents.cautions, *notes[:MOST_NOTES_AT_TOP], *more]):
        top += f"<aside>\n<h2>Beware</h2>\n{cautions}</aside>\n"
    links, body = [], []
    for title in ORDER:
        if html := "".join(html for _, _, html in parts[title]) + texts.get(title, ""):
            anchor = f"_{title.lower().replace(' ', '_')}"
            links.append(_entry(anchor, title, parts[title]))
            body.append(f'<h2 id="{anchor}">{title} <a href="#_contents">↑</a></h2>\n{html}')
    contents_list = f'<h2 id="_contents">Contents</h2>\n<nav><ol>\n{"".join(links)}</ol></nav>\n'
    title = listed(source.name for source in contents.sources)
    return html_document(title, "".join([top, contents_list, *body]))


def _entry(anchor: str, title: str, parts: Sequence[tuple[str, str, str]]) -> str:
    link = f'<a href="#{anchor}">{title}</a>'
    if len(parts) < 2:
        return f"<li>{link}</li>\n"
    items = "".join(f'<li><a href="#{name}">{escape(text)}</a></li>' for name, text, _ in parts)
    return f"<li><details><summary>{link} ({len(parts)})</summary><ul>{items}</ul></details></li>\n"


def _failures(runs: Sequence[Run]) -> list[str]:
    return [
        ", ".join(filter(None, map(failure.get, FAILURE_KEYS))) + f": {failure['error']}"
        for run in runs
        for failure in run.manifest.get("failures", ())
    ]


def _disk_use(runs: Sequence[Run]) -> list[str]:
    return [
        f"The test scores of {kept['kept']:,} of {kept['trials']:,} trials are kept, so that a new "
        f"metric refits none of those. They take {_size(kept['bytes'])} on disk, within a "
        f"score_budget of {_size(kept['budget'])}."
        for run in runs
        if (kept := run.manifest.get("scores"))
    ]


def _size(count: int) -> str:
    power = min((len(str(count)) - 1) // 3, 4)
    return f"{round(count / 1000**power, 1):g} {('bytes', 'kB', 'MB', 'GB', 'TB')[power]}"


def _paragraphs(texts: Iterable[str], kind: str = "") -> str:
    opening = f'<p class="{kind}">' if kind else "<p>"
    return "".join(f"{opening}{escape(text)}</p>\n" for text in texts)


def _items(texts: list[str]) -> str:
    if len(texts) > MOST_ITEMS:
        texts = [*texts[:MOST_ITEMS], f"{len(texts) - MOST_ITEMS:,} more are in manifest.json."]
    items = "".join(f"<li>{escape(text)}</li>\n" for text in texts)
    return items and f"<ul>\n{items}</ul>\n"


def _figure(plot: Plot, drawing: Drawing) -> str:
    kind, suffix = ("png", "png") if "png" in drawing.files else ("svg+xml", "svg")
    source = f"data:image/{kind};base64,{b64encode(drawing.files[suffix]).decode()}"
    return (
        f'<figure id="figure-{plot.name}" class="{"wide" if drawing.is_wide else "narrow"}">\n'
        f'<img alt="{escape(plot.title)}" width="{drawing.inches * PIXELS_PER_INCH:.0f}" '
        f'src="{source}">\n'
        f"<figcaption>{escape(plot.caption)}</figcaption>\n{notes_html(plot.notes)}</figure>\n"
    )
