"""Excel's two binary formats, whose readers give saved values and no formulas."""

import io
import sys

import xlrd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from solver_dagster.agents.tools.workbooks.book import Book, Cell, Sheet
from solver_dagster.agents.tools.workbooks.number_formats import plain_number, shown

_XLS_CAVEAT = "In an .xls, a formula cannot be told from its saved value, which may be missing."
_XLSB_CAVEAT = (
    "In an .xlsb, hidden rows and columns cannot be told from the others, so any are included "
    "below. Numbers lack their formats, and an error or a formula with no saved value may be an "
    "empty cell. A person can save it as .xlsx."
)


def read_xls(content: bytes) -> Book:
    if "EncryptedPackage".encode("utf-16-le") in content:
        raise ValueError("it is protected by a password")
    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, ragged_rows=True, logfile=sys.stderr
    )

    def text(cell: xlrd.sheet.Cell) -> str:
        match cell.ctype:
            case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
                known = book.format_map.get(book.xf_list[cell.xf_index].format_key)
                usual = "yyyy-mm-dd" if cell.ctype == xlrd.XL_CELL_DATE else ""
                number_format = (known and known.format_str) or usual
                return shown(float(cell.value), number_format, from_1904=bool(book.datemode))
            case xlrd.XL_CELL_BOOLEAN:
                return _text(bool(cell.value))
            case xlrd.XL_CELL_ERROR:
                return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
        return str(cell.value)

    sheets = []
    for source in book.sheets():
        sheets.append(sheet := Sheet(source.name, bool(source.visibility)))
        rows, columns = source.rowinfo_map.items(), source.colinfo_map.items()
        sheet.hidden_rows = {at + 1 for at, it in rows if it.hidden}
        sheet.hidden_columns = {at + 1 for at, it in columns if it.hidden or not it.width}
        for row, cells in enumerate(source.get_rows(), 1):
            for column, cell in enumerate(cells, 1):
                sheet.put(row, column, Cell(text(cell)))
    return Book(sheets, _XLS_CAVEAT, shows_formulas=False)


def read_xlsb(content: bytes) -> Book:
    book, sheets = CalamineWorkbook.from_filelike(io.BytesIO(content)), []
    for about in book.sheets_metadata:
        sheets.append(sheet := Sheet(about.name, about.visible != SheetVisibleEnum.Visible))
        if about.typ == SheetTypeEnum.WorkSheet:
            rows = book.get_sheet_by_name(about.name).to_python(skip_empty_area=False)
            for row, values in enumerate(rows, 1):
                for column, value in enumerate(values, 1):
                    sheet.put(row, column, Cell(_text(value)))
    return Book(sheets, _XLSB_CAVEAT, shows_formulas=False)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return plain_number(value) if isinstance(value, float) else str(value)
