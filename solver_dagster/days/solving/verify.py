"""Takes one candidate through every local gate."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

from solver_dagster.core.config.checks import LEETCODE_RUST, QualitySettings
from solver_dagster.days.solving import module as assembly
from solver_dagster.days.solving import own_tests
from solver_dagster.days.solving.cleaning import cleaned
from solver_dagster.days.solving.contract import broken_terms
from solver_dagster.days.solving.digest import DIGEST_VERSION, digest
from solver_dagster.days.solving.snippet import make_snippet
from solver_dagster.days.solving.verification import Verification, in_order
from solver_dagster.judge.judge import Judge
from solver_dagster.judge.prelude import provided_items
from solver_dagster.judge.published_tests import render_tests
from solver_dagster.judge.results import Counterexample, Judgement
from solver_dagster.judge.shapes import interface_of
from solver_dagster.judge.suite import Suite
from solver_dagster.languages.gate import Gate
from solver_dagster.languages.rust import syntax
from solver_dagster.languages.rust.banned import find_banned, find_unlisted
from solver_dagster.languages.rust.crate import CrateRules
from solver_dagster.languages.rust.gates.scratch_crate import ScratchCrate
from solver_dagster.languages.rust.gates.tidying import Tidied, tidy
from solver_dagster.languages.rust.gates.unit_tests import Tested, run_tests
from solver_dagster.languages.rust.toolchain import Toolchain
from solver_dagster.problems.echoes import Echoes
from solver_dagster.problems.echoes_in_code import rust_without_echoes
from solver_dagster.problems.problem import Problem

__all__ = ["Verification", "Verifier", "digest"]

MAX_SOURCE_CHARACTERS = 100_000

_CONTRACT_KEPT = Gate.passed("contract", "the stub's signatures, and nothing forbidden")


@dataclass(frozen=True)
class _Task:
    problem: Problem
    suite: Suite | None
    earlier: Sequence[Counterexample]
    by_person: bool
    needs_own_tests: bool


@dataclass(frozen=True)
class _Checks:
    """What the gates after the judge found."""

    tested: Tested
    snippet: str
    snippet_gate: Gate


class Verifier:
    def __init__(
        self,
        toolchain: Toolchain,
        judge: Judge,
        quality: QualitySettings,
        rules: CrateRules,
        rust_version: str = LEETCODE_RUST,
        *,
        may_repeat_statement: bool = False,
    ) -> None:
        self._may_repeat_statement = may_repeat_statement
        self.quality = quality
        self.rules = rules
        self.rust_version = rust_version
        self._judge = judge
        self._crate = ScratchCrate(toolchain, rules, rust_version)

    def verify(
        self,
        problem: Problem,
        source: str,
        *,
        suite: Suite | None,
        earlier: Sequence[Counterexample] = (),
        by_person: bool = False,
    ) -> Verification:
        """A person's source may be a plain snippet, with no `struct Solution` or unit tests."""
        source = assembly.normalised(source)
        if len(source) > MAX_SOURCE_CHARACTERS:
            return Verification.malformed(
                f"The source is longer than {MAX_SOURCE_CHARACTERS:,} characters. Shorten it."
            )
        try:
            return self._verify(_Task(problem, suite, earlier, by_person, not by_person), source)
        except syntax.TooSlowToParse as error:
            return Verification.malformed(str(error))

    def _verify(self, task: _Task, source: str) -> Verification:
        sent, banned = source, find_banned(source)
        if any("`std::io::stdin" not in each for each in banned):
            return _broken_contract(sent, banned, forbidden=True)
        source = cleaned(task.problem, assembly.without_product_tests(assembly.disarmed(sent)))
        if banned and find_banned(source):  # A `main` that reads its input is gone by now.
            return _broken_contract(sent, banned, forbidden=True)
        if not self._may_repeat_statement:
            source = rust_without_echoes(source, Echoes(task.problem))
        if task.by_person:
            source = assembly.completed(task.problem, source)
        if refused := self._refusal(task.problem, source, task.needs_own_tests):
            return refused
        verification, failing = self._run_gates(task, assembly.completed(task.problem, source))
        return self._without_wrong_tests(task, verification, failing) or verification

    def _refusal(self, problem: Problem, source: str, needs_own_tests: bool) -> Verification | None:
        unlisted = find_unlisted(source)
        if unlisted:  # Most often a syntax error or a misspelt name, which rustc explains best.
            judgement = self._judge.judge(problem, source, edition=self.rules.edition)
            if judgement.verdict == "compile_error":
                gates = [Gate.skipped("contract", "it does not compile"), _judge_gate(judgement)]
                return Verification(gates=in_order(gates), judgement=judgement, shown_source=source)
        broken = broken_terms(interface_of(problem), source, needs_own_tests=needs_own_tests)
        return _broken_contract(source, unlisted + broken) if unlisted or broken else None

    def _run_gates(self, task: _Task, source: str) -> tuple[Verification, Sequence[str]]:
        """Also the names of the unit tests that failed."""
        problem, tests = task.problem, render_tests(task.problem, task.earlier)
        for is_final in (False, True):
            module = assembly.with_tests(source, tests)
            tidied = tidy(self._crate, module, partial(_is_acceptable, problem))
            wanted: Future[bool] = Future()
            with ThreadPoolExecutor() as pool:
                # The later gates build while the judge runs, and wait for its verdict.
                checks = pool.submit(self._check, task, tidied, wanted.result)
                has_passed = is_settled = False
                try:
                    judgement = self._judge.judge(
                        problem,
                        tidied.module,
                        task.suite,
                        task.earlier,
                        self.rules.edition,
                        strict=not task.by_person,
                    )
                    has_passed = _judge_gate(judgement).status == "passed"
                    # Where several answers are right, the tests pin those that were accepted.
                    pinned = render_tests(problem, task.earlier, judgement.accepted_answers)
                    is_settled = is_final or pinned == tests
                finally:
                    wanted.set_result(has_passed and is_settled)
            if is_settled or not has_passed:
                break
            source, tests = tidied.module, pinned
        judged = Verification(
            gates=in_order([_CONTRACT_KEPT, _judge_gate(judgement)]),
            forbidden=judgement.verdict == "forbidden",
            judgement=judgement,
            module=tidied.module,
            shown_source=assembly.without_product_tests(tidied.module),
            digest=digest(tidied.module, problem, task.suite.python_source if task.suite else None),
            digest_version=DIGEST_VERSION,
        )
        if not has_passed:
            return judged, ()
        return self._with_checks(judged, tidied, checks.result()), checks.result().tested.failing

    def _check(self, task: _Task, tidied: Tidied, is_wanted: Callable[[], bool]) -> _Checks:
        module = tidied.module
        snippet, snippet_gate = make_snippet(self._crate, task.problem, module)
        tested = run_tests(
            self._crate,
            module,
            self.quality,
            needs_own_tests=task.needs_own_tests,
            uncounted_lines={
                line for item in provided_items(task.problem, module) for line in item.lines
            },
            is_wanted=is_wanted,
        )
        return _Checks(tested, snippet, snippet_gate)

    def _with_checks(self, judged: Verification, tidied: Tidied, checks: _Checks) -> Verification:
        tested = checks.tested
        gates = [*judged.gates, tidied.format, tested.gate, checks.snippet_gate]
        if tidied.compiles or tested.coverage:  # Otherwise Clippy would repeat the tests' errors.
            gates.append(tidied.clippy)
        results: dict[str, object] = {
            "snippet": checks.snippet,
            "clippy_report": tidied.clippy_report,
        }
        if tested.coverage:
            gates.append(tested.coverage.gate(self.quality.min_coverage))
            results |= {"coverage": tested.coverage.percent, "lcov": tested.coverage.lcov()}
        return judged.model_copy(update={"gates": in_order(gates), **results})

    def _without_wrong_tests(
        self, task: _Task, failed: Verification, failing: Sequence[str]
    ) -> Verification | None:
        """A model's failing tests give way to ones on the same inputs with the reference's answers.

        If the tests were right, the judge now fails the solution on those inputs.
        """
        if task.by_person or task.suite is None or not 0 < len(failing) <= own_tests.MOST_DROPPED:
            return None
        source, edition, seconds = (
            failed.shown_source,
            self.rules.edition,
            self.quality.test_seconds,
        )
        inputs = own_tests.inputs_of(
            self._crate.toolchain, task.problem, source, edition, failing, seconds
        )
        if len(inputs) < len(failing):
            return None
        cases = self._judge.answer(
            task.problem, task.suite, [args for some in inputs.values() for args in some]
        )
        if cases is None:
            return None
        again = replace(task, earlier=[*task.earlier, *cases], needs_own_tests=False)
        source = assembly.disarmed(own_tests.without_tests(source, failing))
        verification, _ = self._run_gates(again, source)
        notes = [
            f"The unit test `{name}` was dropped: it fails, but the exam's reference agrees with "
            "the solution on its inputs, or rules them out."
            for name in failing
        ]
        is_wrong = verification.judgement and verification.judgement.verdict != "accepted"
        return verification if is_wrong else verification.model_copy(update={"notes": notes})


def _is_acceptable(problem: Problem, module: str) -> bool:
    """An automatic fix is held to the contract like any other edit."""
    source = assembly.without_product_tests(module)
    return not (
        find_banned(source)
        or find_unlisted(source)
        or broken_terms(interface_of(problem), source, needs_own_tests=False)
        or any(assembly.doctests(syntax.parse(source)))
    )


def _broken_contract(source: str, faults: list[str], forbidden: bool = False) -> Verification:
    gates = in_order([Gate.failed("contract", "\n".join(faults))])
    return Verification(gates=gates, forbidden=forbidden, shown_source=source)


def _judge_gate(judgement: Judgement) -> Gate:
    if judgement.verdict != "accepted":
        return Gate.failed("judge", f"{judgement.verdict}\n{judgement.diagnostics}")
    if judgement.undecided:
        return Gate.failed("judge", "\n".join(["undecided", *judgement.not_checked]))
    return Gate.passed("judge", f"accepted on {judgement.cases_run} cases")
