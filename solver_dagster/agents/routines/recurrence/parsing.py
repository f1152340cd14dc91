"""Reading the text of a recurrence. Every fault is a `ValueError` that names the part."""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from solver_dagster.agents.routines.recurrence.rule import (
    FREQUENCIES,
    SECONDS_IN,
    DateFilter,
    Numbers,
    Rule,
)
from solver_dagster.agents.routines.recurrence.times import Recurrence
from solver_dagster.core.text import plain

MAX_CHARACTERS = 20_000
MAX_RULES = 24
YEARS = range(1900, 9000)

_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_RANGES = {
    "INTERVAL": (1, 10**9),
    "COUNT": (1, 10**9),
    "BYSECOND": (0, 59),
    "BYMINUTE": (0, 59),
    "BYHOUR": (0, 23),
    "BYMONTH": (1, 12),
    "BYMONTHDAY": (-31, 31),
    "BYYEARDAY": (-366, 366),
    "BYWEEKNO": (-53, 53),
    "BYSETPOS": (-366, 366),
}
_PARTS = {"FREQ", "UNTIL", "WKST", "BYDAY", *_RANGES}
_PROPERTY = re.compile(r"\b(DTSTART|RRULE|RDATE|EXDATE)\s*(?=[:;])", re.IGNORECASE)
_OTHER_PROPERTY = re.compile(
    r"(?:^[ \t]*(?!DTSTART|RRULE|RDATE|EXDATE)|\b(?=EXRULE))([A-Z-]+)[ \t]*(?::|;TZID|;VALUE)",
    re.IGNORECASE | re.MULTILINE,
)
_BARE_RULE = re.compile(r"[\r\n][ \t]*(?=FREQ=)", re.IGNORECASE)
_MOMENT = re.compile(r"\d{8}(T\d{6}Z?)?")
_FIRST_MONDAY = datetime(2001, 1, 1, tzinfo=UTC)


def parse_recurrence(text: str, zone: tzinfo, created: datetime | None = None) -> Recurrence:
    """`zone` and the midnight before `created` stand in for a missing `DTSTART`."""
    lines = _properties(text)
    if not lines["RRULE"] or len(lines["DTSTART"]) > 1:
        raise ValueError("it needs a rule such as FREQ=DAILY;BYHOUR=9, and at most one DTSTART")
    if len(lines["RRULE"]) > MAX_RULES:
        raise ValueError(f"it has more than {MAX_RULES} RRULE lines")
    first, *further = (_recurrence(_parts(rule), lines, zone, created) for rule in lines["RRULE"])
    return replace(first, further=tuple(further))


def _recurrence(
    parts: dict[str, str], lines: dict[str, list[str]], zone: tzinfo, created: datetime | None
) -> Recurrence:
    count = _number(parts, "COUNT")
    if lines["DTSTART"]:
        start: datetime | None
        start = anchor = _moments(lines["DTSTART"][0], zone)[0]
        zone = anchor.tzinfo or zone
    else:
        if count and not created:
            raise ValueError("COUNT needs a DTSTART line to count from")
        anchor = created.astimezone(zone) if created else _FIRST_MONDAY
        start = anchor if count else None
        anchor = anchor.replace(hour=0, minute=0, second=0)
    days_off = [line for line in lines["EXDATE"] if "T" not in line.rpartition(":")[2].upper()]
    times_off = [line for line in lines["EXDATE"] if line not in days_off]
    return Recurrence(
        rule=_rule(parts, anchor),
        zone=zone,
        start=start,
        count=count,
        until=_until(parts["UNTIL"], zone) if "UNTIL" in parts else None,
        added=frozenset(each for line in lines["RDATE"] for each in _moments(line, zone)),
        excluded=frozenset(each for line in times_off for each in _moments(line, zone)),
        excluded_days=frozenset(each.date() for line in days_off for each in _moments(line, zone)),
    )


def _properties(text: str) -> dict[str, list[str]]:
    """What follows each property's name, without white space. A bare rule needs no name."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"it is longer than {MAX_CHARACTERS:,} characters")
    # A literal string in TOML leaves the two characters of `\n` as they are.
    text = re.sub(r"\\[rn]", "\n", plain(text))
    if other := _OTHER_PROPERTY.search(text):
        name = other[1].upper()[:40]
        mend = (
            "leave times out with EXDATE, or with parts such as BYDAY" if name == "EXRULE" else ""
        )
        raise ValueError(
            f"{name} is not supported; {mend or 'a line is RRULE, DTSTART, RDATE or EXDATE'}"
        )
    bare, *named = _PROPERTY.split(text)
    lines: dict[str, list[str]] = defaultdict(list)
    for name, rest in zip(["RRULE", *named[::2]], [bare, *named[1::2]], strict=True):
        own, *bare_rules = _BARE_RULE.split(rest)
        if bare_rules and name.upper() == "RRULE" and "FREQ=" not in own.upper():
            own += bare_rules.pop(0)  # One rule, folded before its FREQ.
        for key, line in [(name.upper(), own), *(("RRULE", rule) for rule in bare_rules)]:
            if line := "".join(line.split()).rstrip(";"):
                lines[key].append(line)
    return lines


def _parts(line: str) -> dict[str, str]:
    parts: dict[str, str] = {}
    for part in filter(None, line.upper().removeprefix(":").split(";")):
        name, _, value = part.partition("=")
        if name not in _PARTS or not value:
            raise ValueError(f"{part[:40]!r} is not a part of an RFC 5545 rule")
        if name in parts:
            raise ValueError(f"{name} is given twice")
        parts[name] = value
    if parts.get("FREQ") not in FREQUENCIES:
        given = parts.get("FREQ", "missing")[:40]
        raise ValueError(f"FREQ must be one of {', '.join(FREQUENCIES)}, and is {given}")
    return parts


def _rule(parts: dict[str, str], anchor: datetime) -> Rule:
    unit = SECONDS_IN.get(parts["FREQ"], 86_400)

    def clock_part(name: str, size: int, of_anchor: int) -> Numbers:
        every = tuple(range(_RANGES[name][1] + 1))
        return _numbers(parts, name) or (every if unit <= size else (of_anchor,))

    return Rule(
        frequency=parts["FREQ"],
        interval=_number(parts, "INTERVAL") or 1,
        anchor=anchor,
        dates=_date_filter(parts, anchor),
        hours=clock_part("BYHOUR", 3600, anchor.hour),
        minutes=clock_part("BYMINUTE", 60, anchor.minute),
        seconds=clock_part("BYSECOND", 1, anchor.second),
        positions=_numbers(parts, "BYSETPOS"),
    )


def _date_filter(parts: dict[str, str], anchor: datetime) -> DateFilter:
    frequency = parts["FREQ"]
    months, month_days = _numbers(parts, "BYMONTH"), _numbers(parts, "BYMONTHDAY")
    weekdays = _weekdays(parts)
    if not parts.keys() & {"BYWEEKNO", "BYYEARDAY", "BYMONTHDAY", "BYDAY"}:
        if frequency == "YEARLY":
            months = months or (anchor.month,)
        if frequency in ("YEARLY", "MONTHLY"):
            month_days = (anchor.day,)
        if frequency == "WEEKLY":
            weekdays = ((anchor.weekday(), 0),)
    if frequency == "MONTHLY":
        months = months or tuple(range(1, 13))  # Makes `2TU` count within each month.
    if parts.get("WKST", "MO") not in _WEEKDAYS:
        raise ValueError(f"WKST must be one of {', '.join(_WEEKDAYS)}")
    return DateFilter(
        months=months,
        week_numbers=_numbers(parts, "BYWEEKNO"),
        year_days=_numbers(parts, "BYYEARDAY"),
        month_days=month_days,
        weekdays=weekdays or tuple((day, 0) for day in range(7)),
        week_start=_WEEKDAYS.index(parts.get("WKST", "MO")),
    )


def _weekdays(parts: dict[str, str]) -> tuple[tuple[int, int], ...]:
    most = {"MONTHLY": 5, "YEARLY": 5 if "BYMONTH" in parts else 52}.get(parts["FREQ"], 0)
    weekdays = set()
    for word in filter(None, parts.get("BYDAY", "").split(",")):
        nth, name = word[:-2], word[-2:]
        if name not in _WEEKDAYS or not re.fullmatch(r"([+-]?\d\d?)?", nth):
            raise ValueError(f"BYDAY takes days such as MO or -1FR, not {word[:40]!r}")
        if nth and not 0 < abs(int(nth)) <= most:
            raise ValueError(f"BYDAY cannot be {word} in this {parts['FREQ']} rule")
        weekdays.add((_WEEKDAYS.index(name), int(nth or 0)))
    return tuple(sorted(weekdays))


def _numbers(parts: dict[str, str], name: str) -> Numbers:
    low, high = _RANGES[name]
    numbers = set()
    for word in filter(None, parts.get(name, "").split(",")):
        if not re.fullmatch(r"[+-]?\d{1,10}", word) or not low <= int(word) <= high:
            raise ValueError(f"{name} takes whole numbers from {low} to {high}, not {word[:40]!r}")
        if low < 0 and int(word) == 0:
            raise ValueError(f"{name} counts from 1, or back from -1, and cannot be 0")
        numbers.add(int(word))
    return tuple(sorted(numbers))


def _number(parts: dict[str, str], name: str) -> int | None:
    if "," in parts.get(name, ""):
        raise ValueError(f"{name} takes one number")
    return next(iter(_numbers(parts, name)), None)


def _moments(line: str, zone: tzinfo) -> list[datetime]:
    """The values of a line such as `;TZID=Asia/Tokyo:20260105T083000`."""
    parameters, _, values = line.partition(":")
    if named := re.search(r';TZID="?([^;"]*)', parameters, re.IGNORECASE):
        try:
            zone = ZoneInfo(named[1])
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"TZID {named[1][:40]!r} is not a zone such as Asia/Tokyo") from None
    moments = [_moment(value, zone) for value in values.upper().split(",")]
    if any(moment.year not in YEARS for moment in moments):
        raise ValueError(f"years must lie between {YEARS[0]} and {YEARS[-1]}")
    return moments


def _until(value: str, zone: tzinfo) -> datetime | None:
    moment = _moment(value, zone)
    if moment.year > YEARS[-1]:
        return None  # Calendars write 99991231 for "no end".
    if moment.year < YEARS[0]:
        raise ValueError(f"UNTIL cannot be before {YEARS[0]}")
    return moment if "T" in value else moment + timedelta(days=1, seconds=-1)


def _moment(value: str, zone: tzinfo) -> datetime:
    fault = f"{value[:40]!r} is not a time such as 20260105T083000"
    if not _MOMENT.fullmatch(value):
        raise ValueError(fault)
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        raise ValueError(fault) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)
