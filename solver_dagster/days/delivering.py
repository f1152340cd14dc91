"""Handing a proven solution to the remote, and seeing that it arrived."""

import logging
from datetime import date

from solver_dagster.core.work.state import NotReady
from solver_dagster.days import endings
from solver_dagster.days.publishing import layout
from solver_dagster.days.publishing.publication import Delivered, Proposal, Publication
from solver_dagster.days.publishing.snapshot import Snapshot
from solver_dagster.days.records import DayRecord
from solver_dagster.days.services import Services
from solver_dagster.days.solve_record import SolveRecord

logger = logging.getLogger(__name__)


def deliver(services: Services, publication: Publication) -> Delivered | Proposal:
    services.stop_if_cancelled()
    if services.settings.repository.delivery == "pull_request":
        logger.info("Opening a pull request")
        return services.repository.propose(publication)
    logger.info("Pushing")
    return services.repository.publish(publication)


def confirm(services: Services, day: date) -> str | None:
    """What a fresh fetch lacks of a published day, which then is published no more."""
    record = services.days.get(day)
    if (missing := missing_on_remote(services, record)) and record.outcome == "published":
        services.days.item(day).finish(endings.removed(services.ledger, day, missing))
    return missing


def require_room(services: Services, record: DayRecord) -> None:
    """A retry puts back what is gone. It does not overwrite what someone has put in its place."""
    if record.problem and services.snapshot.has(record.problem):
        raise NotReady(
            f"{record.detail}; restore it there, or remove it with its entry in "
            f"{layout.PROGRESS} and retry",
            reason=record.reason,
        )


def missing_on_remote(services: Services, record: DayRecord) -> str | None:
    """What a fresh fetch lacks of this day, if anything."""
    return missing_in(services.repository.fetch(), services, record)


def missing_in(snapshot: Snapshot, services: Services, record: DayRecord) -> str | None:
    found = snapshot.published_days().get(record.day)
    if found is None or found.problem_id != record.problem:
        return f"the main branch does not list {record.problem or 'a problem'} for {record.day}"
    module = snapshot.read(snapshot.language.repository.module_path(found.problem_id))
    if module is None:
        return f"the main branch has no module for {found.problem_id}"
    name = record.solve_name
    solution = SolveRecord(services.ledger, name).solution() if name else None
    verified = solution.accepted.verification if solution and solution.accepted else None
    if verified and not (
        module.endswith(verified.module) or snapshot.has_replaced(found.problem_id, verified.digest)
    ):
        return f"the module of {found.problem_id} on the main branch is not the verified one"
    return None
