"""What is fitted again, and what is not."""

import errno
import json
import shutil
import signal
from dataclasses import replace
from pathlib import Path

import pytest

import mlexp
from mlexp.methods.parameters import Whole, param
from mlexp.metrics import METRICS, registry
from mlexp.results import read_results
from tests.fixtures.lab import assert_same_numbers, is_running, planted, snapshot, wait_until

SAMPLE = Path(__file__).parents[1] / "released" / "format-1"


def study(lab, **changes):
    methods = {"Mine": [lab.rank(n_features=2), "mlknn"], "kNN": {"use": "mlknn", "k": [3, 5]}}
    return methods | changes


def test_a_second_run_fits_nothing_and_warms_nothing_up(lab, monkeypatch):
    first = lab.run(study(lab))
    assert (lab.stored, lab.fitted) == (0, 9)
    monkeypatch.delattr("mlexp.runner.dispatch.warm_up")
    second = lab.run(study(lab))
    assert (lab.stored, lab.fitted, len(lab.calls())) == (9, 0, 3)
    assert first.summary.equals(second.summary)


def test_headings_names_paths_metrics_conventions_and_picks_fit_nothing(lab):
    lab.run(study(lab))
    (lab.folder / "mine.py").rename(lab.folder / "moved.py")
    moved = [lab.rank(n_features=2) | {"use": "./moved.py:rank"}, {"use": "ML-kNN", "k": 10}]
    methods = {"B": {"use": "mlknn", "k": [5, 3]}, "A": moved}
    keys = {"metrics": ["macro_f1", "coverage"], "convention": "sklearn", "pick": "best-on-test"}
    keys["datasets"] = [lab.write("renamed", lab.X, lab.Y)]
    results = lab.run(methods, **keys)
    assert lab.fitted == 0
    assert_same_numbers(results, lab.run(methods, out="fresh", **keys))


def edit_the_file(lab):
    with (lab.folder / "mine.py").open("a") as file:
        file.write("\nEDITED = True\n")
    return {}


def change_one_value(lab):
    lab.X[5, 5] += 1
    return {"datasets": [lab.write("toy", lab.X, lab.Y)]}


def add_a_dataset(lab):
    return {"datasets": [lab.data, lab.write("other", *planted(seed=1))]}


CHANGES = {
    "a method": (lambda lab: {"methods": study(lab, NB="mlnb")}, 3, 0, ""),
    "a value": (
        lambda lab: {"methods": study(lab, kNN={"use": "mlknn", "k": [3, 4, 5]})},
        3,
        0,
        "",
    ),
    "a dataset": (add_a_dataset, 9, 0, ""),
    "inner folds": (lambda lab: {"pick": "inner-cv"}, 18, 0, ""),
    "the seed": (lambda lab: {"seed": 1}, 0, 9, "the seed changed"),
    "the folds": (lambda lab: {"protocol": {"cv": 4}}, 3, 9, "the split changed"),
    "the data": (change_one_value, 0, 9, "the data changed"),
    "the file": (edit_the_file, 0, 3, "the code of ./mine.py:rank changed"),
    "a parameter": (
        lambda lab: {"methods": study(lab, Mine=[lab.rank(n_features=3), "mlknn"])},
        0,
        3,
        "n_features of ./mine.py:rank changed",
    ),
    "predictions": (lambda lab: {"predictions": True}, 0, 0, ""),
    "a metric": (lambda lab: {"metrics": ["micro_auc"]}, 0, 0, "9 of the stored will be measured"),
}


@pytest.mark.parametrize(("change", "new", "old", "why"), CHANGES.values(), ids=CHANGES)
def test_a_change_refits_what_it_touches_as_the_dry_run_says(lab, change, new, old, why):
    lab.run(study(lab))
    kept = set(lab.stored_files())
    keys = {"methods": study(lab)} | change(lab)
    before = snapshot(lab.out)
    said = lab.command(
        keys["methods"], "--dry-run", **{k: keys[k] for k in keys.keys() - {"methods"}}
    )
    assert f"{new} new, {old} out of date." in said.stdout
    assert why in said.stdout
    assert snapshot(lab.out) == before
    resumed = lab.run(**keys)
    assert lab.fitted == new + old
    assert kept <= set(lab.stored_files())
    assert_same_numbers(resumed, lab.run(out="fresh", **keys))


def test_a_new_version_of_a_method_refits_it_alone(lab, monkeypatch):
    lab.run({"NB": "mlnb", "kNN": "mlknn"})
    monkeypatch.setattr("mlexp.MLNB.version", 1000)
    lab.run({"NB": "mlnb", "kNN": "mlknn"})
    assert lab.fitted == 3


def test_a_new_version_of_a_metric_is_measured_without_a_fit(lab, monkeypatch):
    lab.run({"kNN": "mlknn"})
    monkeypatch.setitem(METRICS, "coverage", replace(METRICS["coverage"], version=2))
    monkeypatch.setitem(registry._FORMULAS, "coverage", lambda case, convention: 7.0)
    assert lab.run({"kNN": "mlknn"}).summary.coverage[0] == 7
    assert lab.fitted == 0


def test_a_parameter_added_to_a_method_voids_no_trial(lab, monkeypatch):
    lab.run({"kNN": "mlknn"})

    class Extended(mlexp.MLkNN):
        extra: int = param(1, Whole(), "new", omit_default=True)

    monkeypatch.setattr("mlexp.methods.registry.find", lambda name: Extended)
    lab.run({"kNN": {"use": "mlknn", "extra": [1, 2]}})
    assert (lab.stored, lab.fitted) == (3, 3)


def test_a_dry_run_writes_nothing_even_for_a_dataset_that_it_must_fetch(lab, monkeypatch):
    monkeypatch.delenv("MLEXP_DATA")
    lab.config(study(lab), datasets=["yeast"])
    before = snapshot(lab.folder)
    said = lab.command(study(lab), "--dry-run", datasets=["yeast"])
    assert (said.exit_code, snapshot(lab.folder)) == (0, before)
    assert "0 stored, 9 new, 0 out of date" in said.stdout


DAMAGE = {
    "cut": lambda content: content[: len(content) // 2],
    "emptied": lambda content: b"",
    "one digit": lambda content: content.replace(b"[0.", b"[1.", 1)[:-1] + b" ",
}


@pytest.mark.parametrize("kind", ["trials", "scores"])
@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_file_is_kept_aside_and_only_its_trials_are_refitted(lab, kind, damage):
    first = lab.run({"kNN": "mlknn"}, predictions=True)
    predictions = snapshot(lab.out / "predictions")
    path = lab.stored_files(kind)[0]
    path.write_bytes(damage(path.read_bytes()))
    with pytest.warns(mlexp.MlexpWarning, match="is damaged"):
        second = lab.run({"kNN": "mlknn"}, predictions=True)
    assert (lab.stored, lab.fitted) == (2, 1)
    assert path.with_suffix(".damaged").exists()
    assert snapshot(lab.out / "predictions") == predictions
    assert_same_numbers(first, second)


def test_damaged_tables_are_written_again_without_a_fit(lab):
    first = lab.run(study(lab))
    for name in ("manifest.json", "summary.csv", ".store/format"):
        (lab.out / name).write_bytes(b"\xff\0")
    assert_same_numbers(first, lab.run(study(lab)))
    assert lab.fitted == 0


def test_a_full_disk_stops_the_run_cleanly_and_loses_no_stored_trial(lab, monkeypatch):
    write = Path.write_bytes

    def fill_up(path, content):
        if len(lab.stored_files()) < 2:
            return write(path, content)
        write(path, content[:10])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_up)
        said = lab.command({"Prior": lab.prior()})
    assert said.exit_code == 1
    assert "No space left on device" in said.stderr
    assert not list(lab.out.rglob("*.draft"))
    assert not any(is_running(call["pid"]) for call in lab.calls())
    resumed = lab.run({"Prior": lab.prior()})
    assert (lab.stored, lab.fitted) == (2, 1)
    assert_same_numbers(resumed, lab.run({"Prior": lab.prior()}, out="fresh"))


def test_tables_that_cannot_all_be_written_leave_the_old_ones_whole(lab, monkeypatch):
    lab.run({"A": "mlknn"})
    before = snapshot(lab.out)
    config = lab.config({"B": "mlknn"})

    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", refuse)
    with pytest.raises(mlexp.MlexpError, match="No space left"):
        mlexp.run(config, out=lab.out)
    assert snapshot(lab.out) == before


@pytest.mark.parametrize(("sign", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_leaves_no_process_and_is_continued(lab, sign, status):
    methods = {"Prior": lab.prior("hang", after=2, tag=[1, 2, 3])}
    driver = lab.start("-m", "mlexp", "run", lab.config(methods), "--out", lab.out, "-j", "2")
    wait_until(lambda: len(lab.stuck()) == 2 and len(lab.stored_files()) == len(lab.calls()) - 2)
    n_done = len(lab.stored_files())
    driver.send_signal(sign)
    _, errors = driver.communicate(timeout=30)
    assert driver.returncode == status
    assert "Traceback" not in errors
    wait_until(
        lambda: not any(is_running(c[who]) for c in lab.stuck() for who in ("pid", "helper"))
    )
    lab.switch.unlink()
    resumed = lab.run(methods)
    assert (lab.stored, lab.fitted) == (n_done, 9 - n_done)
    assert_same_numbers(resumed, lab.run(methods, out="fresh"))


def test_two_runs_on_one_folder_keep_each_others_work(lab):
    slow = {"Slow": lab.prior("wait", after=1), "kNN": "mlknn"}
    config = shutil.copy(lab.config(slow), "slow.yaml")
    other = lab.start("-m", "mlexp", "run", config, "--out", lab.out, "-j", "1")
    wait_until(lab.stuck)
    quick = {"kNN": "mlknn", "NB": "mlnb"}
    assert list(lab.run(quick).summary.method) == ["kNN", "NB"]
    lab.switch.unlink()
    printed, errors = other.communicate(timeout=90)
    assert other.returncode == 0, errors
    assert "Slow" in printed
    assert (lab.out / "report.html").is_file()
    assert list(read_results(lab.out).summary.method) == ["Slow", "kNN"]
    both = lab.run(slow | quick)
    assert lab.fitted == 0
    assert_same_numbers(both, lab.run(slow | quick, out="fresh"))


def test_a_stored_folder_of_format_1_is_read_and_resumed(lab, capfd):
    sample = shutil.copytree(SAMPLE, lab.folder / "sample")
    stored = read_results(sample / "out")
    assert stored.summary.hamming_loss[0] == 0.25
    rerun = mlexp.run(sample / "study.yaml", out=sample / "out")
    assert "2 stored, 0 fitted" in capfd.readouterr().err
    assert_same_numbers(stored, rerun)
    added = mlexp.run(sample / "study.yaml", out=sample / "out", overrides=["metrics=micro_auc"])
    assert "2 stored, 0 fitted. Measured 2" in capfd.readouterr().err
    assert_same_numbers(added, mlexp.run(sample / "study.yaml", overrides=["metrics=micro_auc"]))


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
@pytest.mark.parametrize("marker", ["manifest.json", ".store/format"])
def test_a_newer_format_is_refused_and_left_alone(lab, marker, flags):
    shutil.copytree(SAMPLE / "out", lab.out)
    (lab.out / marker).write_text(json.dumps({"format": 99} if marker.endswith("json") else 99))
    before = snapshot(lab.out)
    said = lab.command({"kNN": "mlknn"}, *flags)
    assert said.exit_code == 2
    assert "newer mlexp" in said.stderr
    assert snapshot(lab.out) == before
