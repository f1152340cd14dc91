"""Tells a workbook's format by its content, since its name is often wrong."""

import re
from functools import lru_cache

from solver_dagster.agents.tools.workbooks.book import Book
from solver_dagster.agents.tools.workbooks.bounded import bounded
from solver_dagster.agents.tools.workbooks.package import Package

SUFFIXES = (".xlsx", ".xlsm", ".xltx", ".xltm", ".xlsb", ".xls", ".ods")
ZIP = b"PK\x03\x04"

Source = bytes | str
"""A file that `is_binary`, or the text of one that `is_markup`."""

_XLS = (b"\xd0\xcf\x11\xe0", b"\x09\x00\x04\x00", b"\x09\x02\x06\x00", b"\x09\x04\x06\x00")


def is_named_as_workbook(path: str) -> bool:
    return path.lower().endswith(SUFFIXES)


def is_binary(content: bytes) -> bool:
    return content.startswith((ZIP, *_XLS))


def is_markup(text: str) -> bool:
    if text.lstrip().startswith("<"):
        return bool(re.search(r"<(html|table|td|(\w+:)?Workbook)\b", text, re.IGNORECASE))
    return bool(re.search(r"<table\b[^>]*>\s*<", text[:2000], re.IGNORECASE))


@lru_cache(maxsize=1)  # A long one is read in pages.
def workbook_text(source: Source) -> str:
    """Raises `Unreadable`."""
    return bounded(_as_text, source)


def read_book(source: Source) -> Book:
    """Only for a function that runs `bounded`. Each reader is imported when it is needed."""
    if isinstance(source, str):
        from solver_dagster.agents.tools.workbooks.exports import read_export

        return read_export(source)
    from solver_dagster.agents.tools.workbooks import binary, ods, xlsx

    if not source.startswith(ZIP):
        return binary.read_xls(source)
    package = Package(source)
    if ods.CONTENT in package and package.workbook not in package:
        return ods.read_ods(package)
    return xlsx.read_xlsx(package) if package.is_xml else binary.read_xlsb(source)


def _as_text(source: Source) -> str:
    return read_book(source).as_text()
