"""Turns the contents of a report into text to print, and into files."""

from collections.abc import Callable, Collection, Sequence
from importlib.util import find_spec
from pathlib import Path

from mlexp.errors import ConfigError, note
from mlexp.report.contents import Contents
from mlexp.report.formats.html import as_html, html_document
from mlexp.report.formats.latex import Latex
from mlexp.report.formats.text import as_csv, as_markdown, as_text, markdown_paragraph, wrapped
from mlexp.report.output import bibliography
from mlexp.report.output.drawing import drawings
from mlexp.report.output.html_report import page
from mlexp.report.output.written_files import Ledger
from mlexp.report.plots.canvas import Drawing, Plot
from mlexp.report.plots.sketch import Sketch, as_svg
from mlexp.report.table import Table

SUFFIXES = {"text": "txt", "markdown": "md", "csv": "csv", "latex": "tex", "html": "html"}
ALWAYS_WRITTEN = ("text", "markdown", "csv", "latex")
OFFICE_LIBRARIES = {"docx": "docx", "xlsx": "openpyxl"}


def latex_of(contents: Contents) -> Latex:
    return Latex(contents.options, contents.names)


def printed(tables: Sequence[Table], form: str, latex: Latex, remarks: Sequence[str] = ()) -> str:
    parts = list(map(_renderer(form, latex), tables))
    for remark in remarks:
        if form in ("text", "markdown"):
            parts.append((wrapped if form == "text" else markdown_paragraph)(remark) + "\n")
        else:
            note(remark)
    return html_document("Tables", "".join(parts)) if form == "html" else "\n".join(parts)


def office_formats() -> list[str]:
    """Those that the installed libraries can write."""
    return [form for form, library in OFFICE_LIBRARIES.items() if find_spec(library)]


def require_libraries(formats: Collection[str]) -> None:
    for form in formats:
        if form in OFFICE_LIBRARIES and form not in office_formats():
            raise ConfigError(
                f'--format {form} needs the office extra: run `pip install ".[office]"` in '
                "mlexp's folder, or `pip install python-docx openpyxl`."
            )


def write(
    contents: Contents,
    folder: Path,
    formats: Collection[str] = (),
    *,
    jobs: int | None = None,
    quick: bool = False,
) -> None:
    """Write the report, in the usual formats and in these. Those of last time are kept fresh.

    A `quick` report of one method does not load matplotlib just for the plots of its labels.
    """
    ledger, latex = Ledger(folder), latex_of(contents)
    earlier = {Path(name).suffix[1:] for name in ledger.names if name.startswith("tables/")}
    wanted = {*ALWAYS_WRITTEN, *formats, *earlier.intersection(["html", *office_formats()])}
    files = {
        # Excel needs the byte order mark to read a CSV file as UTF-8.
        f"tables/{table.name}.{suffix}": _encoded(_renderer(form, latex)(table), form == "csv")
        for form, suffix in SUFFIXES.items()
        if form in wanted
        for table in contents.table_files
    }
    names = {table.name for table in contents.table_files}
    tables = [table for table in contents.tables if table.name in names] or contents.table_files
    files["tables/all.tex"] = _encoded(latex.document(tables))
    if references := bibliography.bibtex(contents.studies[0]):
        files["tables/references.bib"] = _encoded(references)
    if "docx" in wanted:
        from mlexp.report.formats.word import as_word

        files["tables/all.docx"] = as_word(tables)
    if "xlsx" in wanted and tables:
        from mlexp.report.formats.excel import as_excel

        files["tables/all.xlsx"] = as_excel(tables)
    sections, left_out = contents.figures
    plots: list[Plot] = [plot for some in sections.values() for plot in some]
    is_small = quick and all(len(study.methods) == 1 for study in contents.studies)
    if is_small and all(isinstance(plot.data, Sketch) for plot in plots):
        drawn = {plot.name: Drawing({"svg": as_svg(plot.data)}) for plot in plots}
    else:
        drawn = drawings(plots, ledger, jobs)
    for plot in plots:
        drawing = drawn[plot.name]
        files |= {
            f"figures/{plot.name}.{suffix}": content for suffix, content in drawing.files.items()
        }
        if "pdf" in drawing.files:
            text = latex.figure(
                plot.name, plot.caption, plot.notes, drawing.inches, drawing.is_wide
            )
            files[f"figures/{plot.name}.tex"] = _encoded(text)
    for sentence in left_out:
        note(sentence)
    files["report.html"] = _encoded(page(contents, drawn))
    # A figure that lacked a font is drawn again next time, when that may be installed.
    ledger.replace(files, {p.name: p.recipe for p in plots if not drawn[p.name].lacking})


def _renderer(form: str, latex: Latex) -> Callable[[Table], str]:
    renderers = {"text": as_text, "markdown": as_markdown, "csv": as_csv, "html": as_html}
    return renderers.get(form, latex.table)


def _encoded(text: str, with_mark: bool = False) -> bytes:
    return text.encode("utf-8-sig" if with_mark else "utf-8", "backslashreplace")
