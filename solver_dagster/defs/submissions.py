"""The job behind `solver submit`."""

import dagster as dg

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.days.services import Services
from solver_dagster.days.submission import process
from solver_dagster.defs.resources import WorkspaceResource
from solver_dagster.defs.runs import failing_the_step


class SubmissionConfig(dg.Config):
    name: str
    dry_run: bool = False


@dg.op(out=dg.Out(dg.Nothing))
def submission(
    context: dg.OpExecutionContext, config: SubmissionConfig, workspace: WorkspaceResource
) -> None:
    with failing_the_step():
        receipt = process(Services(workspace.open()), config.name, dry_run=config.dry_run)
    context.add_output_metadata(receipt.model_dump())


@dg.job
def submit() -> None:
    """Takes a solution that was handed in with `solver submit` through the gates."""
    submission()


def build(_workspace: Workspace) -> dg.Definitions:
    return dg.Definitions(jobs=[submit])
