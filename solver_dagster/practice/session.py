"""Judging a person's solutions to one problem, again and again, with one exam prepared once."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from pydantic import BaseModel

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.core.text import short_line
from solver_dagster.days.exam_choice import ExamChoice, can_ask, check_new_exam
from solver_dagster.days.problem_cache import Witness
from solver_dagster.days.solving.exams import Examiner
from solver_dagster.judge import library
from solver_dagster.judge.judge import Judge
from solver_dagster.judge.results import Counterexample, Judgement, Verdict
from solver_dagster.judge.suite import Suite
from solver_dagster.judge.suite_cache import SuiteCache
from solver_dagster.languages.registry import language_of
from solver_dagster.practice.sources import why_not_code
from solver_dagster.problems.problem import Problem

_KEPT_COUNTEREXAMPLES = 20
_SOURCES = {
    "statement": "the statement.",
    "leetcode": "LeetCode's own judge, which found this input.",
    "your_exam": "your own exam.",
    "widened": "your own solution, built with 64-bit integers.",
}

Notice = Callable[[], None]

logger = logging.getLogger(__name__)


class ExpectedFrom(BaseModel, frozen=True):
    """Whose an expected answer is. `widened` is the solution's own, with 64-bit integers."""

    source: Literal["statement", "leetcode", "your_exam", "exam", "widened"]
    model: str | None = None
    confirmed_by: list[Witness] = []

    def __str__(self) -> str:
        if self.source != "exam":
            return _SOURCES[self.source]
        if self.model == library.AUTHOR:
            return "the library's exam, which a model wrote and an accepted solution confirmed."
        exam = f"an exam that {self.model} wrote" if self.model else "an exam of unknown author"
        if "second_exam" in self.confirmed_by:
            return f"{exam}, confirmed by a second exam."
        agreed = " A published solution agreed with it." if self.confirmed_by else ""
        return f"{exam}, not confirmed by a second exam.{agreed} `--new-exam` asks for another."


class PracticeJudgement(Judgement, frozen=True):
    expected_from: ExpectedFrom | None = None
    """Whose the counterexample's expected answer is, if it has one."""


@dataclass(frozen=True, kw_only=True)
class InputResult:
    """`verdict` is None where the solution answered and nothing can say whether rightly."""

    args: list[Any]
    verdict: Verdict | None
    got: Any = None
    expected: Any = None
    expected_from: ExpectedFrom | None = None
    valid: bool | None = None
    diagnostics: str = ""
    prints: str = ""


class PracticeSession:
    """`exam_error` is why the model gave no exam, if it was asked in vain. It is asked once."""

    def __init__(
        self,
        workspace: Workspace,
        problem: Problem,
        exam: str | None,
        seed: int | None,
        *,
        new_exam: bool = False,
    ) -> None:
        if new_exam:
            check_new_exam(workspace, is_supplied=exam is not None)
        self.problem = problem
        self.language = language_of(workspace.settings)
        self.exam_error: SolverError | None = None
        self._workspace = workspace
        judge = Judge(self.language, workspace.settings.judge)
        self._examiner = Examiner(judge, problem, SuiteCache.of_user())
        self._supplied, self._wants_new_exam = exam, new_exam
        self._seed = seed
        self._choice = ExamChoice(workspace, self._examiner, self._seed)
        self._has_asked = False
        self._counterexamples: list[Counterexample] = []

    def judge(self, source: str, before_asking: Notice = lambda: None) -> PracticeJudgement:
        """An exam is paid for only once the examples pass, which `before_asking` may announce."""
        return self._with_origin(self._judge(source, before_asking))

    def judge_again(self, source: str, before_asking: Notice = lambda: None) -> PracticeJudgement:
        """As `judge`, with the inputs that failed before coming first, the latest at their head."""
        judgement = self._judge(source, before_asking, earlier=self._counterexamples, brief=True)
        if case := judgement.counterexample:
            others = [each for each in self._counterexamples if each.args != case.args]
            self._counterexamples = [case, *others][:_KEPT_COUNTEREXAMPLES]
        return self._with_origin(judgement)

    def prints(self, source: str, judgement: Judgement) -> str:
        """What the solution prints on its counterexample."""
        if judgement.counterexample is None or not self.language.code.may_print(source):
            return ""
        args = judgement.counterexample.args
        return self._language_judge.run_once(self.problem, source, args).prints

    def run_input(self, source: str, args: list[Any]) -> InputResult:
        """The model is not asked: the reference is that of an exam which there is already."""
        if why := why_not_code(self.language, source):
            return InputResult(args=args, verdict="compile_error", diagnostics=why)
        judge = self._language_judge
        run = judge.run_once(self.problem, source, args)
        result = InputResult(args=args, verdict=None, got=run.answer, prints=run.prints)
        if run.stop:
            result = replace(result, verdict=run.stop.verdict, diagnostics=run.stop.message)
        if result.verdict in ("compile_error", "forbidden") or self._suite is None:
            return result
        opinion = judge.consult(
            self.problem, self._suite.python_source, args, [run.answer], self._suite
        )
        origin = None if opinion.expected is None else self._exam_origin
        result = replace(
            result, expected=opinion.expected, expected_from=origin, valid=opinion.valid
        )
        if run.stop or opinion.valid is False or opinion.expected is None:
            return result
        if opinion.accepts[0]:
            return replace(result, verdict="accepted")
        is_decided = self._suite.has_check or not self.problem.answer_rule.several_answers
        return replace(result, verdict="wrong_answer") if is_decided else result

    @property
    def _language_judge(self) -> Judge:
        """`language` may change from one file to the next, while the exam stays."""
        return replace(self._examiner.judge, language=self.language)

    @property
    def has_exam(self) -> bool:
        return self._suite is not None

    @property
    def _exam_origin(self) -> ExpectedFrom:
        if (exam := self._choice.chosen) is None:
            return ExpectedFrom(source="your_exam")
        return ExpectedFrom(source="exam", model=exam.model, confirmed_by=exam.confirmed_by)

    def _with_origin(self, judgement: Judgement) -> PracticeJudgement:
        case = judgement.counterexample
        if case is None or case.expected is None:
            origin = None
        elif any(case.args == found.args for found in self.problem.found_examples):
            origin = ExpectedFrom(source="leetcode")
        elif case.kind == "example":
            origin = ExpectedFrom(source="statement")
        else:
            origin = (
                ExpectedFrom(source="widened") if case.source == "widened" else self._exam_origin
            )
        return PracticeJudgement.model_construct(**dict(judgement), expected_from=origin)

    def _judge(self, source: str, before_asking: Notice, **options: Any) -> Judgement:
        if why := why_not_code(self.language, source):
            return Judgement(verdict="compile_error", failed_on="source", diagnostics=why)
        judge = self._language_judge
        judgement = judge.judge(self.problem, source, self._suite, **options)
        if self._suite or not judgement.passed:
            return judgement
        if not self._has_asked and can_ask(self._workspace):
            before_asking()
            self._ask_for_exam()
        if self._suite:
            return judge.judge(self.problem, source, self._suite, **options)
        if self.exam_error is None:
            return judgement
        why = f"No exam could be had: {short_line(str(self.exam_error))}"
        return judgement.model_copy(update={"not_checked": [*judgement.not_checked, why]})

    @cached_property
    def _suite(self) -> Suite | None:
        exam = None if self._wants_new_exam else self._choice.known(self._supplied)
        return self._examiner.suite(exam) if exam else None

    def _ask_for_exam(self) -> None:
        self._has_asked = True
        try:
            with _with_state(self._workspace) as workspace:
                if workspace is not self._workspace:
                    self._choice = ExamChoice(workspace, self._examiner, self._seed)
                exam = self._choice.ask()
        except SolverError as error:
            if self._wants_new_exam or error.reason != "no_replayed_reply":
                self.exam_error = error
            return
        if exam.trusted:
            self._suite = self._examiner.suite(exam)
        else:
            fault = exam.faults[0]
            logger.warning("the model's exam cannot be trusted, so it is not used: %s", fault)


@contextmanager
def _with_state(workspace: Workspace) -> Iterator[Workspace]:
    """With no workspace, nothing is left behind in the current folder."""
    with TemporaryDirectory(prefix="solver-judge-") as folder:
        yield workspace if workspace.exists else replace(workspace, root=Path(folder))
