"""The exam for a person's solution: their own, the published one, the stored one, or a new one."""

import logging
from dataclasses import replace

from solver_dagster.core.config.secrets import read_secret
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, SolverError
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.models.providers import configured_providers
from solver_dagster.days.problem_cache import ProblemCache
from solver_dagster.days.publishing.repository import SolutionsRepository
from solver_dagster.days.solve_record import KIND
from solver_dagster.days.solving.asking import Asker
from solver_dagster.days.solving.exams import Examiner, new_seed
from solver_dagster.days.solving.results import Exam
from solver_dagster.problems.problem import Problem

_BRIEF_SECONDS = 5  # How long the remote is waited for where a stored exam would do.

logger = logging.getLogger(__name__)


def choose_exam(
    workspace: Workspace, examiner: Examiner, supplied: str | None, seed: int | None = None
) -> Exam | None:
    """None if there is no exam and no key to ask for one. One from a model may be untrusted."""
    seed = new_seed() if seed is None else seed
    if exam := known_exam(workspace, examiner, supplied, seed):
        return exam
    return new_exam(workspace, examiner, seed) if can_ask(workspace) else None


def known_exam(
    workspace: Workspace, examiner: Examiner, supplied: str | None, seed: int
) -> Exam | None:
    """A trusted exam that takes no request."""
    if supplied is not None:
        if not (exam := examiner.try_exam(supplied, seed)).trusted:
            faults = "\n".join(exam.faults)
            raise BadInput(f"the exam cannot be trusted:\n{faults}", reason="exam_untrusted")
        return exam
    if not workspace.exists:
        return None
    problem, cache = examiner.problem, ProblemCache(Ledger.open(workspace))
    stored = cache.exam(problem)
    if published := _published_exam(workspace, problem, can_do_without=stored is not None):
        if (exam := examiner.try_exam(published, seed)).trusted:
            if published != stored:
                cache.keep_problem(problem)
                cache.keep_exam(problem, published)
            return exam
        logger.warning("the published exam cannot be trusted: %s", exam.faults[0])
    return exam if stored and (exam := examiner.try_exam(stored, seed)).trusted else None


def can_ask(workspace: Workspace) -> bool:
    provider = configured_providers(workspace.settings)[0]
    return not provider.needs_key or bool(read_secret(provider.key_variable))


def new_exam(workspace: Workspace, examiner: Examiner, seed: int) -> Exam:
    problem, ledger = examiner.problem, Ledger.open(workspace)
    cache = ProblemCache(ledger)
    # Replies are stored under this name, so a request that was cut short goes on for free.
    work = WorkKey(KIND, f"{problem.id}/exam-{cache.exam_requests(problem) + 1}")
    exam = examiner.ask_for_exam(Asker(Gateway(workspace, ledger), work, problem), seed)[-1]
    cache.count_exam_request(problem)
    if exam.trusted:
        cache.keep_problem(problem)
        cache.keep_exam(problem, exam.source)
    return exam


def _published_exam(workspace: Workspace, problem: Problem, *, can_do_without: bool) -> str | None:
    if can_do_without:
        settings = workspace.settings
        brief = settings.repository.model_copy(update={"timeout_seconds": _BRIEF_SECONDS})
        workspace = replace(workspace, settings=settings.model_copy(update={"repository": brief}))
    try:
        return SolutionsRepository(workspace).fetch().exam(problem)
    except SolverError as error:
        logger.warning("cannot look for a published exam: %s", error)
        return None
