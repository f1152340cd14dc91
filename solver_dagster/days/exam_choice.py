"""The exam to use outside a day: a person's, the published, stored or library's, or a new one.

The ledger, the models and git are imported where they are used. Loading them takes longer than
judging a solution by the library's exam, which needs none of them.
"""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from solver_dagster.core.config.secrets import read_secret
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, BadKey, SolverError
from solver_dagster.core.models.providers import configured_providers
from solver_dagster.days.problem_cache import ProblemCache, StoredExam
from solver_dagster.days.solving.exams import Examiner
from solver_dagster.days.solving.results import Author, Exam
from solver_dagster.judge import library

if TYPE_CHECKING:
    from solver_dagster.days.publishing.snapshot import Snapshot
    from solver_dagster.days.solving.asking import Asker

_BRIEF_SECONDS = 5  # How long the remote is waited for where another exam would do.

logger = logging.getLogger(__name__)


def can_ask(workspace: Workspace) -> bool:
    provider = configured_providers(workspace.settings)[0]
    return not provider.needs_key or bool(read_secret(provider.key_variable))


def check_new_exam(workspace: Workspace, *, is_supplied: bool = False) -> None:
    """Raises unless `--new-exam` can be done."""
    if is_supplied:
        raise BadInput("give either --exam or --new-exam, not both")
    if not can_ask(workspace):
        variable = configured_providers(workspace.settings)[0].key_variable
        raise BadKey(f"--new-exam asks the model, and there is no key; set {variable}")


class ExamChoice:
    """`chosen` is what is known of the last trusted exam that it gave, unless a person's own."""

    def __init__(
        self,
        workspace: Workspace,
        examiner: Examiner,
        seed: int | None = None,
        snapshot: "Snapshot | None" = None,
    ) -> None:
        self.chosen: StoredExam | None = None
        self._workspace, self._snapshot = workspace, snapshot
        self._examiner, self._problem = examiner, examiner.problem
        self._seed = seed

    def choose(self, supplied: str | None = None, *, afresh: bool = False) -> Exam | None:
        """None if there is no exam and no key to ask for one. A model's may be untrusted."""
        if not afresh and (exam := self.known(supplied)):
            return exam
        return self.ask() if can_ask(self._workspace) else None

    def known(self, supplied: str | None = None) -> Exam | None:
        """A trusted exam that takes no request."""
        if supplied is not None:
            if not (exam := self._examiner.try_exam(supplied, self._seed)).trusted:
                faults = "\n".join(exam.faults)
                raise BadInput(f"the exam cannot be trusted:\n{faults}", reason="exam_untrusted")
            return exam
        return self._used_before() or self.from_library()

    def from_library(self) -> Exam | None:
        """It is not stored, so that a later release's version of it takes its place."""
        if exam := self._examiner.library_exam(self._seed):
            self.chosen = StoredExam.of(exam)
            if self._workspace.exists:
                self._cache.keep_problem(self._problem)
        return exam

    def ask(self) -> Exam:
        """A new exam. If it can be trusted, it takes the place of the known one."""
        return self._asking(lambda asker: self._examiner.ask_for_exam(asker, self._seed)[-1])

    def ask_another_model(self, first: Exam) -> Exam:
        """As `ask`, but from a model other than the writer of `first`, if one answers."""
        return self._asking(lambda asker: self._examiner.ask_for_second_exam(asker, first))

    def keep(self, exam: StoredExam) -> None:
        """Stores an exam that is to be used from now on, also if another one is published."""
        replaced = self._published or self._cache.exam(self._problem)
        in_place_of = replaced and (replaced.in_place_of or replaced.source)
        self.chosen = exam.model_copy(update={"in_place_of": in_place_of})
        self._store(self.chosen)

    def _used_before(self) -> Exam | None:
        if not self._workspace.exists:
            return None
        published, stored = self._published, self._cache.exam(self._problem)
        is_replaced = stored and published and stored.in_place_of == published.source
        for found in filter(None, (stored, published) if is_replaced else (published, stored)):
            author = Author.named(found.model) if found.model else None
            if (exam := self._examiner.try_exam(found.source, self._seed, author)).trusted:
                self.chosen = found
                if found != stored:
                    self._store(found)
                return exam
            name = "published" if found is published else "stored"
            logger.warning("the %s exam cannot be trusted: %s", name, exam.faults[0])
        return None

    def _asking(self, ask: Callable[["Asker"], Exam]) -> Exam:
        from solver_dagster.core.ledger import Ledger, WorkKey
        from solver_dagster.core.models.gateway import Gateway
        from solver_dagster.days.solve_record import KIND
        from solver_dagster.days.solving.asking import Asker

        problem = self._problem
        # Replies are stored under this name, so a request that was cut short goes on for free.
        work = WorkKey(KIND, f"{problem.id}/exam-{self._cache.exam_requests(problem) + 1}")
        gateway = Gateway(self._workspace, Ledger.open(self._workspace))
        exam = ask(Asker(gateway, work, problem))
        self._cache.count_exam_request(problem)
        if exam.trusted:
            self.keep(StoredExam.of(exam))
        return exam

    def _store(self, exam: StoredExam) -> None:
        self._cache.keep_problem(self._problem)
        self._cache.keep_exam(self._problem, exam)

    @cached_property
    def _cache(self) -> ProblemCache:
        return ProblemCache.of(self._workspace)

    @cached_property
    def _published(self) -> StoredExam | None:
        if not self._workspace.exists:
            return None
        try:
            snapshot = self._snapshot or self._fetch()
            if not (source := snapshot.exam(self._problem)):
                return None
            [problem] = snapshot.published([snapshot.id_of(self._problem) or self._problem.id])
        except SolverError as error:
            logger.warning("cannot look for a published exam: %s", error)
            return None
        if problem.evidence is None:
            return StoredExam(source=source)
        judged = problem.evidence.recheck or problem.evidence
        return StoredExam(source=source, model=judged.exam_model, agreements=judged.witnesses)

    def _fetch(self) -> "Snapshot":
        from solver_dagster.days.publishing.repository import SolutionsRepository

        workspace, settings = self._workspace, self._workspace.settings
        if self._cache.exam(self._problem) or library.covers(self._problem):
            brief = settings.repository.model_copy(update={"timeout_seconds": _BRIEF_SECONDS})
            workspace = replace(
                workspace, settings=settings.model_copy(update={"repository": brief})
            )
        return SolutionsRepository(workspace).fetch()
