"""Which tickets are due. The whole query is read each time, so nothing depends on Jira's clock."""

import logging
import time
from collections.abc import Iterator
from datetime import timedelta

from solver_dagster.agents.tickets.jira import BadReply, Jira, UnknownTicket
from solver_dagster.agents.tickets.record import (
    KIND,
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
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.models import off_peak
from solver_dagster.core.work.item import WorkItem, end_waits
from solver_dagster.core.work.pausing import Pauses
from solver_dagster.core.work.state import Policy
from solver_dagster.core.work.status import Conclusion, Status

_POLL = WorkKey("jira", "poll")
_SEEN = "seen/2"  # Numbered, since what is cached is wrong once revisions are told otherwise.
_POLL_POLICY = Policy(first_pause=timedelta(), tries=10)  # The sensor's interval is its pause.
_READING_SECONDS = 20  # Dagster gives a sensor a minute. The next poll reads the rest.

log = logging.getLogger(__name__)


def due_tickets(workspace: Workspace) -> list[TicketRecord]:
    """A bad token or query is raised, and put in the inbox until a poll succeeds."""
    ledger, settings, now = Ledger.open(workspace), workspace.settings, clock.now()
    if Pauses(ledger).holds():
        return []
    poll = WorkItem(ledger, _POLL, _POLL_POLICY, settings.jira, data={"title": "poll of Jira"})
    if (is_failing := Status.of(poll.work).is_unfinished) and not poll.is_due(now):
        return []
    try:
        found = {record.id: record for record in _queued(workspace, ledger)}
    except SolverError as error:
        poll.stop(error)
        raise
    if is_failing:
        poll.finish(Conclusion("done"))
    ledger.inbox.close(KIND, _POLL.key)  # Where the first release filed it.
    # Work that was cut short is finished even if its ticket has left the query since.
    begun = {record.id: record for record in TicketRecord.every(ledger) if not record.has_ended}
    running = ledger.work.leased(KIND)
    idle = (record for record in (begun | found).values() if record.id not in running)
    return [record for record in idle if TicketWork(settings, ledger, record).is_due(clock.now())]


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
