"""Columns' roles, and the columns that are set aside without one."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_array_equal

import mlexp
from mlexp.cli import main
from mlexp.config import load_config, prepare
from mlexp.core.experiment import Protocol
from mlexp.core.words import words_in
from mlexp.datasets import guess_roles
from mlexp.datasets.describe import concerns
from mlexp.errors import ConfigError, DataError, MlexpWarning
from mlexp.splits import make_splits

VISITS = """visit,patient,zip,age,note,weight,a,b,c
007,P1,10115,30,Dry cough; dry skin,5 kg,1,0,0
008,p1,900,31,,6 kg,1,1,0
009,P2,10115.0,50,skin rash,7 kg,0,1,1
010,P3,,60,cough,8 kg,1,0,0
"""
ROLES = {"id": "visit", "group": "patient", "nominal": "zip", "text": "note", "ignore": "weight"}
LABELS = ["frog", "newt", "toad"]


def ponds(rows=40, **columns):
    random = np.random.default_rng(0)
    frame = pd.DataFrame((random.random((rows, 3)) < 0.5) * 1, columns=LABELS)
    return frame.assign(depth=random.random(rows), **columns)


def loaded(frame, save, labels=LABELS, **roles):
    return mlexp.load(save("d.csv", frame.to_csv(index=False)), labels, **roles)


def given(dataset):
    return {s.name: s.test.tolist() for s in make_splits(dataset, Protocol("given"), 0)}


@pytest.mark.parametrize("as_frame", [False, True])
def test_each_role_takes_its_column(as_frame, save):
    path = save("d.csv", VISITS)
    dataset = mlexp.load(pd.read_csv(path, dtype={"visit": str}) if as_frame else path, -3, **ROLES)
    words = ["note:cough", "note:dry", "note:rash", "note:skin"]
    assert dataset.feature_names == ["zip", "age", *words]
    assert dataset.categories[0] == ("900", "10115")
    assert_array_equal(
        dataset.X.toarray(),
        [[1, 30, 1, 2, 0, 1], [0, 31, 0, 0, 0, 0], [1, 50, 0, 0, 1, 1], [np.nan, 60, 1, 0, 0, 0]],
    )
    assert dataset.words.tolist() == [False] * 2 + [True] * 4
    assert (dataset.origin.id, dataset.ids) == ("visit", ["007", "008", "009", "010"])
    assert dataset.groups.tolist() == [0, 0, 1, 2]


def test_a_config_and_the_flags_of_info_take_the_roles(save):
    path = save("d.csv", VISITS)
    flags = [word for role, name in ROLES.items() for word in (f"--{role}", name)]
    arguments = ["info", str(path), "--labels=-3", *flags, "--min-positives", "2", "--json"]
    printed = json.loads(CliRunner().invoke(main, arguments).stdout)
    assert [printed[key] for key in ("features", "words", "groups", "labels")] == [6, 4, 3, 2]
    entry = {"path": str(path), "labels": -3, **ROLES, "min_positives": 2}
    config = {"datasets": [entry], "methods": {"M": "mlknn"}, "protocol": {"cv": 3}}
    experiment, datasets = prepare(load_config(config))
    assert datasets["d"].digest == mlexp.load(path, -3, **ROLES, min_positives=2).digest
    assert load_config(experiment.resolved).datasets == experiment.datasets


def test_a_run_takes_a_frame_or_a_dataset_as_it_takes_their_file(save, tmp_path):
    frame = ponds(pond=np.arange(40) // 4)
    entry = {"labels": LABELS, "group": "pond"}
    path = save("file.csv", frame.to_csv(index=False))
    sources = [{"path": path, **entry}, {"data": frame, **entry}]
    sources.append(replace(mlexp.load(path, **entry), name="loaded"))
    config = {"datasets": sources, "methods": {"M": "mlknn"}, "protocol": {"cv": 2}}
    facts = mlexp.run(config, out=tmp_path / "out", jobs=1).manifest["datasets"]
    assert list(facts) == ["file", "data", "loaded"]
    assert facts["file"] == facts["data"] == facts["loaded"]


def test_a_dataset_made_by_hand_is_checked():
    dataset = mlexp.Dataset("d", np.zeros((4, 1)), np.eye(3), ["x"], list("abc"), [()])
    with pytest.raises(ConfigError, match=r"Y has the shape \(3, 3\)"):
        prepare(load_config({"datasets": [dataset], "methods": {"M": "mlknn"}}))


@pytest.mark.parametrize(
    ("roles", "fault"),
    [
        ({"group": "patients"}, "Did you mean 'patient'"),
        ({"group": ["patient", "zip"]}, "one column"),
        ({"group": "zip", "nominal": None}, r"d\.csv:5: 'zip' is missing"),
        ({"ignore": "weight,zip"}, "as `ignore` and as `nominal`"),
        ({"id": "a"}, "'a' is a label"),
        ({"min_positives": 4}, "leaves no labels"),
        ({"unknown": "zero"}, "refuse or skip"),
        ({"numeric": "patient", "group": None}, r"d\.csv:2: 'patient' holds 'P1'"),
    ],
)
def test_a_role_that_cannot_hold_is_refused(roles, fault, save):
    with pytest.raises(DataError, match=fault):
        mlexp.load(save("d.csv", VISITS), "a,b,c", **ROLES | roles)


def test_a_count_of_labels_passes_over_columns_with_a_role(save):
    frame = ponds(kfold=np.arange(40) % 2)[["depth", *LABELS, "kfold"]]
    assert loaded(frame, save, -3, fold="kfold").label_names == LABELS


def test_rare_labels_are_dropped_and_counted(save):
    with pytest.warns(MlexpWarning, match=r"dropped 1 of 3 labels, with fewer than 2 .*'c'"):
        dataset = mlexp.load(save("d.csv", VISITS), -3, **ROLES, min_positives=2)
    assert (dataset.label_names, dataset.X.shape[1]) == (["a", "b"], 6)


def test_unknown_labels_may_be_skipped(save):
    dataset = mlexp.load(save("d.csv", "x,a,b\n1.5,1,?\n2.5,,0\n3.5,0,1\n"), -2, unknown="skip")
    assert_array_equal(dataset.Y, [[1, 0], [0, 0], [0, 1]])
    assert_array_equal(dataset.known, [[1, 0], [0, 1], [1, 1]])


def test_a_dropped_label_takes_its_unknown_cells_with_it(save):
    path = save("d.csv", "x,a,b,c\n1.5,?,1,1\n2.5,1,?,1\n3.5,0,1,?\n4.5,0,0,0\n")
    dataset = mlexp.load(path, -3, unknown="skip", min_positives=2)
    assert dataset.label_names == ["b", "c"]
    assert_array_equal(dataset.Y, [[1, 1], [0, 1], [1, 0], [0, 0]])
    assert_array_equal(dataset.known, [[1, 1], [0, 1], [1, 0], [1, 1]])


def test_words_are_found_in_any_script():
    assert words_in("Vitamin C, naïve_ÉTÉ") == ["vitamin", "c", "naïve", "été"]
    assert words_in("हिन्दी भाषा") == ["हिन्दी", "भाषा"]
    assert words_in("苍鹭捕鱼 5g") == ["苍鹭", "鹭捕", "捕鱼", "5g"]


@pytest.mark.parametrize(
    ("name", "cells", "tested"),
    [
        ("part", ["test", "Train", "dev", "TEST"], {"given": [0, 3]}),
        ("part", ["val", "train", "train", "val"], {"given": [0, 3]}),
        ("is_train", [0, 1, 1, 0], {"given": [0, 3]}),
        ("kfold", [10, 2, 2, 10], {"fold 2": [1, 2], "fold 10": [0, 3]}),
        ("site", ["a/b", "../c", "../c", "a/b"], {"fold _c": [1, 2], "fold a_b": [0, 3]}),
    ],
)
def test_a_fold_column_gives_the_splits(name, cells, tested, save):
    assert given(loaded(ponds(4, **{name: cells}), save, fold=name)) == tested


def test_a_slip_among_train_and_test_is_no_fold_of_its_own(save):
    with pytest.raises(DataError, match=r"d\.csv:4: 'part' holds 'tset'"):
        loaded(ponds(3, part=["train", "test", "tset"]), save, fold="part")


@pytest.mark.parametrize("part", [["train", "train", "test", "test"], [1, 1, 2, 2]])
def test_a_given_split_that_cuts_a_group_is_refused(part, save):
    assert given(loaded(ponds(4, part=part, pond=list("uuvw")), save, fold="part", group="pond"))
    with pytest.raises(ConfigError, match=r"1 of the 3 groups of 'pond' on both sides.* row 2"):
        given(loaded(ponds(4, part=part, pond=list("uvvw")), save, fold="part", group="pond"))


@pytest.mark.parametrize(
    ("option", "tested"), [("-split-number 3", [3, 4]), ("-split-percentage 70", [4])]
)
def test_a_meka_file_may_declare_its_split(option, tested, read):
    header = f"@relation 'd: -C 1 {option}'\n@attribute a {{0,1}}\n@attribute x numeric\n@data\n"
    assert given(read("d.arff", header + "1,2\n0,3\n1,4\n0,5\n1,6\n")) == {"given": tested}


def _tags(frame, names=LABELS):
    return [[n for n, held in zip(names, row, strict=True) if held] for row in frame[LABELS].values]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Fold", np.arange(40) % 5 + 1),
        ("cv_fold", [f"f{row % 3}" for row in range(40)]),
        ("usage", ["Training"] * 30 + ["PublicTest"] * 10),
        ("split", [0] * 32 + [1] * 8),
        ("is_test", [False] * 38 + [True] * 2),
        ("species", lambda frame: [";".join(tags).upper() for tags in _tags(frame)]),
        ("codes", lambda frame: list(map(str, _tags(frame, "uvw")))),
        ("vector", lambda frame: list(map(str, frame[LABELS].values))),
        ("bits", lambda frame: [f"{a}{b}{c}" for a, b, c in frame[LABELS].values]),
    ],
)
def test_a_leaking_column_is_set_aside_until_it_has_a_role(name, cells, save):
    frame = ponds(**{name: cells})
    with pytest.warns(MlexpWarning, match=f"set aside.*'{name}'"):
        assert loaded(frame, save).feature_names == ["depth"]
    assert loaded(frame, save, nominal=name).feature_names == ["depth", name]


def test_label_columns_beside_their_tags_are_set_aside(save):
    frame = ponds(species=lambda frame: list(map("|".join, _tags(frame))))
    frame = frame.rename(columns={"newt": "is_newt"})
    assert loaded(frame, save, "species").feature_names == ["depth"]
    assert loaded(frame, save, "species", numeric="toad").feature_names == ["toad", "depth"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("fold", np.arange(40) % 4 * 2.5),
        ("fold", ["barrel", "helix"] * 20),
        ("split", [0] * 38 + [1] * 2),
        ("transport", ["train", "bus"] * 20),
        ("last_year", ["frog|newt", "toad", "newt", "frog"] * 10),
        ("pond", lambda frame: np.where(frame.frog, "clear", "muddy")),
    ],
)
def test_a_feature_that_only_resembles_a_leak_is_kept(name, cells, save):
    assert loaded(ponds(**{name: cells}), save).feature_names == ["depth", name]


@pytest.mark.parametrize(
    ("cells", "fault"),
    [
        (lambda frame: frame[LABELS].sum(axis=1), "number of a row's labels"),
        (lambda frame: frame.groupby(LABELS, sort=False).ngroup(), "each set of labels"),
    ],
)
def test_a_summary_of_the_labels_is_pointed_out(cells, fault, save):
    assert any(fault in c.message for c in concerns(loaded(ponds(extra=cells), save)))


def test_a_column_that_shows_a_group_is_one_and_no_feature(save):
    def group(frame, **roles):
        dataset = loaded(frame, save, **roles)
        assert dataset.origin.group not in dataset.feature_names
        return dataset.origin.group, dataset.groups is not None and dataset.groups.max() + 1

    patients = ponds(PatientID=np.arange(40) // 2)
    assert group(patients) == group(patients, ignore="PatientID") == ("PatientID", 20)
    assert group(patients, group=False) == (None, False)
    assert group(ponds(patient=[None] * 10 + [f"P{i // 3}" for i in range(30)])) == ("patient", 20)
    assert group(ponds(30, q=np.arange(30) * 7).loc[np.arange(120) % 30]) == ("q", 30)
    site = np.arange(100) // 20
    labels = {"frog": site % 2, "newt": 1 - site % 2, "toad": site > 2}
    assert group(ponds(100, site=site, **labels)) == ("site", 5)
    age = np.arange(400) // 8
    assert group(ponds(400, age=age, frog=age > 10, newt=age > 25, toad=age > 40)) == (None, False)


@pytest.mark.parametrize("name", ["category", "shelf", "brand_id"])
def test_a_category_that_predicts_the_labels_stays_a_feature(save, name):
    rng = np.random.default_rng(0)
    kinds = rng.integers(24, size=800)
    labels = rng.random((800, 3)) < rng.choice([0.08, 0.9], (24, 3))[kinds]
    columns = dict(zip(LABELS, labels.T, strict=True)) | {name: [f"k{kind}" for kind in kinds]}
    dataset = loaded(ponds(800, **columns), save)
    assert dataset.groups is None
    assert name in dataset.feature_names


def test_roles_are_guessed(save):
    rows = np.arange(60)
    frame = ponds(
        60,
        visit=[f"V{row}" for row in rows],
        patient=rows // 3,
        seen="2020-01-05",
        zip_code=rows % 4 + 900,
        age=rows % 7 + 20,
        note=[f"seen on day {row}" for row in rows],
        kfold=rows // 12,
    )
    assert guess_roles(save("d.csv", frame.to_csv(index=False)), LABELS) == {
        "id": "visit",
        "group": "patient",
        "fold": "kfold",
        "ignore": ["seen"],
        "nominal": ["zip_code"],
        "text": ["note"],
    }


def test_naming_a_column_as_nominal_changes_neither_its_values_nor_the_warning(save):
    path = save("d.csv", "smokes,site,y\nYes,Oslo,1\nyes,oslo,0\nno,Rome,1\nno,Rome,0\n")
    with pytest.warns(MlexpWarning, match="'site' has values that look alike"):
        named = mlexp.load(path, -1, nominal=["smokes", "site"])
    assert named.categories[0] == ("no", "yes")
    assert named.digest == mlexp.load(path, -1).digest


def test_eval_rows_are_a_validation_part(save):
    path = save("d.csv", "part,x,y\ntrain,1,1\neval,2,0\ntest,3,1\n")
    assert mlexp.load(path, -1, fold="part").split.test.tolist() == [2]


def test_tags_that_a_count_reaches_past_a_role_keep_their_text(save):
    path = save("d.csv", "x,tags,who\n1,011,ann\n2,100,bo\n3,001,cy\n")
    assert mlexp.load(path, -1, group="who").Y.tolist() == [[0, 1, 1], [1, 0, 0], [0, 0, 1]]
