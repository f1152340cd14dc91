"""The judge's front door."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from solver_dagster.core.config.checks import JudgeSettings
from solver_dagster.core.errors import BadInput
from solver_dagster.core.text import shorten
from solver_dagster.judge.building import Driver
from solver_dagster.judge.builds import Builds
from solver_dagster.judge.exam import opinions, preparation
from solver_dagster.judge.exam.runner import ExamRunner
from solver_dagster.judge.judging import Judging
from solver_dagster.judge.preview import printable
from solver_dagster.judge.results import Counterexample, Judgement, Opinion, Verdict
from solver_dagster.judge.shapes import interface_of
from solver_dagster.judge.suite import Suite
from solver_dagster.languages.rust.banned import find_banned
from solver_dagster.languages.rust.syntax import TooSlowToParse
from solver_dagster.languages.rust.toolchain import Toolchain
from solver_dagster.problems.problem import Problem

_DIAGNOSTICS_CHARACTERS = 6000


@dataclass(frozen=True)
class Judge:
    """Every method raises `BadInput` for a problem that is not supported."""

    toolchain: Toolchain
    settings: JudgeSettings

    def prepare(self, problem: Problem, python_source: str, seed: int) -> Suite:
        """Runs the exam once. The suite serves for any number of solutions, if it is trusted."""
        return preparation.prepare(self._exam(python_source), problem, seed)

    def judge(
        self,
        problem: Problem,
        source: str,
        suite: Suite | None = None,
        earlier: Sequence[Counterexample] = (),
        edition: str | None = None,
        *,
        strict: bool = False,
        brief: bool = False,
    ) -> Judgement:
        """Judges a module or a plain snippet on the examples, then `earlier`, then the suite.

        `strict` is for a solution that can be repaired: what would be a warning about it fails it.
        `brief` leaves out what changes no verdict, which is the lines run and the growth of time.
        """
        interface_of(problem)
        if suite and not suite.trusted:
            faults = " ".join(suite.faults)
            raise BadInput(f"the exam cannot be trusted. {faults}", reason="exam_untrusted")
        try:
            if banned := find_banned(source):
                return _refused("forbidden", "\n".join(banned))
            with Builds(Driver.of(self.toolchain), problem, source, edition) as builds:
                built = builds.compile(counting_lines=suite is not None and not brief)
                if not built.succeeded:
                    said = f"The compiler {built.ending}." if built.limit else built.stderr.strip()
                    return _refused("compile_error", said)
                exam = self._exam(suite.python_source) if suite else None
                return Judging(
                    builds, self.settings, suite, exam, earlier, strict, brief
                ).judgement()
        except TooSlowToParse as error:
            return _refused("compile_error", str(error))

    def consult(
        self,
        problem: Problem,
        python_source: str,
        args: list[Any],
        answers: Sequence[Any],
        suite: Suite | None = None,
    ) -> Opinion:
        """What this exam makes of one disputed input, and of each of the answers to it.

        Its `suite` tells whether `fast` and `check` have earned a say.
        """
        return opinions.consult(
            self._exam(python_source),
            problem,
            args,
            answers,
            trust_fast=suite is not None and suite.has_fast,
            trust_check=suite is None or suite.has_check,
        )

    def answer(
        self, problem: Problem, suite: Suite, inputs: Sequence[list[Any]]
    ) -> list[Counterexample] | None:
        """The legal ones of these inputs, as cases to judge by. None if the exam cannot tell."""
        return opinions.as_cases(self._exam(suite.python_source), problem, suite, inputs)

    def recompute(
        self, problem: Problem, python_source: str, counterexamples: Sequence[Counterexample]
    ) -> list[Counterexample]:
        """Those that this exam does not overrule, with its expected values where it has any."""
        exam = self._exam(python_source)
        recomputed = (opinions.recompute(exam, problem, each) for each in counterexamples)
        return [each for each in recomputed if each]

    def _exam(self, python_source: str) -> ExamRunner:
        return ExamRunner(self.toolchain.sandbox, python_source)


def _refused(verdict: Verdict, why: str) -> Judgement:
    diagnostics = printable(shorten(why, _DIAGNOSTICS_CHARACTERS))
    return Judgement(verdict=verdict, failed_on="source", diagnostics=diagnostics)
