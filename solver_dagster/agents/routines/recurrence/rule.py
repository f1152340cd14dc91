"""The local dates and times of day that one `RRULE` selects.

dateutil can only walk a rule from its start, and searches to the year 9999 when nothing matches.
So it is asked for one year's dates at a time, and the intervals are counted by arithmetic here.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import MAXYEAR, date, datetime
from functools import lru_cache
from itertools import groupby
from math import gcd

from dateutil import rrule

DAY = 86_400
SECONDS_IN = {"HOURLY": 3600, "MINUTELY": 60, "SECONDLY": 1}
FREQUENCIES = ("YEARLY", "MONTHLY", "WEEKLY", "DAILY", *SECONDS_IN)

Numbers = tuple[int, ...]
Day = tuple[date, Sequence[int]]
"""A local date, and the times on it in ascending seconds on the wall clock."""


@dataclass(frozen=True)
class DateFilter:
    months: Numbers
    week_numbers: Numbers
    year_days: Numbers
    month_days: Numbers
    weekdays: tuple[tuple[int, int], ...]
    """Pairs of weekday (Monday is 0) and which one of them it is (0 for each)."""
    week_start: int


@lru_cache(maxsize=4096)
def _dates_in(year: int, wanted: DateFilter) -> Sequence[date]:
    # dateutil takes `MO,1TU` as both at once, where the RFC means either.
    plain = [rrule.weekday(day) for day, nth in wanted.weekdays if not nth]
    numbered = [rrule.weekday(day, nth) for day, nth in wanted.weekdays if nth]
    found = {
        moment.date()
        for weekdays in (plain, numbered)
        if weekdays
        for moment in rrule.rrule(
            rrule.YEARLY,
            dtstart=date(year, 1, 1),
            interval=MAXYEAR,  # There is no second year to search.
            wkst=wanted.week_start,
            bymonth=wanted.months or None,
            byweekno=wanted.week_numbers or None,
            byyearday=wanted.year_days or None,
            bymonthday=wanted.month_days or None,
            byweekday=weekdays,
        )
    }
    return sorted(found)


@dataclass(frozen=True)
class Rule:
    """A rule with nothing left implicit. `anchor` is the local time that intervals count from."""

    frequency: str
    interval: int
    anchor: datetime
    dates: DateFilter
    hours: Numbers
    minutes: Numbers
    seconds: Numbers
    positions: Numbers

    def days(self, first: date, last: date) -> Iterator[Day]:
        """The days from `first` to `last` on which the rule fires."""
        # A week that BYSETPOS counts in may lie across the turn of a year.
        margin = 1 if self.positions and self.frequency == "WEEKLY" else 0
        years = range(first.year - margin, last.year + margin + 1)
        by_year = (_dates_in(year, self.dates) for year in years)
        counts_days = self.positions and self.frequency not in SECONDS_IN
        since = date.min if counts_days else first
        dates = (day for each in by_year for day in each[bisect_left(each, since) :])
        if self.frequency in SECONDS_IN:
            days = self._short_periods(dates)
        else:
            days = self._long_periods(dates, first)
        for day, times in days:
            if day > last:
                return
            if day >= first and times:
                yield day, times

    def _long_periods(self, dates: Iterator[date], first: date) -> Iterator[Day]:
        times = _times(self.hours, self.minutes, self.seconds)
        origin, earliest = self._period(self.anchor.date()), self._period(first)
        for period, members in groupby(dates, self._period):
            if period < earliest or (period - origin) % self.interval:
                continue
            if not self.positions:
                yield from ((day, times) for day in members)
                continue
            days = list(members)
            for index in self._chosen(len(days) * len(times)):
                yield days[index // len(times)], [times[index % len(times)]]

    def _period(self, day: date) -> int:
        match self.frequency:
            case "YEARLY":
                return day.year
            case "MONTHLY":
                return day.year * 12 + day.month
            case "WEEKLY":
                return (day.toordinal() - 1 - self.dates.week_start) // 7
        return day.toordinal()

    def _short_periods(self, dates: Iterator[date]) -> Iterator[Day]:
        unit = SECONDS_IN[self.frequency]
        step, origin = unit * self.interval, seconds_of(self.anchor) // unit * unit
        # BY parts as large as the period choose periods; smaller ones choose times within one.
        minutes, seconds = self.minutes, self.seconds
        starts = _times(self.hours, minutes if unit <= 60 else (0,), seconds if unit == 1 else (0,))
        offsets = _times((0,), minutes if unit > 60 else (0,), seconds if unit > 1 else (0,))
        if self.positions:
            offsets = tuple(offsets[index] for index in self._chosen(len(offsets)))
        by_phase = _times_by_phase(starts, offsets, step)
        if all((phase - origin) % gcd(step, DAY) for phase in by_phase):
            return  # The interval steps over every time that the BY parts allow.
        for day in dates:
            yield day, by_phase.get((origin - (day - self.anchor.date()).days * DAY) % step, ())

    def _chosen(self, length: int) -> list[int]:
        within = (position for position in self.positions if abs(position) <= length)
        return sorted({position - 1 if position > 0 else length + position for position in within})


@lru_cache(maxsize=64)
def _times(hours: Numbers, minutes: Numbers, seconds: Numbers) -> Numbers:
    return tuple(h * 3600 + m * 60 + s for h in hours for m in minutes for s in seconds)


@lru_cache(maxsize=64)
def _times_by_phase(starts: Numbers, offsets: Numbers, step: int) -> dict[int, list[int]]:
    """A day's times, by how many seconds after midnight its first period begins."""
    by_phase: dict[int, list[int]] = {}
    for start in starts:
        for offset in offsets:
            by_phase.setdefault(start % step, []).append(start + offset)
    return by_phase


def seconds_of(moment: datetime) -> int:
    return moment.hour * 3600 + moment.minute * 60 + moment.second
