"""What duties and scheduled tasks share as a kind of work: numbered runs, one in each turn."""

import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Literal

from solver_dagster.agents.routines.history import History, Run
from solver_dagster.agents.routines.ids import Broken
from solver_dagster.agents.tools.loop import FINISHED, Ending, forget
from solver_dagster.core import clock
from solver_dagster.core.config.off_peak import Flexible
from solver_dagster.core.config.routines import RoutineSettings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError, WorkFailed
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.models import off_peak
from solver_dagster.core.models.off_peak import wait_for_off_peak, withdraw_questions
from solver_dagster.core.text import shorten
from solver_dagster.core.work.agenda import Agenda
from solver_dagster.core.work.item import WorkItem
from solver_dagster.core.work.outlook import Outlook
from solver_dagster.core.work.state import Intent, Policy, State, cause_of, without_reason
from solver_dagster.core.work.status import FAILED, Conclusion

MAX_NOTICE_CHARACTERS = 20_000
BROKEN, HELD, NO_TIME_LEFT = "broken", "held", "no time left"
_NOTICES = ("*/failures", f"*/{BROKEN}", f"*/{HELD}/*")
"""The keys of the notices that say why a routine does not get done."""

_ABOUT_A_DAY = timedelta(hours=26)

When = Literal["if_due", "soon", "now"]
"""A sensor asks for `if_due`. A person asks for `soon`, or for `now` to pay the peak price."""


@dataclass(frozen=True, kw_only=True)
class _Done(Conclusion):
    run: Run


def command_to_run(key: WorkKey) -> str:
    return f"solver {key.kind} run {shlex.quote(key.key)}" + " --online" * (key.kind != "duty")


def cannot_run(key: WorkKey, fault: str, *, has_run: bool = False) -> Outlook:
    """For a fault that shows before any run, so that no run has to fail to find it."""
    cause = f"The {key} {'has stopped' if has_run else 'cannot run'}: {fault}"
    return Outlook.stopped(BROKEN, cause, notice=(key.kind, f"{key.key}/{BROKEN}"))


def settle_inbox(agenda: Agenda, kind: str, items: Sequence[WorkItem]) -> None:
    """Brings the inbox into line with all the routines of a kind that have a file."""
    agenda.update_inbox(items, kind, *_NOTICES)
    present = {item.key.key for item in items}
    for name, work in agenda.rows(kind).items():
        if name not in present and work.reason == off_peak.REASON:
            withdraw_questions(agenda.ledger, WorkKey(kind, name))


class BrokenRoutine(WorkItem):
    """A routine whose file does not load."""

    def __init__(
        self, ledger: Ledger, kind: str, found: Broken, *, group: str = "", is_paused: bool = False
    ) -> None:
        super().__init__(ledger, WorkKey(kind, found.id), group=group)
        self.found, self._is_paused = found, is_paused

    def obstacle(self, work: Work | None, now: datetime) -> Outlook:
        if self._is_paused:
            return Outlook(BROKEN)
        return cannot_run(self.key, self.found.error, has_run=work is not None)


class Routine(WorkItem):
    urgent_reasons: tuple[str, ...] = ()
    """Failures that reach the inbox the first time."""

    def __init__(
        self,
        workspace: Workspace,
        ledger: Ledger,
        key: WorkKey,
        limits: RoutineSettings,
        *,
        group: str,
        model: str | None,
        flexible: Flexible | None,
        sensor: str,
    ) -> None:
        settings, urgent = workspace.settings, ("setup", *self.urgent_reasons)
        super().__init__(
            ledger,
            key,
            Policy(tries=limits.failures_before_inbox, tell_at_once=urgent, recurs=True),
            depends_on=(settings.model, settings.providers, settings.sandbox, model, flexible),
            group=group,
            hint=f"`solver {key.kind} show {shlex.quote(key.key)}` lists its runs. Mend the cause, "
            f"then `{command_to_run(key)}` tries again without waiting for its next turn.",
            sensor=sensor,
        )
        self.workspace, self.limits, self.history = workspace, limits, History(ledger, key)
        self.model, self.flexible = model, flexible
        self._run: Run | None = None

    def outlook(self, work: Work | None, now: datetime) -> Outlook:
        own = super().outlook(work, now)
        if own.at or own.need or self.obstacle(work, now):
            return own
        if work and work.outcome == FAILED:
            cause = "Its last run failed, and its `rrule` has no later time."
            return Outlook.stopped(NO_TIME_LEFT, cause, f"`{command_to_run(self.key)}` runs it.")
        return Outlook(NO_TIME_LEFT)

    def cannot_wait(self, before: State) -> bool:
        """Three failures of monthly work would take a quarter of a year."""
        turn = self.next_turn(now := clock.now())
        return turn is None or turn > now + _ABOUT_A_DAY

    def is_news(self, run: Run) -> bool:
        """Whether a finished run's summary is worth sending."""
        return True

    def let_go(self, run: Run) -> bool:
        """Deletes what a run past `kept_runs` keeps outside the ledger. False if it is needed."""
        return True

    def perform(self, run: Run) -> None:
        """Sets the run's ending and text, or raises."""
        raise NotImplementedError

    def run(self, intent: Intent, *, pay_peak_price: bool = False) -> Run | None:
        """Runs the routine and returns the run's record, or None if it waits for a person."""

        def take_turn() -> _Done:
            if not pay_peak_price:
                self._wait_for_cheap_hours()
            self.perform(run := self._open_run())
            return self.conclusion_of(run)

        done = self.drive(intent, take_turn)
        return done.run if done else None

    def conclusion_of(self, run: Run) -> _Done:
        return _Done("done", run.ending, record_effects=partial(self.keep, run), run=run)

    def on_stop(self, error: SolverError) -> None:
        number = self.history.progress.open_run
        if number or cause_of(error) != "wait":
            run = self._run or (self.history.run(number) if number else self._open_run())
            run.ending, run.text = error.reason, without_reason(str(error), error.reason)
            self._close_run(run)

    def keep(self, run: Run) -> None:
        self._close_run(run)
        if run.ending == FINISHED:
            self.history.update(finished_at=run.started_at)
            if self.workspace.settings.webhook.summaries and self.is_news(run):
                self._announce(run)

    def _announce(self, run: Run) -> None:
        state = {
            True: f" (verified: {run.shown})",
            None: " (unverified)" * (self.key.kind == "duty"),
        }
        text = f"The {self.key} finished{state.get(run.verified, '')}: {run.text}"
        notice = {"event": "finished", "kind": self.key.kind, "id": self.key.key, "run": run.number}
        notice |= {"verified": run.verified, "text": shorten(text, MAX_NOTICE_CHARACTERS)}
        self.ledger.notices.add(f"finished/{self.key.kind}/{self.key.key}/{run.number}", notice)

    def _wait_for_cheap_hours(self) -> None:
        state = self.state
        due = state.put_off_at or state.begun_at or clock.now()
        wait_for_off_peak(self.workspace, self.ledger, self.key, self.flexible, due, self.model)

    def _open_run(self) -> Run:
        history = self.history
        with self.ledger.atomic():
            withdraw_questions(self.ledger, self.key)
            self._run = run = history.add()
            history.update(open_run=run.number)
        # Old runs go with their conversations. Notes and answers stay.
        for number in range(history.progress.forgotten + 1, run.number - self.limits.kept_runs + 1):
            if not self.let_go(old := history.run(number)):
                break
            with self.ledger.atomic():
                forget(self.ledger, self.key, old.name)
                history.drop(old)
        return run

    def _close_run(self, run: Run) -> None:
        self.history.save(run)
        self.history.update(open_run=None)
        self._run = None


def require_success(ending: Ending, success: Collection[str]) -> str:
    """Returns the text of an ending that is a success, and raises any other."""
    if ending.name not in success:
        raise WorkFailed(f"{ending.name}: {ending.text}", reason=ending.name)
    return ending.text
