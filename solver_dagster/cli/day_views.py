"""Days as a line each, and as a calendar."""

import calendar
from collections.abc import Sequence
from datetime import date

from rich.columns import Columns
from rich.text import Text

from solver_dagster.cli.output import console, say
from solver_dagster.days import overview
from solver_dagster.days.records import DayRecord

MONTHS_SHOWN = 3

# A mark as well as a colour, so that a log or a colour-blind reader loses nothing.
_STYLES = {"published": "green", "proposed": "cyan", "verified": "blue", "failed": "red"}
_STYLES |= {"deferred": "yellow", "interrupted": "yellow", "running": "bold"}
_STYLES |= {"cancelled": "magenta", "missed": "magenta"}
MARKS = {state: (mark, _STYLES.get(state, "default")) for state, mark in overview.MARKS.items()}


def state_of(record: DayRecord) -> str:
    return record.outcome or record.reason or ""


def style_of(record: DayRecord) -> str:
    return MARKS.get(state_of(record), ("", "default"))[1]


def print_day(record: DayRecord) -> None:
    attempts = f"{record.attempts} attempt{'s' * (record.attempts != 1)}" if record.attempts else ""
    ending = record.reason if record.exit_status else record.detail
    facts = ", ".join(filter(None, [attempts, ending]))
    words = [str(record.day), f"{record.outcome or 'unfinished':<9}", record.problem]
    say("  ".join(filter(None, [*words, facts and f"({facts})"])), style=style_of(record))


def print_calendar(records: Sequence[DayRecord]) -> None:
    states = {record.day: state_of(record) for record in records}
    months = sorted({(day.year, day.month) for day in states})[-MONTHS_SHOWN:]
    present = {state for day, state in states.items() if (day.year, day.month) in months}
    legend = [
        Text(f"{mark} {state}", style) for state, (mark, style) in MARKS.items() if state in present
    ]
    screen = console()
    screen.print(Columns([_month(*month, states) for month in months], padding=(0, 3)))
    screen.print(Text("   ").join(legend))


def _month(year: int, month: int, states: dict[date, str]) -> Text:
    lines = [
        Text(f"{calendar.month_name[month]} {year}", "bold"),
        Text("  ".join(name[:2] for name in calendar.day_abbr), "dim"),
    ]
    for week in calendar.Calendar().monthdatescalendar(year, month):
        cells = []
        for day in week:
            mark, style = MARKS.get(states.get(day, ""), (" ", "dim"))
            cells.append(Text(f"{day.day:>2}{mark}", style) if day.month == month else Text("   "))
        lines.append(Text(" ").join(cells))
    return Text("\n").join(lines)
