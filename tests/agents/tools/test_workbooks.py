"""What `read_file` shows of a workbook."""

import io
import re
import struct
from decimal import Decimal

import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from solver_dagster.agents.tools.files import file_tools
from solver_dagster.agents.tools.folder import Folder
from solver_dagster.agents.tools.tool import Refused
from solver_dagster.agents.tools.workbooks.number_formats import plain_number, shown
from solver_dagster.agents.tools.workbooks.reading import read_book
from tests.agents.tools.books import patched, updated, xlsx, zipped
from tests.agents.tools.test_files import caller

SHEET = "xl/worksheets/sheet1.xml"
LEDGER = "[Sheet: March]\nPayee,Amount,Total\nRent,10,10\n"
PAGE = "<html><p>Conta 12</p><table><tr><th>Data<th>Valor<tr><td>Março &amp; <b>Abril</b><td>5 €"


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content)
        return caller(file_tools(Folder(tmp_path)))("read_file", path=name)

    return read


def text_of(source):
    return read_book(source).as_text()


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.23, "0%", "23%"),
        (0.2345, "0%", "23.45%"),
        (0.07, "0.00%", "7.00%"),
        (4100, "000000", "004100"),
        (401276, "00\\-00\\-00", "40-12-76"),
        (2125550100, "(000) 000-0000", "(212) 555-0100"),
        (0.1 + 0.2, "General", "0.3"),
        (1234567890123456, "General", "1234567890123456"),
        (1234.5, "#,##0.00\\ [$€-816]", "1,234.50 €"),
        (1234.567, '"$"#,##0.00', "$1,234.567"),
        (-1234.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($1,234.50)"),
        (-5, "0.00;[Red]0.00", "-5.00"),
        (-12, '0.00 "(net)";[Red]0.00 "(net)"', "-12.00 (net)"),
        (-5, "[$£-809]0", "-£5"),
        (0, '_-* #,##0.00_-;-* #,##0.00_-;_-* "-"??_-', "0.00"),
        (0.5, "#.##", "0.5"),
        (12, '0" days"', "12 days"),
        (12, 'General" kg"', "12 kg"),
        (1, '"Yes";;"No"', "Yes [1]"),
        (0, '"Yes";;"No"', "No [0]"),
        (7, ";;;", "[not shown: 7]"),
        (1234567, '#,##0,"K"', "1234567"),
        (1.25, "# ?/?", "1.25"),
        (1.25, "# ?/8", "1.25"),
        (12345.678, "0.0E+00", "12345.678"),
        (46085, "dd/mm/yyyy", "2026-03-04"),
        (46085.5, "mmm-yy", "2026-03-04 12:00:00"),
        (46085.5, "h:mm", "2026-03-04 12:00:00"),
        (8.5 / 24, "h:mm AM/PM", "08:30:00"),
        (1.5, "[h]:mm", "36:00:00"),
        (-3, "dd/mm/yyyy", "-3"),
        (1e12, "dd/mm/yyyy", "1000000000000"),
    ],
)
def test_a_number_is_shown_as_its_cell_shows_it(value, number_format, text):
    assert shown(float(value), number_format) == text


@given(
    st.floats(-1e12, 1e12),
    st.sampled_from(["0", "0%", "#,##0.00", "000000", "0.0;(0.0)", "[$€-2] #,##0", "#.#;[Red]#.#"]),
)
def test_no_format_loses_a_digit_or_the_sign(value, number_format):
    text = shown(value, number_format)
    number = Decimal(re.sub(r"[^\d.]", "", text)).scaleb(-2 * text.count("%"))
    assert (-number if re.search(r"[-(]", text) else number) == Decimal(plain_number(value))


def test_what_is_hidden_is_named_and_left_out(read):
    def fill(book, sheet):
        sheet.write_column("A3", ["secret", "secret", "Fee"])
        sheet.set_row(2, options={"hidden": True})
        sheet.set_row(3, 0)
        sheet.set_column("B:B", options={"hidden": True})
        book.add_worksheet("March (2)").hide()
        book.add_worksheet("Deep").very_hidden()
        book.get_worksheet_by_name("March (2)").write("A1", "secret")

    assert read("Books.XLSX", xlsx(fill)) == (
        "[Sheet: March]\n[Hidden, and left out: rows 3-4 and column B]\nPayee,Total\nRent,10\n"
        "Fee,\n[Hidden sheet, left out: March (2)]\n[Hidden sheet, left out: Deep]\n"
    )


def test_errors_formats_and_formulas_with_no_value():
    def fill(book, sheet):
        sheet.write_formula("A3", "=1/0", None, "#DIV/0!")
        sheet.write("B3", 0.23, book.add_format({"num_format": 9}))
        sheet.write_string("C3", "=text")

    assert text_of(xlsx(fill)) == LEDGER + "#DIV/0!,23%,'=text\n"
    assert text_of(updated(xlsx(fill))).endswith("Rent,10,=SUM(B:B)\n=1/0,23%,'=text\nFee,5,\n")


def test_shared_formulas_and_the_calendar_of_1904():
    book = xlsx(lambda book, sheet: sheet.write("D2", 1, book.add_format({"num_format": 14})))
    book = patched(book, "xl/workbook.xml", "<workbookPr ", '<workbookPr date1904="1" ')
    row = '<row><c><f t="shared" si="0" ref="A3:B3">A2*2</f></c><c><f t="shared" si="0"/></c></row>'
    book = patched(book, SHEET, "</sheetData>", f"{row}</sheetData>")
    assert text_of(book).endswith("Rent,10,10,1904-01-02\n=A2*2,=B2*2,,\n")


def test_an_xls(read):
    book = xlwt.Workbook()
    sheet, book.add_sheet("Old").visibility = book.add_sheet("March"), 1
    sheet.write(0, 0, 4100, xlwt.easyxf(num_format_str="000000"))
    sheet.row(0).set_cell_error(2, "#DIV/0!")
    sheet.write(0, 1, "secret")
    sheet.write(1, 0, "secret")
    sheet.row(1).hidden = sheet.col(1).hidden = True
    book.save(saved := io.BytesIO())
    caveat, text = read("named wrongly.xlsx", saved.getvalue()).split("\n", 1)
    assert "a formula cannot be told" in caveat
    assert text == (
        "[Sheet: March]\n[Hidden, and left out: row 2 and column B]\n004100,#DIV/0!\n"
        "[Hidden sheet, left out: Old]\n"
    )


def test_an_xlsb_says_what_it_cannot_tell():
    def record(kind, body=b""):
        return (
            bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7])
            + bytes([len(body)])
            + body
        )

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def listing(*targets):
        kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"
        each = (f'<Relationship Id="r" Type="{kind}" Target="{it}"/>' for it in targets)
        return f"<Relationships>{''.join(each)}</Relationships>"

    names = [struct.pack("<II", at, at) + wide("r") + wide(it) for at, it in enumerate("AB")]
    cells = [(148, bytes(16)), (145,), (0, bytes(25)), (5, struct.pack("<IId", 0, 0, 2.5)), (146,)]
    parts = {
        "_rels/.rels": listing("xl/workbook.bin"),
        "xl/_rels/workbook.bin.rels": listing("worksheets/sheet1.bin"),
        "xl/workbook.bin": b"".join([*(record(156, it) for it in names), record(144), record(132)]),
        "xl/worksheets/sheet1.bin": b"".join(record(*it) for it in cells),
    }
    caveat, text = text_of(zipped(parts)).split("\n", 1)
    assert "hidden rows and columns cannot be told" in caveat
    assert text == "[Sheet: A]\n2.5\n[Hidden sheet, left out: B]\n"


def test_an_ods():
    content = """<document-content xmlns="urn:t">
    <style name="h"><table-properties display="false"/></style>
    <table name="March"><table-column/><table-column visibility="collapse"/>
    <table-row><table-cell value="0.23"><p>23%</p></table-cell>
    <table-cell><p>secret</p></table-cell>
    <table-cell value="1.256"><p>1,26 €</p></table-cell><table-cell formula="of:=1+1"/></table-row>
    <table-row visibility="filter"><table-cell><p>secret</p></table-cell></table-row>
    <table-row><table-cell date-value="2026-03-04" number-columns-repeated="3"/></table-row>
    <table-row number-rows-repeated="1048570">
    <table-cell number-columns-repeated="999"/></table-row>
    </table><table name="Old" style-name="h"/></document-content>"""
    assert text_of(zipped({"content.xml": content})).splitlines() == [
        "[Sheet: March]",
        "[Hidden, and left out: row 2 and column B]",
        "[A formula that has no saved value is shown in place of its value.]",
        '23%,"1,26 € [1.256]",=1+1',
        "2026-03-04,2026-03-04,",
        "[Hidden sheet, left out: Old]",
    ]


@pytest.mark.parametrize(
    "content",
    [
        PAGE.encode("utf-16"),
        f'\r\n<meta charset="ISO-8859-1">{PAGE}'.encode("cp1252"),
        f'<meta charset="gb18030">{PAGE}'.encode("gb18030"),
        b"MIME-Version: 1.0\nContent-Type: text/html\n"
        b"Content-Transfer-Encoding: quoted-printable\n\n"
        + PAGE.replace("ç", "=C3=A7").replace("€", "=E2=82=AC").encode(),
    ],
    ids=["marked", "latin", "declared", "mail"],
)
def test_an_xls_that_is_a_web_page(read, content):
    caveat, text = read("bank.xls", content).split("\n", 1)
    assert ("web page" in caveat, text) == (
        True,
        "[Sheet: Page]\nConta 12,\nData,Valor\nMarço & Abril,5 €\n",
    )


def test_a_page_keeps_its_columns_and_leaves_out_what_is_hidden():
    page = """<style>td {}</style><table>
    <tr><td rowspan=2>a</td><td colspan=2>b</td><td style="display: none">secret</td></tr>
    <tr><td>c<span hidden>secret</span></td><td x:num="0.125">13%</td><td hidden>secret</td></tr>
    <tr style="DISPLAY:none"><td>secret</td></tr>
    <tr><td hidden>secret</td><td>one<br>two</td></tr></table>"""
    assert text_of(page).split("\n", 2)[2] == (
        "[Hidden, and left out: row 3 and column D]\na,b,\n,c [hidden text],13% [0.125]\n"
        '[hidden],"one\ntwo",\n'
    )


def test_an_xls_that_is_excels_xml():
    text = """<?xml version="1.0" encoding="windows-1252"?>
    <Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:s">
    <Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style></Styles>
    <Worksheet ss:Name="Março"><Table><Column ss:Index="2" ss:Hidden="1"/>
    <Row><Cell ss:StyleID="p"><Data ss:Type="Number">0.23</Data></Cell>
    <Cell><Data>secret</Data></Cell>
    <Cell ss:Index="4"><Data ss:Type="DateTime">2026-03-04T00:00:00.000</Data></Cell></Row>
    </Table></Worksheet><Worksheet ss:Name="Old">
    <WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions></Worksheet></Workbook>"""
    assert text_of(text) == (
        "[Sheet: Março]\n[Hidden, and left out: column B]\n23.00%,,2026-03-04\n"
        "[Hidden sheet, left out: Old]\n"
    )


def test_an_xls_that_is_text(read):
    told, text = read("bank.xls", "<Data>\tValor\r\nMarço\t5\r\n".encode("cp1252")).split("\n", 1)
    assert ("`legacy_encoding`" in told, text) == (True, "<Data>\tValor\nMarço\t5\n")


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b"a,b", "plain text"),
        (xlsx()[:900], "not a zip"),
        (b"<html><frameset></frameset></html>", "no table"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        (xlsx(lambda _, sheet: sheet.write("XFD1048576", 1)), "more than 32,000,000"),
        (
            zipped({"content.xml": '<table-row><c><p><s c="9999999999"/></p></c></table-row>'}),
            "large",
        ),
    ],
    ids=["text", "cut", "frames", "locked", "vast", "memory"],
)
def test_a_broken_or_vast_workbook_is_refused(read, content, why):
    with pytest.raises(Refused, match=f"cannot be read as a spreadsheet: .*{why}"):
        read("a.xlsx", content)


@pytest.mark.parametrize("tool", ["write_file", "edit_file"])
def test_text_does_not_replace_a_workbook(tmp_path, tool):
    with pytest.raises(Refused, match="`run` python3 with openpyxl"):
        caller(file_tools(Folder(tmp_path)))(tool, path="a.XLSX", content="a", old="a", new="b")
