"""The manual's configs, commands and code work as they stand, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from click.testing import CliRunner

from mlexp.cli import main
from mlexp.config import load_config
from mlexp.datasets.public import catalogue
from mlexp.metrics import METRICS
from mlexp.report.plots import canvas
from tests.fixtures.lab import allow_forks

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
CONFIGS = sorted(ROOT.glob("configs/*.yaml"))
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
BLANK = canvas.Drawing({"pdf": b"%PDF", "png": b"PNG"})
SAVE_AS = re.compile(r"Save (?:this|it) as `([\w.]+)`[^\n]*\n\n\Z")


def command(line):
    done = CliRunner().invoke(main, shlex.split(line)[1:], catch_exceptions=False)
    assert done.exit_code == 0, f"{line}\n{done.stderr}"
    return done.stdout


@pytest.fixture
def reader(tmp_path, monkeypatch):
    """An empty folder. Drawing would take longer than all else, and has its own tests."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv("MLEXP_DATA")
    monkeypatch.setattr(canvas, "render", lambda plot: BLANK)
    monkeypatch.setattr("mlexp.report.output.drawing.PLOTS_PER_NEW_PROCESS", 10**6)
    allow_forks(monkeypatch)
    # One example registers a metric, which later tests would take for a built-in one.
    with patch.dict(METRICS):
        yield


def with_more_rows(sample):
    """The manual shows two rows of a user's file. A study needs more."""
    rng, rows = np.random.default_rng(0), sample.splitlines()[1:]
    cells = np.array([row.split(",") for row in rows])
    drawn = np.take_along_axis(cells, rng.integers(len(rows), size=(60, cells.shape[1])), axis=0)
    return sample + "".join(",".join(row) + "\n" for row in drawn)


def follow(kind, text, saved_as):
    if saved_as:
        Path(saved_as).write_text(with_more_rows(text) if kind == "text" else text, "utf-8")
    elif kind == "yaml":
        Path("block.yaml").write_text(text, "utf-8")
        assert "↓" in command("mlexp run block.yaml")
    elif kind == "python":
        exec(text, {"__name__": "__main__"})
    elif kind == "sh":
        for line in re.findall(r"^mlexp .*", text, re.MULTILINE):
            command(line)
    elif kind == "console" and "--scheduler" not in text:  # test_dask.py starts a real one
        for line, shown in re.findall(r"^\$ (.*)\n([^$]*)", text, re.MULTILINE):
            printed = " ".join(command(line).split())
            for part in shown.split("…"):
                assert " ".join(part.split()) in printed


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_a_reader_can_follow_the_page(page, reader, request):
    text = page.read_text("utf-8")
    typed = " ".join(
        body for kind, body in BLOCK.findall(text) if kind in ("yaml", "sh", "console")
    )
    if set(re.findall(r"\w+", typed)) & {*catalogue.names(), "benchmark"} - {"yeast"}:
        request.getfixturevalue("mirror")
    if "import torch" in text:
        pytest.importorskip("torch")
    if page.name == "reports.md":
        shutil.copy(ROOT / "configs" / "quickstart.yaml", ".")
        command("mlexp run quickstart.yaml --set protocol.cv=2")
    for block in BLOCK.finditer(text):
        saved_as = SAVE_AS.search(text[: block.start()])
        follow(block[1], block[2], saved_as and saved_as[1])
    if page.name == "first-study.md":
        assert "\\toprule" in Path("results/study/tables/metric-coverage.tex").read_text("utf-8")
        assert Path("results/study/figures/cd-coverage.pdf").stat().st_size


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.stem)
def test_a_shipped_config_is_sound_and_says_what_it_is(config):
    assert load_config(config).name == config.stem
    assert config.read_text("utf-8").startswith("# ")


def test_the_shipped_config_reproduces_the_published_arts_figures(mirror, reader):
    config = ROOT / "configs" / "arts-selectors.yaml"
    assert len(load_config(config).claims) == 15
    command(f"mlexp run '{config}' --check")
