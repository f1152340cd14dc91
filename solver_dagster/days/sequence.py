"""LeetCode's problems in the order of their numbers."""

import logging
from collections.abc import Iterator
from itertools import count

from solver_dagster.core.errors import SolverError, Unavailable
from solver_dagster.core.ledger import WorkKey
from solver_dagster.days.services import Services
from solver_dagster.problems.identity import problem_id
from solver_dagster.problems.leetcode import Listed
from solver_dagster.problems.problem import Problem

READS_BEFORE_PASSING_OVER = 3

_UNREADABLE = ("unknown_problem", "leetcode_changed")

logger = logging.getLogger(__name__)


def problems(services: Services) -> Iterator[Problem]:
    """One that stays unreadable is passed over, if a later one shows that the endpoint works."""
    stubborn: dict[str, Unavailable] = {}
    for listed in _untaken(services):
        name = problem_id(listed.number, listed.slug)
        if listed.paid:
            skip(services, name, listed.number, "paid-only")
            continue
        try:
            problem = services.leetcode.question(listed.slug)
        except SolverError as error:
            if error.reason not in _UNREADABLE:
                raise
            stubborn[name] = Unavailable(f"{name}: {error}", reason="leetcode_changed")
            if _count_bad_read(services, name) < READS_BEFORE_PASSING_OVER:
                break
        else:
            for passed, why in stubborn.items():
                question = f"A problem cannot be read, so the days skip it. {why}"
                services.ledger.inbox.add("sequence", passed, question, group="problems")
            stubborn.clear()
            yield problem
    if stubborn:
        raise next(iter(stubborn.values()))


def skip(services: Services, name: str, number: int | None, code: str) -> None:
    logger.info("Skipping %s: %s", name, code)
    services.ledger.backlog.remember(name, number=number, skipped=code, queue_position=None)


def _untaken(services: Services) -> Iterator[Listed]:
    backlog = services.ledger.backlog
    spoken_for = (*backlog.claimed(), *backlog.failed(), *backlog.skipped())
    taken = services.snapshot.taken_numbers | {entry.number for entry in spoken_for}
    first = next(number for number in count(1) if number not in taken)
    return (listed for listed in services.leetcode.listing(first) if listed.number not in taken)


def _count_bad_read(services: Services, name: str) -> int:
    records, owner = services.ledger.records, WorkKey("problem", name)
    times: int = (records.get(owner, "bad_reads") or 0) + 1
    records.put(owner, "bad_reads", times)
    return times
