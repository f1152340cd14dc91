"""Printing. Text from a model, a service or a file is never markup or a terminal escape."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NoReturn

import typer
from rich.console import Console
from rich.table import Table

from solver_dagster.core.config.secrets import redact
from solver_dagster.core.errors import SolverError

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def console(*, stderr: bool = False) -> Console:
    # A pipe has no width to fit, and a value cut to fit would mislead a script.
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 500
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


def printable(text: object) -> str:
    return _CONTROLS.sub("\ufffd", str(text).replace("\r\n", "\n"))


def say(text: object = "", *, style: str | None = None, stderr: bool = False) -> None:
    screen = console(stderr=stderr)
    with screen.capture() as styled:
        screen.print(printable(text), style=style, soft_wrap=True)
    # A spinner makes way for what is written to the stream, but not for another console.
    print(styled.get(), end="", file=sys.stderr if stderr else sys.stdout, flush=True)


def warn(text: object) -> None:
    say(redact(f"warning: {text}"), style="yellow", stderr=True)


def print_error(error: SolverError) -> None:
    say(redact(f"error: {error}"), style="red", stderr=True)


def print_json(item: Mapping[str, Any]) -> None:
    print(json.dumps(item, default=str), flush=True)


def print_table(columns: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*("" if cell is None else printable(cell) for cell in row))
    console().print(table)


def print_rows(rows: Sequence[Mapping[str, Any]], if_none: str, *, as_json: bool) -> None:
    """Prints each row as JSON, or all of them as a table whose headings are their fields."""
    if as_json:
        for row in rows:
            print_json(row)
    elif rows:
        print_table((name.replace("_", " ") for name in rows[0]), (row.values() for row in rows))
    else:
        say(if_none)


def finish(statuses: Iterable[int]) -> NoReturn:
    """Exits with the worst of these statuses: bad input, then a failure, then a deferral."""
    seen = set(statuses)
    raise typer.Exit(next((status for status in (2, 1, 3) if status in seen), 0))
