"""The problems and trusted exams that a workspace has seen, which need no network again."""

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.problems.leetcode import LeetCode
from solver_dagster.problems.problem import Problem
from solver_dagster.problems.reference import resolve


class ProblemCache:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def problem(self, name: str | int) -> Problem | None:
        """By number, id or slug."""
        document = self._ledger.backlog.document(name)
        return None if document is None else Problem.model_validate(document)

    def keep_problem(self, problem: Problem) -> None:
        self._ledger.backlog.remember(
            problem.id,
            number=problem.number,
            slug=problem.slug,
            document=problem.model_dump(mode="json"),
        )

    def exam(self, problem: Problem) -> str | None:
        source: str | None = self._ledger.records.get(_key(problem), "exam")
        return source

    def keep_exam(self, problem: Problem, source: str | None) -> None:
        """None forgets an exam that is in dispute."""
        self._ledger.records.put(_key(problem), "exam", source)

    def exam_requests(self, problem: Problem) -> int:
        """How often an exam was asked for, to the end, outside a day."""
        return int(self._ledger.records.get(_key(problem), "sittings") or 0)

    def count_exam_request(self, problem: Problem) -> None:
        self._ledger.records.put(_key(problem), "sittings", self.exam_requests(problem) + 1)


def find_problem(workspace: Workspace, reference: str) -> Problem:
    """A PROBLEM argument, from the workspace if it is there."""
    leetcode = LeetCode(workspace.settings.leetcode)
    if not workspace.exists:
        return resolve(reference, leetcode)
    return resolve(reference, leetcode, ProblemCache(Ledger.open(workspace)).problem)


def _key(problem: Problem) -> WorkKey:
    return WorkKey("problem", problem.id)
