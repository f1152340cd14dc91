"""The inbox's notices about the files that define duties and scheduled tasks."""

from solver_dagster.agents.duties.duty import Duty, read_duties
from solver_dagster.agents.duties.questions import refresh_notices
from solver_dagster.agents.routines.ids import Broken
from solver_dagster.agents.tasks.catalogue import Catalogue
from solver_dagster.agents.tasks.manifest import Task
from solver_dagster.agents.tasks.timetable import Timetable
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger


def refresh(
    workspace: Workspace, ledger: Ledger
) -> tuple[list[Duty | Broken], list[Task | Broken]]:
    """Brings the notices up to date, and returns the duties and tasks that were read."""
    duties, tasks = read_duties(workspace), Catalogue(workspace).read_all()
    refresh_notices(ledger, duties)
    Timetable(workspace, ledger).refresh_notices(tasks, clock.now())
    return duties, tasks
