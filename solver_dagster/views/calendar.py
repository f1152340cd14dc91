"""The calendar of days: a mark for each day, laid out in months."""

import calendar
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, Self

# Each state has a mark, so that a log or a colour-blind reader loses nothing without the colours.
MARKS = {
    "published": "✓",
    "proposed": "p",
    "verified": "v",
    "failed": "✗",
    "deferred": "d",
    "running": ">",
    "interrupted": "!",
    "cancelled": "c",
    "waiting": "·",
    "missed": "-",
}
WEEKDAYS = "  ".join(name[:2] for name in calendar.day_abbr)


class Cell(NamedTuple):
    text: str
    """Three characters: the day of the month and its mark, or blanks outside the month."""
    state: str | None = None


class Month(NamedTuple):
    title: str
    weeks: list[list[Cell]]


@dataclass(frozen=True)
class Calendar:
    months: list[Month]

    @classmethod
    def of(cls, states: Mapping[date, str], months: int) -> Self:
        """The last `months` months in which a day has a state."""
        shown = sorted({(day.year, day.month) for day in states})[-months:]
        return cls([_month(year, month, states) for year, month in shown])

    @property
    def legend(self) -> dict[str, str]:
        """The mark of each state that these months show."""
        shown = {cell.state for month in self.months for week in month.weeks for cell in week}
        return {state: mark for state, mark in MARKS.items() if state in shown}


def _month(year: int, month: int, states: Mapping[date, str]) -> Month:
    def cell(day: int) -> Cell:
        state = states.get(date(year, month, day))
        return Cell(f"{day:>2}{MARKS.get(state or '', ' ')}", state)

    weeks = calendar.Calendar().monthdayscalendar(year, month)
    cells = [[cell(day) if day else Cell("   ") for day in week] for week in weeks]
    return Month(f"{calendar.month_name[month]} {year}", cells)
