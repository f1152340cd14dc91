"""What the jobs and sensors of duties and scheduled tasks have in common."""

from collections.abc import Callable, Sequence
from typing import Any

import dagster as dg
from pydantic import Field

from solver_dagster.config.workspace import Workspace
from solver_dagster.defs.failures import failing_the_step
from solver_dagster.defs.resources import WorkspaceResource
from solver_dagster.errors import Busy, Unavailable
from solver_dagster.models import off_peak
from solver_dagster.routines.history import Run
from solver_dagster.routines.turn import When

MOST_RUNS_PER_TICK = 25
"""The daemon submits runs one by one. What is left over is still due at the next tick."""

_UNFINISHED = [
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
]


class RoutineConfig(dg.Config):
    id: str
    when: When = Field(
        default="soon",
        description="`soon` lets flexible work wait for off-peak hours, and `now` does not.",
    )


def launch_options(kind: str, routine_id: str, when: When) -> tuple[dict[str, Any], dict[str, str]]:
    """The run config and the tags for the job named `kind`."""
    config = {"ops": {f"run_{kind}": {"config": {"id": routine_id, "when": when}}}}
    return config, {_tag(kind): routine_id}


def take_turn(
    context: dg.OpExecutionContext,
    config: RoutineConfig,
    workspace: WorkspaceResource,
    work: Callable[[Workspace, str, When], Run | None],
) -> None:
    # A run launched from the UI has the id only in its config.
    context.instance.add_run_tags(context.run.run_id, {_tag(context.job_name): config.id})
    with failing_the_step():
        try:
            run = work(workspace.open(), config.id, config.when)
        except Unavailable as error:
            if config.when != "if_due" or error.reason not in (Busy.reason, off_peak.REASON):
                raise
            context.log.info(str(error))  # Neither is a failure, and the sensor comes back.
            return
    if run:
        details = run.model_dump(include={"number", "ending", "model", "steps", "tokens"})
        remarks = "\n".join(run.remarks)
        context.add_output_metadata({"reply": run.text, "remarks": remarks, **details})


def requests_for(
    context: dg.SensorEvaluationContext, kind: str, due: Sequence[str]
) -> dg.SensorResult:
    """With no run keys: the run checks under its lease that it is still due."""
    unfinished = context.instance.get_runs(dg.RunsFilter(job_name=kind, statuses=_UNFINISHED))
    launched = {run.tags.get(_tag(kind)) for run in unfinished}
    wanted = [routine_id for routine_id in due if routine_id not in launched]
    options = (launch_options(kind, each, "if_due") for each in wanted[:MOST_RUNS_PER_TICK])
    return dg.SensorResult(
        run_requests=[dg.RunRequest(run_config=config, tags=tags) for config, tags in options],
        skip_reason=None if wanted else f"No {kind} is due.",
    )


def _tag(kind: str) -> str:
    return f"solver/{kind}"
