"""Standard streams that are closed or full, and names that are not UTF-8."""

import io
import os
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import mlexp
from mlexp import terminal
from mlexp.cli import COMMANDS, main
from mlexp.errors import ConfigError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full and /dev/shm")

BAD = os.fsdecode(b"caf\xe9")
PARALLEL = """
import os
import numpy as np
from joblib import Parallel, delayed

def spread(column):
    return column.std()

def rank(X, Y, log):
    print(os.getpid(), file=open(log, "w"))
    return np.argsort(Parallel(n_jobs=2)(delayed(spread)(column) for column in X.T))
"""


def test_a_run_with_n_jobs_needs_no_standard_stream_and_leaves_no_shared_memory(lab):
    Path("mine.py").write_text(PARALLEL)
    config = lab.config({"M": [lab.rank(n_features=2), "mlnb"]}, protocol={"ratios": [0.7]})
    program = (
        "import os, mlexp.api as api; api.write_report = lambda *_: None; "
        f"os.closerange(0, 2); results = api.run({str(config)!r}, out='out'); "
        "os._exit(len(results.manifest['failures']))"
    )
    _, errors = (process := lab.start("-c", program)).communicate()
    assert process.returncode == 0, errors
    assert "leaked" not in errors
    assert not list(Path("/dev/shm").glob(f"*[-_]{lab.log.read_text().strip()}[-_]*"))


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("--version >/dev/full", 1, "Cannot write to standard output: No space left on device.\n"),
        (
            "fetch --help >/dev/full",
            1,
            "Cannot write to standard output: No space left on device.\n",
        ),
        ("--version <&- >&- 2>&-", 0, ""),
        ("nothing 2>/dev/full", 2, ""),
    ],
)
def test_a_closed_or_full_stream_gives_no_traceback(line, status, said):
    command = ["sh", "-c", f'"$0" -m mlexp {line}', sys.executable]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (status, said)


def test_text_that_cannot_be_written_is_named(monkeypatch):
    name = COMMANDS[0]
    failing = click.Command(name, callback=lambda: f"<title>{BAD}</title>".encode())
    monkeypatch.setattr(f"mlexp.cli.{name}.{name}", failing)
    result = CliRunner().invoke(main, [name])
    assert result.exit_code == 2
    assert r"'caf\udce9' is not valid UTF-8" in result.stderr


def test_a_config_may_escape_a_character_but_not_half_of_one(load, refusal):
    assert load(r'methods: {"\ud83d\ude00": mlnb}').methods[0].heading == "\U0001f600"
    assert "study.yaml:1: 'caf\\udce9' holds" in refusal(r'methods: {"caf\udce9": mlnb}')
    with pytest.raises(ConfigError, match="not valid UTF-8"):
        mlexp.run({"datasets": [f"{BAD}.csv"], "methods": ["mlnb"]})


def test_a_progress_bar_starts_no_thread_so_that_workers_can_be_forks(monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("threading.Thread.start", lambda thread: pytest.fail("a thread started"))
    with terminal.progress("Fitting", 7) as advance:
        advance(3)
        assert "3/7" in screen.getvalue()
