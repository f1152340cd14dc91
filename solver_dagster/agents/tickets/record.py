"""What the ledger holds about one revision of one ticket."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Literal, Self

from pydantic import BaseModel, Field

from solver_dagster.agents.changes.checks import CheckResult
from solver_dagster.agents.tickets.comment import Comment
from solver_dagster.agents.tickets.proof import ProofKind, TicketProof
from solver_dagster.agents.tickets.ticket import Ticket
from solver_dagster.agents.tickets.triage import Triage
from solver_dagster.core import clock
from solver_dagster.core.config.settings import Settings
from solver_dagster.core.errors import SolverError
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.work.item import WorkItem
from solver_dagster.core.work.outlook import Outlook
from solver_dagster.core.work.state import WAITS, Policy
from solver_dagster.core.work.status import DEFERRED, Status

KIND = "ticket"
SENSOR = "jira_tickets"
TEST_CONVERSATION, CHANGE_CONVERSATION = "test", "change"
CONVERSATIONS = ("agent", TEST_CONVERSATION, CHANGE_CONVERSATION)
"""The first is that of the releases in which one conversation wrote both."""

Outcome = Literal["proposed", "handed_off", "ineligible", "superseded", "deferred"]

POLICY = Policy(first_pause=timedelta(minutes=10), longest_pause=timedelta(minutes=320), tries=6)

POLL = WorkKey("jira", "poll")

_POLL_POLICY = Policy(first_pause=timedelta(), tries=10)  # The sensor's interval is its pause.
_SERVICES = {"model", "providers", "sandbox", "jev", "jira", "github", "tickets"}
_COLUMNS = {"outcome", "reason", "detail", "not_before"}


class Evidence(BaseModel, frozen=True):
    summary: str
    models: list[str]
    tokens: int
    before: list[CheckResult]
    after: list[CheckResult]
    proof: TicketProof | None = None
    unproven: str = ""
    """Why there is no proof, where none is required."""
    earlier_proofs: list[str] = []
    """Of the commits that were on the branch before."""
    about_the_test: str = ""
    """What the first conversation said of its test, or why it wrote none."""
    test_edits: str = ""
    """The diff of the existing tests and test settings that a reviewer has to look at."""
    dropped: list[str] = []
    """New files outside `paths`."""


class TicketRecord(BaseModel):
    id: str
    key: str
    revision: str
    outcome: Outcome | None = None
    reason: str | None = None
    detail: str = ""
    not_before: datetime | None = None
    first_seen: datetime = Field(default_factory=clock.now)
    triage: Triage | None = None
    start: str | None = None
    """The commit that the attempt began from."""
    attempts: int = 0
    deferrals: int = 0
    proof: str | None = None
    """How its change was shown to work."""
    proof_kind: ProofKind | None = None
    conclusion: Comment | None = None
    """Stored before Jira is told, so that a rerun has only to tell it."""

    @classmethod
    def load(cls, ledger: Ledger, ticket_id: str, revision: str) -> Self | None:
        work = ledger.work.get(_work(ticket_id, revision))
        return cls._from_work(work) if work else None

    @classmethod
    def every(cls, ledger: Ledger, ticket_id: str | None = None) -> list[Self]:
        """The revisions of one ticket, or of all, oldest first."""
        works = (work for work in ledger.work.of_kind(KIND) if ticket_id in (None, work.data["id"]))
        return sorted(map(cls._from_work, works), key=lambda record: record.first_seen)

    @property
    def work(self) -> WorkKey:
        return _work(self.id, self.revision)

    @property
    def title(self) -> str:
        return f"{KIND} {self.key}"

    @property
    def identity(self) -> dict[str, str]:
        return {"id": self.id, "key": self.key, "revision": self.revision, "title": self.title}

    @property
    def has_ended(self) -> bool:
        return Status.of(self) is Status.ENDED

    @property
    def went_wrong(self) -> bool:
        """Whether its run should show as failed. A wait that was asked for is no failure."""
        return self.outcome not in ("proposed", None) and self.reason not in WAITS

    @property
    def exit_status(self) -> int:
        return {"proposed": 0, "handed_off": 1, "ineligible": 1}.get(self.outcome or "", 3)

    @property
    def link(self) -> str | None:
        return self.conclusion.link if self.conclusion else None

    def __str__(self) -> str:
        if self.outcome == "handed_off":  # Its detail says so.
            return f"{self.key}: {self.detail}"
        outcome = self.outcome or "unfinished"
        return f"{self.key}: {outcome}. {self.detail} {self.link or ''}".rstrip()

    def save(self, ledger: Ledger) -> None:
        """Stores all but the outcome, which is the lifecycle's to write."""
        facts = self.model_dump(mode="json", exclude={"deferrals", *_COLUMNS})
        WorkItem(ledger, self.work).note(facts | self.identity)

    def report(self) -> dict[str, object]:
        """What `--json` prints, with the triage beside the outcome."""
        fields = self.model_dump(mode="json", exclude={"start", "deferrals", "conclusion"})
        return fields | {"pull_request": self.link}

    @classmethod
    def _from_work(cls, work: Work) -> Self:
        return cls.model_validate(work.data | {name: getattr(work, name) for name in _COLUMNS})


class TicketWork(WorkItem):
    def __init__(
        self, settings: Settings, ledger: Ledger, record: TicketRecord, *, is_found: bool = False
    ) -> None:
        """`is_found` says that the latest poll has found this revision, and it is eligible."""
        super().__init__(
            ledger,
            record.work,
            POLICY,
            depends_on=settings.model_dump(include=_SERVICES),
            lease=lease_of(record.id),
            data=record.identity | {"first_seen": record.first_seen.isoformat()},
            notice_key=f"setup/{record.id}",
            hint=f"`solver ticket run {record.key}` tries again.",
            sensor=SENSOR,
        )
        self.record, self._is_found = record, is_found
        self._settings = settings

    def outlook(self, work: Work | None, now: datetime) -> Outlook:
        if work and work.outcome == "handed_off":
            step = "Edit the ticket or comment on it to have it tried again."
            return Outlook.stopped(work.outcome, work.detail, step, (KIND, self.key.key))
        if work and Status.of(work) is Status.ENDED and not self._is_found:
            return Outlook(work.outcome or "")
        own = super().outlook(work, now)
        if own.at and self._settings.jira.base_url is None:
            return Outlook.stopped("off", "solver.toml has no [jira] table.", "Add one.")
        # The sensor starts no ticket while it cannot poll.
        poll = Poll(self._settings, self.ledger)
        if own.at and (retry := poll.outlook(poll.work, now)).at and own.at <= retry.at:
            return retry
        return own

    def scheduled_at(self, work: Work | None, now: datetime) -> datetime | None:
        return None if _is_final(work) else now

    def may_run(self) -> bool:
        return not _is_final(self.work)


class Poll(WorkItem):
    """The poll of Jira. It has a row only from a failure on, and an outlook only while it fails."""

    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        data, hint = {"title": "poll of Jira"}, "No ticket starts until a poll succeeds."
        super().__init__(
            ledger, POLL, _POLL_POLICY, settings.jira, data=data, hint=hint, sensor=SENSOR
        )
        self._jira = settings.jira

    def outlook(self, work: Work | None, now: datetime) -> Outlook:
        if not (work and self._jira.base_url and (at := self.due_at(work, now))):
            return Outlook("idle")
        next_poll = max(at, work.updated_at + self._jira.poll_every)
        return Outlook(DEFERRED, next_poll, (SENSOR,), work.reason)


class NotDelivered(SolverError):
    def __init__(self, record: TicketRecord) -> None:
        super().__init__(str(record), reason=record.reason)
        self.record = record


def with_known_revision(ledger: Ledger, ticket: Ticket) -> Ticket:
    """A ticket that version 0.1 took is not taken again just because its text now reads better.

    That is settled when it is first read, since a later edit may change only the marks.
    """
    content = ticket.content_revision
    aliases = ledger.records.get(lease_of(ticket.id), "aliases")
    if aliases is None:
        plain = ticket.plain_revision or content
        was_taken = ticket.comment_for(plain) or TicketRecord.load(ledger, ticket.id, plain)
        is_known = was_taken and not ticket.comment_for(content)
        aliases = {content: plain} if is_known else {}
        ledger.records.put(lease_of(ticket.id), "aliases", aliases)
    return replace(ticket, known_as=aliases.get(content, ticket.known_as))


def lease_of(ticket_id: str) -> WorkKey:
    """All revisions of a ticket share one branch, and so one lease."""
    return WorkKey(KIND, ticket_id)


def _is_final(work: Work | None) -> bool:
    """An ineligible or superseded revision is not final, since its ticket can be edited back."""
    return work is not None and work.outcome in ("proposed", "handed_off")


def _work(ticket_id: str, revision: str) -> WorkKey:
    return WorkKey(KIND, f"{ticket_id}@{revision}")
