"""Judging one published solution. As in a day, an expected answer needs two witnesses.

With no key to ask for a second exam, the library's exam decides alone: an accepted solution was
its second witness before it was shipped.
"""

import logging
from hashlib import sha256
from typing import Any

from solver_dagster.core import clock
from solver_dagster.core.ledger import WorkKey
from solver_dagster.core.text import short_line
from solver_dagster.days.exam_choice import ExamChoice, can_ask
from solver_dagster.days.problem_cache import StoredExam
from solver_dagster.days.publishing.published import PublishedProblem, Recheck
from solver_dagster.days.publishing.rechecks import Finding, basis_of
from solver_dagster.days.recheck.lessons import Lessons, lesson_of
from solver_dagster.days.services import Services
from solver_dagster.days.solve_record import KIND
from solver_dagster.days.solving.asking import Asker
from solver_dagster.days.solving.mistakes import describe_mistake
from solver_dagster.days.solving.results import Candidate, CheckedCandidate, Exam, Verification
from solver_dagster.days.solving.witnesses import Witnesses
from solver_dagster.judge.results import Agreement, Judgement
from solver_dagster.problems.problem import Problem

_UNDECIDED = "several answers may be right, and the exam has no `check` to tell"
_ON_ONE_WORD = "it fails on an input, and no second exam has confirmed that the input is legal"
_NO_SECOND_EXAM = (
    "There was no key with which to ask a second exam about this input. The library's exam has "
    "agreed with an independent accepted solution, on inputs that need not include this one."
)

logger = logging.getLogger(__name__)


class _JudgeAlone(Verification, frozen=True):
    """Published code is left as it is, so none of the other gates is run."""

    @property
    def passed(self) -> bool:
        return self.judgement is not None and self.judgement.passed


class Rejudging:
    def __init__(self, services: Services, problem: Problem, published: PublishedProblem) -> None:
        self._services, self._problem, self._published = services, problem, published
        self._examiner, self._gates = services.examiner(problem), services.snapshot.gates
        self._lessons = Lessons(self._examiner, published, self._gates)
        # A solution that failed meets the same inputs again, so that luck cannot clear it.
        last = published.recheck
        self._failed = last if last and last.is_wrong else None
        seed = self._failed.judge.seed if self._failed else None
        self.choice = ExamChoice(services.workspace, self._examiner, seed, services.snapshot)

    def finding(self) -> Finding:
        """No exam is asked for if the solution fails an example."""
        exam = self.choice.known()
        if exam is None or self._may_repeat(exam):
            on_examples = self._judge(None)
            exam = self._blind_exam(exam) if on_examples.passed else None
            if exam is None:
                return self._without_exam(on_examples)
        witnesses = Witnesses(self._asker(exam), self._examiner, exam)
        decides_alone = exam.is_from_library and not can_ask(self._services.workspace)
        while True:
            judgement = self._judge(witnesses)
            verification = _JudgeAlone(gates=[], judgement=judgement, module=self._published.module)
            made = CheckedCandidate(number=1, candidate=Candidate(), verification=verification)
            is_outdated = not decides_alone and witnesses.weigh([made], is_last=True)
            if witnesses.dispute or not is_outdated:
                break
        if dispute := witnesses.dispute or _UNDECIDED * (judgement.passed and judgement.undecided):
            return self._disputed(dispute, witnesses.exam)
        if judgement.failed_on in ("source", "examples"):
            return self._without_exam(judgement)
        if not judgement.passed and witnesses.opinion == "unusable":
            return self._disputed(_ON_ONE_WORD, witnesses.exam)
        if decides_alone and not judgement.passed:
            left_open = [*judgement.not_checked, _NO_SECOND_EXAM]
            judgement = judgement.model_copy(update={"not_checked": left_open})
        with_solution, *between_exams = witnesses.agreements(made)
        names = with_solution.witnesses[0], "the published solution"
        agreed = [Agreement(witnesses=names, inputs=with_solution.inputs)] * judgement.passed
        return self._settled(judgement, witnesses.exam, [*agreed, *between_exams])

    def _may_repeat(self, exam: Exam) -> bool:
        """Whether the solution may have been repaired to answers that only this exam gave.

        Releases allowed that. The two are then one witness, and their agreement shows nothing.
        """
        evidence, chosen = self._published.evidence, self.choice.chosen
        if evidence is None or exam.is_from_library:
            return False
        if chosen and chosen.in_place_of not in (None, exam.source):
            return False
        if (evidence.recheck or evidence).witnesses:
            return False
        code = self._services.language.code
        was_wrong = any(made.verdict == "wrong_answer" for made in evidence.attempts)
        return was_wrong or bool(code.counterexample_test_names(self._published.module))

    def _blind_exam(self, suspect: Exam | None) -> Exam | None:
        if suspect and (included := self.choice.from_library()):
            return included
        if not can_ask(self._services.workspace):
            logger.warning("%s: there is no key with which to ask for an exam", self._problem.id)
            return None
        exam = self.choice.ask_another_model(suspect) if suspect else self.choice.ask()
        if not exam.trusted:
            fault = short_line(exam.faults[0])
            logger.warning("%s: the model's exam cannot be trusted: %s", self._problem.id, fault)
        return exam if exam.trusted else None

    def _asker(self, exam: Exam) -> Asker:
        """The second exam is stored beside the first, so judging again asks for nothing."""
        count = self._services.problems.exam_requests(self._problem)
        name = f"{self._problem.id}/exam-{count}-{sha256(exam.source.encode()).hexdigest()[:12]}"
        return Asker(self._services.gateway, WorkKey(KIND, name), self._problem)

    def _judge(self, witnesses: Witnesses | None) -> Judgement:
        """The inputs that the page and the tests teach come first, with the exam's answers."""
        logger.info("%s: judging", self._problem.id)
        judge, problem, earlier = self._services.judge, self._problem, []
        suite = witnesses.suite(1) if witnesses else None
        if suite:
            failed = lesson_of(problem, self._failed.counterexample if self._failed else None)
            for lesson in (*failed, *self._lessons.mistakes, *self._lessons.tests):
                earlier += judge.answer(problem, suite, [lesson.args]) or []
        module = self._published.module
        return judge.judge(problem, module, suite, earlier, compiler=self._gates.compiler)

    def _settled(self, judgement: Judgement, exam: Exam, agreements: list[Agreement]) -> Finding:
        self.choice.keep(stored := StoredExam.of(exam, agreements))
        return self._finding(
            exam,
            exam_source=exam.source,
            judged_on="exam",
            exam_model=stored.model,
            witnesses=agreements,
            **self._facts(judgement),
        )

    def _without_exam(self, judgement: Judgement) -> Finding:
        """What is recorded of the published exam stays as it is."""
        evidence = self._published.evidence
        before = evidence and (evidence.recheck or evidence)
        kept = before.model_dump(include={"exam_model", "witnesses"}) if before else {}
        if judgement.verdict == "forbidden":  # That says nothing about its answers.
            why = f"the judge does not run such code: {short_line(judgement.diagnostics)}"
            return self._finding(None, verdict="disputed", diagnostics=why, **kept)
        return self._finding(None, judged_on="examples only", **kept, **self._facts(judgement))

    def _disputed(self, why: str, exam: Exam) -> Finding:
        """An exam in dispute is neither published nor kept."""
        self._services.problems.keep_exam(self._problem, None)
        evidence = self._published.evidence
        model = evidence and (evidence.recheck or evidence).exam_model
        return self._finding(exam, verdict="disputed", diagnostics=why, exam_model=model)

    def _facts(self, judgement: Judgement) -> dict[str, Any]:
        return {
            "judge": judgement.model_dump(include={"cases_run", "seed", "measured", "reach"}),
            **judgement.model_dump(include={"verdict", "warnings", "not_checked"}),
            **({} if judgement.passed else describe_mistake(self._problem, judgement)),
        }

    def _finding(self, exam: Exam | None, exam_source: str | None = None, **facts: Any) -> Finding:
        lessons, published = self._lessons, self._published
        recheck = Recheck(
            date=clock.today().isoformat(),
            code_sha256=published.code_sha256,
            unconfirmed_tests=lessons.unconfirmed(lessons.tests, exam) if exam else [],
            **facts,
        )
        return Finding(
            problem=self._problem.id,
            basis=basis_of(published),
            recheck=recheck,
            tags=list(self._problem.tags) or None,
            exam_source=exam_source,
            withdrawn=lessons.unconfirmed(lessons.mistakes, exam) if exam else None,
        )
