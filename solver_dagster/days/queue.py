"""`solver add`: problems that go ahead of the sequence."""

from collections.abc import Sequence

from solver_dagster.core.errors import SolverError
from solver_dagster.core.work.item import end_waits
from solver_dagster.days import endings
from solver_dagster.days.recovery import read_remote
from solver_dagster.days.services import Services
from solver_dagster.problems.problem import Problem, interface_of


def enqueue(services: Services, problems: Sequence[Problem]) -> None:
    """All of them or none."""
    for problem in problems:
        interface_of(problem)
    ledger = services.ledger
    with ledger.atomic():
        for problem in problems:
            services.problems.keep_problem(problem)
            ledger.backlog.enqueue(problem.id)
            ledger.inbox.close(endings.SET_ASIDE, problem.id)
        end_waits(ledger, "no_problem_left")


def split_published(
    services: Services, problems: Sequence[Problem]
) -> tuple[list[Problem], list[Problem]]:
    """Those on the remote, and the rest. With the remote out of reach, a day finds out later."""
    try:
        read_remote(services)  # Or failures that it learns of later would undo the queueing.
        published = [problem for problem in problems if services.is_published(problem)]
    except SolverError:
        published = []
    return published, [problem for problem in problems if problem not in published]
