"""The calendar of a provider's peak hours."""

from collections.abc import Container, Iterator
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from solver_dagster.config.off_peak import WEEKDAYS, OffPeak

_HORIZON_DAYS = 400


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
