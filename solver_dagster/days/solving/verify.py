"""Takes one candidate through every local gate."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from solver_dagster.core.config.checks import QualitySettings
from solver_dagster.core.sandbox import temporary_scratch
from solver_dagster.core.syntax import TooSlowToParse
from solver_dagster.core.text import plain
from solver_dagster.days.solving.digest import DIGEST_VERSION, digest
from solver_dagster.days.solving.results import Verification, in_order
from solver_dagster.judge.judge import Judge
from solver_dagster.judge.published_tests import published_tests
from solver_dagster.judge.results import AcceptedAnswers, Counterexample, Judgement
from solver_dagster.judge.suite import Suite
from solver_dagster.languages.gate import Gate
from solver_dagster.languages.language import Gates, Tested, Tidied
from solver_dagster.problems.echoes import Echoes
from solver_dagster.problems.problem import Problem

MAX_SOURCE_CHARACTERS = 100_000

_MOST_TESTS_DROPPED = 10
_TESTS_FROM_THE_EXAM = 16
_LONGEST_TEST_INPUT = 200
_CONTRACT_KEPT = Gate.passed("contract", "the stub's signatures, and nothing forbidden")


@dataclass(frozen=True)
class _Task:
    problem: Problem
    suite: Suite | None
    earlier: Sequence[Counterexample]
    by_person: bool


@dataclass(frozen=True)
class _Judged:
    """A module with its judgement, and with what was built for the later gates meanwhile."""

    tidied: Tidied
    judgement: Judgement
    snippet: str
    snippet_gate: Gate
    tests_folder: Path
    tests_complaint: str | None

    @property
    def passed(self) -> bool:
        return _judge_gate(self.judgement).status == "passed"


class Verifier:
    def __init__(
        self,
        judge: Judge,
        gates: Gates,
        quality: QualitySettings,
        *,
        may_repeat_statement: bool = False,
    ) -> None:
        self.judge, self.gates = judge, gates
        self._min_coverage, self._may_repeat_statement = quality.min_coverage, may_repeat_statement
        self._code = judge.language.code

    def verify(
        self,
        problem: Problem,
        source: str,
        *,
        suite: Suite | None,
        earlier: Sequence[Counterexample] = (),
        by_person: bool = False,
    ) -> Verification:
        """A person's source may be a plain snippet, without LeetCode's types."""
        source = plain(source)
        if len(source) > MAX_SOURCE_CHARACTERS:
            return self.malformed(
                f"The source is longer than {MAX_SOURCE_CHARACTERS:,} characters. Shorten it."
            )
        try:
            return self._verify(_Task(problem, suite, earlier, by_person), source)
        except TooSlowToParse as error:
            return self.malformed(str(error))

    def malformed(self, message: str) -> Verification:
        """For a reply that holds no source that can be read."""
        return self._broken_contract("", [message])

    def _broken_contract(
        self, source: str, faults: list[str], forbidden: bool = False
    ) -> Verification:
        gates = self._in_order([Gate.failed("contract", "\n".join(faults))])
        return Verification(gates=gates, forbidden=forbidden, shown_source=source)

    def _in_order(self, reached: list[Gate]) -> list[Gate]:
        return in_order(reached, self.gates.lint_gate)

    def _verify(self, task: _Task, source: str) -> Verification:
        gates, problem = self.gates, task.problem
        if forbidden := gates.forbidden(problem, source):
            return self._broken_contract(source, forbidden, forbidden=True)
        source = gates.cleaned(problem, source)
        if not self._may_repeat_statement:
            source = self._code.without_echoes(source, Echoes(problem))
        if task.by_person:
            source = gates.completed(problem, source)
        if refused := self._check_contract(task, source):
            return refused
        verification, failing = self._run_gates(task, gates.completed(problem, source))
        return (
            self._without_wrong_tests(task, verification, failing)
            or self._with_tests_from_the_exam(task, verification)
            or verification
        )

    def _check_contract(self, task: _Task, source: str) -> Verification | None:
        """None if the source keeps the contract."""
        unlisted = self.gates.unlisted(source)
        # Most often it is a syntax error or a misspelt name, which a compiler explains best.
        if unlisted:
            judgement = self.judge.judge(task.problem, source, compiler=self.gates.compiler)
            if judgement.verdict == "compile_error":
                gates = [Gate.skipped("contract", "it does not compile"), _judge_gate(judgement)]
                return Verification(
                    gates=self._in_order(gates), judgement=judgement, shown_source=source
                )
        broken = self.gates.broken_terms(task.problem, source)
        return self._broken_contract(source, unlisted + broken) if unlisted or broken else None

    def _run_gates(self, task: _Task, source: str) -> tuple[Verification, Sequence[str]]:
        """The results of the gates after the contract, and the names of the tests that failed."""
        with ExitStack() as folders:
            tests = self._product_tests(task)
            judged = self._judge_with(task, source, tests, folders)
            # Where several answers are right, the tests pin those that were accepted. That changes
            # the module, and only the text that is published counts as judged.
            pinned = self._product_tests(task, judged.judgement.accepted_answers)
            if judged.passed and pinned != tests:
                judged = self._judge_with(task, judged.tidied.module, pinned, folders)
            verification = self._up_to_the_judge(task, judged)
            if not judged.passed:
                return verification, ()
            tested = self._run_tests(task, judged)
        return self._with_later_gates(verification, judged, tested), tested.failing

    def _product_tests(self, task: _Task, accepted: Sequence[AcceptedAnswers] = ()) -> str:
        tests = published_tests(task.problem, task.earlier, accepted, self.judge.language.largest)
        return self.gates.written_tests(task.problem, tests)

    def _judge_with(self, task: _Task, source: str, tests: str, folders: ExitStack) -> _Judged:
        """Add the tests, tidy the module, and judge it while the later gates compile."""
        gates, problem = self.gates, task.problem
        tidied = gates.tidy(problem, source, tests)
        folder = folders.enter_context(temporary_scratch())
        with ThreadPoolExecutor(max_workers=1) as pool:
            snippet = pool.submit(gates.snippet, problem, tidied.module)
            complaint = pool.submit(gates.build_tests, tidied.module, folder)
            judgement = self.judge.judge(
                problem,
                tidied.module,
                task.suite,
                task.earlier,
                compiler=gates.compiler,
                strict=not task.by_person,
            )
        return _Judged(tidied, judgement, *snippet.result(), folder, complaint.result())

    def _run_tests(self, task: _Task, judged: _Judged) -> Tested:
        if judged.tests_complaint is not None:
            detail = f"The tests do not compile.\n{judged.tests_complaint}"
            return Tested(Gate.failed("tests", detail))
        module, folder = judged.tidied.module, judged.tests_folder
        return self.gates.run_tests(task.problem, module, folder)

    def _up_to_the_judge(self, task: _Task, judged: _Judged) -> Verification:
        module, judgement = judged.tidied.module, judged.judgement
        return Verification(
            gates=self._in_order([_CONTRACT_KEPT, _judge_gate(judgement)]),
            forbidden=judgement.verdict == "forbidden",
            judgement=judgement,
            module=module,
            shown_source=self._code.without_product_tests(module),
            digest=digest(module, task.problem, task.suite.python_source if task.suite else None),
            digest_version=DIGEST_VERSION,
        )

    def _with_later_gates(
        self, verification: Verification, judged: _Judged, tested: Tested
    ) -> Verification:
        tidied, coverage = judged.tidied, tested.coverage
        gates = [*verification.gates, tidied.format, tested.gate, judged.snippet_gate]
        if tidied.compiles or coverage:  # Otherwise the linter would repeat the tests' errors.
            gates.append(tidied.lint)
        results: dict[str, object] = {
            "snippet": judged.snippet,
            "clippy_report": tidied.lint_report,
        }
        if coverage:
            gates.append(coverage.gate(self._min_coverage))
            results |= {"coverage": coverage.percent, "lcov": coverage.lcov()}
        return verification.model_copy(update={"gates": self._in_order(gates), **results})

    def _without_wrong_tests(
        self, task: _Task, failed: Verification, failing: Sequence[str]
    ) -> Verification | None:
        """A model's failing tests give way to ones on the same inputs with the reference's answers.

        If the tests were right, the judge now fails the solution on those inputs.
        """
        if task.by_person or task.suite is None or not 0 < len(failing) <= _MOST_TESTS_DROPPED:
            return None
        inputs = self.gates.inputs_of_tests(task.problem, failed.shown_source, failing)
        if len(inputs) < len(failing):
            return None
        cases = self.judge.answer(
            task.problem, task.suite, [args for some in inputs.values() for args in some]
        )
        if cases is None:
            return None
        again = replace(task, earlier=[*task.earlier, *cases])
        source = self.gates.without_named_tests(failed.shown_source, failing)
        verification, _ = self._run_gates(again, source)
        notes = [
            f"The unit test `{name}` was dropped: it fails, but the exam's reference agrees with "
            "the solution on its inputs, or rules them out."
            for name in failing
        ]
        is_wrong = verification.judgement and not verification.judgement.passed
        return verification if is_wrong else verification.model_copy(update={"notes": notes})

    def _with_tests_from_the_exam(self, task: _Task, thin: Verification) -> Verification | None:
        """For a solution with no tests of its own, of which the examples run too little.

        The judge has accepted it on these inputs, so it and the exam agree on their answers.
        """
        failed = [gate.name for gate in thin.gates if gate.status == "failed"]
        if failed != ["coverage"] or not task.suite or self._code.has_tests(thin.shown_source):
            return None
        small = [
            case.counterexample()
            for case in task.suite.cases
            if case.kind != "max" and not case.doubt and len(case.line) <= _LONGEST_TEST_INPUT
        ]
        spread = small[:: len(small) // _TESTS_FROM_THE_EXAM + 1]
        again = replace(task, earlier=[*task.earlier, *spread])
        return self._run_gates(again, thin.shown_source)[0]


def _judge_gate(judgement: Judgement) -> Gate:
    if not judgement.passed:
        return Gate.failed("judge", f"{judgement.verdict}\n{judgement.diagnostics}")
    if judgement.undecided:
        return Gate.failed("judge", "\n".join(["undecided", *judgement.not_checked]))
    return Gate.passed("judge", f"{judgement.verdict} on {judgement.cases_run} cases")
