"""Running a duty."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from itertools import count, takewhile
from typing import Self

from solver_dagster.agents.duties import approval
from solver_dagster.agents.duties.changes import AWAITING_APPROVAL, DutyChanges
from solver_dagster.agents.duties.conversation import DutyConversation, naming_what_stopped_it
from solver_dagster.agents.duties.duty import Duty, read_duty
from solver_dagster.agents.duties.evaluation import CheckCannotStart
from solver_dagster.agents.duties.folder import require_allowed
from solver_dagster.agents.duties.questions import (
    approvals_by_duty,
    is_held,
    questions_by_duty,
)
from solver_dagster.agents.duties.tools import ESCALATED, duty_tools
from solver_dagster.agents.duties.turns import turn_in
from solver_dagster.agents.routines.history import Run
from solver_dagster.agents.routines.routine import Routine
from solver_dagster.agents.tools.loop import FINISHED, step_name
from solver_dagster.agents.tools.tool import Allowance, Refused, Stop
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import WorkFailed
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.sandbox.packages import NotInstalled
from solver_dagster.core.work.state import State, is_ahead

logger = logging.getLogger(__name__)


class DutyWork(Routine):
    urgent_reasons = (CheckCannotStart.reason, NotInstalled.reason)

    def __init__(
        self,
        workspace: Workspace,
        ledger: Ledger,
        duty: Duty,
        asked: Sequence[InboxItem] | None = None,
        approvals: Mapping[str, InboxItem] | None = None,
    ) -> None:
        """A caller that has read the inbox for all duties at once passes what it found."""
        file, limits = duty.file, workspace.settings.duties
        super().__init__(
            workspace,
            ledger,
            duty.work,
            limits,
            group=file.bot,
            model=file.model,
            flexible=file.flexible,
        )
        self.duty, self.gateway, self._asked = duty, Gateway(workspace, ledger), asked
        self._approvals = approvals

    @property
    def changes(self) -> DutyChanges:
        return DutyChanges(self.workspace, self.history)

    @classmethod
    def open(cls, workspace: Workspace, duty_id: str) -> Self:
        return cls(workspace, Ledger.open(workspace), read_duty(workspace, duty_id))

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

    def due_at(self, work: Work | None, now: datetime) -> datetime | None:
        is_stopped = self.open_question or is_held(self.ledger, self.duty)
        return None if is_stopped else super().due_at(work, now)

    def scheduled_at(self, work: Work | None, now: datetime) -> datetime | None:
        last = State.of(work).last_turn(now)
        answered_at = (question := self.last_question) and question.closed_at
        if last and answered_at and last < answered_at <= now:
            return answered_at
        if self.duty.file.every:
            return self.duty.turn_after(last) if last else now
        since = self._rule_holds_since(now)
        return self.duty.turn_after(max(since, last or since))

    def _rule_holds_since(self, now: datetime) -> datetime:
        """When this `rrule` was saved. An edit to any other key moves no turn."""
        rule, stored = self.duty.file.rrule, self.ledger.records.get(self.key, "rule")
        since = datetime.fromisoformat(stored["since"]) if stored else now
        if stored and stored["rrule"] == rule and not is_ahead(since, now):
            return since
        since = self.duty.saved_at or now
        self.ledger.records.put(self.key, "rule", {"rrule": rule, "since": since.isoformat()})
        return since

    def next_turn(self, now: datetime) -> datetime | None:
        return self.duty.turn_after(now)

    def may_run(self) -> bool:
        if self.open_question:
            return False
        require_allowed(self.workspace, self.ledger, self.duty)
        return True

    @contextmanager
    def leased(self, wait_seconds: float = 0) -> Iterator[None]:
        with super().leased(wait_seconds):
            with suppress(WorkFailed):  # The next run tries again, and fails for it.
                self.changes.recover()
            yield

    def turn(self) -> AbstractContextManager[None]:
        return turn_in(self.ledger, self.duty.folder, patience=2 * self.limits.max_time)

    def let_go(self, run: Run) -> bool:
        return self.changes.delete(run)

    def perform(self, run: Run) -> None:
        logger.info("%s is doing the duty %s, run %d", self.group, self.duty.id, run.number)
        run.verified = False if self.duty.file.can_be_verified else None
        self.history.save(run)
        self.changes.recover()
        self.changes.recover_neighbours(self.duty.folder)
        self.changes.expire()
        changes = self.changes.begin(run, self.duty.folder)
        conversation = DutyConversation(self.workspace, self.duty, self.changes)
        ending, evaluation = conversation.hold(run, changes)
        if ending == FINISHED and self.duty.file.approve and changes.changes:
            approval.prepare(changes, evaluation)
            ending = AWAITING_APPROVAL
        elif ending == FINISHED or evaluation.is_needless:
            with naming_what_stopped_it():
                self.changes.apply(run, changes, evaluation.confirm)
        self._end(run, ending)

    def keep(self, run: Run) -> None:
        super().keep(run)
        if run.ending == AWAITING_APPROVAL:
            approval.request(self.duty, self.changes, run)

    def _end(self, run: Run, ending: str) -> None:
        run.ending = ending
        if run.verified is not None:
            run.verified = ending != ESCALATED

    def salvage(self) -> None:
        """Takes the notes and the question from a killed run's last reply, which is stored.

        Its other calls are not made again, because its copy is gone. A run whose changes had
        reached the folder is complete.
        """
        if (number := self.history.progress.open_run) is None:
            return
        self._run = run = self.history.run(number)
        steps = (step_name(run.name, step) for step in count(1))
        stored = takewhile(bool, (self.gateway.stored(self.key, step) for step in steps))
        replies = [reply for reply in stored if reply and reply.finish == "complete"]
        run.count(replies)
        limits = self.workspace.settings.duties
        tools = {tool.name: tool for tool in duty_tools(self.ledger, self.duty, run, limits)}
        try:
            for call in replies[-1].tool_calls if replies else ():
                if call.name in tools:
                    with suppress(Refused):
                        tools[call.name].call(call.arguments, Allowance(0, 0))
        except Stop as stop:
            run.ending, run.text = stop.ending, str(stop)
        is_applied = (changes := self.changes.load(run)) and changes.state in ("applied", "undone")
        if run.ending == ESCALATED or is_applied:
            self._end(run, ESCALATED if run.ending == ESCALATED else FINISHED)
            self.finish(self.conclusion_of(run))
