"""One run's conversation with the model, from the briefing to changes that have been evaluated."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from solver_dagster.agents.changes.change_set import ChangeSet
from solver_dagster.agents.changes.diff import diffs
from solver_dagster.agents.changes.snapshot import FolderSnapshot
from solver_dagster.agents.changes.working_copy import WorkingCopy
from solver_dagster.agents.duties.attempt import DutyAttempt
from solver_dagster.agents.duties.changes import DutyChanges
from solver_dagster.agents.duties.duty import Duty
from solver_dagster.agents.duties.evaluation import Evaluation
from solver_dagster.agents.duties.folder import open_copy, open_folder
from solver_dagster.agents.duties.notes import Notes
from solver_dagster.agents.duties.questions import (
    questions_by_duty,
)
from solver_dagster.agents.duties.state import unserved_model
from solver_dagster.agents.duties.tools import ESCALATED, duty_tools
from solver_dagster.agents.routines.history import Run
from solver_dagster.agents.routines.prompts import local_time, render
from solver_dagster.agents.routines.routine import require_success
from solver_dagster.agents.tools.hidden import notice_of
from solver_dagster.agents.tools.loop import FINISHED, Agent
from solver_dagster.agents.tools.tool import AgentTool
from solver_dagster.agents.tools.workbooks.reading import is_named_as_workbook
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import WorkFailed
from solver_dagster.core.ledger import WorkKey
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.models.messages import Request
from solver_dagster.core.text import shorten


@dataclass(frozen=True)
class DutyConversation:
    workspace: Workspace
    duty: Duty
    kept: DutyChanges
    dry_run: bool = False

    @property
    def work(self) -> WorkKey:
        """What its replies and its transcript are stored under."""
        return WorkKey("dry-run", self.duty.id) if self.dry_run else self.duty.work

    def hold(self, run: Run, changes: ChangeSet) -> tuple[str, Evaluation]:
        """Fills in `run` and `changes`, and returns the ending: `finished` or `escalated`."""
        settings = self.workspace.settings
        original = FolderSnapshot.take(open_folder(self.workspace, self.duty), settings.duties)
        with (
            open_copy(self.workspace, self.duty, original, run.remarks) as copy,
            naming_what_stopped_it(),
        ):
            attempt = DutyAttempt(self.workspace, self.duty, copy, changes, run)
            draft = self.kept.draft()
            is_resumed = draft is not None and attempt.resume(draft)
            # A workbook that has lost something can only be had again from the original.
            can_discard = is_resumed or any(map(is_named_as_workbook, original.entries))
            agent = self._agent(run, attempt.tools + [attempt.discarding_tool] * can_discard)
            try:
                ending = attempt.converse(agent, self._briefing(run, copy, draft, is_resumed))
            finally:
                run.count(agent.replies)
                attempt.remark_on_scratch()
        run.text = require_success(ending, (FINISHED, ESCALATED))
        return ending.name, attempt.evaluation

    def _agent(self, run: Run, tools: Sequence[AgentTool[Any]]) -> Agent:
        file, settings = self.duty.file, self.workspace.settings
        gateway = Gateway(self.workspace, ledger := self.kept.history.ledger)
        own_tools = duty_tools(ledger, self.duty, run, settings.duties, dry_run=self.dry_run)
        if fault := unserved_model(self.workspace, self.duty):
            raise fault
        system = render("duty_system", duty=file, limits=settings.duties)
        return Agent(
            gateway,
            ledger,
            self.work,
            run.name,
            request=Request(system, (), model=file.model, topic=f"duties/{self.duty.id}"),
            tools=[*tools, *own_tools],
            limits=settings.duties,
        )

    def _briefing(
        self, run: Run, copy: WorkingCopy, draft: ChangeSet | None, is_resumed: bool
    ) -> str:
        limits = self.workspace.settings.duties
        files = diffs(draft, limits.legacy_encoding, 0 if is_resumed else 20) if draft else []
        drafted = "".join(f"- {file.action} {file.path}\n{file.diff}" for file in files)
        answered = questions_by_duty(self.kept.history.ledger)[self.duty.id]
        return render(
            "duty",
            duty=self.duty.file,
            now=local_time(self.workspace),
            notes=Notes(self.kept.history.ledger, self.duty.work).read(),
            hidden=notice_of(copy.hidden.credentials),
            drafted=shorten(drafted, limits.max_result_characters, "draft").rstrip(),
            is_resumed=is_resumed,
            lost=self.kept.lost(before=run),
            answered=answered[-limits.remembered_answers :],
            finished_at=self.kept.history.progress.finished_at,
        )


@contextmanager
def naming_what_stopped_it() -> Iterator[None]:
    try:
        yield
    except WorkFailed as error:
        if error.reason not in ("changed_meanwhile", "not_writable"):
            raise
        message = f"{error.reason}: nothing was applied, because {error}"
        raise WorkFailed(message, reason=error.reason) from error
