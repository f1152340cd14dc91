"""Running one build of a solution on cases, up to its first failure."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any

from solver_dagster.core.config.checks import JudgeSettings
from solver_dagster.judge.execution import EarlyExit, Execution, RunLimits, execute
from solver_dagster.judge.grading import Grade, Grader
from solver_dagster.judge.preview import PREVIEW_CHARACTERS, compact, preview, printable, size
from solver_dagster.judge.results import AcceptedAnswers, Judgement, Verdict
from solver_dagster.judge.suite import Case
from solver_dagster.languages.driver import Program

# All compared inputs together get this many times the limit for one. It is not a verdict to use
# it up: a solution may build a large table on every call, and LeetCode makes far fewer calls.
_COMPARED_BUDGET = 10
_REPEATS = 16
_SOURCES = {
    "fast": ["The expected answer is from the exam's `fast` alone; `reference` is too slow here."],
    "widened": [
        "An integer overflows: with 64-bit integers, this source gives the expected answer."
    ],
}


@dataclass
class CaseRunner:
    """Keeps count of what ran, over several calls.

    With `patience`, time limits are that many times as long, and no run is repeated.
    """

    program: Program
    grader: Grader
    settings: JudgeSettings
    cases_run: int = 0
    grades: Counter[Grade] = field(default_factory=Counter)
    not_checked: list[str] = field(default_factory=list)
    accepted_answers: list[AcceptedAnswers] = field(default_factory=list)
    patience: float | None = None
    overflow: str | None = None
    overruled: bool = False
    timed: list[tuple[Case, float]] = field(default_factory=list)
    compared: list[tuple[Case, float, int]] = field(default_factory=list)
    """Each small input that ran, with its seconds and its path."""
    peak_bytes: int = 0

    def compare(self, cases: Sequence[Case]) -> Judgement | None:
        """The first failure, which is the smallest where the cases come in order of size."""
        failure, left = self._compare_within_budget(cases)
        if left:
            # Small inputs alone would pass a slow solution that is wrong only on larger ones.
            failure, left = self._compare_within_budget(_spread(left))
        if left:
            self.not_checked.append(
                f"{len(left)} of the {len(cases)} inputs with an expected answer were not run: "
                "the others used up the CPU time for them all."
            )
        return failure

    def _compare_within_budget(
        self, cases: Sequence[Case]
    ) -> tuple[Judgement | None, Sequence[Case]]:
        """The first failure, or else the cases that no time was left for."""
        run, grades = self._answer(cases)
        self._count(self.grader, cases, run.answers, grades)
        self.compared += zip(cases, run.solving_seconds, run.paths, strict=False)
        failure = self._failure(cases, run, grades)
        left = [] if failure else cases[len(grades) :]
        if run.stop and left and left[0].kind == "example":
            return self._stopped(left[0], run.stop), []
        return failure, left

    def stress(self, cases: Sequence[Case]) -> Judgement | None:
        """Runs `max` inputs for crashes, time and memory, and for the answers that are known."""
        cases = sorted(cases, key=lambda case: not case.is_answered)
        run = self._run(cases, self.max_allowance(cases))
        # A `check` that no small answer needed would only spend its time on these.
        needs_check = self.overruled or self.grader.problem.answer_rule.several_answers
        grader = self.grader if needs_check else replace(self.grader, checker=None)
        grades = grader.grade(cases, run.answers)
        self._count(grader, cases, run.answers, grades)
        self.timed += zip(cases, run.solving_seconds, strict=False)
        self.peak_bytes = max(self.peak_bytes, run.peak_bytes)
        if (failure := self._failure(cases, run, grades)) or run.stop is None:
            return failure
        if not run.seconds:
            return self._stopped(cases[0], run.stop)
        slowest = run.seconds.index(max(run.seconds))
        message = (
            f"took {run.seconds[slowest]:.2f} s, and with {len(run.seconds)} others like it "
            f"{run.stop.message}"
        )
        return self._stopped(cases[slowest], EarlyExit(run.stop.verdict, message))

    def try_quickly(self, cases: Sequence[Case]) -> Judgement | None:
        """The first failure in one short run. Running out of time does not count as one."""
        failure = self._failure(cases, *self.run_quickly(cases))
        return failure if failure and failure.verdict != "time_limit" else None

    def run_quickly(self, cases: Sequence[Case]) -> tuple[Execution, list[Grade]]:
        seconds = self.settings.max_input_seconds
        allowance = RunLimits(seconds, 2 * seconds, self.settings.memory_mb)
        run = execute(self.program, [case.line for case in cases], "answer", allowance, retry=False)
        return run, self.grader.grade(cases, run.answers)

    def repeat(self, cases: Sequence[Case]) -> Judgement | None:
        """Run each case many times, since an answer can follow a hash table's order."""
        repeated = [*cases] * _REPEATS
        run, grades = self._answer(repeated)
        if failure := self._failure(repeated, run, grades):
            return failure
        seen: dict[str, dict[str, Any]] = {case.line: {} for case in cases}
        for case, answer, grade in zip(repeated, run.answers, grades, strict=False):
            if grade == "right":
                seen[case.line][compact(answer)] = answer
        self.accepted_answers = [
            AcceptedAnswers(args=case.args, answers=list(seen[case.line].values()))
            for case in cases
        ]
        return None

    def _run(self, cases: Sequence[Case], allowance: RunLimits) -> Execution:
        return execute(
            self.program,
            [case.line for case in cases],
            "answer",
            allowance.scaled(self.patience or 1),
            answers=sum(case.is_answered for case in cases),
            retry=self.patience is None,
        )

    def _answer(self, cases: Sequence[Case]) -> tuple[Execution, list[Grade]]:
        run = self._run(cases, self._compared_allowance)
        return run, self.grader.grade(cases, run.answers)

    def _failure(
        self, cases: Sequence[Case], run: Execution, grades: list[Grade]
    ) -> Judgement | None:
        if "wrong" in grades:
            first = grades.index("wrong")
            return self._wrong(cases[first], run.answers[first])
        if run.stop and not run.stop.over_total:
            return self._stopped(cases[len(grades)], run.stop)
        return None

    @property
    def _compared_allowance(self) -> RunLimits:
        seconds = self.settings.input_seconds
        return RunLimits(seconds, seconds * _COMPARED_BUDGET, self.settings.memory_mb)

    def max_allowance(self, cases: Sequence[Case]) -> RunLimits:
        """The limits grow with the inputs, since even the best solution has to read them."""
        settings = self.settings
        extra = [len(case.line) / 1e6 * settings.seconds_per_megabyte for case in cases]
        shares = max(sum(case.share for case in cases), 1)
        return RunLimits(
            input_seconds=settings.max_input_seconds + max(extra),
            total_seconds=settings.max_total_seconds * shares + sum(extra),
            memory_mb=settings.memory_mb,
        )

    def _count(
        self, grader: Grader, cases: Sequence[Case], answers: Sequence[Any], grades: list[Grade]
    ) -> None:
        """Note the cases before the first wrong answer, and what they leave unchecked."""
        grades = grades[: grades.index("wrong")] if "wrong" in grades else grades
        self.cases_run += len(grades)
        self.grades.update(grades)
        if "undecided" in grades:
            first = grades.index("undecided")
            self.not_checked.append(
                f"On {grades.count('undecided')} of {len(grades)} inputs the answer differs from "
                "the expected one. Several may be right, and no exam's `check` could tell. "
                f"The first: input {preview(cases[first].args, 200)}, expected "
                f"{preview(cases[first].expected, 200)}, got {preview(answers[first], 200)}."
            )
        if overruled := grader.right_by_check_alone(cases, answers, grades):
            case, got = overruled[0]
            self.overruled = True
            self.not_checked.append(
                f"On {len(overruled)} inputs only the exam's `check` accepts the answer: the "
                f"statement was not read as allowing it. The first: input {preview(case.args, 200)}"
                f", expected {preview(case.expected, 200)}, got {preview(got, 200)}."
            )
        if "dropped" in grades:
            self.not_checked.append(
                f"The exam's `check` hung on {grades.count('dropped')} answers, or did not look at "
                "them. They were dropped."
            )

    def _wrong(self, case: Case, got: Any) -> Judgement:
        self.cases_run += 1
        return wrong_answer(case, got)

    def _stopped(self, case: Case, stop: EarlyExit) -> Judgement:
        self.cases_run += 1
        self.overflow = stop.message if stop.is_overflow else None
        return _failed(stop.verdict, case, stop.message, None)


def wrong_answer(case: Case, got: Any) -> Judgement:
    return _failed("wrong_answer", case, "gave a wrong answer", got)


def _failed(verdict: Verdict, case: Case, what: str, got: Any) -> Judgement:
    counterexample = case.counterexample(got)
    origin = "an example" if case.kind == "example" else f"a `{case.kind}` input"
    limit = 200 if case.kind == "max" else PREVIEW_CHARACTERS
    lines = [
        f"On {origin}, the solution {printable(what)}.",
        f"Input:    {preview(counterexample.args, limit)}",
    ]
    if case.kind == "max":
        lines.append(f"Sizes:    {', '.join(map(size, counterexample.args))}")
    if case.is_answered and (verdict == "wrong_answer" or case.source == "reference"):
        lines.append(f"Expected: {preview(case.expected, limit)}")
    if verdict == "wrong_answer":
        lines.append(f"Got:      {preview(got, limit)}")
        lines += _SOURCES.get(case.source, ())
    return Judgement(
        verdict=verdict,
        counterexample=counterexample,
        failed_on="examples" if case.kind == "example" else "exam",
        diagnostics="\n".join(lines),
    )


def _spread(cases: Sequence[Case]) -> list[Case]:
    """Each kind in turn, largest first, so that any first few of them hold every kind."""
    by_kind: dict[str, list[Case]] = {}
    for case in reversed(cases):
        by_kind.setdefault(case.kind, []).append(case)
    return [case for turn in zip_longest(*by_kind.values()) for case in turn if case]
