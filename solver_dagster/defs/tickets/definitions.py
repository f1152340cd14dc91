"""The job that takes one ticket, and the sensor that polls Jira for more."""

from collections.abc import Iterator

import dagster as dg

from solver_dagster import clock
from solver_dagster.config.workspace import Workspace
from solver_dagster.defs.failures import failing_the_step
from solver_dagster.defs.launch import Launcher
from solver_dagster.defs.resources import WorkspaceResource, sensor_options
from solver_dagster.tickets.flow import RETRY_AFTER, run_ticket
from solver_dagster.tickets.queue import due_tickets
from solver_dagster.tickets.record import NotDelivered, TicketRecord

TAG = "solver/ticket"

_ACTIVE = [dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED")]


class TicketConfig(dg.Config):
    key: str


@dg.op(out=dg.Out(dg.Nothing))
def take_ticket(
    context: dg.OpExecutionContext, config: TicketConfig, workspace: WorkspaceResource
) -> None:
    """Rules, triage, the agent and the checks; then a draft pull request or a hand-off."""
    with failing_the_step():
        record = run_ticket(workspace.open(), config.key)
        if record.went_wrong:
            raise NotDelivered(record)
    link = {"pull_request": dg.MetadataValue.url(record.link)} if record.link else {}
    context.add_output_metadata({"record": record.model_dump(mode="json"), **link})


@dg.job
def ticket() -> None:
    """Takes one Jira ticket to a draft pull request, or hands it to a person."""
    take_ticket()


def run_config(key: str) -> dict[str, object]:
    return {"ops": {take_ticket.name: {"config": {"key": key}}}}


def launch(dagster: Launcher, key: str) -> TicketRecord:
    """Run the job in this process, and return the record that it ended with."""
    try:
        result = dagster.run(ticket.name, config=run_config(key), tags={TAG: key})
    except NotDelivered as error:
        return error.record
    (output,) = result.filter_events(lambda event: event.is_successful_output)
    return TicketRecord.model_validate(output.step_output_data.metadata["record"].value)


def build(workspace: Workspace) -> dg.Definitions:
    jira = workspace.settings.jira
    options = sensor_options(workspace, configured=jira.base_url is not None)
    options["minimum_interval_seconds"] = int(jira.poll_every.total_seconds())

    @dg.sensor(job=ticket, **options)
    def jira_tickets(
        context: dg.SensorEvaluationContext, workspace: WorkspaceResource
    ) -> Iterator[dg.RunRequest]:
        """Starts a run for each new revision that the query finds, and for unfinished work."""
        with failing_the_step():
            due = due_tickets(workspace.open())
        active = context.instance.get_runs(dg.RunsFilter(job_name=ticket.name, statuses=_ACTIVE))
        running = {run.tags.get(TAG) for run in active}
        # A run that dies before it records anything is started again, but not at every tick.
        period = int(clock.now().timestamp() // RETRY_AFTER.total_seconds())
        for record in due:
            if record.key not in running:
                yield dg.RunRequest(
                    run_key=f"{record.work.key}:{period}",
                    run_config=run_config(record.key),
                    tags={TAG: record.key},
                )

    return dg.Definitions(jobs=[ticket], sensors=[jira_tickets])
