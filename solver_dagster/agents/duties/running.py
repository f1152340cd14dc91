"""Running a duty."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import count, takewhile
from typing import Self

from solver_dagster.agents.duties import approval
from solver_dagster.agents.duties.changes import AWAITING_APPROVAL, DutyChanges
from solver_dagster.agents.duties.conversation import DutyConversation, naming_what_stopped_it
from solver_dagster.agents.duties.duty import read_duty
from solver_dagster.agents.duties.evaluation import CheckCannotStart
from solver_dagster.agents.duties.folder import require_allowed
from solver_dagster.agents.duties.state import ScheduledDuty
from solver_dagster.agents.duties.tools import ESCALATED, duty_tools
from solver_dagster.agents.duties.turns import turn_in
from solver_dagster.agents.routines.history import Run
from solver_dagster.agents.tools.loop import FINISHED, step_name
from solver_dagster.agents.tools.tool import Allowance, Refused, Stop
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import WorkFailed
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.sandbox.packages import NotInstalled

logger = logging.getLogger(__name__)


class DutyWork(ScheduledDuty):
    """A duty that can run."""

    urgent_reasons = (CheckCannotStart.reason, NotInstalled.reason)

    @property
    def changes(self) -> DutyChanges:
        return DutyChanges(self.workspace, self.history)

    @classmethod
    def open(cls, workspace: Workspace, duty_id: str) -> Self:
        return cls(workspace, Ledger.open(workspace), read_duty(workspace, duty_id))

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
        gateway = Gateway(self.workspace, self.ledger)
        stored = takewhile(bool, (gateway.stored(self.key, step) for step in steps))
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
