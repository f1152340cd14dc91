"""Following up the pull requests that days have opened."""

import dagster as dg

from solver_dagster.core.errors import SolverError
from solver_dagster.core.work.pausing import Pauses
from solver_dagster.days.recovery import has_news, synchronise
from solver_dagster.days.services import Services
from solver_dagster.defs.ownership import workspace_tags
from solver_dagster.defs.resources import WorkspaceResource
from solver_dagster.defs.runs import failing_the_step
from solver_dagster.defs.sensors import IN_FLIGHT
from solver_dagster.defs.site import Site

JOB = "settle_pull_requests"


def settle(workspace: WorkspaceResource) -> None:
    """Publishes the days whose pull request was merged, and fails those whose was closed."""
    with failing_the_step():
        synchronise(Services(workspace.open()))


def build_sensor(site: Site, job: dg.JobDefinition) -> dg.SensorDefinition:
    configured = site.workspace.settings.repository.delivery == "pull_request"

    # Each tick asks GitHub about every open one.
    @dg.sensor(job=job, **site.sensor_options("pull_requests", configured=configured, slower=4))
    def pull_requests(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Watches for a day's pull request to be merged or closed."""
        settling = dg.RunsFilter(job_name=job.name, statuses=IN_FLIGHT)
        try:
            if (ours := site.resource.ours(context)).runs(settling, limit=1):
                return dg.SkipReason("A run is already recording merged and closed pull requests.")
            if Pauses((services := Services(ours.workspace)).ledger).holds():
                return dg.SkipReason("Everything is paused.")
            news = has_news(services)
        except SolverError as error:
            return dg.SkipReason(f"The pull requests could not be checked: {error}")
        if not news:
            return dg.SkipReason("No pull request was merged or closed.")
        return dg.RunRequest(tags=workspace_tags(ours.workspace))

    return pull_requests
