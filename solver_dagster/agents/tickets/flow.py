"""One ticket, from Jira to a pull request or a hand-off. Every step can be run again."""

import logging

from solver_dagster.agents.tickets.attempt import TicketAttempt
from solver_dagster.agents.tickets.branch import TicketBranch
from solver_dagster.agents.tickets.comment import Comment
from solver_dagster.agents.tickets.description import describe
from solver_dagster.agents.tickets.jira import Jira, UnknownTicket
from solver_dagster.agents.tickets.record import (
    KIND,
    Evidence,
    TicketRecord,
    TicketWork,
    with_known_revision,
)
from solver_dagster.agents.tickets.rules import HandOff, Ineligible, ineligibility
from solver_dagster.agents.tickets.ticket import Ticket, parse_key
from solver_dagster.agents.tickets.triage import ask_jev, heed
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError, Unavailable, WorkFailed
from solver_dagster.core.git.github import PullRequest
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.models.off_peak import wait_for_off_peak
from solver_dagster.core.text import short_line
from solver_dagster.core.work.state import Intent, NotDue
from solver_dagster.core.work.status import Conclusion, Status

MAX_TICKET_CHARACTERS = 30_000

_HANDED_OFF = "Handed to a person. "
_NO_ACCESS = ("github_no_access", "push_refused", "remote_unreachable")

log = logging.getLogger(__name__)


class _Edited(SolverError):
    reason = "ticket_edited"


def run_ticket(workspace: Workspace, key: str, intent: Intent | None = None) -> TicketRecord:
    """Raises for what the user has to correct, and if the ticket cannot even be read."""
    key = parse_key(key)
    jira, ledger = Jira(workspace.settings.jira), Ledger.open(workspace)
    try:
        ticket = with_known_revision(ledger, jira.ticket(key))
    except UnknownTicket as error:
        for record in TicketRecord.every(ledger):
            if record.key == key and not record.has_ended:  # Else the sensor would keep trying.
                item = TicketWork(workspace.settings, ledger, record)
                item.finish(Conclusion("ineligible", error.reason, str(error)))
        raise
    return _TicketRun(workspace, ledger, jira, ticket).run(intent or Intent())


class _TicketRun:
    def __init__(self, workspace: Workspace, ledger: Ledger, jira: Jira, ticket: Ticket) -> None:
        self._workspace, self._ledger, self._jira, self._ticket = workspace, ledger, jira, ticket
        self._settings = workspace.settings.tickets
        self._record = self._stored().model_copy(update={"key": ticket.key})
        self._item = TicketWork(workspace.settings, ledger, self._record)

    def run(self, intent: Intent) -> TicketRecord:
        with self._item.leased():
            self._retire_other_revisions()
        try:
            self._item.drive(intent, self._take)
        except NotDue:
            pass
        except Unavailable as error:
            stored = self._stored()
            if Status.of(stored) is not Status.DEFERRED or stored.reason != error.reason:
                raise
        return self._stored()

    def _stored(self) -> TicketRecord:
        ticket = self._ticket
        stored = TicketRecord.load(self._ledger, ticket.id, ticket.revision)
        return stored or TicketRecord(id=ticket.id, key=ticket.key, revision=ticket.revision)

    def _take(self) -> Conclusion:
        self._record = record = self._stored()
        try:
            if record.conclusion is None:
                record.conclusion = self._ticket.comment_for(record.revision) or self._conclude()
                record.save(self._ledger)
            return self._announce(record.conclusion)
        except Ineligible as refusal:
            return Conclusion("ineligible", refusal.reason, str(refusal))
        except _Edited as edit:
            return Conclusion("superseded", edit.reason, str(edit))

    def _conclude(self) -> Comment:
        try:
            pull = self._deliver()
        except SolverError as error:
            if not self._is_for_a_person(error):
                raise
            self._confirm_unchanged()
            return Comment(
                revision=self._record.revision,
                outcome="handed_off",
                reason="no_access" if error.reason in _NO_ACCESS else error.reason,
                detail=short_line(f"{_HANDED_OFF}{error}", 2000),
            )
        proof = f" {self._record.proof}" if self._record.proof else ""
        unread = " Internal and restricted comments were not read."
        return Comment(
            revision=self._record.revision,
            outcome="proposed",
            reason="checks_passed",
            detail=f"Pull request {pull.number} holds a change that passes the checks.{proof}"
            + (unread if self._ticket.restricted_comments else ""),
            link=pull.url,
        )

    def _is_for_a_person(self, error: SolverError) -> bool:
        if self._item.is_out_of_tries(error, self._settings.max_deferrals):
            return True
        if isinstance(error, WorkFailed):
            return not isinstance(error, Ineligible)
        return error.reason == "github_no_access"

    def _deliver(self) -> PullRequest:
        record, refusal = self._record, ineligibility(self._ticket, self._settings)
        # What was pushed is still linked if the push itself made Jira change the ticket's status.
        if refusal and not (record.start and self._ticket.project in self._settings.projects):
            raise refusal
        if question := self._ticket.unread_reply_to:
            raise HandOff(
                "The reply is internal or restricted, so it was not read: what the model reads can "
                "reach the pull request. Put what may be shared into the description or an "
                f"unrestricted comment. Still open: {question.detail.removeprefix(_HANDED_OFF)}",
                reason="restricted_reply",
            )
        branch = TicketBranch(self._workspace, self._ticket)
        if pull := branch.pull_request():
            return pull
        if not branch.has_this_revision():
            if refusal:
                raise refusal
            self._triage()
            self._wait_for_off_peak()
            self._change(branch)
        log.info("%s: opening the pull request", record.key)
        evidence = self._ledger.records.load(record.work, "evidence", Evidence)
        page = self._jira.page_of(record.key)
        return branch.propose(describe(record, page, evidence, branch.diff()))

    def _triage(self) -> None:
        if self._ticket.characters > MAX_TICKET_CHARACTERS:
            raise HandOff(
                f"The ticket has more than {MAX_TICKET_CHARACTERS:,} characters.",
                reason="ticket_too_large",
            )
        if self._record.triage is None:
            self._record.triage = ask_jev(self._ticket, self._workspace.settings)
            self._record.save(self._ledger)
        heed(self._record.triage, self._settings)

    def _wait_for_off_peak(self) -> None:
        record, settings = self._record, self._settings
        marked = settings.flexible_label is None or self._ticket.has_label(settings.flexible_label)
        flexible = settings.flexible if marked else None
        wait_for_off_peak(
            self._workspace,
            self._ledger,
            record.work,
            flexible,
            record.first_seen,
            settings.model,
            record.title,
        )

    def _change(self, branch: TicketBranch) -> None:
        record = self._record
        start = branch.start(record.start)
        with branch.checkout(start) as checkout:
            record.start = start  # Not sooner, since a new commit may be what mends `setup`.
            record.save(self._ledger)
            attempt = TicketAttempt(self._workspace, self._ledger, self._ticket, record, checkout)
            changed, evidence = attempt.run(branch.diff())
        if not changed and not branch.exists:
            raise HandOff(f"The agent changed nothing: {evidence.summary}", reason="no_change")
        if branch.exists:
            earlier = [other.proof for other in self._proposed_earlier() if other.proof]
            evidence = evidence.model_copy(update={"earlier_proofs": earlier})
        if evidence.proof:
            record.proof, record.proof_kind = evidence.proof.text, evidence.proof.kind
        self._ledger.records.put(record.work, "evidence", evidence)
        record.save(self._ledger)
        self._confirm_unchanged()
        if changed:
            branch.push(start, changed)

    def _proposed_earlier(self) -> list[TicketRecord]:
        """The revisions that are in the latest pull request."""
        every = [other for other in TicketRecord.every(self._ledger, self._ticket.id) if other.link]
        return [other for other in every if other.link == every[-1].link]

    def _confirm_unchanged(self) -> None:
        latest = with_known_revision(self._ledger, self._jira.ticket(self._ticket.id))
        if (latest.revision, latest.project) != (self._ticket.revision, self._ticket.project):
            raise _Edited("The ticket was edited during the attempt. The next run takes it afresh.")
        if refusal := ineligibility(latest, self._settings):
            raise refusal

    def _announce(self, conclusion: Comment) -> Conclusion:
        record = self._record
        if conclusion.outcome == "handed_off":
            self._ledger.inbox.add(KIND, record.work.key, f"{record.key}: {conclusion.detail}")
        self._jira.comment_once(record.id, conclusion)
        return Conclusion(conclusion.outcome, conclusion.reason, conclusion.detail)

    def _retire_other_revisions(self) -> None:
        for other in TicketRecord.every(self._ledger, self._ticket.id):
            if other.revision != self._ticket.revision:
                self._ledger.inbox.close(KIND, other.work.key)
                if not other.has_ended:
                    item = TicketWork(self._workspace.settings, self._ledger, other)
                    item.finish(Conclusion("superseded", _Edited.reason, "It was edited."))
