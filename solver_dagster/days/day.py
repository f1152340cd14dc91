"""A day that a run works on."""

import datetime
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.core.work.state import Intent, NotReady, cause_of
from solver_dagster.core.work.status import Status
from solver_dagster.days import claims, endings
from solver_dagster.days.catch_up import ScheduledDay
from solver_dagster.days.delivering import confirm
from solver_dagster.days.records import DayRecord
from solver_dagster.days.services import Services
from solver_dagster.days.solve_record import SolveRecord
from solver_dagster.days.solving.asking import Asker

logger = logging.getLogger(__name__)


class Day(ScheduledDay):
    dry_run = retry = False
    """What the run that has opened the day is to do."""
    repeats_a_run = False
    """Whether that run repeats an earlier one, and so is about the same problem or none."""

    def __init__(self, services: Services, day: datetime.date) -> None:
        super().__init__(services.workspace, services.ledger, day)
        self.services = services

    def on_stop(self, error: SolverError) -> None:
        if cause_of(error) != "failure":
            return
        # With daily challenges every later day has its own, so none is left for a second try.
        failures = endings.DAYS_PER_PROBLEM if self._settings.leetcode.source == "daily" else 1
        is_real = not self.state.dry_run and self._settings.repository.delivery != "dry_run"
        endings.after_failure(self.ledger, self.date, tell_remote=is_real, failures=failures)

    @classmethod
    @contextmanager
    def open(
        cls,
        workspace: Workspace,
        day: datetime.date,
        *,
        dry_run: bool = False,
        retry: bool = False,
        intent: Intent | None = None,
        partial: bool = False,
    ) -> Iterator["Day"]:
        """Holds the day for one run. If it is running elsewhere, waits for that run to end.

        A `partial` run stops short of publishing, so a day that needed a person still does.
        """
        intent = intent or Intent()
        services = Services(workspace, intent.stop_if_cancelled)
        item, before = cls(services, day), services.days.get(day)
        intent = replace(intent, dry_run=dry_run or (partial and item.state.dry_run))
        if partial and (
            item.status is Status.CANCELLED or before.outcome in ("failed", "verified")
        ):
            intent = replace(intent, dry_run=True, why_stopped=lambda: "cancel")
        if services.ledger.work.is_leased(item.key):
            logger.info("%s is running in another process; waiting for it", day)
        with item.held(intent) as intent:
            item.dry_run = intent.dry_run or workspace.settings.repository.delivery == "dry_run"
            # Nobody has seen a failure that came during the wait, so nobody asked to retry it.
            item.retry = retry and services.days.get(day).outcome == before.outcome
            yield item

    @property
    def record(self) -> DayRecord:
        return self.services.days.get(self.date)

    @property
    def stored(self) -> SolveRecord | None:
        """The record of the day's try at its problem, whatever the outcome."""
        name = self.record.solve_name
        return SolveRecord(self.services.ledger, name) if name else None

    @cached_property
    def missing_on_remote(self) -> str | None:
        return confirm(self.services, self.date)

    @property
    def has_lost_its_problem(self) -> bool:
        """Whether its claim ended because the problem was published, as by `solver submit`."""
        record = self.record
        entry = self.ledger.backlog.get(record.problem) if record.problem else None
        if not (entry and entry.published_at and record.claimed_at) or entry.claimed_by:
            return False
        return entry.published_at >= record.claimed_at

    def claimed(self) -> SolveRecord:
        has_failed = self.record.outcome == "failed"
        solve = (
            self.stored if self.has_lost_its_problem else claims.held_by(self.services, self.date)
        )
        if solve and not has_failed:
            return solve
        state = "has failed" if has_failed else "has no problem yet"
        raise NotReady(f"{self.date} {state}; materialise all its assets, from `problem` on")

    def asker(self, solve: SolveRecord) -> Asker:
        reserve = self.services.may_use_reserve(self.date)
        return Asker(self.services.gateway, solve.work, solve.problem, may_use_reserve=reserve)
