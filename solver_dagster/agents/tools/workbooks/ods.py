"""OpenDocument's spreadsheets, which store each cell's value beside the text that it shows."""

import re
from decimal import Decimal
from xml.etree.ElementTree import Element, iterparse

from solver_dagster.agents.tools.workbooks.book import MAX_COLUMNS, MAX_ROWS, Book, Cell, Sheet
from solver_dagster.agents.tools.workbooks.number_formats import iso_moment, plain_number
from solver_dagster.agents.tools.workbooks.package import Package, attributes, local

CONTENT = "content.xml"
_MANIFEST = "META-INF/manifest.xml"


def read_ods(package: Package) -> Book:
    if _MANIFEST in package and b"encryption-data" in package.open(_MANIFEST).read():
        raise ValueError("it is protected by a password")
    hidden_styles: set[str] = set()
    sheets: list[Sheet] = []
    sheet, rows, columns = Sheet(""), 0, 0
    for _, element in iterparse(package.open(CONTENT)):
        given = attributes(element)
        is_hidden = given.get("visibility", "visible") != "visible"
        match local(element.tag):
            case "style" if any(attributes(it).get("display") == "false" for it in element):
                hidden_styles.add(given.get("name", ""))
            case "table-column":
                span = _span(given, "columns", columns, MAX_COLUMNS)
                sheet.hidden_columns.update(span if is_hidden else ())
                columns += len(span)
            case "table-row":
                span = _span(given, "rows", rows, MAX_ROWS)
                sheet.hidden_rows.update(span if is_hidden else ())
                if cells := _cells(element):
                    sheet.rows |= dict.fromkeys(span, cells)
                rows += len(span)
                element.clear()
            case "table":
                sheet.name = given.get("name", "")
                sheet.is_hidden = given.get("style-name") in hidden_styles
                sheets.append(sheet)
                sheet, rows, columns = Sheet(""), 0, 0
    return Book(sheets)


def _span(given: dict[str, str], kind: str, before: int, most: int) -> range:
    return range(before + 1, min(before + int(given.get(f"number-{kind}-repeated", 1)), most) + 1)


def _cells(row: Element) -> dict[int, Cell]:
    cells: dict[int, Cell] = {}
    columns = 0
    for element in row:
        given = attributes(element)
        columns += len(span := _span(given, "columns", columns, MAX_COLUMNS))
        formula = given.get("formula", "")
        formula = formula and "=" + re.sub(r"^(\w+:)?=", "", formula)
        if (text := _shown(element, given)) or formula:
            cells |= dict.fromkeys(span, Cell(text, formula))
    return cells


def _shown(cell: Element, given: dict[str, str]) -> str | None:
    lines = [_text(paragraph) for paragraph in cell.iterfind("{*}p")]
    text = "\n".join(lines) if lines else given.get("string-value")
    if "date-value" in given:
        return iso_moment(given["date-value"])
    if "boolean-value" in given:
        return given["boolean-value"].upper()
    if "value" in given and given.get("value-type") != "error":
        value = plain_number(float(given["value"]))
        return text if text and _tells(text, Decimal(value)) else _beside(text, value)
    return text or given.get("time-value", text)


def _tells(text: str, value: Decimal) -> bool:
    """Whether the text has the value's sign and all of its digits, with a decimal point."""
    number = re.search(r"\d[\d,]*(\.\d+)?(?=\D*$)", text)
    if not number or (value < 0) != bool(re.search(r"[-(\u2212]", text)):
        return False
    return Decimal(number[0].replace(",", "")) == abs(value).scaleb(2 * text.count("%"))


def _beside(text: str | None, value: str) -> str:
    return f"{text.strip()} [{value}]" if text else value


def _text(element: Element) -> str:
    if (name := local(element.tag)) == "s":
        return " " * int(attributes(element).get("c", 1))
    inner = "".join(_text(it) + (it.tail or "") for it in element)
    return {"tab": "\t", "line-break": "\n"}.get(name, (element.text or "") + inner)
