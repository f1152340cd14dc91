"""Tickets: where the latest revision of each one stands, and whether Jira can be polled."""

from dataclasses import dataclass

from solver_dagster.agents.tickets.queue import survey_tickets
from solver_dagster.agents.tickets.record import Poll, TicketRecord
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.work.agenda import Agenda
from solver_dagster.views.work import WorkView


@dataclass(frozen=True)
class TicketView:
    view: WorkView
    record: TicketRecord


def view_tickets(workspace: Workspace, agenda: Agenda) -> list[TicketView]:
    """The newest first."""
    items = survey_tickets(workspace, agenda)
    return [TicketView(WorkView.of(agenda, item), item.record) for item in reversed(items)]


def view_outage(workspace: Workspace, agenda: Agenda) -> WorkView | None:
    """The poll of Jira, while it fails."""
    poll = WorkView.of(agenda, Poll(workspace.settings, agenda.ledger))
    return poll if poll.work and poll.work.outcome != "done" and poll.state != "idle" else None
