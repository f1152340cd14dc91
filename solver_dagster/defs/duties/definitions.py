"""One job for all duties, so that a new file needs no reload."""

import dagster as dg

from solver_dagster import clock
from solver_dagster.config.workspace import Workspace
from solver_dagster.defs.resources import WorkspaceResource, sensor_options
from solver_dagster.defs.routine import RoutineConfig, requests_for, take_turn
from solver_dagster.routines.duties import running
from solver_dagster.routines.duties.duty import KIND
from solver_dagster.routines.duties.standing import due_duties


@dg.op(out=dg.Out(dg.Nothing))
def run_duty(
    context: dg.OpExecutionContext, config: RoutineConfig, workspace: WorkspaceResource
) -> None:
    take_turn(context, config, workspace, running.run_duty)


@dg.job(name=KIND)
def duty() -> None:
    """Runs the duty in duties/<id>.toml, unless it waits for an answer or is held."""
    run_duty()


def build(workspace: Workspace) -> dg.Definitions:
    @dg.sensor(job=duty, **sensor_options(workspace))
    def duties_due(
        context: dg.SensorEvaluationContext, workspace: WorkspaceResource
    ) -> dg.SensorResult:
        """Starts each duty that is new, has been answered, or whose interval has passed."""
        return requests_for(context, KIND, due_duties(workspace.open(), clock.now()))

    return dg.Definitions(jobs=[duty], sensors=[duties_due])
