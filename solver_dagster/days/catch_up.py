"""The next missed or deferred day that can run within the request budget."""

from collections.abc import Callable
from datetime import date

from solver_dagster.core import clock
from solver_dagster.core.work.pausing import Pauses
from solver_dagster.days import due
from solver_dagster.days.day import Day
from solver_dagster.days.records import DayRecord
from solver_dagster.days.services import Services
from solver_dagster.days.solve_record import SolveRecord

REQUESTS_WITHOUT_REPAIR = 2


def next_day(services: Services, is_left_alone: Callable[[date], bool]) -> date | str:
    """The day to run, or why there is none."""
    schedule, now = services.settings.schedule, clock.now()
    if not schedule.days:
        return "`days = false` is set under [schedule], so no day starts by itself."
    if Pauses(services.ledger).holds():
        return "Everything is paused."
    records = services.days.since(due.look_back_start(schedule, now))
    running = services.days.running()
    idle = [r for r in due.candidates(schedule, records, now) if r.day not in running]
    items = [(record, Day(services, record.day)) for record in idle]
    timed = [(at, record) for record, item in items if (at := item.due_at(item.work, now))]
    ready = [record for at, record in timed if at <= now]
    affordable = [record.day for record in ready if _is_affordable(services, record)]
    if day := next((day for day in affordable if not is_left_alone(day)), None):
        return day
    if len(affordable) < len(ready):
        reset = clock.stamp(services.gateway.next_reset())
        return f"{len(ready)} days are waiting; the request budget is renewed at {reset}."
    if later := [(at, record.day, record.reason) for at, record in timed if at > now]:
        at, day, reason = min(later)
        return f"{day} is waiting until {clock.stamp(at)} ({reason})."
    return "No day is waiting."


def _is_affordable(services: Services, record: DayRecord) -> bool:
    solution = (
        SolveRecord(services.ledger, record.solve_name).solution() if record.solve_name else None
    )
    if solution and solution.ending:
        return True
    reserve = services.may_use_reserve(record.day)
    return services.gateway.has_room(REQUESTS_WITHOUT_REPAIR, may_use_reserve=reserve)
