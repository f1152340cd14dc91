"""The rounds of one judgement: which build runs on which cases, and what a failure is worth."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from solver_dagster.core.config.checks import JudgeSettings
from solver_dagster.judge.builds import Builds
from solver_dagster.judge.case_runner import CaseRunner, wrong_answer
from solver_dagster.judge.cost import measure
from solver_dagster.judge.exam import queries
from solver_dagster.judge.exam.runner import ExamRunner
from solver_dagster.judge.execution import measure_slowdown
from solver_dagster.judge.grading import Grader
from solver_dagster.judge.overflow import settle_overflow, with_widened_answers
from solver_dagster.judge.preview import preview, printable
from solver_dagster.judge.reach import describe_lines
from solver_dagster.judge.results import Counterexample, Counts, Judgement
from solver_dagster.judge.search import Search
from solver_dagster.judge.shrinking import shrink
from solver_dagster.judge.suite import (
    Case,
    Suite,
    certain,
    earlier_cases,
    example_cases,
    found_cases,
)
from solver_dagster.languages.driver import Program
from solver_dagster.languages.language import Language
from solver_dagster.problems.problem import interface_of

_ONLY_EXAMPLES = (
    "Only the examples ran: with no exam, no other input was tried, nor any of the largest size."
)
_TIME_FOR_CHECKS = 3


@dataclass(frozen=True)
class _Round:
    """One build's result on some cases. A plain build's round keeps the `checked` build's."""

    runner: CaseRunner
    cases: list[Case]
    failure: Judgement | None
    checked: "_Round | None" = None

    @property
    def failed(self) -> Case | None:
        found = self.failure and self.failure.counterexample
        return Case.of(found) if found else None


@dataclass
class Rounds:
    builds: Builds
    settings: JudgeSettings
    suite: Suite | None
    exam: ExamRunner | None
    earlier: Sequence[Counterexample]
    strict: bool
    brief: bool
    language: Language
    """The time limits in `settings` are multiplied by its factor already."""
    _warnings: list[str] = field(default_factory=list)
    _passed_in_search: int = 0

    def judgement(self) -> Judgement:
        suite, problem = self.suite, self.builds.problem
        examples = [*example_cases(problem), *found_cases(problem)]
        cases = [*examples, *self._earlier.values(), *(suite.cases if suite else ())]
        held = self._held(cases)
        final = self._settled(self._searched(self._run(held)))
        runner = final.runner
        counts = suite.counts if suite else Counts()
        dropped = counts.dropped + runner.grades["dropped"]
        cases_run, own = (each + self._passed_in_search for each in (runner.cases_run, counts.own))
        passed = Judgement(verdict="accepted" if suite else "passed_examples")
        not_checked = [*([] if suite else [_ONLY_EXAMPLES]), *runner.not_checked]
        if left_out := len(cases) - len(held):
            not_checked.append(
                f"{left_out} of the {len(cases)} inputs were not run: they have a value that "
                f"{self.language.title}'s type cannot hold."
            )
        judgement = (final.failure or passed).model_copy(
            update={
                "cases_run": cases_run,
                "answers_compared": cases_run - sum(not it.is_answered for it, _ in runner.timed),
                "not_checked": not_checked,
                "undecided": runner.grades["undecided"] > 0,
                "counts": counts.model_copy(
                    update={
                        "examples": len(examples),
                        "earlier": len(self._earlier),
                        "dropped": dropped,
                        "own": own,
                    }
                ),
                "seed": suite.seed if suite else None,
                "accepted_answers": runner.accepted_answers,
                "warnings": [*(suite.warnings if suite else ()), *dict.fromkeys(self._warnings)],
                "reach": suite.reach if suite else None,
            }
        )
        return judgement if final.failure else self._described(judgement, final)

    @cached_property
    def _earlier(self) -> dict[str, Case]:
        return {case.line: case for case in earlier_cases(self.earlier)}

    @cached_property
    def _grader(self) -> Grader:
        has_check = self.suite is not None and self.suite.has_check
        return Grader(self.builds.problem, self.exam if has_check else None)

    def _held(self, cases: Iterable[Case]) -> list[Case]:
        return [it for it in cases if it.is_held(self.builds.problem, self.language.largest)]

    def _round(self, program: Program, cases: list[Case], patience: float | None = None) -> _Round:
        runner = CaseRunner(program, self._grader, self.settings, patience=patience)
        small = [case for case in cases if case.kind != "max"]
        groups: dict[tuple[bool, bool, float], list[Case]] = {}
        for case in (case for case in cases if case.kind == "max"):
            groups.setdefault((case.line not in self._earlier, case.own, case.share), []).append(
                case
            )
        failure = runner.compare(small)
        for key in sorted(groups):
            failure = failure or runner.stress(groups[key])
        if self._grader.checker and not failure:
            shown = {c.line: c for c in small if c.kind == "example" or c.line in self._earlier}
            failure = runner.repeat(list(shown.values()))
        return _Round(runner, cases, failure)

    def _run(self, cases: list[Case]) -> _Round:
        """Checks slow a program down, so only the plain build can be found too slow."""
        checked = self._round(self.builds.checked, cases, patience=1)
        if not (checked.failure and checked.failure.verdict == "time_limit"):
            if checked.runner.overflow:
                return self._after_overflow(checked)
            if self.builds.checked.has_truncated() and not checked.failure:
                widened = with_widened_answers(self.builds, checked.runner, cases)
                return checked if widened == cases else self._run(widened)
            return checked
        slowdown = measure_slowdown(self.builds.plain)
        if (plain := self._round(self.builds.plain, cases, slowdown)).failure:
            return plain
        checked = self._round(self.builds.checked, cases, slowdown * _TIME_FOR_CHECKS)
        if checked.runner.overflow:
            return self._after_overflow(checked)
        return replace(plain, checked=checked)

    def _searched(self, first: _Round) -> _Round:
        """Where nothing failed, look further, as far as `valid` can be relied on."""
        suite = self.suite
        if first.failure or not (self.exam and suite and suite.space) or suite.doubt:
            return first
        lines = {case.line for case in first.cases}
        search = Search(first.runner, self.exam, suite.space, suite.seed, lines, self._held)
        found = search.near_rare_inputs()
        if first.checked and first.checked.runner.overflow and first.checked.failed:
            found += search.near(first.checked.failed)
        found += search.near_slow_inputs(self.builds, self.language.time_factor)
        self._passed_in_search = search.passed
        if not found:
            return first
        self._warnings.clear()
        return self._run([*first.cases, *found])

    def _after_overflow(self, checked: _Round) -> _Round:
        """LeetCode lets integers wrap, so the question is whether an answer changes."""
        plain, overflowing = self._round(self.builds.plain, checked.cases), checked.failed
        assert overflowing and checked.failure
        if self.exam and self.suite and not (plain.failed and plain.failed.is_answered):
            cases = settle_overflow(
                self.builds, plain.runner, self.exam, self.suite, checked.cases, overflowing
            )
            if all(case.line != overflowing.line for case in cases):
                return self._run(cases)
            plain = plain if cases == checked.cases else self._round(self.builds.plain, cases)
        if self.strict and not plain.failure:
            return checked
        if not plain.failure:
            self._warnings.append(
                f"An integer overflows on the input {preview(overflowing.args, 200)}: with checks "
                f"it {printable(checked.runner.overflow or '')}. LeetCode lets it wrap, and "
                "no answer was shown to change."
            )
        return replace(plain, checked=checked)

    def _settled(self, first: _Round) -> _Round:
        """Shrink the failure. If it is not certain, look for one that is."""
        final = self._shrunk(first)
        if not (final.failure and (found := final.failure.counterexample)) or found.is_certain:
            return final
        if not found.doubt and self.exam:
            asked = Case.of(found).unanswered()
            case = queries.ask_reference(self.exam, asked, interface_of(self.builds.problem))
            if case and case.is_answered and self._grader.grade([case], [found.got]) == ["wrong"]:
                return replace(final, failure=wrong_answer(case, found.got))
            if case != asked:
                self._warnings.append(
                    "The exam's `fast` is not used: it is wrong on a large input."
                )
                self.suite = self.suite and replace(self.suite, has_fast=False)
                cases = [
                    each.unanswered() if each.source == "fast" else each for each in first.cases
                ]
                return self._settled(self._run(cases))
        if (sure := self._run(certain(first.cases))).failure:
            return self._shrunk(sure)
        if self.strict or not found.doubt:
            return final
        self._warnings.append(
            f"It fails on an input of the judge's own that may not be legal, so those are left "
            f"out. {found.doubt}.\n{final.failure.diagnostics}"
        )
        return sure

    def _shrunk(self, found: _Round) -> _Round:
        failed, failure, suite = found.failed, found.failure, self.suite
        if not (failed and failure and self.exam and suite) or suite.doubt:
            return found
        is_known = failed.kind == "example" or failed.line in self._earlier
        if is_known or failure.verdict not in ("wrong_answer", "runtime_error"):
            return found
        trial = CaseRunner(found.runner.program, self._grader, self.settings)

        def first_failure(cases: Sequence[Case]) -> Judgement | None:
            smaller = trial.try_quickly(self._held(cases))
            return smaller if bool(trial.overflow) == bool(found.runner.overflow) else None

        return replace(found, failure=shrink(failure, self.exam, suite, first_failure))

    def _described(self, accepted: Judgement, final: _Round) -> Judgement:
        """Add what the accepted solution costs, and what the inputs left unchecked."""
        reach, left_open = accepted.reach, list(accepted.not_checked)
        large = [case for case in final.cases if case.kind == "max"]
        if unanswered := sum(not case.is_answered for case in large):
            left_open.append(
                f"Answers on {unanswered} of the {len(large)} `max` inputs were not compared; "
                "those test only for crashes, overflow, time and memory."
            )
        checked, program = final.checked or final, self.builds.checked
        if checked.failure:
            if not checked.runner.overflow:
                left_open.append(
                    "With overflow checks it is too slow, so not every input had them."
                )
        elif reach and not self.brief and (lines := program.lines_not_run()) is not None:
            reach = reach.model_copy(update={"lines_not_run": lines})
            left_open += [describe_lines(self.builds.source, lines)] if lines else []
        left_open += reach.short if reach else []
        exam, space = None if self.brief else self.exam, self.suite.space if self.suite else None
        measured = measure(final.runner, exam, space) if final.runner.timed else None
        return accepted.model_copy(
            update={"reach": reach, "not_checked": left_open, "measured": measured}
        )
