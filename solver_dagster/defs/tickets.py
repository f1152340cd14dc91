"""The job that takes one ticket, and the sensor that polls Jira for more."""

from collections.abc import Mapping
from typing import Protocol

import dagster as dg

from solver_dagster.agents.tickets.flow import run_ticket
from solver_dagster.agents.tickets.queue import due_tickets
from solver_dagster.agents.tickets.record import NotDelivered, TicketRecord, TicketWork
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.defs.resources import WorkspaceResource, sensor_options
from solver_dagster.defs.runs import failing_the_step, intent_of, tag_outcome
from solver_dagster.defs.sensors import Due, due_sensor

TAG = "solver/ticket"


class TicketConfig(dg.Config):
    key: str
    if_due: bool = False


@dg.op(out=dg.Out(dg.Nothing))
def take_ticket(
    context: dg.OpExecutionContext, config: TicketConfig, workspace: WorkspaceResource
) -> None:
    """Rules, triage, the agent and the checks; then a draft pull request or a hand-off."""
    with failing_the_step():
        intent = intent_of(context.instance, context.run, if_due=config.if_due)
        record = run_ticket(workspace.open(), config.key, intent)
        tag_outcome(
            context.instance, context.run.run_id, outcome=record.outcome, reason=record.reason
        )
        if record.went_wrong:
            raise NotDelivered(record)
    if record.not_before:
        tag_outcome(context.instance, context.run.run_id, until=clock.stamp(record.not_before))
        context.log.warning(f"Waiting until {clock.stamp(record.not_before)}: {record.detail}")
    link = {"pull_request": dg.MetadataValue.url(record.link)} if record.link else {}
    context.add_output_metadata({"record": record.model_dump(mode="json"), **link})


@dg.job
def ticket() -> None:
    """Takes one Jira ticket to a draft pull request, or hands it to a person."""
    take_ticket()


def run_config(key: str, *, if_due: bool = False) -> dict[str, object]:
    return {"ops": {take_ticket.name: {"config": {"key": key, "if_due": if_due}}}}


class JobRunner(Protocol):
    def run(
        self, job: str, *, config: Mapping[str, object], tags: Mapping[str, str]
    ) -> dg.ExecuteInProcessResult: ...


def launch(dagster: JobRunner, key: str) -> TicketRecord:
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

    @due_sensor(ticket.name, **options)
    def jira_tickets(_: dg.SensorEvaluationContext, workspace: Workspace) -> list[Due] | str:
        """Starts a run for each new revision that the query finds, and for unfinished work."""
        return [_due(workspace, record) for record in due_tickets(workspace)] or "No ticket is due."

    return dg.Definitions(jobs=[ticket], sensors=[jira_tickets])


def _due(workspace: Workspace, record: TicketRecord) -> Due:
    tags = {TAG: record.key, "solver/revision": record.revision}
    request = dg.RunRequest(run_config=run_config(record.key, if_due=True), tags=tags)
    return Due(TicketWork(workspace.settings, Ledger.open(workspace), record), request)
