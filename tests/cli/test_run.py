"""`mlexp run` and `mlexp.run` as their users meet them."""

import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

import mlexp
from mlexp.core.dataset import Split
from mlexp.core.trial import Job, Trial
from mlexp.executors.job_queue import JobQueue
from mlexp.io.filenames import slug
from mlexp.results import read_results
from mlexp.results.folder import NEEDED_COLUMNS, CsvTable, write_results

NAMES = ["NA", "1e3", "null", "50%_a&b", "=1+1", "../x", "/x", 'a,"b"', "艺术", "na"]
NEVER = [{"method": "kNN", "dataset": "toy", "metric": "coverage", "equals": 9, "within": 0.1}]


def test_tables_go_to_standard_output_and_all_else_to_standard_error(lab, capfd):
    said = lab.command({"Mine": [lab.rank(n_features=2), "mlknn"]}, "--set", "protocol.cv=2")
    assert said.exit_code == 0
    assert "Hamming loss" in said.stdout
    assert "2 trials: 0 stored, 2 fitted." in said.stderr
    assert "\x1b" not in said.output
    printed = capfd.readouterr()
    assert "chatter" in printed.err + said.stderr
    assert "chatter" not in printed.out + said.stdout


@pytest.mark.parametrize(
    ("fault", "flags", "status"),
    [("", [], 0), ("", ["--check"], 3), ("raise", ["--check"], 1), ("", ["-j", "0"], 2)],
)
def test_the_exit_status_says_what_went_wrong(lab, fault, flags, status):
    said = lab.command({"kNN": "mlknn", "Prior": lab.prior(fault)}, *flags, claims=NEVER)
    assert said.exit_code == status
    assert "Traceback" not in said.output


def test_a_folder_with_someone_elses_files_is_not_overwritten(lab):
    lab.out.mkdir()
    (lab.out / "summary.csv").write_text("mine")
    said = lab.command({"kNN": "mlknn"})
    assert (said.exit_code, (lab.out / "summary.csv").read_text()) == (2, "mine")
    with pytest.raises(mlexp.MlexpError, match="is a file"):
        lab.run({"kNN": "mlknn"}, out=lab.out / "summary.csv" / "below")


def test_names_stay_text_and_choose_no_path(lab):
    datasets = [lab.data | {"name": name} for name in NAMES[:2] + NAMES[5:6]]
    methods = dict.fromkeys(NAMES, "mlknn") | {"../../bad": lab.prior("raise")}
    results = lab.run(methods, datasets=datasets, predictions=True)
    assert list(results.summary.method) == [*NAMES, "../../bad"] * 3
    assert list(results.folds.dataset.unique()) == ["NA", "1e3", "../x"]
    paths = [entry["scores"] for entry in results.manifest["predictions"]]
    assert len({path.lower() for path in paths}) == 3 * len(methods)
    for path in [*paths, *(failure["log"] for failure in results.manifest["failures"])]:
        assert (lab.out / path).is_file()
        assert re.fullmatch(r"(logs|predictions/[\w-]+/[\w-]+)/[\w.-]+", path)


@pytest.mark.parametrize(("name", "folder"), [("My study", "My study"), ("../up", slug("../up"))])
def test_a_mapping_runs_into_the_folder_of_its_name(lab, name, folder):
    config = {
        "name": name,
        "datasets": [lab.data],
        "protocol": {"cv": 2},
        "methods": {"A": "mlknn"},
    }
    assert mlexp.run(config).folder.resolve() == lab.folder / "results" / folder


def test_any_name_and_every_digit_are_read_back(tmp_path):
    names, number = [*NAMES, "a\rb", " c\n", "#"], 0.1 + 0.2
    tables = {f"{name}.csv": CsvTable(columns, []) for name, columns in NEEDED_COLUMNS.items()}
    tables["picks.csv"] = CsvTable(NEEDED_COLUMNS["picks"], [[*[n] * 4, number] for n in names])
    write_results(tmp_path, tables, {"format": 1, "config": {}, "datasets": {}, "methods": {}})
    picks = read_results(tmp_path).picks
    assert (list(picks.method), set(picks.inner_score)) == (names, {number})
    assert b"\r\n" not in (tmp_path / "picks.csv").read_bytes()


@given(st.text(), st.text())
def test_slugs_are_safe_and_distinct(first, second):
    assert re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", slug(first))
    for other in {second, first.swapcase(), slug(first), first + "."} - {first}:
        assert slug(other) != slug(first)


def test_a_warning_of_bare_decisions_is_repeated_when_nothing_is_fitted(lab):
    for fitted in (3, 0):
        with pytest.warns(mlexp.MlexpWarning, match="Hard on toy: .*0/1 decisions"):
            results = lab.run({"Hard": "./mine.py:Decider"})
        assert lab.fitted == fitted
        assert sum("0/1 decisions" in text for text in results.manifest["notes"]) == 1


def test_probabilities_that_are_all_0_or_1_count_as_decisions(lab):
    with pytest.warns(mlexp.MlexpWarning, match="0/1 decisions"):
        lab.run({"Tree": "sklearn.tree:DecisionTreeClassifier"})


def test_every_fit_has_one_thread(lab):
    with threadpool_limits(2):
        lab.run({"Mine": [lab.rank(n_features=2), "mlknn"]}, jobs=2)
    assert {call["threads"] for call in lab.calls()} == {1}


def test_a_script_with_threads_and_no_main_guard_runs_once(lab):
    methods = {"Mine": [lab.rank(n_features=2), "mlknn"]}
    expected = lab.run(methods).summary.coverage[0]
    (lab.folder / "script.py").write_text(
        "import threading, mlexp, mlexp.api\n"
        "mlexp.api.write_report = lambda *_: None\n"
        "threading.Thread(target=threading.Event().wait, daemon=True).start()\n"
        "print('started', mlexp.run('study.yaml', jobs=2).summary.coverage[0])\n"
    )
    printed, errors = lab.start("script.py").communicate(timeout=120)
    assert printed == f"started {expected}\n", errors
    assert {call["threads"] for call in lab.calls()} == {1}


def test_reading_results_loads_nothing_that_fits():
    program = "import sys, mlexp.results; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numba", "sklearn", "mlexp.engine.plan", "mlexp.engine.evaluate"} & set(loaded)


@pytest.mark.parametrize(
    ("name", "damage", "words"),
    [
        ("manifest.json", lambda text: text[:50], "manifest.json cannot be read"),
        ("manifest.json", lambda text: "[]", "no format version"),
        ("manifest.json", lambda text: text.replace('"format": 2', '"format": 99'), "newer mlexp"),
        ("summary.csv", lambda text: text[:-20], "cut short"),
        ("summary.csv", lambda text: "", "summary.csv cannot be read"),
        ("folds.csv", lambda text: text.replace("split", "fold"), "no column 'split'"),
        ("folds.csv", lambda text: text.replace(",0.", ",zero."), "folds.csv cannot be read"),
    ],
)
def test_a_damaged_table_is_refused_by_name(lab, name, damage, words):
    lab.run({"kNN": "mlknn"})
    (lab.out / name).write_text(damage((lab.out / name).read_text()))
    with pytest.raises(mlexp.MlexpError, match=words):
        read_results(lab.out)


def test_after_one_job_of_each_kind_the_longest_go_first(lab):
    split, trial = Split("s", np.arange(5), np.arange(5, 9)), Trial("key", (), "", "")
    seconds = {"quick": 1, "slow": 9, "middling": 3}
    jobs = [Job("toy", split, 0, (trial,), kind) for _ in range(3) for kind in seconds]
    queue, order = JobQueue(jobs, {"toy": mlexp.load("toy.csv", -3)}), []
    while queue:
        job = queue.take()
        order.append(job.group)
        queue.finished(job, seconds[job.group])
    assert order == [*seconds, "slow", "slow", "middling", "middling", "quick", "quick"]
