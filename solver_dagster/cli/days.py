"""Printing days: one as a line, and all of them as a calendar."""

from rich.columns import Columns
from rich.text import Text

from solver_dagster.cli.output import console, say
from solver_dagster.days.records import DayRecord
from solver_dagster.views.calendar import MARKS, WEEKDAYS, Month
from solver_dagster.views.overview import Overview, state_of

_MONTHS_SHOWN = 3
_STYLES = {"published": "green", "proposed": "cyan", "verified": "blue", "failed": "red"}
_STYLES |= {"deferred": "yellow", "interrupted": "yellow", "running": "bold"}
_STYLES |= {"cancelled": "magenta", "missed": "magenta"}


def style_of(state: str) -> str:
    return _STYLES.get(state, "default")


def print_day(record: DayRecord) -> None:
    attempts = f"{record.attempts} attempt{'s' * (record.attempts != 1)}" if record.attempts else ""
    ending = record.reason if record.exit_status else record.detail
    facts = ", ".join(filter(None, [attempts, ending]))
    words = [str(record.day), f"{record.outcome or 'unfinished':<9}", record.problem]
    say("  ".join(filter(None, [*words, facts and f"({facts})"])), style=style_of(state_of(record)))


def print_calendar(days: Overview) -> None:
    if not days.records:
        say(f"The first day is {days.schedule.start}.")
        return
    calendar, screen = days.calendar(_MONTHS_SHOWN), console()
    legend = (Text(f"{mark} {state}", style_of(state)) for state, mark in calendar.legend.items())
    screen.print(Columns(map(_month, calendar.months), padding=(0, 3)))
    screen.print(Text("   ").join(legend))
    totals = ", ".join(f"{count} {state}" for state, count in days.totals.items())
    say(f"\nStreak: {days.streak}. In all: {totals or 'no days'}.")


def _month(month: Month) -> Text:
    weeks = (
        Text(" ").join(Text(text, style_of(it) if it in MARKS else "dim") for text, it in week)
        for week in month.weeks
    )
    return Text("\n").join([Text(month.title, "bold"), Text(WEEKDAYS, "dim"), *weeks])
