"""Downloads, against a server of the test's own on 127.0.0.1."""

import hashlib
import lzma
import os
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import urllib3
from click.testing import CliRunner
from numpy.testing import assert_array_equal

import mlexp
from mlexp.cli import main
from mlexp.datasets.public import catalogue, download
from mlexp.datasets.public.catalogue import CatalogueEntry, Source
from mlexp.datasets.public.fetch import BUNDLED, data_folder, fetch
from mlexp.errors import DataError, RunError

BODY = b"ponds " * 1000


class Handler(BaseHTTPRequestHandler):
    """Answers each request as the next item of the server's script says."""

    def do_GET(self):
        self.server.asked.append(self.path)
        act = self.server.script.pop(0)
        if isinstance(act, int):
            return self.send_error(act)
        if isinstance(act, dict):
            self.send_response_only(429)
            for header in act.items():
                self.send_header(*header)
            return self.end_headers()
        if act.startswith("http"):
            self.send_response(302)
            self.send_header("Location", act)
            return self.end_headers()
        body = {"wrong": BODY.upper(), "long": BODY * 2}.get(act, BODY)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if act in ("cut", "stall") else body)
        if act == "stall":
            self.rfile.read(1)  # Until the client gives up.
        return None

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    for variable in list(os.environ):
        if variable.lower().endswith("_proxy") or variable == "MLEXP_MIRROR":
            monkeypatch.delenv(variable)
    monkeypatch.setattr(download, "RETRY", download.RETRY.new(backoff_factor=0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def dead_url():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def entry(*urls):
    sources = [Source(url, len(BODY), hashlib.sha256(BODY).hexdigest()) for url in urls]
    return CatalogueEntry("ponds", "", None, {"p.arff": sources})


def files_left():
    return [path.name for path in data_folder().rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("script", "asked"),
    [
        (["ok"], "a"),
        ([503, "cut", "ok"], "aaa"),
        ([404, "ok"], "ab"),
        (["wrong", "ok"], "ab"),
        ([503, 503, 503, "ok"], "aaab"),
    ],
)
def test_passing_faults_are_retried_and_lasting_ones_move_on(script, asked, server):
    server.script = list(script)
    (path,) = fetch(entry(f"{server.url}/a", f"{server.url}/b"))
    assert path.read_bytes() == BODY
    assert server.asked == [f"/{source}" for source in asked]
    assert files_left() == ["p.arff"]


@pytest.mark.parametrize(
    ("act", "cause"),
    [(404, "404"), (503, "503"), ("cut", "cut short"), ("wrong", "SHA-256"), ("long", "larger")],
)
def test_a_failed_download_says_why_and_leaves_nothing(act, cause, server):
    server.script = [act] * 3
    with pytest.raises(RunError, match=cause):
        fetch(entry(server.url))
    assert files_left() == []


def test_a_stall_ends_in_an_error(server, monkeypatch):
    monkeypatch.setattr(download, "STALL_SECONDS", 0.2)
    server.script = ["stall"] * 3
    with pytest.raises(RunError, match="timed out"):
        fetch(entry(server.url))
    assert files_left() == []


def test_an_interrupt_leaves_nothing(server, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    server.script = ["ok"]
    monkeypatch.setattr(urllib3.HTTPResponse, "read1", interrupt)
    with pytest.raises(KeyboardInterrupt):
        fetch(entry(server.url))
    assert files_left() == []


def test_offline_it_says_where_to_put_the_files_without_retrying(server, dead_url, monkeypatch):
    monkeypatch.setattr(urllib3.Retry, "sleep", lambda *_: pytest.fail("tried again"))
    with pytest.raises(RunError, match="offline") as raised:
        fetch(entry(dead_url))
    assert f"Put p.arff in {data_folder() / 'ponds'}" in str(raised.value)


@pytest.mark.parametrize(("asked", "seconds"), [("45", 45), ("3600", 120)])
def test_the_pause_that_a_server_asks_for_is_kept_up_to_a_limit(
    asked, seconds, server, monkeypatch
):
    pauses, server.script = [], [{"Retry-After": asked}, "ok"]
    monkeypatch.setattr("time.sleep", pauses.append)
    fetch(entry(server.url))
    assert pauses == [seconds]


@pytest.mark.parametrize("variable", ["http_proxy", "ALL_PROXY"])
def test_a_socks_proxy_is_never_passed_over(variable, server, dead_url, monkeypatch):
    monkeypatch.setenv(variable, dead_url.replace("http", "socks5h"))
    with pytest.raises(RunError, match="SOCKS"):
        fetch(entry(server.url))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server.script = ["ok"]
    assert fetch(entry(server.url))[0].read_bytes() == BODY


def test_a_proxy_is_used(server, dead_url, monkeypatch):
    server.script = ["ok"]
    monkeypatch.setenv("http_proxy", server.url)
    fetch(entry(f"{dead_url}/a"))
    assert server.asked == [f"{dead_url}/a"]


def test_with_a_mirror_no_source_is_asked(server):
    server.script = [404]
    with pytest.raises(RunError):
        fetch(entry(f"{server.url}/source"), f"{server.url}/my mirror/")
    assert server.asked == ["/my%20mirror/ponds/p.arff"]


def test_a_mirror_may_redirect_only_to_itself(server):
    server.script = [f"http://localhost:{server.server_port}/b", f"{server.url}/c", "ok"]
    with pytest.raises(RunError, match="another host"):
        fetch(entry(server.url), server.url)
    fetch(entry(server.url), server.url)
    assert server.asked == ["/ponds/p.arff", "/ponds/p.arff", "/c"]


def test_a_present_file_needs_no_network_and_a_changed_one_is_never_lost(server):
    server.script = ["ok", "ok"]
    (path,) = fetch(entry(server.url))
    fetch(entry(server.url))
    assert len(server.asked) == 1
    path.write_bytes(b"my edits")
    with pytest.raises(DataError, match="mlexp fetch ponds"):
        fetch(entry(server.url))
    fetch(entry(server.url), replace=True)
    assert (path.read_bytes(), path.with_name("p.arff.old").read_bytes()) == (BODY, b"my edits")


def test_absent_files_can_be_fetched_into_another_folder(server, tmp_path):
    server.script = ["ok", "ok"]
    (path,) = fetch(entry(server.url), into=tmp_path / "other")
    assert (path, files_left()) == (tmp_path / "other/ponds/p.arff", [])
    assert fetch(entry(server.url)) == fetch(entry(server.url), into=tmp_path / "unused")


def test_yeast_needs_no_mirror_and_a_failure_does_not_stop_the_rest(tmp_path):
    result = CliRunner().invoke(main, ["fetch", "birds", "YEAST", "--mirror", str(tmp_path)])
    assert result.exit_code == 1
    assert "Elisseeff and Weston 2001" in result.stdout
    assert "Could not fetch birds" in result.stderr
    assert sorted(files_left()) == ["yeast-test.arff", "yeast-train.arff", "yeast.xml"]


def test_the_bundled_hashes_are_those_of_the_bundled_files():
    listed = [line.split() for line in (BUNDLED / "SHA256SUMS").read_text().splitlines()]
    assert [name for _, name in listed] == list(catalogue.require("yeast").files)
    for digest, name in listed:
        content = lzma.decompress((BUNDLED / f"{name}.xz").read_bytes())
        assert hashlib.sha256(content).hexdigest() == digest


def test_mulans_yeast_is_accepted_and_equals_ours(mirror, public):
    ours = public("yeast")
    shutil.rmtree(data_folder(), ignore_errors=True)
    (data_folder() / "yeast").mkdir(parents=True)
    for file in (mirror / "yeast").iterdir():
        shutil.copyfile(file, data_folder() / "yeast" / file.name)
    theirs = mlexp.load("Yeast")
    assert (ours.digest, ours.label_names) == (theirs.digest, theirs.label_names)
    assert_array_equal(ours.split.test, theirs.split.test)


def test_the_list_credits_every_dataset():
    lines = CliRunner().invoke(main, ["fetch", "--list"]).stdout.splitlines()[2:]
    assert len(lines) == 46
    assert "Briggs et al. 2013" in lines[2]
    assert all(catalogue.require(name).credit for name in catalogue.names())


@pytest.mark.parametrize("arguments", [[], ["yest"]])
def test_a_wrong_name_or_none_is_a_usage_error(arguments):
    result = CliRunner().invoke(main, ["fetch", *arguments])
    assert result.exit_code == 2
    assert "yeast" in result.stderr
