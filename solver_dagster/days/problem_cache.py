"""The problems and trusted exams that a workspace has seen, which need no network again.

The ledger and LeetCode's client are imported where they are used: practice may need neither.
"""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Self

from pydantic import BaseModel

from solver_dagster.core.config.settings import Settings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.days.solving.results import Exam
from solver_dagster.judge.results import Agreement
from solver_dagster.languages.language import Language
from solver_dagster.problems.problem import Problem

if TYPE_CHECKING:
    from solver_dagster.core.ledger import Ledger, WorkKey

Witness = Literal["solution", "second_exam"]

logger = logging.getLogger(__name__)


class StoredExam(BaseModel, frozen=True):
    """An exam's source, with what is known of who wrote it and what has agreed with it."""

    source: str
    model: str | None = None
    agreements: Sequence[Agreement] = ()
    in_place_of: str | None = None
    """For one that was asked for afresh: the published exam, which it goes before."""

    @classmethod
    def of(cls, exam: Exam, agreements: Sequence[Agreement] = ()) -> Self:
        model = exam.author.model if exam.author else None
        return cls(source=exam.source, model=model, agreements=agreements)

    @property
    def confirmed_by(self) -> list[Witness]:
        others = (each.witnesses[1] for each in self.agreements if not each.differed_on)
        return ["second_exam" if " exam" in name else "solution" for name in others]


class ProblemCache:
    def __init__(self, ledger: "Ledger") -> None:
        self._ledger = ledger

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        from solver_dagster.core.ledger import Ledger

        return cls(Ledger.open(workspace))

    def problem(self, name: str | int) -> Problem | None:
        """By number, id or slug."""
        document = self._ledger.backlog.document(name)
        return None if document is None else Problem.model_validate(document)

    def completed(self, problem: Problem) -> Problem:
        """With the examples that LeetCode's judge has found, which no fresh copy has."""
        stored = self.problem(problem.id)
        return problem.with_found(stored.found_examples) if stored else problem

    def keep_problem(self, problem: Problem) -> None:
        self._ledger.backlog.remember(
            problem.id,
            number=problem.number,
            slug=problem.slug,
            document=self.completed(problem).model_dump(mode="json"),
        )

    def keep_stubs(self, problem: Problem) -> None:
        if stored := self.problem(problem.id):
            self.keep_problem(stored.model_copy(update={"stubs": problem.stubs}))

    def exam(self, problem: Problem) -> StoredExam | None:
        stored = self._ledger.records.get(_key(problem), "exam")
        if isinstance(stored, str):  # Releases stored the source alone.
            return StoredExam(source=stored)
        return StoredExam.model_validate(stored) if stored else None

    def keep_exam(self, problem: Problem, exam: StoredExam | None) -> None:
        """None forgets an exam that is in dispute."""
        self._ledger.records.put(_key(problem), "exam", exam)

    def exam_requests(self, problem: Problem) -> int:
        """How often an exam was asked for, to the end, outside a day."""
        return int(self._ledger.records.get(_key(problem), "sittings") or 0)

    def count_exam_request(self, problem: Problem) -> None:
        self._ledger.records.put(_key(problem), "sittings", self.exam_requests(problem) + 1)


def find_problem(workspace: Workspace, reference: str) -> Problem:
    """A PROBLEM argument, from the workspace if it is there."""
    from solver_dagster.problems.leetcode import LeetCode
    from solver_dagster.problems.reference import resolve

    leetcode = LeetCode(workspace.settings.leetcode)
    if not workspace.exists:
        return resolve(reference, leetcode)
    cache = ProblemCache.of(workspace)
    return cache.completed(resolve(reference, leetcode, cache.problem))


def with_stub(problem: Problem, language: Language, settings: Settings) -> Problem:
    """A problem that an older release stored has only Rust's stub, so the others are fetched."""
    if language.name == "rust" or problem.stubs or problem.unsupported or not problem.from_leetcode:
        return problem
    from solver_dagster.problems.leetcode import LeetCode

    try:
        stubs = LeetCode(settings.leetcode).question(problem.slug).stubs
    except SolverError as error:
        logger.warning("Names are taken from Rust's stub, and LeetCode's may differ: %s", error)
        return problem
    return problem.model_copy(update={"stubs": stubs})


def _key(problem: Problem) -> "WorkKey":
    from solver_dagster.core.ledger import WorkKey

    return WorkKey("problem", problem.id)
