"""The job that takes one ticket, and the sensor that polls Jira for more."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import dagster as dg

from solver_dagster.agents.tickets.flow import run_ticket
from solver_dagster.agents.tickets.queue import poll_tickets
from solver_dagster.agents.tickets.record import SENSOR, NotDelivered, TicketRecord, TicketWork
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.work.agenda import Agenda
from solver_dagster.defs.names import PLAIN, Names
from solver_dagster.defs.ownership import Ours
from solver_dagster.defs.resources import WorkspaceResource
from solver_dagster.defs.runs import failing_the_step, intent_of, tag_outcome
from solver_dagster.defs.sensors import Starter, due_sensor
from solver_dagster.defs.site import Site

JOB, TAG = "ticket", "solver/ticket"
_REVISION_TAG, _ID_TAG = "solver/revision", ".dagster/solver_ticket_id"
_EVENT_TAG = "solver/jira_event"


class TicketConfig(dg.Config):
    key: str
    if_due: bool = False


def take_ticket(
    context: dg.OpExecutionContext, config: TicketConfig, workspace: WorkspaceResource
) -> None:
    """Takes one Jira ticket to a draft pull request, or hands it to a person."""
    context.instance.add_run_tags(context.run.run_id, {TAG: config.key.strip().upper()})
    with failing_the_step():
        intent = intent_of(context.instance, context.run, if_due=config.if_due)
        record = run_ticket(workspace.open(), config.key, intent)
        tag_outcome(
            context.instance, context.run.run_id, outcome=record.outcome, reason=record.reason
        )
        # Nobody chose the ticket of a poll or a Jira event, so an ineligible one is no failure.
        is_unasked = intent.by_itself or _EVENT_TAG in context.run.tags
        is_moot = is_unasked and record.outcome in ("ineligible", "superseded")
        if record.went_wrong and not is_moot:
            raise NotDelivered(record)
    context.log.info(str(record))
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


def launch(dagster: JobRunner, key: str, *, for_event: bool = False) -> TicketRecord:
    """Run the job in this process, and return the record that it ended with."""
    tags = {TAG: key} | ({_EVENT_TAG: "true"} if for_event else {})
    try:
        result = dagster.run(JOB, config=run_config(key), tags=tags)
    except NotDelivered as error:
        return error.record
    (output,) = result.filter_events(lambda event: event.is_successful_output)
    return TicketRecord.model_validate(output.step_output_data.metadata["record"].value)


class Tickets(Starter[TicketWork]):
    """Starts a run for each new revision that the query finds, and for unfinished work."""

    sensor, job, tag, idle = SENSOR, JOB, TAG, "No ticket is due."

    def survey(self, ours: Ours, agenda: Agenda) -> Sequence[TicketWork]:
        return poll_tickets(ours.workspace)

    def request(self, names: Names, item: TicketWork) -> dg.RunRequest:
        record = item.record
        tags = {TAG: record.key, _ID_TAG: record.id, _REVISION_TAG: record.revision}
        return dg.RunRequest(run_config=run_config(record.key, if_due=True, names=names), tags=tags)

    def open(self, workspace: Workspace, tags: Mapping[str, str]) -> TicketWork | None:
        """A person's run names no revision, and one of theirs that never began changes nothing."""
        if _ID_TAG not in tags:
            return None
        ledger, id_, revision = Ledger.open(workspace), tags[_ID_TAG], tags[_REVISION_TAG]
        new = TicketRecord(id=id_, key=tags[TAG], revision=revision)
        record = TicketRecord.load(ledger, id_, revision) or new
        return TicketWork(workspace.settings, ledger, record, is_found=True)


def build(site: Site) -> dg.Definitions:
    jira = site.workspace.settings.jira
    seconds = int(jira.poll_every.total_seconds())
    sensor = due_sensor(site, Tickets(), configured=jira.base_url is not None, seconds=seconds)
    return dg.Definitions(jobs=[site.job(JOB, take_ticket)], sensors=[sensor])
