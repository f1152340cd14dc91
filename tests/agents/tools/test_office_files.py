import os
from unicodedata import normalize
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solver_dagster.agents.tools.files import file_tools, reading_tools
from solver_dagster.agents.tools.folder import Folder
from solver_dagster.agents.tools.text_file import TextFile
from solver_dagster.agents.tools.tool import Refused
from solver_dagster.core.config.secrets import hide_own_secrets
from tests.agents.changes.trees import contents, make
from tests.agents.tools.test_files import caller

TABLE = "name,amount\nJoão,£10\n"
FORMS = [
    ("", "utf-8"),
    ("\ufeff", "utf-8"),
    ("", "cp1252"),
    ("\ufeff", "utf-16-le"),
    ("\ufeff", "utf-16-be"),
    ("\ufeff", "utf-32-le"),
]


@pytest.fixture
def use(tmp_path):
    return caller(file_tools(Folder(tmp_path)))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("mark", "encoding"), FORMS)
def test_a_file_reads_the_same_and_keeps_its_form(tmp_path, use, mark, encoding, line_end):
    def saved(text):
        return (mark + text.replace("\n", line_end)).encode(encoding)

    path = tmp_path / "a.csv"
    path.write_bytes(saved(TABLE))
    path.chmod(0o666)
    told, _, text = use("read_file", path="a.csv").rpartition("]\n")
    assert (text, "`legacy_encoding`" in told) == (TABLE, encoding == "cp1252")
    use("edit_file", path="a.csv", old="amount\nJoão,£1", new="sum\nJoão,£2")
    assert path.read_bytes() == saved("name,sum\nJoão,£20\n")
    use("write_file", path="a.csv", content=TABLE + "Inês,€5\n")
    assert path.read_bytes() == saved(TABLE + "Inês,€5\n")
    assert path.stat().st_mode & 0o777 == 0o666


def test_an_edit_leaves_a_lone_legacy_byte(tmp_path, use):
    (tmp_path / "a.ini").write_bytes(b"city=Malm\xf6\nlimit=10\n")
    use("edit_file", path="a.ini", old=10, new=20)
    assert (tmp_path / "a.ini").read_bytes() == b"city=Malm\xf6\nlimit=20\n"


@pytest.mark.parametrize(("mark", "encoding"), FORMS[:2] + FORMS[3:5])
def test_an_empty_file_keeps_its_mark(tmp_path, use, mark, encoding):
    (tmp_path / "a").write_bytes(mark.encode(encoding))
    use("write_file", path="a", content=use("read_file", path="a") + "é")
    assert (tmp_path / "a").read_bytes() == f"{mark}é".encode(encoding)


def test_another_code_page_can_be_named(tmp_path):
    (tmp_path / "a.csv").write_bytes("Иван,10\n".encode("cp1251"))
    use = caller(file_tools(Folder(tmp_path, legacy_encoding="windows-1251")))
    told, text = use("read_file", path="a.csv").split("\n", 1)
    assert ("assumed to be windows-1251" in told, text) == (True, "Иван,10\n")


def test_an_assumed_encoding_is_told_by_every_tool_and_recorded_once(tmp_path):
    (tmp_path / "a.csv").write_bytes("João,10\n".encode() + b"Malm\xf6,2\n")
    use = caller(file_tools(Folder(tmp_path), remarks := []))
    results = [
        use("read_file", path="a.csv", offset=3),
        use("edit_file", path="a.csv", old="10", new="20"),
        use("write_file", path="a.csv", content="Malmö"),
    ]
    with pytest.raises(Refused, match="`legacy_encoding`"):
        use("edit_file", path="a.csv", old="João", new="")
    [remark] = remarks
    assert ("windows-1252" in remark, "`legacy_encoding`" in remark) == (True, True)
    assert all(remark in result for result in results)


@pytest.mark.parametrize(("stored", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_a_name_is_found_however_its_accents_are_stored(tmp_path, use, stored, typed):
    name = "Finanças/Relatório de março.csv"
    before = contents(make(tmp_path, {normalize(stored, name): "1\n"})).keys()
    path = normalize(typed, name)
    use("write_file", path=path, content="2\n")
    use("edit_file", path=f"{tmp_path}/{path}", old="2", new="3")
    assert use("read_file", path=path) == "3\n"
    assert "(2 bytes)" in use("list_files", path=path.partition("/")[0])
    assert contents(tmp_path).keys() == before


def test_another_spelling_reaches_nothing_that_is_hidden_or_outside(tmp_path):
    files = {"cartão": "PuTTY-User-Key-File-2:", "saída": f"-> {tmp_path}"}
    root = make(tmp_path / "in", {normalize("NFD", name): it for name, it in files.items()})
    use = caller(file_tools(Folder(root).searched()))
    for path, why in (("cartão", "hidden"), ("saída/a", "outside")):
        with pytest.raises(Refused, match=why):
            use("write_file", path=path, content="x")


def test_text_is_found_however_its_accents_are_stored(tmp_path, use):
    def apart(text):
        return normalize("NFD", text)

    (path := tmp_path / "a").write_bytes(f"João\r\n{apart('março,1 café 한')}\r\nInês".encode())
    use("edit_file", path="a", old="março,1", new="março,2")
    use("edit_file", path="a", old=apart("Inês"), new="Inês!")
    after = f"João\r\n{apart('março,2 café 한')}\r\nInês!"
    assert path.read_bytes() == after.encode()
    for part_of_a_letter in ("cafe", "하"):
        with pytest.raises(Refused, match="does not hold"):
            use("edit_file", path="a", old=part_of_a_letter, new="")
    use("write_file", path="a", content=normalize("NFC", use("read_file", path="a")) + "\nEnd")
    assert path.read_bytes() == f"{after}\r\nEnd".encode()


def test_a_break_inside_a_cell_survives_a_rewrite(tmp_path, use):
    (tmp_path / "a.csv").write_bytes(b'a,b\r\n"two\nlines",1\r\nc,2\r\n')
    use("write_file", path="a.csv", content='a,b\n"two\nlines",1\nc,3\n')
    assert (tmp_path / "a.csv").read_bytes() == b'a,b\r\n"two\nlines",1\r\nc,3\r\n'


@given(
    *[st.lists(st.sampled_from(["a", "é", "e\u0301", "\u0323", "\n", "\r\n", "\r"])).map("".join)]
    * 2
)
def test_an_edit_changes_no_other_byte(before, after):
    file = TextFile.decode("a", f"{before}10{after}".encode(), "cp1252")
    assert file.edited("10", "20") == f"{before}20{after}".encode()
    assert file.rewritten(file.text) == file.content


@pytest.mark.parametrize(
    ("content", "mode", "new", "why"),
    [
        (b"Malm\xf6 10", 0o644, "→", "cp1252, which has no '→'"),
        (b"10", 0o444, "20", "read-only"),
        (b"10\0\1", 0o644, "20", "not text"),
        (b"Jo\xe3o\x81 10", 0o644, "20", "neither UTF-8 nor windows-1252"),
        (b"\xef\xbb\xbfJo\xe3o 10", 0o644, "20", "marked as utf-8"),
    ],
)
def test_what_cannot_be_kept_is_refused(tmp_path, use, content, mode, new, why):
    (tmp_path / "a").write_bytes(content)
    (tmp_path / "a").chmod(mode)
    for tool in ("edit_file", "write_file"):
        with pytest.raises(Refused, match=why):
            use(tool, path="a", old="10", new=new, content=new)
    assert (tmp_path / "a").read_bytes() == content


@pytest.mark.parametrize(("old", "why"), [("b", "does not hold"), ("aa", "more than once")])
def test_an_edit_needs_one_place(tmp_path, use, old, why):
    (tmp_path / "a").write_text("aaa")
    with pytest.raises(Refused, match=why):
        use("edit_file", path="a", old=old, new="")


def test_no_page_ends_inside_a_secret(tmp_path, use, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "ghp_0123456789abcdefghij")
    (tmp_path / "a").write_text("x" * 370 + "ghp_0123456789abcdefghij" + "x" * 100)
    assert hide_own_secrets(use("read_file", path="a")).endswith("read on with offset=370.]")


def test_a_listing_can_have_times_and_follow_gitignore(tmp_path):
    names = [".git/HEAD", "a.md", "a.log", "out/b.md", "sub/kept.log", "sub/c.log"]
    rules = {".gitignore": "*.log\nout/\n.gitignore\n", "sub/.gitignore": "!kept.log\n"}
    for name, text in (dict.fromkeys(names, "") | rules).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        os.utime(tmp_path / name, (0, 0))
    use = caller(reading_tools([Folder(tmp_path)], zone=ZoneInfo("Asia/Tokyo"), gitignore=True))
    about = " (0 bytes, 1970-01-01 09:00)"
    assert use("list_files") == f"a.md{about}\nsub/\nsub/kept.log{about}"
    assert use("list_files", path="sub") == f"sub/kept.log{about}"
    assert use("list_files", path="out") == f"out/b.md{about}"
