"""When each day runs by itself: at the schedule's turn, or later within the request budget."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

from solver_dagster.core.config.cron import next_turn
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.work.agenda import Agenda
from solver_dagster.core.work.item import WorkItem
from solver_dagster.core.work.outlook import DUE, Need, Notice, Outlook
from solver_dagster.core.work.state import Policy, State
from solver_dagster.core.work.status import CRASHED, DEFERRED, Status
from solver_dagster.days import due, endings
from solver_dagster.days.records import KIND, key_of, record_of

SCHEDULE, SENSOR = "daily_schedule", "catch_up"
POLICY = Policy(
    first_pause=timedelta(minutes=5),
    longest_pause=timedelta(hours=6),
    tries=5,
    tell_at_once=("setup", "no_problem_left"),
    wait_for_lease=timedelta(minutes=30),
)
REQUESTS_WITHOUT_REPAIR = 2

_SERVICES = {"model", "providers", "leetcode", "repository", "github", "sonar", "sandbox"}
_RUN_IT = "`solver run --day DAY` or `solver backfill` runs it."


class ScheduledDay(WorkItem):
    def __init__(self, workspace: Workspace, ledger: Ledger, day: date) -> None:
        self.date, self._workspace, self._settings = day, workspace, workspace.settings
        causes = (self._settings.model_dump(include=_SERVICES), self._settings.schedule.flexible)
        hint = f"`solver show {day}` has more, and `solver run --day {day}` tries again now."
        super().__init__(ledger, key_of(day), POLICY, causes, hint=hint, sensor=SENSOR)

    def notice_about(self, reason: str | None) -> Notice:
        """What stops one day stops them all, so they share a notice."""
        return super().notice_about(reason) if reason == CRASHED else (endings.PIPELINE, "failures")

    def due_at(self, work: Work | None, now: datetime) -> datetime | None:
        return super().due_at(work, now) if self._settings.schedule.days else None

    def scheduled_at(self, work: Work | None, now: datetime) -> datetime | None:
        is_owed = work and work.outcome == "verified" and State.of(work).owes_real_run
        return now if work is None or is_owed else None

    def outlook(self, work: Work | None, now: datetime) -> Outlook:
        schedule = self._settings.schedule
        if work is None:
            state = due.before_any_run(schedule, self.date, now)
            turn = due.turn_on(schedule, self.date) if state == "waiting" else None
            if not (turn and schedule.days):
                return Outlook(state)
            if now < turn:
                return Outlook.starting(turn, now, SCHEDULE)
            return self._caught_up(Outlook.starting(turn + due.HEAD_START, now), work, now)
        own = super().outlook(work, now)
        if self.date < schedule.start:
            return Outlook(work.outcome or "not_scheduled")
        if own.at is None:
            return self._at_rest(work, own)
        if self.date < due.look_back_start(schedule, now) and not State.of(work).is_asked_for:
            if work.reason == endings.PASSED_ON:
                return Outlook("missed")
            cause = "It is unfinished, and too old to start by itself."
            return Outlook("missed", need=Need(cause, _RUN_IT, is_news=True))
        if self.date > now.date():  # It ran under a clock that was ahead.
            own = Outlook.starting(datetime.combine(self.date, time(), UTC), now)
        return self._caught_up(own, work, now)

    def _at_rest(self, work: Work, own: Outlook) -> Outlook:
        if work.outcome == "proposed":
            cause = f"Its pull request is {work.detail}."
            step = "Review it; a merge publishes the day."
            return Outlook(own.state, need=Need(cause, step, is_news=True))
        if work.outcome == "verified" and self._settings.repository.delivery != "dry_run":
            return Outlook.stopped(own.state, "A dry run passed and published nothing.", _RUN_IT)
        if Status.of(work).is_unfinished and work.reason != CRASHED:
            return Outlook.stopped("off", "`days = false` is set under [schedule].", _RUN_IT)
        return replace(own, need=own.need and replace(own.need, step=_RUN_IT))

    def _caught_up(self, own: Outlook, work: Work | None, now: datetime) -> Outlook:
        """The catch-up begins a day only if the request budget can pay for all of it."""
        own, gateway = replace(own, by=(SCHEDULE, SENSOR)), Gateway(self._workspace, self.ledger)
        if own.state != DUE:
            return own
        reset = gateway.next_reset()
        reserve = due.may_use_reserve(self._settings.schedule, self.date, now.date(), reset)
        if gateway.has_room(REQUESTS_WITHOUT_REPAIR, may_use_reserve=reserve):
            return own
        if work and self._is_paid_for(work):
            return own
        budgets = map(gateway.budget_of, self._settings.model.chain)
        ceilings = [budget.ceiling(may_use_reserve=False) for budget in budgets]
        if None in ceilings or sum(filter(None, ceilings)) >= REQUESTS_WITHOUT_REPAIR:
            return Outlook(DEFERRED, reset, own.by, "request_budget")
        cause = (
            "`daily_requests` under [model] leaves the catch-up no request beyond the `reserve`."
        )
        step = f"Raise the one or lower the other, or {_RUN_IT}"
        return Outlook("off", need=Need(cause, step, is_news=True))

    def _is_paid_for(self, work: Work) -> bool:
        if (name := record_of(work).solve_name) is None:
            return False
        from solver_dagster.days.solve_record import SolveRecord  # It imports the judge.

        solution = SolveRecord(self.ledger, name).solution()
        return bool(solution and solution.ending)


def survey_days(workspace: Workspace, agenda: Agenda) -> list[ScheduledDay]:
    """The days that are still to be done, the schedule's next one included, oldest first.

    It also closes the notice of failures that no day has any more.
    """
    schedule, now, rows = workspace.settings.schedule, agenda.now, agenda.rows(KIND)
    first = max(due.look_back_start(schedule, now), schedule.start)
    eve = max(now.date(), schedule.start - timedelta(days=1))
    upcoming = next_turn(schedule.cron, datetime.combine(eve, time(23, 59, 59), UTC))
    unbegun = {*due.days_between(first, now.date()), *([upcoming.date()] if upcoming else [])}
    days = {day for day in unbegun if str(day) not in rows}
    days |= {
        date.fromisoformat(key)
        for key, work in rows.items()
        if work.outcome not in ("published", "failed")
    }
    items = [ScheduledDay(workspace, agenda.ledger, day) for day in sorted(days)]
    agenda.update_inbox(items, endings.PIPELINE, "failures")
    return items
