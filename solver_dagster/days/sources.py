"""Where a day's problem comes from, in order. Each source is asked only when its turn comes."""

import logging
from collections.abc import Iterator
from datetime import date
from pathlib import PurePosixPath

from solver_dagster.core.errors import BadInput
from solver_dagster.days import endings, sequence
from solver_dagster.days.problem_cache import with_stub
from solver_dagster.days.publishing import layout
from solver_dagster.days.services import Services
from solver_dagster.problems.challenge import leetcode_slug, read_challenge
from solver_dagster.problems.documents import parse_object
from solver_dagster.problems.identity import split_id
from solver_dagster.problems.problem import Problem

logger = logging.getLogger(__name__)


def offers(services: Services, day: date) -> Iterator[Problem]:
    """Problems that no day had claimed when they were looked at, the most deserving first."""
    source, backlog = services.settings.leetcode.source, services.ledger.backlog
    for entry in backlog.queued():
        yield from named(services, entry.id, day)
    for path in services.snapshot.pending():
        if is_free(services, PurePosixPath(path).stem, day):
            yield _challenge(services, path)
    if source == "daily":
        yield services.leetcode.daily(day)
    for entry in backlog.failed():
        yield from named(services, entry.id, day)
    if source != "queue":
        yield from sequence.problems(services)


def named(services: Services, name: str, day: date, *, forgive: bool = False) -> Iterator[Problem]:
    """A problem that only the remote's record of failures knows is fetched again."""
    if not is_free(services, name, day, forgive=forgive):
        return
    if (path := layout.manifest_path(name)) in services.snapshot.tree:
        yield _challenge(services, path)
    elif stored := services.problems.problem(name):
        yield with_stub(stored, services.language, services.settings)
    elif services.settings.leetcode.source != "queue":
        try:
            yield services.leetcode.question(split_id(name)[1])
        except BadInput as error:
            logger.warning("Passing over %s: %s", name, error)


def published(services: Services, name: str) -> Problem:
    """The problem of a published solution, under the id that the repository has for it."""
    stored, path = services.problems.problem(name), layout.manifest_path(name)
    if (
        stored
        and stored.id == name
        and (stored.from_leetcode or path not in services.snapshot.tree)
    ):
        return stored
    if path in services.snapshot.tree:
        problem = _challenge(services, path)
    else:
        problem = services.leetcode.question(split_id(name)[1]).model_copy(update={"id": name})
    services.problems.keep_problem(problem)
    return problem


def is_free(services: Services, name: str, day: date, *, forgive: bool = False) -> bool:
    """A problem that failed gets one later day. `forgive` is for a person's own retry."""
    snapshot = services.snapshot
    if snapshot.has(name) or snapshot.proposed_evidence(name):
        return False
    entry = services.ledger.backlog.get(name)
    if entry is None:
        return True
    if entry.claimed_by or entry.skipped:
        return False
    if entry.published_at and entry.published_at >= services.started_at:
        return False  # A day beside this one published it after our fetch.
    failed_since = any(failed >= day.isoformat() for failed in entry.failed_days or ())
    return forgive or not (failed_since or endings.is_set_aside(entry))


def _challenge(services: Services, path: str) -> Problem:
    def read(wanted: str) -> str:
        if (text := services.snapshot.read(wanted)) is None:
            raise BadInput(f"{wanted} is not in the repository", reason="bad_challenge")
        return text

    if slug := leetcode_slug(parse_object(read(path), path)):
        # Its stored text may have lost its exponents.
        return services.leetcode.question(slug).model_copy(update={"id": PurePosixPath(path).stem})
    return read_challenge(path, read)
