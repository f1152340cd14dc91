"""The remote decides what is published: this brings the ledger into line with it."""

import logging
from datetime import date

from solver_dagster.core import clock
from solver_dagster.core.errors import SolverError, WorkFailed
from solver_dagster.days import endings, evidence
from solver_dagster.days.delivering import missing_in
from solver_dagster.days.publishing.publication import FailedDay, Proposal
from solver_dagster.days.records import REMOTE, DayRecord
from solver_dagster.days.services import Services

_REMOVALS_SENT = 5
"""To the webhook. A remote that was emptied would send hundreds."""

logger = logging.getLogger(__name__)


def synchronise(services: Services, *, own_day: date | None = None) -> None:
    """Reads the remote, settles its pull requests, and tells it of failed days."""
    read_remote(services, own_day=own_day)
    seen = services.snapshot
    settle_proposals(services)
    if services.snapshot is not seen:
        read_remote(services, own_day=own_day)
    report_failures(services)


def read_remote(services: Services, *, own_day: date | None = None) -> None:
    """Learns of the days on the remote, and changes nothing there.

    A day that another process is running is left to that process.
    """
    _notice_removals(services, own_day)
    ledger, snapshot, days = services.ledger, services.snapshot, services.days
    published = snapshot.published_days()
    news = {day: published[day] for day in published.keys() - days.with_outcome("published")}
    attempts = snapshot.attempts(found.problem_id for found in news.values())
    failures, proposed = snapshot.failed_days(), snapshot.proposed()
    with ledger.notices.muted():  # The machine on which a day failed has told the webhook.
        busy = days.running() - {own_day}
        for day in sorted(news.keys() - busy):
            record = days.get(day)
            if record.reason == endings.REMOVED and missing_in(snapshot, services, record):
                continue
            name, commit = news[day].problem_id, news[day].commit
            url = services.repository.commit_url(commit)
            days.item(day).finish(endings.published(ledger, day, name, commit, url))
            days.note(day, attempts=attempts.get(name, 0))
        known = days.with_outcome("failed") | busy
        for failure in failures:
            if failure.day not in known and _is_blank(days.get(failure.day)):
                _adopt_failure(services, failure)
        for name, claimant in proposed:
            if claimant and claimant not in busy and _may_be_delivered(days.get(claimant)):
                days.item(claimant).finish(endings.proposed(ledger, claimant, name, None))
        for entry in (*ledger.backlog.failed(), *ledger.backlog.queued()):
            if snapshot.has(entry.id):
                endings.solved(ledger, entry.id)
        without_a_day = snapshot.solved - {found.problem_id for found in published.values()}
        ledger.records.put(REMOTE, "without_a_day", len(without_a_day))
        ledger.records.put(REMOTE, "read_at", clock.stamp(clock.now()))


def settle_proposals(services: Services) -> None:
    """A merged pull request publishes its day, and a closed one fails it."""
    repository = services.repository
    proposals = _proposals(services)
    for proposal in proposals:
        _settle(services, proposal)
    if proposals:
        services.snapshot = repository.fetch()
    if services.snapshot.unindexed:
        logger.info("Updating the repository's index")
        services.snapshot = repository.reindex(evidence.skipped(services))


def has_news(services: Services) -> bool:
    """Whether `settle_proposals` would find a pull request merged or closed."""
    return any(proposal.state != "open" for proposal in _proposals(services))


def report_failures(services: Services) -> None:
    """A runner that keeps no state learns of failed days from the remote alone."""
    for record in services.days.since(outcome="failed"):
        if record.owed_to_remote and record.problem:
            entry = services.ledger.backlog.remember(record.problem)
            failure = FailedDay(
                day=record.day,
                problem_id=record.problem,
                number=entry.number,
                reason=record.reason or "failed",
                detail=record.detail,
                attempts=record.attempts,
                failures=len(entry.failed_days or ()) or 1,
            )
            try:
                services.repository.record_failure(failure)
            except SolverError as error:
                logger.warning("The next run will tell the remote of %s: %s", record.day, error)
                return
            services.days.note(record.day, owed_to_remote=False)


def _notice_removals(services: Services, own_day: date | None) -> None:
    """A module that a person has edited since is still published. One that is gone is not."""

    def removed(records: list[DayRecord]) -> list[DayRecord]:
        listed, modules = services.snapshot.published_days(), services.snapshot.modules
        present = {(day, it.problem_id) for day, it in listed.items() if it.problem_id in modules}
        return [record for record in records if (record.day, record.problem) not in present]

    if not (suspects := removed(services.days.since(outcome="published"))):
        return
    # Another process may have published them since the last fetch.
    services.snapshot = services.repository.fetch()
    ledger = services.ledger
    for count, record in enumerate(reversed(removed(suspects))):
        missing = missing_in(services.snapshot, services, record)
        with ledger.atomic() if count < _REMOVALS_SENT else ledger.notices.muted():
            is_busy = record.day in services.days.running() - {own_day}
            if missing and not is_busy and services.days.get(record.day) == record:
                services.days.item(record.day).finish(endings.removed(ledger, record.day, missing))


def _proposals(services: Services) -> list[Proposal]:
    waiting = {record.problem for record in services.days.since(outcome="proposed")}
    waiting |= {problem_id for problem_id, _ in services.snapshot.proposed()}
    states = map(services.repository.proposal_state, sorted(filter(None, waiting)))
    return list(filter(None, states))


def _is_blank(record: DayRecord) -> bool:
    return not record.has_ended and record.problem is None


def _may_be_delivered(record: DayRecord) -> bool:
    return not record.is_delivered and record.outcome != "failed"


def _adopt_failure(services: Services, failure: FailedDay) -> None:
    services.ledger.backlog.remember(failure.problem_id, number=failure.number)
    services.days.note(failure.day, problem=failure.problem_id, attempts=failure.attempts)
    error = WorkFailed(failure.detail, reason=failure.reason)
    failed = endings.failed(
        services.ledger, failure.day, error, tell_remote=False, failures=failure.failures
    )
    services.days.item(failure.day).finish(failed)


def _settle(services: Services, proposal: Proposal) -> None:
    day = proposal.day or services.ledger.backlog.remember(proposal.problem_id).claimed_by
    is_proposed = day is not None and services.days.get(day).outcome == "proposed"
    if proposal.state == "open" and day and is_proposed:
        proposed = endings.proposed(services.ledger, day, proposal.problem_id, proposal.url)
        services.days.item(day).finish(proposed)
    elif proposal.state == "closed":
        if day and is_proposed:
            closed = WorkFailed(f"{proposal.url} was closed", reason="pull_request_closed")
            at_once = endings.DAYS_PER_PROBLEM
            failed = endings.failed(
                services.ledger, day, closed, tell_remote=True, failures=at_once
            )
            services.days.item(day).finish(failed)
        report_failures(services)
        # The branch is the only other record of this day, so it goes last.
        if not (day and services.days.get(day).owed_to_remote):
            services.repository.withdraw(proposal.problem_id)
