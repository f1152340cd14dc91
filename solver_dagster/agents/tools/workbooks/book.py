"""What a workbook holds, whatever its format, and how a model is shown it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from solver_dagster.agents.tools.workbooks.bounded import MAX_CHARACTERS

MAX_ROWS, MAX_COLUMNS = 1 << 20, 1 << 14
_NUMBER = re.compile(r"\s*[-+]?\d[\d.,]*\s*%?")


class Cell(NamedTuple):
    shown: str | None
    """None for a formula that has no saved value."""
    formula: str = ""
    """With its `=`."""
    is_text: bool = False
    """Whether it is known to be stored as text, which a sum passes over."""

    @property
    def entered(self) -> str:
        """What a person would type to get this cell."""
        looks_like_a_number = self.is_text and _NUMBER.fullmatch(self._text)
        return self.formula or "'" * bool(looks_like_a_number) + self._text

    @property
    def as_read(self) -> str:
        return self.formula if self.shown is None else self._text

    @property
    def _text(self) -> str:
        """Text that would be mistaken for a formula has a `'` before it, as in a spreadsheet."""
        text = self.shown or ""
        return f"'{text}" if text.startswith("=") else text


@dataclass
class Sheet:
    """Rows and columns count from 1."""

    name: str
    is_hidden: bool = False
    rows: dict[int, dict[int, Cell]] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)

    def put(self, row: int, column: int, cell: Cell) -> None:
        if cell.shown or cell.formula:
            self.rows.setdefault(row, {})[column] = cell

    def cells(self) -> Iterator[tuple[int, int, Cell]]:
        for row, cells in self.rows.items():
            for column, cell in cells.items():
                yield row, column, cell

    @property
    def size(self) -> tuple[int, int]:
        return max(self.rows, default=0), max(map(max, self.rows.values()), default=0)

    @property
    def hidden_parts(self) -> str:
        """Such as `rows 3-5, 9 and column C`. Those beyond the last cell do not count."""
        height, width = self.size
        rows = _named("row", (it for it in self.hidden_rows if it <= height))
        columns = _named("column", (it for it in self.hidden_columns if it <= width))
        return " and ".join(filter(None, [rows, columns]))


@dataclass(frozen=True)
class Book:
    sheets: list[Sheet]
    caveat: str = ""
    """What the reader of its format cannot tell."""
    shows_formulas: bool = True
    is_untyped: bool = False
    """Whether a spreadsheet takes each cell as if it were typed in, as it does a CSV file's."""

    def as_text(self) -> str:
        """Each sheet as CSV under its name, with what is hidden named and left out."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        text.write(self.caveat and f"[{self.caveat}]\n")
        for sheet in self.sheets:
            if sheet.is_hidden:
                text.write(f"[Hidden sheet, left out: {sheet.name}]\n")
                continue
            text.write(f"[Sheet: {sheet.name}]\n")
            if hidden := sheet.hidden_parts:
                text.write(f"[Hidden, and left out: {hidden}]\n")
            if any(cell.shown is None for *_, cell in sheet.cells()):
                text.write("[A formula that has no saved value is shown in place of its value.]\n")
            for line in _visible_rows(sheet):
                writer.writerow(line)
                if text.tell() > MAX_CHARACTERS:
                    raise ValueError(f"it has more than {MAX_CHARACTERS:,} characters")
        return text.getvalue()


def column_name(column: int) -> str:
    before, letter = divmod(column - 1, 26)
    return (column_name(before) if before else "") + chr(ord("A") + letter)


def _visible_rows(sheet: Sheet) -> Iterator[list[str]]:
    height, width = sheet.size
    columns = [it for it in range(1, width + 1) if it not in sheet.hidden_columns]
    for row in range(1, height + 1):
        if row not in sheet.hidden_rows:
            cells = sheet.rows.get(row, {})
            line = [cells[it].as_read if it in cells else "" for it in columns]
            yield [] if line == [""] else line


def _named(kind: str, numbers: Iterable[int]) -> str:
    name, ordered, spans = column_name if kind == "column" else str, sorted(numbers), []
    for _, run in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in run)
        spans.append(f"{name(first)}-{name(rest[-1])}" if rest else name(first))
    return f"{kind}{'s' * (len(ordered) > 1)} {', '.join(spans)}" if spans else ""
