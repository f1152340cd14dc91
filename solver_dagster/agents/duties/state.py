"""When each duty runs, or what keeps it from running."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from solver_dagster.agents.duties.duty import KIND, Duty, read_duties
from solver_dagster.agents.duties.questions import (
    approvals_by_duty,
    follow_files,
    hold_key,
    hold_notice,
    how_to_decide,
    is_approval,
    is_held,
    questions_by_duty,
)
from solver_dagster.agents.routines.ids import Broken, or_the_fault
from solver_dagster.agents.routines.routine import (
    HELD,
    BrokenRoutine,
    Routine,
    cannot_run,
    settle_inbox,
)
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.models.providers import find_provider
from solver_dagster.core.work.agenda import Agenda
from solver_dagster.core.work.outlook import Outlook
from solver_dagster.core.work.state import State, is_ahead

SENSOR = "duties_due"

_SETUP = {"department", "directory", "checks", "packages"}
"""The keys of a duty's file whose mistakes only a run can find."""


class ScheduledDuty(Routine):
    def __init__(
        self,
        workspace: Workspace,
        ledger: Ledger,
        duty: Duty,
        asked: Sequence[InboxItem] | None = None,
        approvals: Mapping[str, InboxItem] | None = None,
    ) -> None:
        """A caller that has read the inbox for all duties at once passes what it found."""
        super().__init__(
            workspace,
            ledger,
            duty.work,
            workspace.settings.duties,
            group=duty.file.bot,
            model=duty.file.model,
            flexible=duty.file.flexible,
            sensor=SENSOR,
        )
        self.duty, self._asked, self._approvals = duty, asked, approvals
        self.depends_on = (self.depends_on, duty.file.model_dump(include=_SETUP))

    @property
    def last_question(self) -> InboxItem | None:
        asked = questions_by_duty(self.ledger)[self.duty.id] if self._asked is None else self._asked
        return asked[-1] if asked else None

    @property
    def open_question(self) -> InboxItem | None:
        """The question, or the request for approval, that the duty waits on."""
        if (question := self.last_question) and question.is_waiting:
            return question
        approvals = approvals_by_duty(self.ledger) if self._approvals is None else self._approvals
        return approvals.get(self.duty.id)

    def obstacle(self, work: Work | None, now: datetime) -> Outlook | None:
        if is_held(self.ledger, self.duty):
            return Outlook.stopped(HELD, hold_notice(self.duty), notice=(KIND, hold_key(self.duty)))
        if item := self.open_question:
            cause, step = "It has asked a question.", f'`solver answer {item.id} "..."` answers it.'
            if is_approval(item):
                cause, step = "Its changes wait for you.", how_to_decide(self.duty.id)
            return Outlook.stopped("waiting", cause, step, (KIND, item.key))
        if fault := unserved_model(self.workspace, self.duty):
            return cannot_run(self.key, str(fault))
        return None

    def scheduled_at(self, work: Work | None, now: datetime) -> datetime | None:
        last = State.of(work).last_turn(now)
        if answered_at := self._answered_since(last, now):
            return answered_at
        if self.duty.file.every:
            return self.duty.turn_after(last) if last else now
        since = self._rule_holds_since(now)
        return self.duty.turn_after(max(since, last or since))

    def next_turn(self, now: datetime) -> datetime | None:
        return self.duty.turn_after(now)

    def cannot_wait(self, before: State) -> bool:
        """A person who has answered takes it that the work is getting done."""
        now = clock.now()
        return super().cannot_wait(before) or bool(self._answered_since(before.last_turn(now), now))

    def _answered_since(self, turn: datetime | None, now: datetime) -> datetime | None:
        answered_at = question.closed_at if (question := self.last_question) else None
        return answered_at if turn and answered_at and turn < answered_at <= now else None

    def _rule_holds_since(self, now: datetime) -> datetime:
        """When this `rrule` was saved. An edit to any other key moves no turn."""
        rule, stored = self.duty.file.rrule, self.ledger.records.get(self.key, "rule")
        since = datetime.fromisoformat(stored["since"]) if stored else now
        if stored and stored["rrule"] == rule and not is_ahead(since, now):
            return since
        since = self.duty.saved_at or now
        self.ledger.records.put(self.key, "rule", {"rrule": rule, "since": since.isoformat()})
        return since


def unserved_model(workspace: Workspace, duty: Duty) -> BadInput | None:
    if duty.file.model is None or find_provider(workspace.settings, duty.file.model):
        return None
    return BadInput(
        f"it names the model {duty.file.model}, which no provider serves; "
        "list it in the `models` of a [providers.<name>] table in solver.toml",
        reason="model_not_served",
    )


def survey_duties(workspace: Workspace, agenda: Agenda) -> list[ScheduledDuty | BrokenRoutine]:
    """Reads every duty, and brings the inbox into line with what it finds."""
    ledger, found = agenda.ledger, or_the_fault(lambda: read_duties(workspace))
    follow_files(ledger, {each.id for each in found})
    asked, approvals = questions_by_duty(ledger), approvals_by_duty(ledger)
    items = [
        BrokenRoutine(ledger, KIND, each)
        if isinstance(each, Broken)
        else ScheduledDuty(workspace, ledger, each, asked[each.id], approvals)
        for each in found
    ]
    settle_inbox(agenda, KIND, items)
    return items
