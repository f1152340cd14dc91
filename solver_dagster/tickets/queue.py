"""Which tickets are due. The whole query is read each time, so nothing depends on Jira's clock."""

import logging
import time
from collections.abc import Iterator

from solver_dagster import clock
from solver_dagster.config.workspace import Workspace
from solver_dagster.errors import BadInput, Unavailable
from solver_dagster.ledger import Ledger, WorkKey
from solver_dagster.tickets.jira import BadReply, Jira, UnknownTicket
from solver_dagster.tickets.record import KIND, TicketRecord, lease_of
from solver_dagster.tickets.rules import ineligibility
from solver_dagster.tickets.ticket import Heading

_POLL = WorkKey("jira", "poll")
_READING_SECONDS = 20  # Dagster gives a sensor a minute. The next poll reads the rest.

log = logging.getLogger(__name__)


def due_tickets(workspace: Workspace) -> list[TicketRecord]:
    """A bad token or query is raised, and put in the inbox until a poll succeeds."""
    ledger = Ledger.open(workspace)
    poll = ledger.work.get(_POLL)
    if poll and poll.not_before and poll.not_before > clock.now():
        return []
    try:
        found = {record.id: record for record in _queued(workspace, ledger)}
    except BadInput as error:
        ledger.inbox.add(KIND, _POLL.key, f"Jira cannot be polled: {error}")
        raise
    except Unavailable as error:
        ledger.work.record(
            _POLL, "deferred", reason=error.reason, detail=str(error), not_before=error.not_before
        )
        raise
    ledger.inbox.close(KIND, _POLL.key)
    # Work that was cut short is finished even if its ticket has left the query since.
    begun = {record.id: record for record in TicketRecord.every(ledger) if record.is_unfinished}
    return [record for record in (begun | found).values() if _is_due(ledger, record)]


def _is_due(ledger: Ledger, record: TicketRecord) -> bool:
    waiting = record.not_before is not None and record.not_before > clock.now()
    return not (record.is_final or waiting or ledger.work.is_leased(lease_of(record.id)))


def _queued(workspace: Workspace, ledger: Ledger) -> Iterator[TicketRecord]:
    settings = workspace.settings
    if settings.jira.jql is None:
        return
    jira = Jira(settings.jira)
    deadline = time.monotonic() + _READING_SECONDS
    for heading in jira.search(settings.jira.jql):
        if ineligibility(heading, settings.tickets):
            continue
        # Reading a ticket and its comments costs requests, so it is done once for each `updated`.
        seen = ledger.records.get(lease_of(heading.id), "seen") or {}
        revision = seen.get(heading.updated)
        if revision is None and time.monotonic() < deadline:
            revision = _read_revision(jira, ledger, heading)
        if revision:
            yield TicketRecord.load(ledger, heading.id, revision) or TicketRecord(
                id=heading.id, key=heading.key, revision=revision
            )


def _read_revision(jira: Jira, ledger: Ledger, heading: Heading) -> str | None:
    try:
        revision = jira.ticket(heading.id).revision
    except (UnknownTicket, BadReply) as error:
        log.warning("%s is passed over: %s", heading.key, error)
        return None
    ledger.records.put(lease_of(heading.id), "seen", {heading.updated: revision})
    return revision
