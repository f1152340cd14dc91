"""One job for all scheduled tasks, so that a new manifest needs no reload."""

import dagster as dg

from solver_dagster import clock
from solver_dagster.config.workspace import Workspace
from solver_dagster.defs.resources import WorkspaceResource, sensor_options
from solver_dagster.defs.routine import RoutineConfig, requests_for, take_turn
from solver_dagster.ledger import Ledger
from solver_dagster.routines.automations import running
from solver_dagster.routines.automations.manifest import KIND
from solver_dagster.routines.automations.timetable import Timetable


@dg.op(out=dg.Out(dg.Nothing))
def run_automation(
    context: dg.OpExecutionContext, config: RoutineConfig, workspace: WorkspaceResource
) -> None:
    take_turn(context, config, workspace, running.run_automation)


@dg.job(name=KIND)
def automation() -> None:
    """Sends a scheduled task's prompt to its model, and adds a line to its journal."""
    run_automation()


def build(workspace: Workspace) -> dg.Definitions:
    # It runs while firing is off too, so that turning it on needs no restart.
    @dg.sensor(job=automation, **sensor_options(workspace))
    def automations_due(
        context: dg.SensorEvaluationContext, workspace: WorkspaceResource
    ) -> dg.SensorResult:
        """Starts each ACTIVE manifest whose time has come, if `[automations] enabled` is set."""
        opened = workspace.open()
        due = Timetable(opened, Ledger.open(opened)).tick(clock.now())
        if not opened.settings.automations.enabled:
            return dg.SensorResult(skip_reason="`enabled` is not set under [automations].")
        return requests_for(context, KIND, due)

    return dg.Definitions(jobs=[automation], sensors=[automations_due])
