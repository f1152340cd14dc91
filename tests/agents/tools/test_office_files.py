import os
import zipfile
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solver_dagster.agents.tools.files import file_tools, reading_tools
from solver_dagster.agents.tools.folder import Folder
from solver_dagster.agents.tools.text_file import TextFile
from solver_dagster.agents.tools.tool import Refused
from solver_dagster.core.config.secrets import hide_own_secrets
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


def workbook(path, rows):
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    listing = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
    with zipfile.ZipFile(path, "w") as book:
        book.writestr(
            "_rels/.rels",
            f'{listing}<Relationship Id="w" Type="{relations}/officeDocument" '
            'Target="xl/workbook.xml"/></Relationships>',
        )
        book.writestr(
            "xl/workbook.xml",
            f'<workbook {main} xmlns:r="{relations}"><sheets>'
            '<sheet name="Março" sheetId="1" r:id="s"/></sheets></workbook>',
        )
        book.writestr(
            "xl/_rels/workbook.xml.rels",
            f'{listing}<Relationship Id="s" Type="{relations}/worksheet" '
            'Target="worksheets/sheet1.xml"/></Relationships>',
        )
        book.writestr(
            "xl/styles.xml",
            f'<styleSheet {main}><cellXfs><xf numFmtId="0"/>'
            '<xf numFmtId="14"/></cellXfs></styleSheet>',
        )
        book.writestr(
            "xl/worksheets/sheet1.xml",
            f"<worksheet {main}><sheetData>{rows}</sheetData></worksheet>",
        )


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("mark", "encoding"), FORMS)
def test_a_file_reads_the_same_and_keeps_its_form(tmp_path, use, mark, encoding, line_end):
    def saved(text):
        return (mark + text.replace("\n", line_end)).encode(encoding)

    path = tmp_path / "a.csv"
    path.write_bytes(saved(TABLE))
    path.chmod(0o666)
    assert use("read_file", path="a.csv") == TABLE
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
    assert use("read_file", path="a.csv") == "Иван,10\n"


def test_a_break_inside_a_cell_survives_a_rewrite(tmp_path, use):
    (tmp_path / "a.csv").write_bytes(b'a,b\r\n"two\nlines",1\r\nc,2\r\n')
    use("write_file", path="a.csv", content='a,b\n"two\nlines",1\nc,3\n')
    assert (tmp_path / "a.csv").read_bytes() == b'a,b\r\n"two\nlines",1\r\nc,3\r\n'


@given(*[st.lists(st.sampled_from(["a", "é", "\n", "\r\n", "\r"])).map("".join)] * 2)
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


def test_a_spreadsheet_is_read_as_its_values_and_not_overwritten(tmp_path, use):
    workbook(
        tmp_path / "Books.XLSX",
        '<row r="1"><c r="A1" t="inlineStr"><is><t>João, Lda</t></is></c><c r="B1"><v>1200</v></c>'
        '<c r="C1"><f>0.1+0.2</f><v>0.30000000000000004</v></c>'
        '<c r="D1" s="1"><v>46023</v></c><c r="E1"><v>1234567890123456</v></c></row>',
    )
    assert (
        use("read_file", path="Books.XLSX")
        == '[Sheet: Março]\n"João, Lda",1200,0.3,2026-01-01,1234567890123456\n'
    )
    with pytest.raises(Refused, match="spreadsheet"):
        use("write_file", path="Books.XLSX", content="a,b")


def test_a_broken_or_vast_spreadsheet_is_refused(tmp_path, use):
    (tmp_path / "broken.xlsx").write_text("a,b")
    corners = ((1, "A"), (1048576, "XFD"))
    rows = (f'<row r="{row}"><c r="{column}{row}"><v>1</v></c></row>' for row, column in corners)
    workbook(tmp_path / "vast.xlsx", "".join(rows))
    for name in ("broken.xlsx", "vast.xlsx"):
        with pytest.raises(Refused, match="cannot be read as a spreadsheet"):
            use("read_file", path=name)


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
