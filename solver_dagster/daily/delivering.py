"""Handing a proven solution to the remote, and seeing that it arrived."""

import logging

from solver_dagster.daily.days import DayRecord
from solver_dagster.daily.dossier import Dossier
from solver_dagster.daily.services import Services
from solver_dagster.solutions import layout
from solver_dagster.solutions.publication import Delivered, Proposal, Publication

logger = logging.getLogger(__name__)


def deliver(services: Services, publication: Publication) -> Delivered | Proposal:
    if services.settings.repository.delivery == "pull_request":
        logger.info("Opening a pull request")
        return services.repository.propose(publication)
    logger.info("Pushing")
    return services.repository.publish(publication)


def missing_on_remote(services: Services, record: DayRecord) -> str | None:
    """What a fresh fetch lacks of this day, if anything."""
    snapshot = services.repository.fetch()
    found = snapshot.published_days().get(record.day)
    if found is None or found.problem_id != record.problem:
        return f"the main branch does not list {record.problem or 'a problem'} for {record.day}"
    module = snapshot.read(layout.module_path(found.problem_id))
    if module is None:
        return f"the main branch has no module for {found.problem_id}"
    solution = Dossier(services.ledger, record.dossier).solution() if record.dossier else None
    if (
        solution
        and solution.accepted
        and not module.endswith(solution.accepted.verification.module)
    ):
        return f"the module of {found.problem_id} on the main branch is not the verified one"
    return None
