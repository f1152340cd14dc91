"""Excel's present format, .xlsx and .xlsm.

openpyxl's own reader gives a cell's formula or its saved value but not both, and does not stream
hidden rows.
"""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse

from openpyxl.formula.translate import Translator
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import column_index_from_string

from solver_dagster.agents.tools.workbooks.book import MAX_COLUMNS, Book, Cell, Sheet, column_name
from solver_dagster.agents.tools.workbooks.number_formats import iso_moment, shown
from solver_dagster.agents.tools.workbooks.package import Package, local

# These are dates in Chinese, Japanese and Korean, whose patterns no file spells out.
_FORMATS = BUILTIN_FORMATS | dict.fromkeys([*range(27, 37), *range(50, 59)], "yyyy-mm-dd")
_FORMATS |= dict.fromkeys([32, 33], "h:mm:ss")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


def read_xlsx(package: Package) -> Book:
    reader = _Reader(package)
    sheets = []
    for entry, part in package.sheets():
        sheets.append(Sheet(entry.get("name", ""), entry.get("state", "visible") != "visible"))
        if part:
            reader.fill(sheets[-1], part)
    return Book(sheets)


class _Reader:
    def __init__(self, package: Package) -> None:
        self._package, workbook = package, package.workbook
        settings = package.tree(workbook).iterfind("{*}workbookPr")
        self._from_1904 = any(_is_set(it, "date1904") for it in settings)
        self._strings: list[str] = []
        self._formats: list[str] = []
        self._shared: dict[str, Translator] = {}
        if part := package.related(workbook, "sharedStrings"):
            self._strings = [_text(it) for it in self._each(part, "si")]
        if part := package.related(workbook, "styles"):
            styles = package.tree(part)
            codes = _FORMATS | {
                int(it.get("numFmtId", 0)): it.get("formatCode", "")
                for it in styles.iterfind("{*}numFmts/{*}numFmt")
            }
            used = styles.iterfind("{*}cellXfs/{*}xf")
            self._formats = [codes.get(int(it.get("numFmtId", 0)), "") for it in used]

    def fill(self, sheet: Sheet, part: str) -> None:
        self._shared, row = {}, 0
        for element in self._each(part, "row", "col"):
            is_hidden = _is_set(element, "hidden")
            if local(element.tag) == "row":
                row = int(element.get("r", row + 1))
                if is_hidden or float(element.get("ht", 1)) == 0:
                    sheet.hidden_rows.add(row)
                self._fill_row(sheet, row, element)
            elif is_hidden or float(element.get("width", 1)) == 0:
                first, last = int(element.get("min", 1)), int(element.get("max", 0))
                sheet.hidden_columns.update(range(first, min(last, MAX_COLUMNS) + 1))

    def _fill_row(self, sheet: Sheet, row: int, cells: Element) -> None:
        column = 0
        for cell in cells:
            letters = cell.get("r", "").rstrip("0123456789")
            column = column_index_from_string(letters) if letters else column + 1
            parts = {local(it.tag): it for it in cell}
            formula = self._formula(parts["f"], row, column) if "f" in parts else ""
            is_text = cell.get("t") in ("s", "inlineStr")
            sheet.put(row, column, Cell(self._value(cell, parts), formula, is_text))

    def _formula(self, element: Element, row: int, column: int) -> str:
        """Cells that share a formula refer to the first of them."""
        formula, place = f"={element.text or ''}", f"{column_name(column)}{row}"
        if element.get("t") == "shared":
            if element.text:
                self._shared[element.get("si", "")] = Translator(formula, place)
            elif first := self._shared.get(element.get("si", "")):
                return str(first.translate_formula(place))
        return formula

    def _value(self, cell: Element, parts: dict[str, Element]) -> str | None:
        kind, saved = cell.get("t", "n"), parts["v"].text if "v" in parts else None
        if "is" in parts:
            return _text(parts["is"])
        if not saved:
            return "" if kind == "str" and "v" in parts else None
        match kind:
            case "s":
                return self._strings[int(saved)]
            case "b":
                return "TRUE" if saved in ("1", "true") else "FALSE"
            case "d":
                return iso_moment(saved)
            case "n" if re.fullmatch(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*", saved):
                style = int(cell.get("s") or 0)
                number_format = self._formats[style] if style < len(self._formats) else ""
                return shown(float(saved), number_format, from_1904=self._from_1904)
        return _unescaped(saved)

    def _each(self, part: str, *names: str) -> Iterator[Element]:
        for _, element in iterparse(self._package.open(part)):
            if local(element.tag) in names:
                yield element
                element.clear()


def _is_set(element: Element, flag: str) -> bool:
    return element.get(flag) in ("1", "true")


def _text(string: Element) -> str:
    """Without the phonetic guides of Japanese, which are not part of it."""
    pieces = (piece for it in string if local(it.tag) != "rPh" for piece in it.iter())
    return _unescaped("".join(it.text or "" for it in pieces if local(it.tag) == "t"))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text).replace("\r\n", "\n")
