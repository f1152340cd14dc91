"""Running a scheduled task online."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self
from zoneinfo import ZoneInfo

from solver_dagster.agents.routines.history import Run
from solver_dagster.agents.routines.routine import require_success
from solver_dagster.agents.tasks import journal
from solver_dagster.agents.tasks.catalogue import Catalogue
from solver_dagster.agents.tasks.request import plan
from solver_dagster.agents.tasks.timetable import TaskWork, Timetable
from solver_dagster.agents.tools.command import read_only_run_tool
from solver_dagster.agents.tools.files import reading_tools
from solver_dagster.agents.tools.loop import FINISHED, Agent
from solver_dagster.agents.tools.stand_ins import StandIns
from solver_dagster.agents.tools.tool import AgentTool
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import ToolMissing
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.core.sandbox.packages import workbook_packages

logger = logging.getLogger(__name__)


class TaskRun(TaskWork):
    """A scheduled task that can run, and keeps its journal."""

    @classmethod
    def open(cls, workspace: Workspace, task_id: str) -> Self:
        task, ledger = Catalogue(workspace).read(task_id), Ledger.open(workspace)
        return cls(workspace, ledger, task, Timetable(workspace, ledger).watch(task.id))

    @contextmanager
    def leased(self, wait_seconds: float = 0) -> Iterator[None]:
        folder = self.task.path.parent
        with super().leased(wait_seconds):
            journal.catch_up(folder, self.history, after_a_kill=True)
            try:
                yield
            finally:
                journal.catch_up(folder, self.history)

    def perform(self, run: Run) -> None:
        workspace, ledger, task = self.workspace, self.ledger, self.task
        owed = Timetable(workspace, ledger).owed(task.id, run.started_at)
        run.remarks += filter(None, [owed])
        planned = plan(workspace, ledger, task)
        if planned.fault:
            raise planned.fault
        run.remarks += planned.remarks
        logger.info("Sending the %s to %s, run %d", self.key, planned.request.model, run.number)
        sandbox = Sandbox(workspace.settings.sandbox, workbook_packages())
        with StandIns.of(sandbox, planned.readable) as stand_ins:
            agent = Agent(
                Gateway(workspace, ledger),
                ledger,
                self.key,
                run.name,
                request=planned.request,
                tools=self._tools(stand_ins, run),
                limits=self.limits,
                empty_retries=1,
            )
            try:
                ending = agent.run(task.manifest.prompt)
            finally:
                run.count(agent.replies)
        run.ending, run.text = ending.name, require_success(ending, (FINISHED,))

    def is_news(self, run: Run) -> bool:
        return not journal.is_noop(run.text)

    def _tools(self, stand_ins: StandIns, run: Run) -> list[AgentTool[Any]]:
        if not stand_ins.folders:
            return []
        zone = self.workspace.settings.schedule.timezone
        tools = reading_tools(stand_ins.folders, run.remarks, zone=ZoneInfo(zone), gitignore=True)
        with suppress(ToolMissing):  # Only isolation keeps a command from writing.
            if stand_ins.sandbox.enabled:
                stand_ins.sandbox.probe()
                tools.append(read_only_run_tool(stand_ins, zone=zone))
        return tools
