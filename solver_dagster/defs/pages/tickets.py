"""A ticket's page: its outcome, its proof and its pull request."""

from solver_dagster.agents.tickets.record import Evidence
from solver_dagster.core.markdown import link
from solver_dagster.defs.markdown import Metadata, entries, paragraphs
from solver_dagster.defs.names import Names
from solver_dagster.defs.pages.colours import Colour, Sheet
from solver_dagster.views.status import StatusView
from solver_dagster.views.tickets import TicketView


def ticket_sheet(names: Names, status: StatusView, ticket: TicketView) -> Sheet:
    record, view = ticket.record, ticket.view
    facts = {
        "outcome": view.state,
        "reason": record.reason,
        "detail": status.local.within(view.detail),
        "triage": record.triage and str(record.triage),
        "revision": record.revision[:8],
    }
    page: Metadata = {name: fact for name, fact in facts.items() if fact}
    if record.outcome == "proposed":
        page |= entries("pull_request", [link(record.link or "unknown", record.link)])
    else:
        run = names.launch_link("Run now", "ticket", "take_ticket", key=record.key)
        page |= paragraphs(
            "next_step", view.next_step(status.local), run * (record.outcome != "handed_off")
        )
    if evidence := status.ledger.records.load(record.work, "evidence", Evidence):
        checks = [f"{'✓' if it.passed else '✗'} {it.command}" for it in evidence.after]
        page |= paragraphs("proof", record.proof or evidence.unproven)
        page |= paragraphs("checks", "\n\n".join(checks)) | paragraphs("summary", evidence.summary)
    colour: Colour = (
        "green" if record.outcome == "proposed" else "red" if view.has_failed else "grey"
    )
    return Sheet(page, colour)
