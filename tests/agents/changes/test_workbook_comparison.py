"""What a new version of a workbook has changed, lost and added."""

import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.workbook.defined_name import DefinedName

from solver_dagster.agents.changes.workbook_comparison import changed_cells, review
from tests.agents.tools.books import patched, updated, xlsx, zipped

SHEET, RELATIONS = "xl/worksheets/sheet1.xml", "xl/_rels/workbook.xml.rels"


def add_chart(book, sheet):
    (chart := book.add_chart({"type": "bar"})).add_series({"values": "=March!$B$2:$B$9"})
    sheet.insert_chart("E1", chart)


def add_rich_text(book, sheet):
    sheet.write_rich_string("E1", "Pay ", book.add_format({"bold": True}), "now")


def add_what_openpyxl_keeps(book, sheet):
    money = book.add_format({"num_format": "#,##0.00", "bold": True, "bg_color": "red"})
    sheet.set_column("B:B", 20, money)
    sheet.merge_range("E1:F1", "Merged", money)
    sheet.freeze_panes(1, 0)
    sheet.set_header("&CBooks")
    sheet.write_url("E2", "https://example.com")
    sheet.add_table("H1:I3")
    sheet.data_validation("A2:A9", {"validate": "custom", "value": "=ISTEXT(A2)"})
    sheet.conditional_format(
        "B2:B9", {"type": "cell", "criteria": "<", "value": 0, "format": money}
    )
    book.define_name("Sum", "=SUM(March!$B:$B)")
    book.set_custom_property("Checked", "yes")
    book.add_worksheet("Old").hide()
    add_rich_text(book, sheet)


def with_part(book, kind, content):
    relation = f'<Relationship Id="x" Type="urn:a/{kind}" Target="x.bin"/></Relationships>'
    return patched(book, RELATIONS, "</Relationships>", relation, {"xl/x.bin": content})


def test_an_update_keeps_an_ordinary_workbook():
    old = xlsx(add_what_openpyxl_keeps)
    found = review(old, updated(old, rich_text=True))
    assert found == {"lost": [], "added": [], "presumed": [], "is_uncomputed": True}


@pytest.mark.parametrize(
    ("fill", "lost"),
    [
        (add_chart, "chart (in part) on March"),
        (add_rich_text, "formatting within a cell's text"),
        (lambda _, it: it.write_comment("A1", "Why?"), "boxes of comments or controls on March"),
        (lambda _, it: it.insert_textbox("E1", "Note"), "drawing on March"),
        (lambda _, it: it.add_sparkline("E1", {"range": "B2:B9"}), "sparkline groups on March"),
        (
            lambda _, it: it.conditional_format("B2", {"type": "data_bar", "bar_solid": True}),
            "conditional formattings on March",
        ),
        (lambda _, it: it.write("E1", "=UNIQUE(A1:A2)"), "dynamic arrays or rich values"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*extension is not supported")
def test_what_openpyxl_drops_is_named(fill, lost):
    assert lost in review(old := xlsx(fill), updated(old))["lost"]


def test_a_feature_that_nobody_has_heard_of_is_missed_too():
    new_element = '<extLst><ext uri="1"><timeMachine year="1985"/></ext></extLst></worksheet>'
    old = with_part(patched(xlsx(), SHEET, "</worksheet>", new_element), "crystalBall", b"\1")
    with pytest.warns(UserWarning, match="extension"):
        assert review(old, updated(old))["lost"] == ["crystal ball", "time machine on March"]


def test_a_chart_that_openpyxl_made_is_kept():
    def add(book):
        (chart := BarChart()).add_data(Reference(book["March"], 2, 1, 2, 9))
        book["March"].add_chart(chart)

    assert review(old := updated(xlsx(), add), updated(old))["lost"] == []


def test_sheets_and_formulas_stay():
    old = xlsx(lambda book, _: book.add_worksheet("Old"))
    assert review(old, updated(old, data_only=True))["lost"] == ["the formula in March!C2"]
    assert "the sheet Old" in review(old, updated(old, lambda it: it.remove(it["Old"])))["lost"]
    found = review(old, updated(old, lambda it: setattr(it["March"], "title", "April")))
    assert (found["lost"], found["added"]) == ([], [])
    found = review(old, updated(old, lambda it: it["March"].insert_rows(2)))
    assert (found["lost"], found["added"]) == ([], [])


def test_a_loss_is_not_made_up_for_by_something_new():
    def replace_the_sheet(book):
        book.create_sheet("April")
        book.remove(book["March"])

    def overwrite_a_formula(book):
        book["March"]["C2"], book["March"]["D9"] = 15, "=1+1"

    assert "the sheet March" in review(xlsx(), updated(xlsx(), replace_the_sheet))["lost"]
    assert review(xlsx(), updated(xlsx(), overwrite_a_formula))["lost"] == [
        "the formula in March!C2"
    ]


def test_a_formula_that_has_moved_must_not_read_its_old_row():
    old = xlsx(lambda _, sheet: sheet.write("D2", "=B2*2"))
    [lost] = review(old, updated(old, lambda it: it["March"].insert_rows(2)))["lost"]
    assert "March!D2, which moved" in lost


def test_a_number_that_has_become_text_shows_in_the_diff():
    old = xlsx(lambda _, sheet: sheet.write("D2", 10))
    new = updated(old, lambda it: it["March"].cell(2, 4, "10"))
    assert "-D2: 10\n+D2: '10" in changed_cells(old, new, 1000)


def test_a_format_that_cannot_be_compared_is_not_changed():
    old, new = (zipped({"content.xml": f'<table name="{it}"/>'}) for it in "AB")
    assert "only an .xlsx or .xlsm can be compared" in review(old, new)["lost"][0]


def test_all_that_would_run_is_found():
    def change(book):
        book["March"].append(['=HYPERLINK("a")', "=SUM(B:B)", "-A1", "=A1"])
        book["March"]["D3"].data_type = "s"
        book.defined_names["Rate"] = DefinedName("Rate", attr_text="WEBSERVICE(A1)")
        book.defined_names["Area"] = DefinedName("Area", attr_text="'March (2)'!$A$1")

    *added, macro = sorted(
        review(xlsx(), with_part(updated(xlsx(), change), "vbaProject", b"\1"))["added"]
    )
    assert added == [
        'March!A3: =HYPERLINK("a")',
        "March!B3: =SUM(B:B)",
        "defined names: =WEBSERVICE(A1)",
    ]
    assert macro.startswith("macros: ")
    page = '<table><tr><td>-5</td><td>@SUM(A1)</td><td x:fmla="=A1"></td></tr></table>'
    assert review(None, page)["added"] == ["Page!B1: @SUM(A1)", "Page!C1: =A1"]


@pytest.mark.parametrize("cell", ['<c r="B2"><v>', "</f><v>"])
def test_a_saved_value_that_no_spreadsheet_computed_is_found(cell):
    old = xlsx()
    assert review(old, patched(old, SHEET, cell, f"{cell}9"))["presumed"] == ["March!C2"]
    assert review(old, patched(old, SHEET, 'top="0.75"', 'top="1"'))["presumed"] == []


def test_a_diff_lists_the_cells_that_changed():
    def change(book):
        book["March"]["B2"] = 12
        book["March"].insert_rows(4)
        book["March"]["A4"] = "two\nlines"
        book["March"].row_dimensions[3].hidden = True
        book.create_sheet("April")["A1"] = "=1+1"

    old = xlsx(lambda _, sheet: sheet.write_column("A3", ["a", "b", "c"]))
    assert changed_cells(old, updated(old, change), 1000).splitlines() == [
        *("@@ March @@", "-[Sheet: March]", "+[Sheet: March; hidden: row 3]"),
        *("-B2: 10", "+B2: 12", "+A4: two\\nlines"),
        *("@@ April @@", "+[Sheet: April]", "+A1: =1+1"),
    ]
    assert changed_cells(old, updated(old, lambda _: None), 1000) == ""
    assert changed_cells(None, old, 20).endswith("+A1: Payee\n[More cells have changed.]\n")
