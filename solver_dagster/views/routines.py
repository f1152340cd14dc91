"""Duties and scheduled tasks: where each one stands."""

from dataclasses import dataclass
from datetime import datetime

from solver_dagster.agents.duties.duty import KIND as DUTY
from solver_dagster.agents.duties.duty import Duty
from solver_dagster.agents.duties.state import survey_duties
from solver_dagster.agents.routines.ids import Broken
from solver_dagster.agents.routines.routine import BrokenRoutine
from solver_dagster.agents.tasks.manifest import Task
from solver_dagster.agents.tasks.timetable import Timetable
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.work.agenda import Agenda
from solver_dagster.core.work.outlook import DUE
from solver_dagster.core.work.pausing import Pauses
from solver_dagster.core.work.status import FAILED
from solver_dagster.views.times import LocalTime
from solver_dagster.views.work import WorkView


@dataclass(frozen=True)
class RoutineView:
    """Making one reads none of the routine's runs."""

    view: WorkView
    found: Duty | Task | Broken
    is_paused: bool = False
    """Whether it is paused on its own, rather than along with everything."""
    question: InboxItem | None = None
    """A duty's request for approval, or else its last question."""
    waits_until: datetime | None = None
    """The end of a task's deferral, even if the task does not start by itself then."""

    @property
    def id(self) -> str:
        return self.view.key.key

    @property
    def is_duty(self) -> bool:
        return self.view.key.kind == DUTY

    @property
    def error(self) -> str | None:
        return self.found.error if isinstance(self.found, Broken) else None

    @property
    def next_run(self) -> datetime | None:
        return None if self.view.state == DUE else self.view.outlook.at

    @property
    def last_result(self) -> str:
        if self.view.last_result == "awaiting_approval" and self.view.state != "waiting":
            return "decided by you"
        return self.view.last_result

    @property
    def needs_attention(self) -> bool:
        return bool(self.view.outlook.need) or self.view.state == FAILED

    def in_words(self, local: LocalTime) -> str:
        """What follows its state in a list."""
        upcoming = f", next {local(self.next_run)}" if self.next_run else ""
        return f"{upcoming}, last result {self.last_result}"


def view_duties(workspace: Workspace, agenda: Agenda) -> list[RoutineView]:
    paused, views = Pauses(agenda.ledger).listed(), []
    for item in survey_duties(workspace, agenda):
        view, is_paused = WorkView.of(agenda, item), str(item.key) in paused
        if isinstance(item, BrokenRoutine):
            views.append(RoutineView(view, item.found, is_paused))
        else:
            question = item.open_question or item.last_question
            views.append(RoutineView(view, item.duty, is_paused, question))
    return views


def view_tasks(workspace: Workspace, agenda: Agenda) -> list[RoutineView]:
    views = []
    for item in Timetable(workspace, agenda.ledger).survey(agenda):
        view = WorkView.of(agenda, item)
        if isinstance(item, BrokenRoutine):
            views.append(RoutineView(view, item.found))
        else:
            until = item.waits_until(view.work, agenda.now)
            until = until if until and until > agenda.now else None
            is_paused = not item.task.manifest.is_active
            views.append(RoutineView(view, item.task, is_paused, waits_until=until))
    return views


def most_pressing(views: list[RoutineView]) -> list[RoutineView]:
    """Those that need a person come first, and then those that run next."""
    return sorted(views, key=lambda it: (not it.needs_attention, not it.next_run, it.next_run))
