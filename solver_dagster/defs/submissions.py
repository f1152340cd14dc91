"""The job behind `solver submit`."""

import dagster as dg

from solver_dagster.days.services import Services
from solver_dagster.days.submission import process
from solver_dagster.defs.resources import WorkspaceResource
from solver_dagster.defs.runs import failing_the_step
from solver_dagster.defs.site import Site


class SubmissionConfig(dg.Config):
    name: str
    dry_run: bool = False


def submission(
    context: dg.OpExecutionContext, config: SubmissionConfig, workspace: WorkspaceResource
) -> None:
    """Takes a solution that was handed in with `solver submit` through the gates."""
    with failing_the_step():
        receipt = process(Services(workspace.open()), config.name, dry_run=config.dry_run)
    context.add_output_metadata(receipt.model_dump())


def build(site: Site) -> dg.Definitions:
    return dg.Definitions(jobs=[site.job("submit", submission)])
