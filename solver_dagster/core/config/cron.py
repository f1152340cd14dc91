"""The one reading of a cron line, which is Debian cron's.

Dagster and GitHub have parsers of their own, which know other forms and disagree on `*/2` beside a
weekday. They are never given the user's line, only one made of numbers.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby, islice, pairwise

from cronsim import CronSim, CronSimError

from solver_dagster.core import clock

_LONGEST_MONTH = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_DAYS, _WEEKDAYS = range(1, 32), range(7)


@dataclass(frozen=True)
class PortableCron:
    line: str
    """Means the same to every cron, and fires whenever the line that it stands for does."""
    is_exact: bool
    """If not, it fires on further days too."""


def check_cron(line: str) -> str:
    try:
        if len(line.split()) != 5:
            raise CronSimError("it needs five fields")
        if next_turn(line, clock.now()) is None:
            raise CronSimError("it matches no future date")
    except (CronSimError, AssertionError, TypeError) as error:  # The last two for `5#2/3`.
        why = error if isinstance(error, CronSimError) else "Bad day-of-week"
        raise ValueError(f'must be a cron line such as "17 4 * * *" ({why})') from None
    return " ".join(line.split())


def next_turn(line: str, after: datetime) -> datetime | None:
    return next(CronSim(line, after), None)


def longest_gap(line: str) -> timedelta:
    """The most days from one day on which the line fires to the next."""
    days = CronSim(" ".join(["0", "0", *line.split()[2:]]), clock.now())
    return max(later - earlier for earlier, later in pairwise(islice(days, 367)))


def portable(line: str) -> PortableCron:
    cron = CronSim(line, clock.now())
    longest = max(_LONGEST_MONTH[month - 1] for month in cron.months)
    # `L` and `LW` are negative days; `5L` and `5#2` are pairs.
    is_plain = min(cron.days) > 0 and all(isinstance(each, int) for each in cron.weekdays)
    days = set(_DAYS) if min(cron.days) < 0 else cron.days
    weekdays = {(each if isinstance(each, int) else each[0]) % 7 for each in cron.weekdays}
    day_field, weekday_field = _field(days, _DAYS), _field(weekdays, _WEEKDAYS)
    is_exact = is_plain
    if not cron.day_and and "*" in (day_field, weekday_field):
        day_field = weekday_field = "*"
    elif cron.day_and and "*" not in (day_field, weekday_field):
        day_field, is_exact = "*", False  # Two lists would mean either, and here both must hold.
    elif min(days) > longest:
        day_field = "*"  # Only the weekdays ever match.
    times = _stepped(cron.minutes, range(60)), _stepped(cron.hours, range(24))
    fields = *times, day_field, _field(cron.months, range(1, 13)), weekday_field
    return PortableCron(" ".join(fields), is_exact)


def _stepped(numbers: set[int], every: range) -> str:
    if 2 < len(numbers) < len(every) and numbers == set(every[:: (step := sorted(numbers)[1])]):
        return f"*/{step}"
    return _field(numbers, every)


def _field(numbers: set[int], every: range) -> str:
    if numbers == set(every):
        return "*"
    neighbours = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    runs = ([number for _, number in run] for _, run in neighbours)
    return ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
