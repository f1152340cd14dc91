"""Comparing two versions of a workbook. Both are untrusted, so these functions run `bounded`."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import TypedDict

from solver_dagster.agents.changes.formulas import would_run
from solver_dagster.agents.changes.hunks import changed_lines
from solver_dagster.agents.changes.workbook_contents import Contents
from solver_dagster.agents.tools.workbooks.book import Book, Cell, Sheet, column_name
from solver_dagster.agents.tools.workbooks.package import Package
from solver_dagster.agents.tools.workbooks.reading import ZIP, Source, read_book

MOST_FOUND = 20


class Findings(TypedDict):
    """Each list has at most `MOST_FOUND` entries."""

    lost: list[str]
    added: list[str]
    """What a spreadsheet would run, with its place."""
    presumed: list[str]
    """The formulas that have a saved value although the cells have changed."""
    is_uncomputed: bool
    """Whether a formula has no saved value."""


def changed_cells(old: Source | None, new: Source | None, limit: int) -> str:
    """About `limit` characters at most. Rows that only moved are not listed."""
    before, after = _book(old), _book(new)
    lines, size = [], 0
    for was, now in _pairs(before, after):
        for number, line in enumerate(_sheet_diff(was, now)):
            lines += [f"@@ {_title(was, now)} @@\n"] * (number == 0) + [line]
            if (size := size + len(line)) > limit:
                return "".join([*lines, "[More cells have changed.]\n"])
    caveat = after.caveat or before.caveat
    return "".join(lines) + (f"[{caveat}]\n" if lines and caveat else "")


def review(old: Source | None, new: Source | None) -> Findings:
    before, after, held, holds = _book(old), _book(new), _contents(old), _contents(new)
    pairs = _pairs(before, after)
    lost = [f"the sheet {was.name}" for was, now in pairs if was and not now]
    lost += [it for was, now in pairs if was and now for it in _overwritten(was, now)]
    if held and holds:
        names = {was.name: now.name for was, now in pairs if was and now}
        lost[:0] = (what + (on and f" on {on}") for on, what in held.lost_in(holds, names))
    elif isinstance(old, bytes):
        lost = ["an unknown part of what it held, since only an .xlsx or .xlsm can be compared"]
    own = Counter(formula for _, formula in _runnable(before, held))
    added = [] if after.shows_formulas else ["any cell, since its format does not show formulas"]
    for place, formula in _runnable(after, holds):
        own[formula] -= 1
        if own[formula] < 0 and len(added) < MOST_FOUND:
            added.append(f"{place}: {formula}")
    is_changed = any(not (was and now and was.rows == now.rows) for was, now in pairs)
    formulas = [(it, *at) for it in after.sheets for at in it.cells() if at[2].formula]
    presumed = (_place(it, row, column) for it, row, column, cell in formulas if cell.shown)
    return Findings(
        lost=lost[:MOST_FOUND],
        added=added,
        presumed=list(islice(presumed, MOST_FOUND * is_changed)),
        is_uncomputed=any(cell.shown is None for *_, cell in formulas),
    )


def _runnable(book: Book, contents: Contents | None) -> Iterator[tuple[str, str]]:
    """All that a spreadsheet would run, each after its place."""
    for sheet in book.sheets:
        for row, column, cell in sheet.cells():
            if cell.formula or (book.is_untyped and would_run(cell.shown or "")):
                yield _place(sheet, row, column), cell.formula or cell.shown or ""
    for place, found in contents.runnable.items() if contents else ():
        yield from ((place, it) for it in found)


def _contents(source: Source | None) -> Contents | None:
    package = Package(source) if isinstance(source, bytes) and source.startswith(ZIP) else None
    return Contents(package) if package and package.is_xml else None


def _book(source: Source | None) -> Book:
    return Book([]) if source is None else read_book(source)


def _pairs(old: Book, new: Book) -> list[tuple[Sheet | None, Sheet | None]]:
    """Sheets of the same name belong together, as does a renamed one that has kept its cells."""
    before, after = ({sheet.name: sheet for sheet in book.sheets} for book in (old, new))
    fresh = [it for it in new.sheets if it.name not in before or after[it.name] is not it]
    pairs: list[tuple[Sheet | None, Sheet | None]] = []
    for sheet in old.sheets:
        partner = after.get(sheet.name) or next((it for it in fresh if _holds(it, sheet)), None)
        fresh = [it for it in fresh if it is not partner]
        pairs.append((sheet, partner))
    return [*pairs, *((None, sheet) for sheet in fresh)]


def _holds(new: Sheet, old: Sheet) -> bool:
    """Whether most of the old sheet's cells are in the new one."""
    before, after = (Counter(cell.entered for *_, cell in it.cells()) for it in (old, new))
    return 4 * (before - after).total() <= before.total()


def _overwritten(old: Sheet, new: Sheet) -> Iterator[str]:
    """The formulas that are gone from a row that is still there, or that read another row now."""
    before, after = (Counter(it.formula for *_, it in s.cells() if it.formula) for s in (old, new))
    gone, has_fewer = before - after, before.total() > after.total()
    for row, column, cell in (at for at in old.cells() if at[2].formula):
        now, place = new.rows.get(row, {}), _place(old, row, column)
        is_replaced = column in now and not now[column].formula
        stayed = all(now.get(at) == it for at, it in old.rows[row].items() if not it.formula)
        has_moved = column not in now or now[column].formula != cell.formula
        if gone[cell.formula]:
            if (is_replaced or stayed or not after) if has_fewer else (is_replaced and stayed):
                yield f"the formula in {place}"
        elif has_moved and re.search(rf"(?<![!\w])\$?[A-Z]{{1,3}}{row}\b", cell.formula):
            yield f"the meaning of the formula in {place}, which moved and still reads row {row}"


def _place(sheet: Sheet, row: int, column: int) -> str:
    return f"{sheet.name}!{column_name(column)}{row}"


def _title(old: Sheet | None, new: Sheet | None) -> str:
    return next(sheet.name for sheet in (new, old) if sheet)


def _sheet_diff(old: Sheet | None, new: Sheet | None) -> Iterator[str]:
    if (was := _about(old)) != (now := _about(new)):
        yield from (f"{sign}{about}\n" for sign, about in (("-", was), ("+", now)) if about)
    before, after = _entries(old), _entries(new)
    rows, new_rows = list(before), list(after)
    lines = ([repr(cells) for cells in side.values()] for side in (before, after))
    for removed, inserted in changed_lines(*lines):
        for step in range(max(len(removed), len(inserted))):
            row = rows[removed[step]] if step < len(removed) else 0
            new_row = new_rows[inserted[step]] if step < len(inserted) else 0
            cells, new_cells = before.get(row, {}), after.get(new_row, {})
            for column in sorted(cells.keys() | new_cells.keys()):
                if cells.get(column) != new_cells.get(column):
                    for sign, at, side in (("-", row, cells), ("+", new_row, new_cells)):
                        if column in side:
                            yield f"{sign}{column_name(column)}{at}: {side[column]}\n"


def _about(sheet: Sheet | None) -> str:
    if sheet is None:
        return ""
    hidden = "all" if sheet.is_hidden else sheet.hidden_parts
    return f"[Sheet: {sheet.name}{hidden and f'; hidden: {hidden}'}]"


def _entries(sheet: Sheet | None) -> dict[int, dict[int, str]]:
    def one_line(cell: Cell) -> str:
        return cell.entered.replace("\n", "\\n")

    rows = sorted(sheet.rows.items()) if sheet else []
    return {row: {at: one_line(it) for at, it in sorted(cells.items())} for row, cells in rows}
