"""The shipped figures are today's, and are compared only where that is sound."""

import io
import json
import shutil

import pandas as pd
import pytest
from click.testing import CliRunner
from ruamel.yaml import YAML

import mlexp
from benchmarks import leaderboard_page
from benchmarks.leaderboard import CONFIG, SIZES, digest_of, installed, reach
from mlexp.cli import main
from mlexp.config import load_config
from mlexp.core.spec import every_step
from mlexp.methods import registry
from mlexp.metrics import METRICS
from mlexp.report.inputs.benchmark import shipped

FIGURES, MANIFEST = shipped()
HEADINGS = list(YAML(typ="safe").load(CONFIG)["methods"])
STALE = "Run `make benchmark`."
NO_METHOD_OF_THEIR_OWN = {"discretize", "standardize", "tfidf", "threshold", "embed", "unit_rows"}
NOT_RANKED = {"chmcnn"}
"""It needs a hierarchy."""
REFITTED = ["prior", "random", "BR", "LP", "RAkEL", "FLBR", "CLR", "IBLR", "KELM", "LLSF", "MFSLM"]


@pytest.fixture(scope="module")
def experiment():
    return installed()


def test_no_method_has_changed_since_its_figures_were_made(experiment):
    for entry in experiment.methods:
        assert MANIFEST["methods"][entry.heading]["digest"] == digest_of(entry), STALE
    for key in ("protocol", "seed", "tune", "pick", "convention"):
        assert MANIFEST["config"][key] == experiment.resolved[key], STALE
    counts = {name: len(experiment.datasets[: SIZES[reach(name) - 1].stop]) for name in HEADINGS}
    assert FIGURES["method"].value_counts().to_dict() == counts


def test_it_has_todays_version_of_every_built_in_metric(experiment):
    columns = {name: facts["column"] for name, facts in MANIFEST["metrics"].items()}
    assert columns == {n: m.column("fair") for n, m in experiment.definitions.items()}, STALE
    assert METRICS.keys() <= columns.keys()


def test_it_has_every_built_in_method_and_tunes_each_over_as_many_settings(experiment):
    sweeps = [entry.settings["yeast"] for entry in experiment.methods]
    used = {spec.use for sweep in sweeps for spec in every_step(sweep[0].chain)}
    absent = {name for name, kind in registry.builtins().items() if kind.needs_extra}
    assert (
        registry.builtins().keys() - used
    ) | absent == absent | NO_METHOD_OF_THEIR_OWN | NOT_RANKED
    assert {(len(sweep), len(sweep[0].values)) for sweep in sweeps} == {(1, 0), (4, 1)}


@pytest.mark.parametrize("name", MANIFEST["datasets"])
def test_no_dataset_or_split_has_changed(public, name):
    dataset, facts = public(name), MANIFEST["datasets"][name]
    assert dataset.digest == facts["digest"]
    if dataset.split:
        assert dataset.split.digest == facts["splits"][0]["digest"]


def test_a_sample_gives_the_same_figures_when_refitted(mirror, lab):
    config = YAML(typ="safe").load(CONFIG)
    config |= {"datasets": ["chd49"], "methods": {m: config["methods"][m] for m in REFITTED}}
    again = mlexp.run(config, out=lab.out, jobs=1).summary.set_index("method")
    stored = FIGURES.query("dataset == 'chd49'").set_index("method").loc[REFITTED]
    metrics = config["metrics"]
    pd.testing.assert_frame_equal(again[metrics], stored[metrics], rtol=0, atol=1e-9)


def test_the_template_has_the_benchmarks_datasets_and_protocol():
    template = load_config(CONFIG.parent.parent / "configs" / "benchmark.yaml").resolved
    for key in ("datasets", "protocol", "seed", "tune", "pick", "convention"):
        assert template[key] == MANIFEST["config"][key]


def test_the_docs_show_the_shipped_figures():
    assert leaderboard_page.text() == leaderboard_page.PAGE.read_text("utf-8"), STALE


def compare(*words):
    return CliRunner().invoke(main, ["compare", "--benchmark", *map(str, words)])


def test_with_no_folder_it_prints_the_leaderboard_alone_best_first():
    figures = FIGURES.pivot(index="dataset", columns="method", values="micro_f1").round(12)
    wins = (figures.rank(axis=1) - 1).sum()
    games = figures.notna().mul(figures.count(axis=1) - 1, axis=0).sum()
    text = compare("--metric", "micro_f1", "--format", "csv").stdout
    table = pd.read_csv(io.StringIO(text), nrows=len(HEADINGS))
    names = table["Method"].str.rstrip("†").str.lstrip("'")
    assert table["Elo ↑"].is_monotonic_decreasing
    assert table["Wins %"].tolist() == pytest.approx((100 * wins / games)[names].tolist(), abs=0.5)
    assert len(text.splitlines()) < len(HEADINGS) + 10


def test_log_loss_ranks_only_the_methods_with_probabilities():
    rated = json.loads(compare("--metric", "log_loss", "--method", "BR,LSML,LP", "--json").stdout)
    assert rated["log_loss"]["elo"].keys() == {"BR", "LP"}


@pytest.fixture
def mine(lab):
    """Runs a method of the user's own on the given split of Yeast, and whatever else is asked."""

    def run(**keys):
        keys = {"datasets": ["yeast"], "protocol": "given", **keys}
        return lab.run({"Mine": {"use": "mlknn", "k": 7}, "BR": "br"}, **keys).folder

    return run


@pytest.mark.parametrize("convention", ["fair", "mulan"])
def test_a_run_is_ranked_among_all_the_methods_on_its_own_datasets_and_metrics(mine, convention):
    folder = mine(metrics=["average_precision", "coverage"], convention=convention)
    tests = json.loads(compare(folder, "--json").stdout)
    assert list(tests) == ["average_precision", "coverage"]
    # The run's BR has the shipped figures, so the two are one.
    assert tests["coverage"]["ranks"].keys() == {"Mine", *MANIFEST["methods"]}
    text = compare(folder).stdout
    assert f"of {len(MANIFEST['methods']) + 1}." in text.partition("Mine is number")[2]
    assert "emotions" not in text
    assert "Warning" not in text
    assert not compare(folder, "--format", "latex").stderr


def test_a_method_tuned_on_the_test_rows_is_said_to_be(lab):
    folder = lab.run(
        {"K": {"use": "mlknn", "k": [3, 9]}}, datasets="yeast", protocol="given"
    ).folder
    assert "optimistically biased: K." in " ".join(compare(folder).stdout.split())


def test_a_dataset_is_known_by_its_contents_and_left_out_if_they_differ(lab, mine):
    data = mlexp.load("yeast")
    for name, X in (("copy", data.X), ("emotions", data.X + 1)):
        for part in ("train", "test"):
            rows = getattr(data.split, part)
            lab.write(f"{name}-{part}", X[rows], data.Y[rows])
    pairs = [
        {"name": name, "train": f"{name}-train.csv", "test": f"{name}-test.csv", "labels": -14}
        for name in ("copy", "emotions")
    ]
    done = compare(mine(datasets=pairs), "--format", "csv")
    assert "emotions (its data differs)" in done.stderr
    assert "copy" in done.stdout
    assert "emotions" not in done.stdout


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"protocol": {"ratios": 0.5}}, "yeast (its split differs)"),
        ({"convention": "zhang", "metrics": "one_error"}, "no figures for one_error"),
    ],
)
def test_a_run_with_nothing_to_compare_is_refused_with_the_reason(mine, keys, words):
    done = compare(mine(**keys))
    assert done.exit_code == 2
    assert words in done.stderr


def test_quoted_figures_alone_cannot_be_checked(lab, mine):
    shutil.copy(mine() / "summary.csv", "quoted.csv")
    assert "needs a results folder" in compare("quoted.csv").stderr
