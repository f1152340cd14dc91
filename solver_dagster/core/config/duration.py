"""Lengths of time as people type them: `24h`, `24 hours`, `30 min`, `1d`, `1h30m`."""

import re
from datetime import timedelta
from typing import Annotated

from pydantic import BeforeValidator, PlainSerializer

LONGEST = timedelta(days=3660)

_UNITS = (
    (7 * 86400, ("w", "wk", "wks", "week", "weeks")),
    (86400, ("d", "day", "days")),
    (3600, ("h", "hr", "hrs", "hour", "hours")),
    (60, ("m", "min", "mins", "minute", "minutes")),
    (1, ("s", "sec", "secs", "second", "seconds")),
)
_SECONDS = {name: seconds for seconds, names in _UNITS for name in names}
_TERM = re.compile(r"([0-9]+(?:\.[0-9]+)?)\s*([a-z]+)")
_WHOLE = re.compile(rf"{_TERM.pattern}(?:[\s,]*(?:and\s+)?{_TERM.pattern})*")
_LONGEST_TEXT = 100
_EXPECTED = 'must be a length of time with its unit, such as "24h", "30 min", "1d" or "1h30m"'


def parse_duration(value: object) -> timedelta:
    """Raises `ValueError` with a message that goes on from the name of the key."""
    if isinstance(value, timedelta):
        return value
    text = value.strip().lower() if isinstance(value, str) else ""
    if len(text) > _LONGEST_TEXT or not _WHOLE.fullmatch(text):
        raise ValueError(_EXPECTED)
    terms = _TERM.findall(text)
    if any(unit not in _SECONDS for _, unit in terms):
        raise ValueError(_EXPECTED)
    seconds = sum(float(amount) * _SECONDS[unit] for amount, unit in terms)
    if not 1 <= seconds <= LONGEST.total_seconds():
        raise ValueError("must be between a second and ten years")
    return timedelta(seconds=round(seconds))


def format_duration(duration: timedelta) -> str:
    """The short form, such as `1d12h`, which `parse_duration` reads back."""
    text, rest = "", round(duration.total_seconds())
    for seconds, names in _UNITS[1:]:
        amount, rest = divmod(rest, seconds)
        if amount:
            text += f"{amount}{names[0]}"
    return text or "0s"


Duration = Annotated[timedelta, BeforeValidator(parse_duration), PlainSerializer(format_duration)]


def _refuse_months(value: object) -> object:
    if isinstance(value, str) and (amount := re.fullmatch(r"\D*([0-9.]+)\s*M\s*", value)):
        raise ValueError(f'could be minutes or months; write "{amount[1]} min", or days, as "30d"')
    return value


Period = Annotated[Duration, BeforeValidator(_refuse_months)]
"""A length of time that may well be a month."""
