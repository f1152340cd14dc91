"""Judging a person's solutions to one problem, again and again, with one exam prepared once."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.core.text import short_line
from solver_dagster.days.exam_choice import can_ask, known_exam, new_exam
from solver_dagster.days.solving.exams import Examiner, new_seed
from solver_dagster.judge.judge import Judge
from solver_dagster.judge.results import Counterexample, Judgement, Verdict
from solver_dagster.judge.suite import Suite
from solver_dagster.languages.registry import language_of
from solver_dagster.practice.sources import why_not_code
from solver_dagster.problems.problem import Problem

_KEPT_COUNTEREXAMPLES = 20

Notice = Callable[[], None]

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class InputResult:
    """`verdict` is None where the solution answered and nothing can say whether rightly."""

    args: list[Any]
    verdict: Verdict | None
    got: Any = None
    expected: Any = None
    valid: bool | None = None
    diagnostics: str = ""
    prints: str = ""


class PracticeSession:
    """`exam_error` is why the model gave no exam, if it was asked in vain. It is asked once."""

    def __init__(
        self, workspace: Workspace, problem: Problem, exam: str | None, seed: int | None
    ) -> None:
        self.problem = problem
        self.language = language_of(workspace.settings)
        self.exam_error: SolverError | None = None
        self._workspace = workspace
        self._examiner = Examiner(Judge(self.language, workspace.settings.judge), problem)
        self._supplied = exam
        self._seed = new_seed() if seed is None else seed
        self._has_asked = False
        self._counterexamples: list[Counterexample] = []

    def judge(self, source: str, before_asking: Notice = lambda: None) -> Judgement:
        """An exam is paid for only once the examples pass, which `before_asking` may announce."""
        return self._judge(source, before_asking)

    def judge_again(self, source: str, before_asking: Notice = lambda: None) -> Judgement:
        """As `judge`, with the inputs that failed before coming first, the latest at their head."""
        judgement = self._judge(source, before_asking, earlier=self._counterexamples, brief=True)
        if case := judgement.counterexample:
            others = [each for each in self._counterexamples if each.args != case.args]
            self._counterexamples = [case, *others][:_KEPT_COUNTEREXAMPLES]
        return judgement

    def prints(self, source: str, judgement: Judgement) -> str:
        """What the solution prints on its counterexample."""
        if judgement.counterexample is None or not self.language.code.may_print(source):
            return ""
        args = judgement.counterexample.args
        return self._examiner.judge.run_once(self.problem, source, args).prints

    def run_input(self, source: str, args: list[Any]) -> InputResult:
        """The model is not asked: the reference is that of an exam which there is already."""
        if why := why_not_code(self.language, source):
            return InputResult(args=args, verdict="compile_error", diagnostics=why)
        judge = self._examiner.judge
        run = judge.run_once(self.problem, source, args)
        result = InputResult(args=args, verdict=None, got=run.answer, prints=run.prints)
        if run.stop:
            result = replace(result, verdict=run.stop.verdict, diagnostics=run.stop.message)
        if result.verdict in ("compile_error", "forbidden") or self._suite is None:
            return result
        opinion = judge.consult(
            self.problem, self._suite.python_source, args, [run.answer], self._suite
        )
        result = replace(result, expected=opinion.expected, valid=opinion.valid)
        if run.stop or opinion.valid is False or opinion.expected is None:
            return result
        if opinion.accepts[0]:
            return replace(result, verdict="accepted")
        is_decided = self._suite.has_check or not self.problem.answer_rule.several_answers
        return replace(result, verdict="wrong_answer") if is_decided else result

    @property
    def has_exam(self) -> bool:
        return self._suite is not None

    def _judge(self, source: str, before_asking: Notice, **options: Any) -> Judgement:
        if why := why_not_code(self.language, source):
            return Judgement(verdict="compile_error", failed_on="source", diagnostics=why)
        judge = self._examiner.judge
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
        exam = known_exam(self._workspace, self._examiner, self._supplied, self._seed)
        return self._examiner.suite(exam) if exam else None

    def _ask_for_exam(self) -> None:
        self._has_asked = True
        try:
            with _with_state(self._workspace) as workspace:
                exam = new_exam(workspace, self._examiner, self._seed)
        except SolverError as error:
            if error.reason != "no_replayed_reply":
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
