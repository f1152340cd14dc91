"""Running a duty."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, takewhile

from solver_dagster import clock
from solver_dagster.agent.command import run_tool
from solver_dagster.agent.files import file_tools
from solver_dagster.agent.folder import Folder
from solver_dagster.agent.loop import FINISHED, Agent, step_name
from solver_dagster.agent.tools import Allowance, Refused, Stop
from solver_dagster.config.duration import format_duration
from solver_dagster.config.workspace import Workspace
from solver_dagster.errors import BadInput, WorkFailed
from solver_dagster.ledger import Ledger
from solver_dagster.models.gateway import Gateway
from solver_dagster.models.messages import Request
from solver_dagster.routines.duties.duty import Duty, read_duties, read_duty
from solver_dagster.routines.duties.notes import Notes
from solver_dagster.routines.duties.questions import hold_notice, questions_by_duty, refresh_notices
from solver_dagster.routines.duties.standing import standing
from solver_dagster.routines.duties.tools import ESCALATED, duty_tools
from solver_dagster.routines.history import History, Run
from solver_dagster.routines.prompts import local_time, render
from solver_dagster.routines.turn import Turn, When, converse
from solver_dagster.sandbox import Sandbox

logger = logging.getLogger(__name__)


def run_duty(workspace: Workspace, duty_id: str, when: When) -> Run | None:
    """None if there was no call for a run: the duty waits for an answer, or is not due."""
    duty, ledger = read_duty(workspace, duty_id), Ledger.open(workspace)
    with ledger.work.lease(duty.work):
        return _Shift(workspace, ledger, Gateway(workspace, ledger), duty).work(when)


@dataclass(frozen=True)
class _Shift:
    workspace: Workspace
    ledger: Ledger
    gateway: Gateway
    duty: Duty

    def work(self, when: When) -> Run | None:
        file, history = self.duty.file, History(self.ledger, self.duty.work)
        turn = Turn(history, file.bot, self.workspace.settings.duties)
        was_due = self._state() == "due"
        if killed := history.progress.open_run:
            self._salvage(history.run(killed), turn)
        if (state := self._state()) == "held":
            refresh_notices(self.ledger, read_duties(self.workspace))
            raise WorkFailed(hold_notice(self.duty), reason="held")
        if state == "waiting" or (when == "if_due" and not was_due):
            return None
        if when != "now":
            turn.wait_for_cheap_hours(self.workspace, file.flexible, file.model)
        with turn.running(next_turn=clock.now() + file.every) as run:
            logger.info("%s is doing the duty %s, run %d", file.bot, self.duty.id, run.number)
            converse(run, self._agent(run), self._briefing(history), success=(FINISHED, ESCALATED))
        return run

    def _state(self) -> str:
        return standing(self.workspace, self.ledger, self.duty, clock.now()).state

    def _salvage(self, run: Run, turn: Turn) -> None:
        """Takes the notes and the question from a killed run's last reply, which is stored.

        Its other calls are not made again, because a command may already have had its effect.
        """
        steps = (step_name(run.name, step) for step in count(1))
        stored = takewhile(bool, (self.gateway.stored(self.duty.work, step) for step in steps))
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
        if run.ending == ESCALATED:
            turn.succeed(run)
        else:
            turn.close_killed(run)

    def _agent(self, run: Run) -> Agent:
        file, settings = self.duty.file, self.workspace.settings
        if file.model and not self.gateway.serves(file.model):
            raise BadInput(
                f"the {self.duty.work} names the model {file.model}, which no provider serves; "
                "list it in the `models` of a [providers.<name>] table in solver.toml",
                reason="model_not_served",
            )
        sandbox, folder = Sandbox(settings.sandbox), self._folder()
        sandbox.probe()  # Before any request is spent.
        system = render("duty_system", duty=file, limits=settings.duties)
        return Agent(
            self.gateway,
            self.ledger,
            self.duty.work,
            run.name,
            request=Request(system, (), model=file.model, topic=f"duties/{self.duty.id}"),
            tools=[
                *file_tools(folder),
                run_tool(sandbox, folder, hidden=[self.workspace.state]),
                *duty_tools(self.ledger, self.duty, run, settings.duties),
            ],
            limits=settings.duties,
        )

    def _folder(self) -> Folder:
        try:
            self.duty.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            message = f"the {self.duty.work} cannot work in {self.duty.folder}: {error.strerror}"
            raise BadInput(message, reason="bad_folder") from error
        folder = Folder(self.duty.folder, hidden=(self.workspace.state.name,))
        if folder.root != self.duty.folder:
            raise BadInput(f"{self.duty.folder} has just become a link", reason="bad_folder")
        return folder

    def _briefing(self, history: History) -> str:
        answered = questions_by_duty(self.ledger)[self.duty.id]
        return render(
            "duty",
            duty=self.duty.file,
            every=format_duration(self.duty.file.every),
            now=local_time(self.workspace),
            notes=Notes(self.ledger, self.duty.work).read(),
            answered=answered[-self.workspace.settings.duties.remembered_answers :],
            finished_at=history.progress.finished_at,
        )
