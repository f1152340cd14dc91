"""The judge's front door."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from solver_dagster.core.config.checks import JudgeSettings
from solver_dagster.core.errors import BadInput
from solver_dagster.core.sandbox import read_result, temporary_scratch
from solver_dagster.core.syntax import TooSlowToParse
from solver_dagster.core.text import shorten
from solver_dagster.judge.builds import Builds
from solver_dagster.judge.exam import preparation, queries, trust
from solver_dagster.judge.exam.runner import ExamRunner
from solver_dagster.judge.execution import EarlyExit, RunLimits, execute
from solver_dagster.judge.grading import Grader
from solver_dagster.judge.preview import compact, preview, printable
from solver_dagster.judge.results import Counterexample, Judgement, Opinion, Verdict
from solver_dagster.judge.rounds import Rounds
from solver_dagster.judge.suite import Case, Suite, example_cases
from solver_dagster.languages.driver import PRINTS, CompileError, Compiler
from solver_dagster.languages.language import Language
from solver_dagster.problems.problem import Problem, interface_of

_DIAGNOSTICS_CHARACTERS = 6000
_PRINTED_CHARACTERS = 2000
_PRINTED_LINES = 50
_MOST_RESTARTS = 5


@dataclass(frozen=True)
class SingleRun:
    """Either an `answer`, or the reason to `stop` before there was one."""

    answer: Any = None
    stop: EarlyExit | None = None
    prints: str = ""


@dataclass(frozen=True)
class Judge:
    """Every method raises `BadInput` for a problem that is not supported."""

    language: Language
    settings: JudgeSettings

    @property
    def _limits(self) -> JudgeSettings:
        """The settings hold for Rust. Small inputs have time to spare in any language."""
        settings, factor = self.settings, self.language.time_factor
        longest = settings.max_input_seconds * factor
        scaled = {
            "input_seconds": max(settings.input_seconds, longest if factor > 1 else 0),
            "max_input_seconds": longest,
            "max_total_seconds": settings.max_total_seconds * factor,
            "seconds_per_megabyte": settings.seconds_per_megabyte * factor,
        }
        return settings.model_copy(update=scaled)

    def prepare(
        self, problem: Problem, python_source: str, seed: int, also_valid: str = ""
    ) -> Suite:
        """Runs the exam once. The suite serves for any number of solutions, if it is trusted.

        `also_valid` is a second exam, which has to find every input legal too.
        """
        exam = self._exam(python_source, also_valid)
        suite = preparation.prepare(exam, problem, seed)
        faults = list(trust.found_faults(exam, problem, suite)) if suite.trusted else []
        return replace(suite, faults=faults) if faults else suite

    def judge(
        self,
        problem: Problem,
        source: str,
        suite: Suite | None = None,
        earlier: Sequence[Counterexample] = (),
        *,
        compiler: Compiler | None = None,
        strict: bool = False,
        brief: bool = False,
    ) -> Judgement:
        """Judges a module or a plain snippet on the examples, then `earlier`, then the suite.

        `compiler` is that of a solutions repository, for a module that is to be published there.
        `strict` is for a solution that can be repaired: what would be a warning about it fails it.
        `brief` leaves out what changes no verdict, which is the lines run and the growth of time.
        """
        self._require_one_held(problem, example_cases(problem))
        if suite and not suite.trusted:
            faults = " ".join(suite.faults)
            raise BadInput(f"the exam cannot be trusted. {faults}", reason="exam_untrusted")
        compiler, language = compiler or self.language.compiler, self.language
        exam = self._exam(suite.python_source, suite.also_valid) if suite else None
        try:
            if forbidden := self.language.code.forbidden(source):
                return _refused("forbidden", "\n".join(forbidden))
            with Builds(compiler, problem, source, counting_lines=bool(suite)) as builds:
                rounds = Rounds(builds, self._limits, suite, exam, earlier, strict, brief, language)
                return rounds.judgement()
        except CompileError as error:
            return _refused(error.verdict, str(error))
        except TooSlowToParse as error:
            return _refused("compile_error", str(error))

    def run_once(self, problem: Problem, source: str, args: list[Any]) -> SingleRun:
        """Runs LeetCode's build of the solution on one input, and keeps what it prints."""
        self._require_one_held(problem, [Case("tiny", compact(args))])
        if forbidden := self.language.code.forbidden(source):
            return SingleRun(stop=EarlyExit("forbidden", "\n".join(forbidden)))
        seconds = self._limits.input_seconds
        with temporary_scratch() as folder:
            try:
                program = self.language.compiler.compile(problem, source, folder, "plain")
            except CompileError as error:
                said = shorten(str(error), _DIAGNOSTICS_CHARACTERS)
                return SingleRun(stop=EarlyExit(error.verdict, said))
            (folder / PRINTS).touch()
            limits = RunLimits(seconds, 2 * seconds, self.settings.memory_mb)
            run = execute(program, [compact(args)], "answer", limits)
            printed = read_result(folder, PRINTS, 8 * _PRINTED_CHARACTERS).decode(errors="replace")
        return SingleRun(next(iter(run.answers), None), run.stop, _start_of(printed))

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
        return queries.consult(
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
        exam = self._exam(suite.python_source, suite.also_valid)
        return queries.as_cases(exam, problem, suite, inputs)

    def ask_exam(self, problem: Problem, suite: Suite, cases: Sequence[Case]) -> list[Case | None]:
        """The cases of another exam, with the answers of this suite's exam where it has them."""
        exam = self._exam(suite.python_source)
        return queries.answered_too(exam, problem, cases, trust_fast=suite.has_fast)

    def ask_solution(
        self, problem: Problem, source: str, cases: Sequence[Case], *, widened: bool = False
    ) -> list[Any]:
        """A solution's answer to each case, or None where it gives none. The source has to compile.

        `widened` asks a build with 64-bit integers in place of LeetCode's.
        """
        seconds, answers = self._limits.input_seconds, list[Any]()
        held = [case.line for case in cases if case.is_held(problem, self.language.largest)]
        limits = RunLimits(seconds, 5 * seconds, self.settings.memory_mb)
        with Builds(self.language.compiler, problem, source, counting_lines=False) as builds:
            program = builds.widened if widened else builds.plain
            for _ in range(_MOST_RESTARTS):
                if program and (left := held[len(answers) :]):
                    run = execute(program, left, "answer", limits, retry=False)
                    answers += [*run.answers, None][: len(left)]
        given = dict(zip(held, answers, strict=False))
        return [given.get(case.line) for case in cases]

    def accepts(
        self, problem: Problem, suite: Suite, cases: Sequence[Case], answers: Sequence[Any]
    ) -> list[bool | None]:
        """Whether this suite's exam takes each answer to its case. None where it cannot tell."""
        grader = Grader(problem, self._exam(suite.python_source) if suite.has_check else None)
        return [{"right": True, "wrong": False}.get(it) for it in grader.grade(cases, answers)]

    def _require_one_held(self, problem: Problem, cases: Sequence[Case]) -> None:
        interface_of(problem)
        if cases and not any(case.is_held(problem, self.language.largest) for case in cases):
            raise BadInput(
                f"{preview(cases[0].args, 200)} has a value that {self.language.title}'s type "
                "cannot hold; use another input or another language",
                reason="unsupported_problem",
            )

    def _exam(self, python_source: str, also_valid: str = "") -> ExamRunner:
        return ExamRunner(self.language.sandbox, python_source, also_valid)


def _refused(verdict: Verdict, why: str) -> Judgement:
    diagnostics = printable(shorten(why, _DIAGNOSTICS_CHARACTERS))
    return Judgement(verdict=verdict, failed_on="source", diagnostics=diagnostics)


def _start_of(printed: str) -> str:
    kept = "".join(printed[:_PRINTED_CHARACTERS].splitlines(keepends=True)[:_PRINTED_LINES])
    return kept if kept == printed else f"{kept.rstrip()}\n[the rest is left out]\n"
