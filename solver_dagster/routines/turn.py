"""One turn of a routine: waiting for cheap hours, running, and what its ending means for the next.

Each change of state is one transaction, so a kill leaves either the state before or the one after.
"""

import shlex
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from solver_dagster import clock
from solver_dagster.agent.loop import FINISHED, Agent, forget
from solver_dagster.config.off_peak import Flexible
from solver_dagster.config.routines import RoutineSettings
from solver_dagster.config.secrets import redact
from solver_dagster.config.workspace import Workspace
from solver_dagster.errors import SolverError, Unavailable, WorkFailed
from solver_dagster.models import off_peak
from solver_dagster.routines.history import INTERRUPTED, History, Run

RETRY_AFTER = timedelta(minutes=15)

When = Literal["if_due", "soon", "now"]
"""A sensor asks for `if_due`. A person asks for `soon`, or for `now` to pay the peak price."""


@dataclass(frozen=True)
class Turn:
    """Used under the routine's lease."""

    history: History
    group: str
    settings: RoutineSettings

    def close_killed(self, run: Run) -> None:
        run.ending, run.text = INTERRUPTED, "Its process was stopped."
        with self.history.ledger.atomic():
            self.history.save(run)
            self.history.update(open_run=None)
            self._count_failure(run)

    def wait_for_cheap_hours(
        self, workspace: Workspace, flexible: Flexible | None, model: str | None
    ) -> None:
        ledger, work = self.history.ledger, self.history.work
        due = self.history.progress.put_off_at or clock.now()
        try:
            off_peak.wait_for_off_peak(workspace, ledger, work, flexible, due, model)
        except Unavailable as error:
            with ledger.atomic():
                self._record("deferred", error, error.not_before or clock.now() + RETRY_AFTER)
                self.history.update(put_off_at=due)
            raise
        except WorkFailed as error:
            with ledger.atomic():
                self._fail(self._begin(), error, None)
            raise

    @contextmanager
    def running(self, next_turn: datetime | None) -> Iterator[Run]:
        """The caller sets the ending and text, or raises. No retry is later than `next_turn`."""
        run = self._begin()
        try:
            yield run
        except SolverError as error:
            self._fail(run, error, next_turn)
            raise
        self.succeed(run)

    def succeed(self, run: Run) -> None:
        ledger, work = self.history.ledger, self.history.work
        with ledger.atomic():
            self.history.save(run)
            ledger.work.record(work, "done", reason=run.ending)
            self.history.update(open_run=None, failures=0)
            if run.ending == FINISHED:
                self.history.update(finished_at=run.started_at)
            self._settle(run)
            ledger.inbox.close(work.kind, self._failures_key)

    def _begin(self) -> Run:
        ledger, work = self.history.ledger, self.history.work
        with ledger.atomic():
            off_peak.withdraw_questions(ledger, work)
            run = self.history.add()
            self._forget_through(run.number - self.settings.kept_runs)
            ledger.work.record(work, None)
            self.history.update(open_run=run.number)
            if self._out_of_retries:  # So a run that kills its process cannot start a loop.
                self._settle(run)
        return run

    def _forget_through(self, last: int) -> None:
        """Deletes the old runs with their conversations. Notes and answers stay."""
        for number in range(self.history.progress.forgotten + 1, last + 1):
            run = self.history.run(number)
            forget(self.history.ledger, self.history.work, run.name)
            self.history.drop(run)

    def _fail(self, run: Run, error: SolverError, next_turn: datetime | None) -> None:
        run.ending, run.text = error.reason, str(error)
        with self.history.ledger.atomic():
            self.history.save(run)
            self.history.update(open_run=None)
            self._count_failure(run)
            if isinstance(error, Unavailable) and (error.not_before or not self._out_of_retries):
                soon = clock.now() + RETRY_AFTER
                self._record("deferred", error, error.not_before or min(soon, next_turn or soon))
            else:
                self._record("failed", error, None)
                self._settle(run)

    def _settle(self, run: Run) -> None:
        self.history.update(settled_at=run.started_at, put_off_at=None)

    def _record(self, outcome: str, error: SolverError, not_before: datetime | None) -> None:
        detail = redact(str(error))
        self.history.ledger.work.record(
            self.history.work, outcome, reason=error.reason, detail=detail, not_before=not_before
        )

    def _count_failure(self, run: Run) -> None:
        work, failures = self.history.work, self.history.progress.failures + 1
        self.history.update(failures=failures)
        if self._out_of_retries:
            notice = (
                f"The {work} has failed {failures} times in a row, last with {run.ending}: "
                f"{run.text}\n`solver {work.kind} show {shlex.quote(work.key)}` lists its runs."
            )
            self.history.ledger.inbox.add(work.kind, self._failures_key, notice, group=self.group)

    @property
    def _out_of_retries(self) -> bool:
        return self.history.progress.failures >= self.settings.failures_before_inbox

    @property
    def _failures_key(self) -> str:
        return f"{self.history.work.key}/failures"


def converse(run: Run, agent: Agent, message: str, *, success: Collection[str]) -> None:
    """Gives the run the conversation's ending. One that is not a success is raised."""
    try:
        ending = agent.run(message)
    finally:
        run.count(agent.replies)
    if ending.name not in success:
        raise WorkFailed(f"{ending.name}: {ending.text}", reason=ending.name)
    run.ending, run.text = ending.name, ending.text
