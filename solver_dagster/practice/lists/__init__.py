"""Lists of problems to work through: the bundled ones, and a person's own file of numbers."""

import csv
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from solver_dagster.core.config.files import read_text
from solver_dagster.core.errors import BadInput
from solver_dagster.core.text import short_line
from solver_dagster.problems.identity import MAX_NUMBER

_BUNDLED = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.txt"))}
_LONGEST_RANGE = 10_000
_NUMBER = r"#?([0-9]{1,6})(?:\.0)?"  # A spreadsheet may write 20.0.
_NUMBERS = re.compile(rf"{_NUMBER}(?: *[-\u2013] *{_NUMBER})?")
_SEPARATORS = r"""[\s,;|"'\[\]]"""
_BULLET = re.compile(rf"(?:[-*+•] (?:\[[ xX]\] )?|{_SEPARATORS})*")
_TITLED = re.compile(rf"{_NUMBER}(?:[.):]\s|\s|[,;|\"]|\.[^\W\d]|\.$)")
_COMMENT = re.compile(r"(?:^|\s)(?:#(?![0-9])|//|```).*")
_NUMBER_COLUMN = re.compile(
    r"#|(?:(?:problem|question|leetcode|frontend)[ _]?)*(?:id|no\.?|number|#)", re.IGNORECASE
)
_LINES_ABOVE_A_TABLE = 10


class _Entry(NamedTuple):
    numbers: range
    has_title: bool = False


def bundled_names() -> list[str]:
    return list(_BUNDLED)


def read_list(name: str) -> list[int]:
    """The numbers of a bundled list, whose name may be written as "Blind 75", or of a file."""
    path = Path(name).expanduser()
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a very long name)
        if (bundled := _BUNDLED.get(re.sub(r"[\s_-]", "", name.lower()))) is None:
            raise BadInput(
                f"`{short_line(name)}` is not a file, and matches none of the lists "
                f"{', '.join(_BUNDLED)}",
                reason="unknown_list",
            )
        path = bundled
    if not (numbers := list(dict.fromkeys(_numbers(path)))):
        raise _bad_list(f"{path} has no problem's number")
    return numbers


def _numbers(path: Path) -> Iterator[int]:
    lines = unicodedata.normalize("NFKC", read_text(path)).splitlines(keepends=True)
    try:
        entries = list(_in_table(path, lines)) or list(_in_lines(path, lines))
    except csv.Error as error:
        raise _bad_list(f"{path} cannot be read as a table ({error})") from None
    titled = [entry.numbers[0] for entry in entries if entry.has_title]
    if len(titled) > 1 and titled == list(range(1, len(titled) + 1)):
        raise _bad_list(
            f"{path} counts its lines from 1, so these may not be the problems' numbers "
            f"(if they are, write 1-{len(titled)})"
        )
    return (number for entry in entries for number in entry.numbers)


def _in_table(path: Path, lines: list[str]) -> Iterator[_Entry]:
    """The cells under a heading such as "Number" or "ID". Nothing if no column has one."""
    for start, line in enumerate(lines[:_LINES_ABOVE_A_TABLE]):
        rows = csv.reader(lines[start:], delimiter=max(",;\t|", key=line.count))
        names = [bool(_NUMBER_COLUMN.fullmatch(name.strip())) for name in next(rows)]
        if len(names) > 1 and any(names):
            break
    else:
        return
    column = names.index(True)
    for row in rows:
        if re.search(r"\w", "".join(row)):  # Not an empty row, or a Markdown table's rule.
            cell = "".join(row[column : column + 1]).strip()
            where = f"{path}, line {start + rows.line_num}: `{short_line(cell, 60)}`"
            if not (found := re.fullmatch(_NUMBER, cell)):
                raise _bad_list(f"{where} is not a problem's number")
            yield _Entry(_range(found[1], "", where), has_title=True)


def _in_lines(path: Path, lines: list[str]) -> Iterator[_Entry]:
    """A line is numbers and ranges, or one number and its title. The first may be a heading."""
    kept = [(at, _BULLET.sub("", _COMMENT.sub("", it), count=1)) for at, it in enumerate(lines, 1)]
    for seen, (place, line) in enumerate(each for each in kept if each[1]):
        where = f"{path}, line {place}: `{short_line(line, 60)}`"
        if not re.sub(_SEPARATORS, "", _NUMBERS.sub("", line)):
            for start, end in _NUMBERS.findall(line):
                yield _Entry(_range(start, end, where))
        elif found := _TITLED.match(line):
            yield _Entry(_range(found[1], "", where), has_title=True)
        elif seen:
            raise _bad_list(f"{where} does not begin with a problem's number")


def _range(start: str, end: str, where: str) -> range:
    first, last = int(start), int(end or start)
    if not 1 <= first <= last <= min(MAX_NUMBER, first + _LONGEST_RANGE):
        raise _bad_list(f"{where} is no problem's number or range of them")
    return range(first, last + 1)


def _bad_list(fault: str) -> BadInput:
    return BadInput(f"{fault}; write numbers such as `1, 20, 50-59`", reason="bad_list")
