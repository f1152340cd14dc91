"""Which tickets are due. The whole query is read each time, so nothing depends on Jira's clock."""

import logging
import time
from collections.abc import Iterator

from solver_dagster.agents.tickets.jira import BadReply, Jira, UnknownTicket
from solver_dagster.agents.tickets.record import (
    KIND,
    POLL,
    Poll,
    TicketRecord,
    TicketWork,
    lease_of,
    with_known_revision,
)
from solver_dagster.agents.tickets.rules import ineligibility
from solver_dagster.agents.tickets.ticket import Heading
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.models import off_peak
from solver_dagster.core.work.agenda import Agenda
from solver_dagster.core.work.item import end_waits
from solver_dagster.core.work.pausing import Pauses
from solver_dagster.core.work.status import Conclusion

_SEEN = "seen/2"  # Numbered, since what is cached is wrong once revisions are told otherwise.
_READING_SECONDS = 20  # Dagster gives a sensor a minute. The next poll reads the rest.

log = logging.getLogger(__name__)


def survey_tickets(workspace: Workspace, agenda: Agenda) -> list[TicketWork]:
    """Each ticket's latest revision in the ledger, oldest first. Jira is not asked."""
    latest = {record.id: record for record in TicketRecord.every(agenda.ledger)}
    latest |= {record.id: record for record in _begun(agenda.ledger)}
    items = [TicketWork(workspace.settings, agenda.ledger, it) for it in latest.values()]
    agenda.update_inbox(items, KIND, "setup/*")
    agenda.update_inbox([Poll(workspace.settings, agenda.ledger)], POLL.kind, "*")
    return items


def poll_tickets(workspace: Workspace) -> list[TicketWork]:
    """The tickets that the query finds, and those that have begun.

    A bad token or query is raised, and put in the inbox until a poll succeeds.
    """
    ledger, settings = Ledger.open(workspace), workspace.settings
    poll = Poll(settings, ledger)
    is_failing = poll.status.is_unfinished
    if Pauses(ledger).holds() or (is_failing and not poll.is_due(clock.now())):
        return []
    try:
        found = {record.id: record for record in _queued(workspace, ledger)}
    except SolverError as error:
        poll.stop(error)
        raise
    if is_failing:
        poll.finish(Conclusion("done"))
    ledger.inbox.close(KIND, POLL.key)  # Where the first release filed it.
    # Work that was cut short is finished even if its ticket has left the query since.
    records = {record.id: record for record in _begun(ledger)} | found
    return [TicketWork(settings, ledger, it, is_found=it.id in found) for it in records.values()]


def _begun(ledger: Ledger) -> list[TicketRecord]:
    return [record for record in TicketRecord.every(ledger) if not record.has_ended]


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
        seen = ledger.records.get(lease_of(heading.id), _SEEN) or {}
        revision = seen.get(heading.updated)
        if revision is None and time.monotonic() < deadline:
            revision = _read_revision(jira, ledger, heading)
            if seen:  # The edit may have taken away the label that made it wait.
                end_waits(ledger, off_peak.REASON, KIND)
        if revision:
            yield TicketRecord.load(ledger, heading.id, revision) or TicketRecord(
                id=heading.id, key=heading.key, revision=revision
            )


def _read_revision(jira: Jira, ledger: Ledger, heading: Heading) -> str | None:
    try:
        revision = with_known_revision(ledger, jira.ticket(heading.id)).revision
    except (UnknownTicket, BadReply) as error:
        log.warning("%s is passed over: %s", heading.key, error)
        return None
    ledger.records.put(lease_of(heading.id), _SEEN, {heading.updated: revision})
    return revision
