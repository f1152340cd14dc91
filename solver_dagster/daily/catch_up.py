"""The next missed or deferred day that can run within the request budget."""

from collections.abc import Callable
from datetime import date

from solver_dagster import clock
from solver_dagster.daily import due
from solver_dagster.daily.days import DayRecord
from solver_dagster.daily.dossier import Dossier
from solver_dagster.daily.services import Services

REQUESTS_WITHOUT_REPAIR = 2


def next_day(services: Services, is_left_alone: Callable[[date], bool]) -> date | str:
    """The day to run, or why there is none."""
    schedule, now = services.settings.schedule, clock.now()
    records = services.days.since(due.look_back_start(schedule, now))
    running = services.days.running()
    waiting = [r for r in due.unfinished(schedule, records, now) if r.day not in running]
    affordable = [record.day for record in waiting if _is_affordable(services, record)]
    if day := next((day for day in affordable if not is_left_alone(day)), None):
        return day
    if len(affordable) < len(waiting):
        reset = clock.stamp(services.gateway.next_reset())
        return f"{len(waiting)} days are waiting; the request budget is renewed at {reset}."
    return "No day is waiting."


def _is_affordable(services: Services, record: DayRecord) -> bool:
    solution = Dossier(services.ledger, record.dossier).solution() if record.dossier else None
    if solution and solution.ending:
        return True
    reserve = services.may_use_reserve(record.day)
    return services.gateway.has_room(REQUESTS_WITHOUT_REPAIR, may_use_reserve=reserve)
