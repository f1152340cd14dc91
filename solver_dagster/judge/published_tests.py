"""The tests that a published module carries. They compare as the judge does."""

from collections.abc import Container, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from solver_dagster.core.templates import render
from solver_dagster.judge import shapes
from solver_dagster.judge.comparison import EVERY_DEPTH, TOLERANCE, same
from solver_dagster.judge.expressions import Expressions
from solver_dagster.judge.preview import compact
from solver_dagster.judge.results import AcceptedAnswers, Counterexample
from solver_dagster.judge.suite import Case, earlier_cases, example_cases
from solver_dagster.problems.interface import Interface, Method, ValueType
from solver_dagster.problems.problem import Problem
from solver_dagster.problems.values import called_methods

MAX_CASE_CHARACTERS = 10_000

_COUNTS = {"vec": "len()", "string": "chars().count()"}


@dataclass(frozen=True)
class _Assertion:
    """A function of the tests that compares two answers of one type."""

    name: str
    got_type: str
    expected_type: str
    got: str
    expected: str
    tolerant: bool


@dataclass(frozen=True)
class _Expectation:
    """Answers that are right, and where their order is free."""

    answers: list[Any]
    unordered_depths: Container[int]

    def of_call(self, place: int) -> "_Expectation":
        """A design problem's answer is a list with the result of each call."""
        results = [answer[place] for answer in self.answers]
        depths = [depth - 1 for depth in EVERY_DEPTH if depth in self.unordered_depths]
        is_steady = all(same(results[0], result, depths) for result in results)
        return _Expectation(results[:1] if is_steady else results, self.unordered_depths)


def render_tests(
    problem: Problem,
    counterexamples: Sequence[Counterexample],
    accepted_answers: Sequence[AcceptedAnswers] = (),
) -> str:
    """`mod judged`, not yet formatted.

    An exam's `check` cannot run in Rust. Where it has accepted this solution's own answers
    (`Judgement.accepted_answers`), the tests hold the solution to those.
    """
    interface = shapes.interface_of(problem)
    writer = _Writer(interface)
    accepted = {compact(each.args): each.answers for each in accepted_answers}
    tests, left_out = [], []
    for name, case in _named_cases(problem, counterexamples):
        if case.kind == "max":
            left_out.append((name, "which is one of the largest inputs"))
        elif len(case.line) + len(compact(case.expected)) > MAX_CASE_CHARACTERS:
            left_out.append((name, "which is too large to be read here"))
        else:
            expectation = _expectation(problem, case, accepted.get(case.line, []))
            if statements := writer.test(case, expectation):
                tests.append({"name": name, "statements": statements})
            else:
                left_out.append((name, "which gives no result that is the same on every run"))
    return render(
        "judge/templates/tests.rs.j2",
        names=sorted([interface.type_name, *shapes.node_types(interface)]),
        tests=tests,
        left_out=left_out,
        assertions=list(writer.assertions.values()),
        helpers=writer.rust.helpers,
        tolerance=TOLERANCE,
    )


def _named_cases(
    problem: Problem, counterexamples: Sequence[Counterexample]
) -> Iterator[tuple[str, Case]]:
    for number, case in enumerate(example_cases(problem), start=1):
        yield f"example_{number}", case
    for number, case in enumerate(earlier_cases(counterexamples), start=1):
        yield f"counterexample_{number}", case


def _expectation(problem: Problem, case: Case, accepted: list[Any]) -> _Expectation:
    """The strictest comparison that all the accepted answers pass."""
    by_rule = problem.answer_rule.unordered_depths
    for depths in (by_rule, (0,), EVERY_DEPTH):
        for pinned in (case.expected, *accepted[:1]):
            if all(same(pinned, answer, depths) for answer in accepted):
                return _Expectation([pinned], depths)
    return _Expectation(accepted, by_rule)


@dataclass
class _Writer:
    interface: Interface
    rust: Expressions = field(default_factory=Expressions)
    assertions: dict[tuple[str, str], _Assertion] = field(default_factory=dict)

    def test(self, case: Case, expectation: _Expectation) -> list[str]:
        """Its statements, or none if they would assert nothing."""
        write = self._design if self.interface.constructor else self._function
        statements = list(write(case, expectation))
        return statements if any(each.startswith("assert") for each in statements) else []

    def _function(self, case: Case, expectation: _Expectation) -> Iterator[str]:
        method, in_place = self.interface.methods[0], self.interface.in_place
        arguments = yield from self._arguments(method, case.args)
        call = f"{self.interface.type_name}::{method.name}({arguments})"
        if in_place:
            got = shapes.variable(in_place.parameter)
            yield f"let length = {call};" if in_place.first_k else f"{call};"
            if in_place.first_k:
                got = f"{got}[..length as usize].to_vec()"
        else:
            got = "answer"
            yield f"let answer = {call};"
        answers, answer_type = expectation.answers, self.interface.answer_type
        assert answer_type is not None
        if len(answers) == 1:
            depths = expectation.unordered_depths
            yield self._assert("answer", got, answers[0], answer_type, depths, 0)
        elif answer_type.kind in _COUNTS and {*map(len, answers)} == {len(case.expected)}:
            yield "// The answer varies from run to run, and only the exam's `check` can judge it."
            yield f"assert_eq!({got}.{_COUNTS[answer_type.kind]}, {len(case.expected)});"

    def _design(self, case: Case, expectation: _Expectation) -> Iterator[str]:
        args = case.args
        constructor, *methods = called_methods(args[0], self.interface) or []
        arguments = yield from self._arguments(constructor, args[1][0])
        yield f"let mut object = {self.interface.type_name}::new({arguments});"
        for place, method in enumerate(methods, start=1):
            arguments = yield from self._arguments(method, args[1][place])
            call = f"object.{method.name}({arguments})"
            first, *others = expectation.of_call(place).answers
            if method.returns is None:
                yield f"{call};"
            elif others:
                yield f"{call}; // Its result varies from run to run."
            else:
                subject, depths = method.name.removeprefix("r#"), expectation.unordered_depths
                yield self._assert(subject, call, first, method.returns, depths, 1)

    def _arguments(self, method: Method, args: list[Any]) -> Generator[str, None, str]:
        """Yields the variables that a call needs, and returns its list of arguments."""
        pairs = list(enumerate(zip(method.parameters, args, strict=True)))
        if all(each.passing == "value" and each.type.kind != "node" for each in method.parameters):
            return ", ".join(self.rust.literal(value, each.type) for _, (each, value) in pairs)
        for index, (each, value) in sorted(pairs, key=lambda pair: pair[1][0].type.kind == "node"):
            if each.type.kind == "node":
                root = f"&{shapes.variable(shapes.first_tree(method))}"
                built = self.rust.call("find_node", root, str(value))
            else:
                built = self.rust.literal(value, each.type)
            binding = "let mut" if each.passing == "mut_ref" else "let"
            yield f"{binding} {shapes.variable(index)}: {shapes.rust_type(each.type)} = {built};"
        return shapes.passed(method)

    def _assert(
        self,
        subject: str,
        got: str,
        expected: Any,
        answer_type: ValueType,
        unordered_depths: Container[int],
        depth: int,
    ) -> str:
        comparable_got, comparable_expected = (
            self.rust.comparable(name, answer_type, unordered_depths, depth)
            for name in ("got", "expected")
        )
        is_node, spelled = answer_type.kind == "node", shapes.rust_type(answer_type)
        variants = sum(known == subject for known, _ in self.assertions)
        assertion = self.assertions.setdefault(
            (subject, comparable_got),
            _Assertion(
                name=f"assert_{subject}" + (f"_{variants + 1}" if variants else ""),
                got_type=spelled,
                expected_type="Option<i32>" if is_node else spelled,
                got=comparable_got,
                expected="expected" if is_node else comparable_expected,
                tolerant=shapes.innermost(answer_type) == "f64",
            ),
        )
        return f"{assertion.name}({got}, {self.rust.literal(expected, answer_type)});"
