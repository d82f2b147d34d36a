from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlexp.datasets.labels.naming import read_xml
from mlexp.errors import DataError
from mlexp.io.text import decode

PATH = Path("f.csv")
TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0\r\x1a\ufeff"))


@given(TEXT, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
def test_unicode_is_never_taken_for_another_encoding(text, encoding):
    assert decode(PATH, text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["AP,A,B\n" + "d,.512±.013,.412±.011\n" * 12, "0.5,mud\n" * 9000 + "0.5,héron\n"],
    ids=["symbols", "one late accent"],
)
def test_a_table_with_few_letters_keeps_them(text, encoding):
    assert decode(PATH, text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-16-le", "青蛙,héron"),
        ("utf-16-be", "青蛙,héron"),
        ("cp1252", "São,ação"),
        ("cp1252", "Größe,héron"),
        ("gbk", "青蛙,苍鹭"),
        ("cp932", "カエル,鷺の数"),
        ("cp1251", "лягушка,цапля"),
    ],
)
def test_an_undeclared_encoding_is_recognised(encoding, names):
    text = f"x,z,{names}\n" + "0.5,2,1,0\n1.5,3,0,1\n" * 3
    assert decode(PATH, text.encode(encoding)) == text


@pytest.mark.parametrize("saved", ["cp850", "utf-8", "utf-16"])
def test_a_given_encoding_applies_to_what_is_not_unicode(saved):
    assert decode(PATH, "a,héron".encode(saved), "cp850") == "a,héron"


def test_a_given_encoding_that_does_not_fit_is_refused():
    with pytest.raises(DataError, match=r"f\.csv: is not valid GBK.*`encoding`"):
        decode(PATH, b"caf\xe9,1", "gbk")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a,é".encode("utf-8-sig")[:-1], "not valid UTF-8"),
        ("a,b".encode("utf-16")[:-1], "damaged"),
        (b"a,b\n" * 9 + b"a\0,b", "f.csv:10: holds zero bytes"),
        (b"\xff\x00\x00\xd8\xd8\x00\x01", "damaged"),
    ],
)
def test_what_cannot_be_decoded_is_refused_with_its_cause(content, words):
    with pytest.raises(DataError, match=words):
        decode(PATH, content)


@pytest.mark.parametrize(
    ("name", "declared", "saved"),
    [
        ("цапля", "KOI8-R", "koi8-r"),
        ("蒼鷺", "Big5", "big5"),
        ("カエル", "Shift_JIS", "shift_jis"),
        ("Größe", "ISO-8859-1", "latin-1"),
        ("苍鹭", "GBK", "utf-8"),
        ("héron", "UTF-8", "cp1252"),
        ("héron", "ANSI", "cp1252"),
    ],
)
def test_xml_is_read_as_declared_unless_an_editor_left_it_stale(tmp_path, name, declared, saved):
    xml = f'<?xml version="1.0" encoding="{declared}"?><labels><label name="{name}"/></labels>'
    (tmp_path / "l.xml").write_bytes(xml.encode(saved))
    assert read_xml(tmp_path / "l.xml") == {name: []}
