import pytest
from click.testing import CliRunner

import mlexp
from mlexp.cli import main
from mlexp.errors import DataError, MlexpWarning

TAGS = {
    "cp1250": ["ważka", "łabędź", "żaba"],
    "cp1252": ["garça", "libélula", "rã"],
    "cp1253": ["βάτραχος", "ερωδιός", "κύκνος"],
    "cp1254": ["balıkçıl", "kurbağa", "kuğu"],
    "euc-kr": ["개구리", "백조", "잠자리"],
    "big5": ["蒼鷺", "蜻蜓", "青蛙"],
}


def table(tags):
    return "x,species\n" + "".join(f"{i}.5,{tags[i % 3]}|{tags[i % 2]}\n" for i in range(12))


@pytest.mark.parametrize(("encoding", "tags"), TAGS.items())
def test_tags_in_a_code_page_are_read_as_written(encoding, tags, read):
    with pytest.warns(MlexpWarning, match="not UTF-8, so read as.*`encoding`"):
        assert read("d.csv", table(tags).encode(encoding), "species").label_names == tags


def test_a_given_encoding_holds_for_a_second_file_unless_that_has_its_own(save):
    tags = ["стрекоза", "цапля", "щука"]
    first = mlexp.load(save("a.csv", table(tags).encode("koi8-r")), "species", encoding="KOI8-R")
    assert first.label_names == tags
    for saved, given in [("koi8-r", None), ("utf-8", None), ("cp866", "cp866")]:
        path = save("b.csv", "x,species\n1.5,цапля\n".encode(saved))
        assert mlexp.load(path, like=first, encoding=given).Y.tolist() == [[0, 1, 0]]


def test_the_commands_carry_an_encoding_from_a_table_to_its_predictions(save, monkeypatch):
    def run(line):
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    rows = "пруд,y\n" + "ил,цапля\nпесок,щука\n" * 6
    monkeypatch.chdir(save("a.csv", rows.encode("koi8-r")).parent)
    save("b.csv", rows.encode("cp866"))
    assert "цапля" in run("info a.csv --labels y --encoding koi8-r --json")
    assert "encoding: koi8-r" in run("init --data a.csv --labels y --encoding koi8-r")
    run("train study.yaml --set methods=[prior] --out m.mlexp")
    predictions = run("predict m.mlexp a.csv")
    assert predictions.startswith("цапля,щука\n")
    assert run("predict m.mlexp b.csv --encoding cp866") == predictions


@pytest.mark.parametrize("name", ["ansii", "base64", "dos"])
def test_an_unknown_encoding_is_refused(name, save):
    with pytest.raises(DataError, match="encoding must be a name such as cp1252"):
        mlexp.load(save("d.csv", "x,y\n1,0\n"), -1, encoding=name)
