"""Running a duty."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from itertools import count, takewhile
from typing import Any, Self

from solver_dagster.agents.changes.change_set import ChangeSet
from solver_dagster.agents.changes.diff import diffs
from solver_dagster.agents.changes.snapshot import FolderSnapshot
from solver_dagster.agents.changes.working_copy import WorkingCopy
from solver_dagster.agents.duties.attempt import DutyAttempt
from solver_dagster.agents.duties.changes import DutyChanges
from solver_dagster.agents.duties.duty import Duty, read_duties, read_duty
from solver_dagster.agents.duties.notes import Notes
from solver_dagster.agents.duties.questions import (
    hold_notice,
    is_held,
    questions_by_duty,
    refresh_notices,
)
from solver_dagster.agents.duties.tools import ESCALATED, duty_tools
from solver_dagster.agents.duties.turns import turn_in
from solver_dagster.agents.routines.history import Run
from solver_dagster.agents.routines.prompts import local_time, render
from solver_dagster.agents.routines.routine import Routine, require_success
from solver_dagster.agents.tools.folder import Folder
from solver_dagster.agents.tools.hidden import Hidden, notice_of
from solver_dagster.agents.tools.loop import FINISHED, Agent, step_name
from solver_dagster.agents.tools.tool import AgentTool, Allowance, Refused, Stop
from solver_dagster.core.config.duration import format_duration
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, WorkFailed
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.models.messages import Request
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.core.text import shorten
from solver_dagster.core.work.state import State

logger = logging.getLogger(__name__)


class DutyWork(Routine):
    def __init__(
        self,
        workspace: Workspace,
        ledger: Ledger,
        duty: Duty,
        asked: Sequence[InboxItem] | None = None,
    ) -> None:
        """`asked` is its questions, for a caller that has read those of all duties at once."""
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
        return question if (question := self.last_question) and question.is_waiting else None

    def due_at(self, work: Work | None, now: datetime) -> datetime | None:
        is_stopped = self.open_question or is_held(self.ledger, self.duty)
        return None if is_stopped else super().due_at(work, now)

    def scheduled_at(self, work: Work | None, now: datetime) -> datetime:
        if (last := State.of(work).last_turn(now)) is None:
            return now
        answered_at = (question := self.last_question) and question.closed_at
        is_answered = answered_at and last < answered_at <= now
        return answered_at if answered_at and is_answered else last + self.duty.file.every

    def next_turn(self, now: datetime) -> datetime:
        return now + self.duty.file.every

    def may_run(self) -> bool:
        if self.open_question:
            return False
        if is_held(self.ledger, self.duty):
            refresh_notices(self.ledger, read_duties(self.workspace))
            raise WorkFailed(hold_notice(self.duty), reason="held")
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
        settings, has_criteria = self.workspace.settings, self.duty.file.has_criteria
        run.verified = False if has_criteria else None
        self.history.save(run)
        self.changes.recover()
        self.changes.recover_neighbours(self.duty.folder)
        self.changes.expire()
        sandbox = Sandbox(settings.sandbox)
        original = FolderSnapshot.take(self._folder(), settings.duties)
        changes = self.changes.begin(run, self.duty.folder)
        with WorkingCopy.of(original, sandbox) as copy, _naming_what_stopped_it():
            attempt = DutyAttempt(self.workspace, self.duty, copy, changes, run)
            sandbox.probe()  # Before any request is spent.
            draft = self.changes.draft()
            is_resumed = draft is not None and attempt.resume(draft)
            agent = self._agent(run, attempt.tools + [attempt.discarding_tool] * is_resumed)
            try:
                ending = attempt.converse(agent, self._briefing(copy, draft, is_resumed))
            finally:
                run.count(agent.replies)
        run.text = require_success(ending, (FINISHED, ESCALATED))
        if ending.name == FINISHED or attempt.evaluation.is_needless:
            with _naming_what_stopped_it():
                self.changes.apply(run, changes, attempt.evaluation.confirm)
        self._end(run, ending.name)

    def _end(self, run: Run, ending: str) -> None:
        run.ending = ending
        if run.verified is not None:
            run.verified = ending == FINISHED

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

    def _agent(self, run: Run, tools: Sequence[AgentTool[Any]]) -> Agent:
        file, settings = self.duty.file, self.workspace.settings
        if file.model and not self.gateway.serves(file.model):
            raise BadInput(
                f"the {self.duty.work} names the model {file.model}, which no provider serves; "
                "list it in the `models` of a [providers.<name>] table in solver.toml",
                reason="model_not_served",
            )
        system = render("duty_system", duty=file, limits=settings.duties)
        return Agent(
            self.gateway,
            self.ledger,
            self.duty.work,
            run.name,
            request=Request(system, (), model=file.model, topic=f"duties/{self.duty.id}"),
            tools=[*tools, *duty_tools(self.ledger, self.duty, run, settings.duties)],
            limits=settings.duties,
        )

    def _folder(self) -> Folder:
        try:
            self.duty.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            message = f"the {self.duty.work} cannot work in {self.duty.folder}: {error.strerror}"
            raise BadInput(message, reason="bad_folder") from error
        encoding = self.workspace.settings.duties.legacy_encoding
        folder = Folder(
            self.duty.folder, Hidden(self.duty.file.reveal, self.workspace.state), encoding
        )
        if folder.root != self.duty.folder:
            raise BadInput(f"{self.duty.folder} has just become a link", reason="bad_folder")
        return folder

    def _briefing(self, copy: WorkingCopy, draft: ChangeSet | None, is_resumed: bool) -> str:
        limits = self.workspace.settings.duties
        files = diffs(draft, limits.legacy_encoding, 0 if is_resumed else 20) if draft else []
        drafted = "".join(f"- {file.action} {file.path}\n{file.diff}" for file in files)
        answered = questions_by_duty(self.ledger)[self.duty.id]
        return render(
            "duty",
            duty=self.duty.file,
            every=format_duration(self.duty.file.every),
            now=local_time(self.workspace),
            notes=Notes(self.ledger, self.duty.work).read(),
            hidden=notice_of(copy.hidden.credentials),
            drafted=shorten(drafted, limits.max_result_characters, "draft").rstrip(),
            is_resumed=is_resumed,
            lost=self.changes.lost(),
            answered=answered[-limits.remembered_answers :],
            finished_at=self.history.progress.finished_at,
        )


@contextmanager
def _naming_what_stopped_it() -> Iterator[None]:
    try:
        yield
    except WorkFailed as error:
        if error.reason not in ("changed_meanwhile", "not_writable"):
            raise
        message = f"{error.reason}: nothing was applied, because {error}"
        raise WorkFailed(message, reason=error.reason) from error
