"""The job that takes one ticket, and the sensor that polls Jira for more."""

from collections.abc import Mapping
from typing import Protocol

import dagster as dg

from solver_dagster.agents.tickets.flow import run_ticket
from solver_dagster.agents.tickets.queue import due_tickets
from solver_dagster.agents.tickets.record import NotDelivered, TicketRecord, TicketWork
from solver_dagster.core import clock
from solver_dagster.core.ledger import Ledger
from solver_dagster.defs.names import PLAIN, Names
from solver_dagster.defs.ownership import Ours
from solver_dagster.defs.resources import WorkspaceResource
from solver_dagster.defs.runs import failing_the_step, intent_of, tag_outcome
from solver_dagster.defs.sensors import Due, due_sensor
from solver_dagster.defs.site import Site

JOB, TAG = "ticket", "solver/ticket"


class TicketConfig(dg.Config):
    key: str
    if_due: bool = False


def take_ticket(
    context: dg.OpExecutionContext, config: TicketConfig, workspace: WorkspaceResource
) -> None:
    """Takes one Jira ticket to a draft pull request, or hands it to a person."""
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


def run_config(key: str, *, if_due: bool = False, names: Names = PLAIN) -> dict[str, object]:
    return {"ops": {names.of(take_ticket.__name__): {"config": {"key": key, "if_due": if_due}}}}


class JobRunner(Protocol):
    def run(
        self, job: str, *, config: Mapping[str, object], tags: Mapping[str, str]
    ) -> dg.ExecuteInProcessResult: ...


def launch(dagster: JobRunner, key: str) -> TicketRecord:
    """Run the job in this process, and return the record that it ended with."""
    try:
        result = dagster.run(JOB, config=run_config(key), tags={TAG: key})
    except NotDelivered as error:
        return error.record
    (output,) = result.filter_events(lambda event: event.is_successful_output)
    return TicketRecord.model_validate(output.step_output_data.metadata["record"].value)


def build(site: Site) -> dg.Definitions:
    jira = site.workspace.settings.jira
    seconds = int(jira.poll_every.total_seconds())

    @due_sensor(site, JOB, configured=jira.base_url is not None, seconds=seconds)
    def jira_tickets(ours: Ours) -> list[Due] | str:
        """Starts a run for each new revision that the query finds, and for unfinished work."""
        return [_due(ours, record) for record in due_tickets(ours.workspace)] or "No ticket is due."

    return dg.Definitions(jobs=[site.job(JOB, take_ticket)], sensors=[jira_tickets])


def _due(ours: Ours, record: TicketRecord) -> Due:
    tags = {TAG: record.key, "solver/revision": record.revision}
    config = run_config(record.key, if_due=True, names=ours.names)
    work = TicketWork(ours.workspace.settings, Ledger.open(ours.workspace), record)
    return Due(work, dg.RunRequest(run_config=config, tags=tags))
