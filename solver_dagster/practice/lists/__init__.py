"""Lists of problems to work through: the bundled ones, and a person's own file of numbers."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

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
_COMMENT = re.compile(r"(?:^|\s)(?:#(?![0-9])|//).*")


def bundled_names() -> list[str]:
    return list(_BUNDLED)


def read_list(name: str) -> list[int]:
    """The numbers of a bundled list, whose name may be written as "Blind 75", or of a file."""
    path = Path(name).expanduser()
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a very long name)
        if (bundled := _BUNDLED.get(re.sub(r"[\s_-]", "", name.lower()))) is None:
            raise BadInput(
                f"`{short_line(name)}` is no file, and none of the lists {', '.join(_BUNDLED)}",
                reason="unknown_list",
            )
        path = bundled
    if not (numbers := list(dict.fromkeys(_numbers(path)))):
        raise _bad_list(f"{path} has no problem's number")
    return numbers


def _numbers(path: Path) -> Iterator[int]:
    """A line is numbers and ranges, or one number and its title. Headings may come first."""
    titled, has_begun = [], False
    for place, written in enumerate(read_text(path).splitlines(), start=1):
        line = _BULLET.sub("", _COMMENT.sub("", written), count=1)
        where = f"{path}, line {place}: `{short_line(written, 60)}`"
        if not line:
            continue
        if not re.sub(_SEPARATORS, "", _NUMBERS.sub("", line)):
            for first, last in _NUMBERS.findall(line):
                yield from _range(int(first), int(last or first), where)
        elif found := _TITLED.match(line):
            titled.append(int(found[1]))
            yield from _range(titled[-1], titled[-1], where)
        elif has_begun:
            raise _bad_list(f"{where} does not begin with a problem's number")
        else:
            continue
        has_begun = True
    if len(titled) > 1 and titled == list(range(1, len(titled) + 1)):
        raise _bad_list(
            f"{path} counts its lines from 1, so these may not be the problems' numbers "
            f"(if they are, write 1-{len(titled)})"
        )


def _range(first: int, last: int, where: str) -> range:
    if not 1 <= first <= last <= min(MAX_NUMBER, first + _LONGEST_RANGE):
        raise _bad_list(f"{where} is no problem's number or range of them")
    return range(first, last + 1)


def _bad_list(fault: str) -> BadInput:
    return BadInput(f"{fault}; write numbers such as `1, 20, 50-59`", reason="bad_list")
