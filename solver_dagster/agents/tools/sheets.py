"""A spreadsheet as text. Run as a program, this converts standard input.

A file of a few kilobytes can ask for more memory than there is, so it gets a process of its own.
"""

import csv
import resource
import subprocess
import sys
from functools import lru_cache

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_MAX_SECONDS = 20
_MAX_MEMORY_BYTES = 1 << 30
_MAX_CHARACTERS = 32_000_000


@lru_cache(maxsize=1)  # A long one is read in pages.
def sheets_as_text(workbook: bytes) -> str:
    """Each sheet's values as CSV under its name. Raises `ValueError` with the cause."""
    done = subprocess.run(
        [sys.executable, "-P", "-X", "utf8", __file__],
        input=workbook,
        capture_output=True,
        check=False,
    )
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ValueError(said if done.returncode == 1 else "it is too large")
    return done.stdout.decode()


def _number(value: float) -> str:
    """A spreadsheet shows 15 digits, which hides the binary rounding of its sums."""
    return f"{value:.0f}" if value.is_integer() and abs(value) <= 2**53 else f"{value:.15g}"


def _convert() -> None:
    from python_calamine import CalamineWorkbook

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (_MAX_SECONDS, _MAX_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))
    workbook = CalamineWorkbook.from_filelike(sys.stdin.buffer)
    writer, written = csv.writer(sys.stdout, lineterminator="\n"), 0
    for name in workbook.sheet_names:
        print(f"[Sheet: {name}]")
        for row in workbook.get_sheet_by_name(name).to_python(skip_empty_area=False):
            cells = (_number(cell) if isinstance(cell, float) else cell for cell in row)
            if (written := written + writer.writerow(cells)) > _MAX_CHARACTERS:
                sys.exit(f"it has more than {_MAX_CHARACTERS:,} characters")


if __name__ == "__main__":
    _convert()
