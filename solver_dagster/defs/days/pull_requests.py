"""Following up the pull requests that days have opened."""

import dagster as dg

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.core.work.pausing import Pauses
from solver_dagster.days.recovery import has_news, synchronise
from solver_dagster.days.services import Services
from solver_dagster.defs.ownership import Ours, workspace_tags
from solver_dagster.defs.resources import WorkspaceResource, sensor_options
from solver_dagster.defs.runs import failing_the_step
from solver_dagster.defs.sensors import IN_FLIGHT


@dg.op
def settle(workspace: WorkspaceResource) -> None:
    with failing_the_step():
        synchronise(Services(workspace.open()))


@dg.job
def settle_pull_requests() -> None:
    """Publishes the days whose pull request was merged, and fails those whose was closed."""
    settle()


def build_sensor(workspace: Workspace) -> dg.SensorDefinition:
    configured = workspace.settings.repository.delivery == "pull_request"
    options = sensor_options(workspace, configured=configured)
    options["minimum_interval_seconds"] *= 4  # Each tick asks GitHub about every open one.

    @dg.sensor(job=settle_pull_requests, **options)
    def pull_requests(
        context: dg.SensorEvaluationContext, workspace: WorkspaceResource
    ) -> dg.RunRequest | dg.SkipReason:
        """Watches for a day's pull request to be merged or closed."""
        settling = dg.RunsFilter(job_name=settle_pull_requests.name, statuses=IN_FLIGHT)
        try:
            if Ours(context.instance, opened := workspace.open()).runs(settling, limit=1):
                return dg.SkipReason("They are being settled.")
            if Pauses((services := Services(opened)).ledger).holds():
                return dg.SkipReason("Everything is paused.")
            news = has_news(services)
        except SolverError as error:
            return dg.SkipReason(f"Could not look: {error}")
        if not news:
            return dg.SkipReason("Nothing was merged or closed.")
        return dg.RunRequest(tags=workspace_tags(opened))

    return pull_requests
