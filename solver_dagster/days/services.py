"""The tools and services of one run, each set up when it is first needed."""

from collections.abc import Callable
from datetime import date
from functools import cached_property

from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.days import due
from solver_dagster.days.problem_cache import ProblemCache
from solver_dagster.days.publishing.repository import SolutionsRepository
from solver_dagster.days.publishing.snapshot import Snapshot
from solver_dagster.days.records import Days
from solver_dagster.days.solving.digest import standards
from solver_dagster.days.solving.exams import Examiner
from solver_dagster.days.solving.verify import Verifier
from solver_dagster.judge.judge import Judge
from solver_dagster.languages.registry import language_of
from solver_dagster.problems.leetcode import LeetCode
from solver_dagster.problems.problem import Problem


class Services:
    def __init__(
        self, workspace: Workspace, stop_if_cancelled: Callable[[], None] = lambda: None
    ) -> None:
        self.stop_if_cancelled = stop_if_cancelled
        self.workspace = workspace
        self.settings = workspace.settings
        self.language = language_of(self.settings)
        self.ledger = Ledger.open(workspace)
        self.days = Days(self.ledger)
        self.problems = ProblemCache(self.ledger)
        self.started_at = clock.now()
        self._examiner: Examiner | None = None

    @cached_property
    def gateway(self) -> Gateway:
        return Gateway(self.workspace, self.ledger, self.stop_if_cancelled)

    @cached_property
    def leetcode(self) -> LeetCode:
        return LeetCode(self.settings.leetcode)

    @cached_property
    def repository(self) -> SolutionsRepository:
        return SolutionsRepository(self.workspace, self.problems.problem, self.stop_if_cancelled)

    @cached_property
    def snapshot(self) -> Snapshot:
        return self.repository.fetch()

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.language, self.settings.judge)

    @cached_property
    def verifier(self) -> Verifier:
        return Verifier(
            self.judge,
            self.snapshot.gates,
            self.settings.quality,
            may_repeat_statement=self.settings.repository.publish_statement,
        )

    @property
    def standard(self) -> str:
        """A fingerprint of what the gates demand. A pass under another standard does not count."""
        return standards(self.settings, self.snapshot.gates)[0]

    def check_tools(self) -> None:
        """Raises if a tool that the gates need is missing."""
        self.language.check_tools()

    def meets_standard(self, stored: object) -> bool:
        return stored in standards(self.settings, self.snapshot.gates)

    def is_published(self, problem: Problem) -> bool:
        return self.snapshot.id_of(problem) is not None

    def may_use_reserve(self, day: date) -> bool:
        reset = self.gateway.next_reset()
        return due.may_use_reserve(self.settings.schedule, day, clock.today(), reset)

    def examiner(self, problem: Problem) -> Examiner:
        if self._examiner is None or self._examiner.problem != problem:
            self._examiner = Examiner(self.judge, problem)
        return self._examiner
