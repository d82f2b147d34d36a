"""Turns the contents of a report into text to print, and into files."""

from collections.abc import Callable, Collection, Sequence
from importlib.util import find_spec
from pathlib import Path

from mlexp.errors import ConfigError, note
from mlexp.report.contents import Contents
from mlexp.report.formats.html import as_html, html_document
from mlexp.report.formats.latex import as_latex, latex_document
from mlexp.report.formats.text import as_csv, as_markdown, as_text, markdown_paragraph, wrapped
from mlexp.report.output import bibliography
from mlexp.report.output.html_report import page
from mlexp.report.output.written_files import Ledger
from mlexp.report.table import Table

RENDERERS: dict[str, tuple[str, Callable[[Table], str]]] = {
    "text": ("txt", as_text),
    "markdown": ("md", as_markdown),
    "csv": ("csv", as_csv),
    "latex": ("tex", as_latex),
    "html": ("html", as_html),
}
ALWAYS_WRITTEN = ("text", "markdown", "csv", "latex")
OFFICE_LIBRARIES = {"docx": "docx", "xlsx": "openpyxl"}


def printed(tables: Sequence[Table], form: str = "text", remarks: Sequence[str] = ()) -> str:
    parts = [RENDERERS[form][1](table) for table in tables]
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


def write(contents: Contents, folder: Path, formats: Collection[str] = ()) -> None:
    """Write the report, in the usual formats and in these. Those of last time are kept fresh."""
    ledger = Ledger(folder)
    earlier = {Path(name).suffix[1:] for name in ledger.names if name.startswith("tables/")}
    wanted = {*ALWAYS_WRITTEN, *formats, *earlier.intersection(["html", *office_formats()])}
    by_name = {t.name: t for t in (*contents.tables, *contents.by_metric, *contents.by_dataset)}
    files = {
        # Excel needs the byte order mark to read a CSV file as UTF-8.
        f"tables/{name}.{suffix}": render(table).encode("utf-8-sig" if form == "csv" else "utf-8")
        for form, (suffix, render) in RENDERERS.items()
        if form in wanted
        for name, table in by_name.items()
    }
    files["tables/all.tex"] = latex_document(contents.tables).encode()
    if references := bibliography.bibtex(contents.study):
        files["tables/references.bib"] = references.encode()
    if "docx" in wanted:
        from mlexp.report.formats.word import as_word

        files["tables/all.docx"] = as_word(contents.tables)
    if "xlsx" in wanted:
        from mlexp.report.formats.excel import as_excel

        files["tables/all.xlsx"] = as_excel(contents.tables)
    plots, left_out = contents.figures
    for plot in plots:
        files[f"figures/{plot.name}.pdf"], files[f"figures/{plot.name}.png"] = plot.pdf, plot.png
    for sentence in left_out:
        note(sentence)
    files["report.html"] = page(contents).encode()
    ledger.replace(files)
