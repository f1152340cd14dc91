"""When a provider charges its peak price, and which work may wait for the other hours."""

import re
from collections.abc import Container, Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Literal, NamedTuple, get_args
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, field_validator, model_validator

from solver_dagster.core.config.duration import Duration
from solver_dagster.core.config.section import Choice, Section, ZoneName

_DayName = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[_DayName, ...] = get_args(_DayName)

PRESETS = {
    # DeepSeek's price page in December 2026: 01:00-04:00 and 06:00-10:00 UTC.
    "deepseek-2026-12": {
        "timezone": "Asia/Shanghai",
        "peak": ["09:00-12:00", "14:00-18:00"],
        "peak_days": WEEKDAYS[:5],
        "holidays": "CN",
    },
}

_DAY = timedelta(days=1)
_WINDOW = re.compile(r"([0-9]{1,2}):([0-5][0-9])\s*[-\u2013]\s*([0-9]{1,2}):([0-5][0-9])")

_HORIZON_DAYS = 400


class Window(NamedTuple):
    """Wall-clock times counted from midnight. One that crosses midnight ends after 24 hours."""

    start: timedelta
    end: timedelta


def _parse_window(value: object) -> Window:
    if isinstance(value, str) and (times := _WINDOW.fullmatch(value.strip())):
        start = timedelta(hours=int(times[1]), minutes=int(times[2]))
        end = timedelta(hours=int(times[3]), minutes=int(times[4]))
        if start < _DAY and end <= _DAY and start != end:
            return Window(start, end if end > start else end + _DAY)
    raise ValueError('must be two different times of day, such as "09:00-12:00"')


def _shorten_day(value: object) -> object:
    return value.strip().lower()[:3] if isinstance(value, str) else value


Weekday = Annotated[_DayName, BeforeValidator(_shorten_day)]


class OffPeak(Section):
    """All hours are off-peak but the `peak` windows of the `peak_days` that are not holidays."""

    timezone: ZoneName = "UTC"
    peak: tuple[Annotated[Window, BeforeValidator(_parse_window)], ...]
    peak_days: tuple[Weekday, ...] = WEEKDAYS
    holidays: str | None = None
    extra_holidays: tuple[date, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _expand_preset(cls, value: object) -> object:
        table = {"preset": value} if isinstance(value, str) else value
        if not isinstance(table, dict) or "preset" not in table:
            return value
        own = dict(table)
        preset = PRESETS.get(str(own.pop("preset")).strip().lower())
        if preset is None:
            raise ValueError(f"unknown preset; the presets are {', '.join(PRESETS)}")
        return preset | own

    @field_validator("holidays")
    @classmethod
    def _known_country(cls, country: str) -> str:
        from holidays.registry import EntityLoader  # Slow to import, and seldom needed.

        if country.upper() not in EntityLoader.get_country_codes():
            raise ValueError('must be a country code, such as "CN"')
        return country.upper()


class Flexible(Section):
    """Lets work wait for its provider's off-peak hours, until `deadline` after it was due."""

    deadline: Duration
    at_deadline: Choice[Literal["run", "inbox"]] = "run"

    @model_validator(mode="before")
    @classmethod
    def _expand_deadline(cls, value: object) -> object:
        if isinstance(value, bool):
            raise ValueError('must give a deadline, such as flexible = "12h"')
        return {"deadline": value} if isinstance(value, str) else value


def is_off_peak(hours: OffPeak | None, moment: datetime) -> bool:
    """A provider with no peak hours has one price, which counts as the full one."""
    return hours is not None and next_off_peak(hours, moment) == moment


def next_off_peak(hours: OffPeak, moment: datetime) -> datetime | None:
    """The first off-peak time from `moment` on, or None if the coming year has none."""
    yesterday = moment.astimezone(ZoneInfo(hours.timezone)).date() - timedelta(days=1)
    for start, end in _peaks(hours, yesterday):
        if start > moment:
            return moment
        moment = max(moment, end)
    horizon = datetime.combine(yesterday + timedelta(days=_HORIZON_DAYS - 2), time(), UTC)
    return moment if moment < horizon else None


def _peaks(hours: OffPeak, first: date) -> Iterator[tuple[datetime, datetime]]:
    """In order of their start. A window belongs to the day on which it starts."""
    zone, public_holidays = ZoneInfo(hours.timezone), _public_holidays(hours.holidays)
    for day in (first + timedelta(days=offset) for offset in range(_HORIZON_DAYS)):
        is_holiday = day in hours.extra_holidays or day in public_holidays
        if WEEKDAYS[day.weekday()] in hours.peak_days and not is_holiday:
            midnight = datetime.combine(day, time(), zone)
            for start, end in sorted(hours.peak):
                yield (midnight + start).astimezone(UTC), (midnight + end).astimezone(UTC)


def _public_holidays(country: str | None) -> Container[date]:
    if country is None:
        return ()
    import holidays  # Slow to import, and seldom needed.

    return holidays.country_holidays(country)
