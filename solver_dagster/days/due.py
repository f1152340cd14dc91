"""Which days should run now."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta

from solver_dagster.core import clock
from solver_dagster.core.config.cron import next_turn
from solver_dagster.core.config.settings import ScheduleSettings
from solver_dagster.core.errors import BadInput

HEAD_START = timedelta(minutes=30)
"""How long after its turn the schedule has a day to itself."""


def days_between(first: date, last: date) -> Iterator[date]:
    return (first + timedelta(days=step) for step in range((last - first).days + 1))


def parse_day(text: str) -> date:
    word = text.strip().lower()
    if word in ("today", "yesterday"):
        return clock.today() - timedelta(days=word == "yesterday")
    try:
        return date.fromisoformat(word)
    except ValueError:
        raise BadInput(
            f"`{text[:40]}` is not a day; write it as {clock.today()}, `today` or `yesterday`"
        ) from None


def check_in_range(schedule: ScheduleSettings, day: date) -> None:
    if day < schedule.start:
        raise BadInput(
            f"{day} is before the first day, {schedule.start}; "
            "set an earlier `start` under [schedule] to run it",
            reason="day_out_of_range",
        )
    if day > clock.today():
        raise BadInput(
            f"{day} has not begun: today is {clock.today()} in UTC; give today or an earlier day",
            reason="day_out_of_range",
        )


def turn_on(schedule: ScheduleSettings, day: date) -> datetime | None:
    """When the schedule first fires on this day, if it does."""
    eve = datetime.combine(day, time(), UTC) - timedelta(seconds=1)
    turn = next_turn(schedule.cron, eve)
    return turn if turn and turn.date() == day else None


def may_use_reserve(schedule: ScheduleSettings, day: date, today: date, reset: datetime) -> bool:
    """The reserve is today's, unless the schedule's next day begins before the quota resets."""
    tomorrow = today + timedelta(days=1)
    turns = (turn_on(schedule, later) for later in days_between(tomorrow, reset.date()))
    return day >= today and not any(turn and turn < reset for turn in turns)


def look_back_start(schedule: ScheduleSettings, now: datetime) -> date:
    return now.date() - timedelta(days=schedule.look_back_days)


def before_any_run(schedule: ScheduleSettings, day: date, now: datetime) -> str:
    """The state of a day that has not begun. Only one that is `waiting` starts by itself."""
    if day < schedule.start or turn_on(schedule, day) is None:
        return "not_scheduled"
    return "missed" if day < look_back_start(schedule, now) else "waiting"
