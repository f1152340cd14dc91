"""Getting an exam from the library or from a model that sees no candidate, and its suites."""

import logging
import secrets
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import BaseModel

from solver_dagster.core.errors import SolverError, WorkFailed
from solver_dagster.core.models.messages import MalformedReply, Reply
from solver_dagster.core.work.attempts import Attempt, Ruling, attempt
from solver_dagster.days.solving.results import Author, Exam
from solver_dagster.judge import library
from solver_dagster.judge.judge import Judge
from solver_dagster.judge.suite import Suite
from solver_dagster.judge.suite_cache import SuiteCache
from solver_dagster.languages.escapes import python_source
from solver_dagster.problems.problem import Problem

if TYPE_CHECKING:
    from solver_dagster.days.solving.asking import Asker

EXAM_ATTEMPTS = 2
_SEEDS_TRIED = 3

logger = logging.getLogger(__name__)


class ExamReply(BaseModel):
    python_source: str


def new_seed() -> int:
    return secrets.randbelow(2**31)


class Examiner:
    """Making a suite is the costly part, so each exam and seed is prepared once.

    Where a method is given no seed, it takes that of the suite in `cache`, or else a new one.
    Whatever is to be published meets fresh inputs, so only practice has a cache.
    """

    def __init__(self, judge: Judge, problem: Problem, cache: SuiteCache | None = None) -> None:
        self.judge = judge
        self.problem = problem
        self._cache = cache
        self._suites: dict[tuple[str, int, str], Suite] = {}

    def library_exam(self, seed: int | None = None) -> Exam | None:
        """The exam that comes with the package, if there is one that still fits the problem."""
        if (source := library.exam(self.problem)) is None:
            return None
        if (exam := self.try_exam(source, seed, Author.named(library.AUTHOR))).trusted:
            return exam
        logger.warning("%s: the library's exam does not fit: %s", self.problem.id, exam.faults[0])
        return None

    def ask_for_exam(self, asker: "Asker", seed: int | None = None) -> list[Exam]:
        """The first exam and, if that cannot be trusted or falls far short, its one repair.

        At most one of them is trusted, and that one comes last.
        """
        made: list[Exam] = []
        seed = new_seed() if seed is None else seed

        def propose(earlier: Sequence[Attempt[Reply, Exam]]) -> Reply:
            logger.info("Asking for %s", "the exam's repair" if earlier else "an exam")
            rejected = earlier[-1].finding if earlier else None
            step = f"exam-{len(earlier) + 1}"
            return asker.ask(step, "exam", ExamReply, rejected=rejected, second_opinion=False)

        def check(_number: int, reply: Reply) -> tuple[Ruling, Exam]:
            made.append(exam := self._read(reply, seed))
            return "accept" if exam.trusted and not exam.shortfalls else "repair", exam

        try:
            attempt(propose, check, limit=EXAM_ATTEMPTS)
        except SolverError as error:
            if not (made and made[0].trusted):
                raise
            logger.warning("The exam falls short, and its repair could not be had: %s", error)
        *others, best = sorted(
            made, key=lambda each: (each.trusted, -len(each.shortfalls) * each.trusted)
        )
        return [
            *(
                each.model_copy(update={"faults": each.faults or each.shortfalls})
                for each in others
            ),
            best,
        ]

    def ask_for_second_exam(self, asker: "Asker", first: Exam) -> Exam:
        """Its writer sees nothing of the first exam, and is another model if one answers."""
        logger.info("Asking for a second exam")
        writer = first.author.sent_to or first.author.requested_model if first.author else ""
        reply = asker.ask(
            "second-exam", "exam", ExamReply, writer, rejected=None, second_opinion=True
        )
        return self._read(reply, first.seed)

    def try_exam(self, source: str, seed: int | None, author: Author | None = None) -> Exam:
        if (suite := self._kept(source, seed)) is None:
            logger.info("Trying the exam on the examples and making its inputs")
            suite = self._prepare(source, new_seed() if seed is None else seed)
            if self._cache:
                self._cache.keep(self.problem, suite)
        shortfalls = list(suite.reach.short if suite.reach else ())
        if suite.contradiction:
            shortfalls.append(
                f"`fast` or `reference` is wrong. As for `fast`, {suite.contradiction}."
            )
        if suite.rejects_nothing:
            shortfalls.append(
                "`valid` rejects nothing, not even inputs outside the bounds. It has to check "
                "every constraint and guarantee, those in the prose too."
            )
        return Exam(
            source=source,
            seed=suite.seed,
            faults=suite.faults,
            counts=suite.counts,
            author=author,
            shortfalls=shortfalls,
        )

    def suite(self, exam: Exam, attempt_number: int = 1, also_valid: Exam | None = None) -> Suite:
        """Fresh inputs for each attempt. A seed that gives too few of them is passed over."""
        first = exam.seed + (attempt_number - 1) * _SEEDS_TRIED
        for seed in range(first, first + _SEEDS_TRIED):
            suite = self._prepare(exam.source, seed, also_valid.source if also_valid else "")
            if suite.trusted:
                return suite
        raise WorkFailed(
            f"the exam was trusted but now gives no usable inputs: {'; '.join(suite.faults)}",
            reason="no_usable_exam",
        )

    def _read(self, reply: Reply, seed: int) -> Exam:
        try:
            return self.try_exam(
                python_source(reply.parse(ExamReply).python_source), seed, Author.of(reply)
            )
        except MalformedReply as error:
            return Exam(source="", seed=seed, faults=[str(error)], author=Author.of(reply))

    def _kept(self, source: str, seed: int | None) -> Suite | None:
        suite = self._cache.load(self.problem, source) if self._cache else None
        if suite is None or seed not in (None, suite.seed):
            return None
        return self._suites.setdefault((source, suite.seed, ""), suite)

    def _prepare(self, source: str, seed: int, also_valid: str = "") -> Suite:
        if (key := (source, seed, also_valid)) not in self._suites:
            self._suites[key] = self.judge.prepare(self.problem, *key)
        return self._suites[key]
