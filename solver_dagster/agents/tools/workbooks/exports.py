"""What banks export under the name `.xls`: a web page's tables, or Excel 2003's XML."""

import re
from collections.abc import Iterator
from itertools import count
from xml.etree.ElementTree import Element, fromstring

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PreformattedString

from solver_dagster.agents.tools.workbooks.book import MAX_COLUMNS, MAX_ROWS, Book, Cell, Sheet
from solver_dagster.agents.tools.workbooks.number_formats import iso_moment, shown
from solver_dagster.agents.tools.workbooks.package import attributes

_HTML_CAVEAT = (
    "This is a web page. A row or cell that only a style sheet or a script hides cannot be told "
    "from the others."
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*(hidden|collapse)", re.I)
_NAMED_FORMATS = {"Percent": "0.00%", "Fixed": "0.00", "Standard": "#,##0.00"}
_NAMED_FORMATS |= {"Euro Currency": "€#,##0.00", "General Number": "", "Currency": "#,##0.00"}


def read_export(text: str) -> Book:
    if re.search(r"<(\w+:)?Workbook\b[^>]*urn:schemas-microsoft-com:office:spreadsheet", text):
        return _read_xml(fromstring(text.strip()))
    page = _Page(BeautifulSoup(text, "html.parser"))
    if not page.has_table:
        raise ValueError("it is a web page with no table, whose sheets may be in other files")
    return Book([page.sheet], _HTML_CAVEAT, is_untyped=True)


def _read_xml(workbook: Element) -> Book:
    formats = {
        attributes(style).get("ID", ""): attributes(it).get("Format", "")
        for style in workbook.iterfind("{*}Styles/{*}Style")
        for it in style.iterfind("{*}NumberFormat")
    }
    sheets = []
    for source in workbook.iterfind("{*}Worksheet"):
        is_hidden = "Hidden" in source.findtext("{*}WorksheetOptions/{*}Visible", "")
        sheets.append(sheet := Sheet(attributes(source).get("Name", ""), is_hidden))
        column_styles: dict[int, str] = {}
        for columns, given, _ in _placed(source, "{*}Table/{*}Column", "Span", MAX_COLUMNS):
            sheet.hidden_columns.update(columns if given.get("Hidden") == "1" else ())
            column_styles |= dict.fromkeys(columns, given.get("StyleID", ""))
        for rows, of_row, row in _placed(source, "{*}Table/{*}Row", "Span", MAX_ROWS):
            sheet.hidden_rows.update(rows if of_row.get("Hidden") == "1" else ())
            for columns, given, cell in _placed(row, "{*}Cell", "MergeAcross", MAX_COLUMNS):
                style = (of_row | given).get("StyleID") or column_styles.get(columns.start, "")
                text = _xml_value(cell.find("{*}Data"), formats.get(style, ""))
                sheet.put(rows.start, columns.start, Cell(text, given.get("Formula", "")))
    return Book(sheets)


def _placed(
    parent: Element, path: str, extra: str, most: int
) -> Iterator[tuple[range, dict[str, str], Element]]:
    """Each with the rows or columns that it takes: by its `Index`, or after the one before."""
    following = 1
    for element in parent.iterfind(path):
        first = int((given := attributes(element)).get("Index", following))
        following = first + int(given.get(extra, 0)) + 1
        yield range(first, min(following, most + 1)), given, element


def _xml_value(data: Element | None, number_format: str) -> str | None:
    if data is None:
        return None
    text = "".join(data.itertext())
    match attributes(data).get("Type"):
        case "Number" if re.fullmatch(r"\s*[-+]?\d*\.?\d+([eE][-+]?\d+)?\s*", text):
            is_name = re.fullmatch(r"[A-Z][a-z]+([ /]\w+)?", number_format)
            return shown(
                float(text), _NAMED_FORMATS.get(number_format, "" if is_name else number_format)
            )
        case "DateTime":
            return iso_moment(text).removeprefix("1899-12-31 ")
        case "Boolean":
            return "TRUE" if text == "1" else "FALSE"
    return text


class _Page:
    """Lays a page out on one sheet, as a spreadsheet does: text outside a table takes a row.

    It goes by the tags that open, because exports often close none.
    """

    def __init__(self, page: BeautifulSoup) -> None:
        self.sheet, self.has_table = Sheet("Page"), page.find("td") is not None
        self._row = self._column = self._declared_columns = 0
        self._taken: dict[int, int] = {}
        """By column, the last row that a merged cell reaches."""
        self._cell: Tag | None = None
        self._pieces: list[str] = []
        self._hidden_cells: set[tuple[int, int]] = set()
        for node in page.descendants:
            if isinstance(node, Tag):
                self._open(node)
            elif isinstance(node, NavigableString) and not isinstance(node, PreformattedString):
                self._add(node)
        self._close()
        self._leave_out_hidden_cells()

    def _open(self, tag: Tag) -> None:
        if tag.name in ("td", "th", "tr", "table"):
            self._close()
        if tag.name in ("br", "p", "div", "li") or re.fullmatch(r"h\d", tag.name):
            self._pieces.append("\n")
        elif tag.name == "col":
            first = self._declared_columns + 1
            self._declared_columns += _number(tag, "span")
            if _is_hidden(tag):
                self.sheet.hidden_columns.update(range(first, self._declared_columns + 1))
        elif tag.name == "table":
            self._declared_columns = 0
        elif tag.name == "tr":
            self._row, self._column = self._row + 1, 0
            around = (it for it in tag.parents if it.name not in ("tr", "td", "th"))
            if _is_hidden(tag) or any(map(_is_hidden, around)):
                self.sheet.hidden_rows.add(self._row)
        elif tag.name in ("td", "th"):
            self._row, self._cell = self._row or 1, tag
            free = (it for it in count(self._column + 1) if self._taken.get(it, 0) < self._row)
            self._column = next(free)
            columns = range(self._column, self._column + _number(tag, "colspan"))
            self._taken |= dict.fromkeys(columns, self._row + _number(tag, "rowspan") - 1)

    def _add(self, text: NavigableString) -> None:
        holder = text.parent
        while holder and holder.name not in ("td", "th", "tr", "table"):
            if holder.name in ("script", "style", "title", "xml"):
                return
            if _is_hidden(holder):
                self._pieces.append(" [hidden text] " * bool(text.strip()))
                return
            holder = holder.parent
        if self._cell is not None and holder is not self._cell and text.strip():
            self._close()
        self._pieces.append(re.sub(r"\s+", " ", text))

    def _close(self) -> None:
        lines = filter(None, (line.strip() for line in "".join(self._pieces).split("\n")))
        if self._cell is None:
            for line in lines:
                self._row += 1
                self.sheet.put(self._row, 1, Cell(line))
        else:
            text, value = "\n".join(lines), str(self._cell.get("x:num") or "")
            is_exact = value in ("", text.replace(",", ""))
            cell = Cell(
                text if is_exact else f"{text} [{value}]", str(self._cell.get("x:fmla", ""))
            )
            self.sheet.put(self._row, self._column, cell)
            if _is_hidden(self._cell):
                self._hidden_cells.add((self._row, self._column))
        self._cell, self._pieces = None, []

    def _leave_out_hidden_cells(self) -> None:
        """A page hides a column cell by cell."""
        places = {(row, column) for row, column, _ in self.sheet.cells()}
        in_use = {column for _, column in places - self._hidden_cells}
        for row, column in places & self._hidden_cells:
            if column in in_use:
                self.sheet.put(row, column, self.sheet.rows[row][column]._replace(shown="[hidden]"))
            else:
                self.sheet.hidden_columns.add(column)


def _is_hidden(tag: Tag) -> bool:
    return tag.has_attr("hidden") or bool(_HIDDEN.search(str(tag.get("style", ""))))


def _number(tag: Tag, name: str) -> int:
    digits = re.match(r"\s*([1-9]\d{,3})", str(tag.get(name, "")))
    return int(digits[1]) if digits else 1
