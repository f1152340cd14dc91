"""Running a scheduled task online."""

import logging

from solver_dagster import clock
from solver_dagster.agent.files import reading_tools
from solver_dagster.agent.folder import Folder
from solver_dagster.agent.loop import FINISHED, Agent
from solver_dagster.config.workspace import Workspace
from solver_dagster.ledger import Ledger
from solver_dagster.models.gateway import Gateway
from solver_dagster.routines.automations import journal
from solver_dagster.routines.automations.catalogue import Catalogue
from solver_dagster.routines.automations.manifest import Automation
from solver_dagster.routines.automations.request import plan
from solver_dagster.routines.automations.timetable import INBOX_GROUP, Timetable
from solver_dagster.routines.history import History, Run
from solver_dagster.routines.turn import Turn, When, converse

logger = logging.getLogger(__name__)


def run_automation(workspace: Workspace, automation_id: str, when: When) -> Run | None:
    """None if it was to run only if due, and is not."""
    automation, ledger = Catalogue(workspace).read(automation_id), Ledger.open(workspace)
    settings, folder = workspace.settings.automations, automation.path.parent
    history, timetable = History(ledger, automation.work), Timetable(workspace, ledger)
    turn = Turn(history, INBOX_GROUP, settings)
    with ledger.work.lease(automation.work):
        if killed := history.progress.open_run:
            turn.close_killed(history.run(killed))
        journal.catch_up(folder, history, after_a_kill=True)
        if when == "if_due" and not timetable.is_due(automation, clock.now()):
            return None
        gateway = Gateway(workspace, ledger)
        model = settings.model_for(automation.manifest.model)
        next_turn = next(iter(automation.recurrence.upcoming(clock.now(), 1)), None)
        try:
            if when != "now" and gateway.serves(model):
                turn.wait_for_cheap_hours(workspace, automation.manifest.flexible, model)
            with turn.running(next_turn) as run:
                run.remarks += filter(None, [timetable.owed(automation.id, run.started_at)])
                _send(workspace, ledger, gateway, automation, run)
        finally:
            journal.catch_up(folder, history)
        return run


def _send(
    workspace: Workspace, ledger: Ledger, gateway: Gateway, automation: Automation, run: Run
) -> None:
    planned = plan(workspace, ledger, gateway, automation)
    if planned.fault:
        raise planned.fault
    run.remarks += planned.remarks
    logger.info("Sending the %s to %s, run %d", automation.work, planned.request.model, run.number)
    folders = [Folder(path, hidden=(workspace.state.name,)) for path in planned.readable]
    agent = Agent(
        gateway,
        ledger,
        automation.work,
        run.name,
        request=planned.request,
        tools=reading_tools(folders) if folders else [],
        limits=workspace.settings.automations,
    )
    converse(run, agent, automation.manifest.prompt, success=(FINISHED, journal.EMPTY_REPLY))
