"""The cells that a change adds to a CSV file, and that a spreadsheet would run on opening it."""

import codecs
import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

from solver_dagster.agents.changes.change_set import ChangeSet
from solver_dagster.agents.tools.workbooks.reading import is_binary

_SUFFIXES = (".csv", ".tsv", ".tab", ".xls")  # Excel opens an .xls that is text as a CSV.
_DELIMITERS = ",;\t"
_FORMULA = re.compile(r"[=+@-]+[^=+@-]")
_UNIT = r"[^\W\d_]{1,4}\.?"
_NUMBER = re.compile(
    rf"[+-] ?({_UNIT} |[A-Z]{{,2}}\$ ?)?[.,]?\d[\d.,:'\u2019 $]*([eE][+-]?\d+ ?)?(%|°?{_UNIT}|°)?"
)
# Where another delimiter is usual, a spreadsheet cuts the line at that one, even between quotes.
_FORMULA_INSIDE = re.compile(r"[,;\t\r\n][ \"]*(=\S|[+@-][\w.+-]*[(|!])")


def added_formulas(changes: ChangeSet, is_copy: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
    """Each with its file's path. A file that was only moved, or that `is_copy`, adds none."""
    tables = {path: it for path, it in changes.changes.items() if path.lower().endswith(_SUFFIXES)}
    moved = {change.old for change in tables.values() if change.action == "deleted"}
    for path, change in sorted(tables.items()):
        cells = Counter() if change.new in moved else _formulas(changes.file(path, "new"))
        if cells and not is_copy(path):
            yield from ((path, cell) for cell in cells - _formulas(changes.file(path, "old")))


def _formulas(file: Path | None) -> Counter[str]:
    if file is None or file.is_symlink() or not file.is_file():
        return Counter()
    with file.open("rb") as raw:
        start = raw.read(4)
    if is_binary(start):
        return Counter()
    is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    with file.open(
        encoding="utf-16" if is_wide else "utf-8-sig", errors="replace", newline=""
    ) as text:
        lines = (line.replace("\0", "") for line in text)
        top = list(islice(lines, 20))
        rows = csv.reader(chain(top, lines), delimiter=_delimiter(top))
        usual_limit = csv.field_size_limit(1 << 30)  # The limit is the whole process's.
        try:
            return Counter(cell for row in rows for cell in row if would_run(cell))
        finally:
            csv.field_size_limit(usual_limit)


def _delimiter(lines: list[str]) -> str:
    """The one that most lines have. A comma yields, since it also stands in numbers and prose."""
    bare = [re.sub(r'"[^"]*"', "", line) for line in lines]
    return max(reversed(_DELIMITERS), key=lambda mark: sum(mark in line for line in bare))


def would_run(cell: str) -> bool:
    if not cell.isascii():
        cell = "".join(map(_plain, unicodedata.normalize("NFKC", cell)))
    text = cell.strip()
    return bool(
        (_FORMULA.match(text) and not _NUMBER.fullmatch(text)) or _FORMULA_INSIDE.search(text)
    )


def _plain(character: str) -> str:
    """A sign of currency, or one that is not UTF-8, is `$`. What has no shape is nothing."""
    kind = unicodedata.category(character)
    return "$" if kind == "Sc" or character == "\ufffd" else "" if kind == "Cf" else character
