"""The product's tests as Rust: `mod judged`."""

from collections.abc import Container, Generator, Iterator
from dataclasses import dataclass, field
from typing import Any

from solver_dagster.core.templates import render
from solver_dagster.languages.published_tests import LeftOut, PublishedTest, PublishedTests
from solver_dagster.languages.rust import types
from solver_dagster.languages.rust.grammar import char_literal, string_literal
from solver_dagster.problems.comparison import TOLERANCE
from solver_dagster.problems.interface import Interface, Kind, Method, ValueType
from solver_dagster.problems.problem import Problem, interface_of
from solver_dagster.problems.values import called_methods

_FLATTENERS: dict[Kind, str] = {"list": "list_values", "tree": "tree_values", "node": "node_value"}
_COUNTS = {"vec": "len()", "string": "chars().count()"}


def render_tests(problem: Problem, planned: PublishedTests) -> str:
    """The result is not yet formatted."""
    interface = interface_of(problem)
    writer = _Writer(interface)
    tests, left_out = [], []
    for each in planned:
        if isinstance(each, LeftOut):
            left_out.append(each)
        elif statements := writer.test(each):
            tests.append({"name": each.name, "statements": statements})
        else:
            left_out.append(
                LeftOut(each.name, "which gives no result that is the same on every run")
            )
    return render(
        "languages/rust/templates/tests.rs.j2",
        names=sorted([interface.type_name, *types.node_types(interface)]),
        tests=tests,
        left_out=left_out,
        assertions=list(writer.assertions.values()),
        helpers=writer.rust.helpers,
        tolerance=TOLERANCE,
    )


@dataclass(frozen=True)
class _Assertion:
    """A function of the tests that compares two answers of one type."""

    name: str
    got_type: str
    expected_type: str
    got: str
    expected: str
    tolerant: bool


@dataclass
class _Expressions:
    """Writes values as Rust, and remembers which of the template's helpers they call."""

    helpers: set[str] = field(default_factory=set)

    def call(self, helper: str, *arguments: str) -> str:
        self.helpers.add(helper)
        return f"{helper}({', '.join(arguments)})"

    def literal(self, value: Any, value_type: ValueType) -> str:
        """A `node` is written as its value, in an `Option`."""
        if value_type.item:
            return f"vec![{', '.join(self.literal(item, value_type.item) for item in value)}]"
        match value_type.kind:
            case "list":
                return self.call("list", f"&{value}")
            case "tree":
                return self.call("tree", f"&[{', '.join(map(_optional, value))}]")
            case "node":
                return _optional(value)
            case "string":
                return f"{string_literal(value)}.to_string()"
            case "char":
                return char_literal(value)
            case "f64":
                return repr(float(value))
        return str(value).lower()

    def comparable(
        self, name: str, value_type: ValueType, unordered_depths: Container[int], depth: int
    ) -> str:
        """The variable `name` with its nodes as plain values, and sorted where order is free."""
        if value_type.kind in _FLATTENERS:
            name = self.call(_FLATTENERS[value_type.kind], name)
        elif value_type.item:
            item = self.comparable("item", value_type.item, unordered_depths, depth + 1)
            if item != "item":
                name = self.call("each", name, f"|item| {item}")
        is_array = value_type.kind in ("vec", "list", "tree")
        return self.call("sorted", name) if is_array and depth in unordered_depths else name


def _optional(value: int | None) -> str:
    return "None" if value is None else f"Some({value})"


@dataclass
class _Writer:
    interface: Interface
    rust: _Expressions = field(default_factory=_Expressions)
    assertions: dict[tuple[str, str], _Assertion] = field(default_factory=dict)

    def test(self, case: PublishedTest) -> list[str]:
        """Its statements, or none if they would assert nothing."""
        write = self._design if self.interface.constructor else self._function
        statements = list(write(case))
        return statements if any(each.startswith("assert") for each in statements) else []

    def _function(self, case: PublishedTest) -> Iterator[str]:
        method, in_place = self.interface.methods[0], self.interface.in_place
        arguments = yield from self._arguments(method, case.args)
        call = f"{self.interface.type_name}::{method.name}({arguments})"
        if in_place:
            got = types.variable(in_place.parameter)
            yield f"let length = {call};" if in_place.first_k else f"{call};"
            if in_place.first_k:
                got = f"{got}[..length as usize].to_vec()"
        else:
            got = "answer"
            yield f"let answer = {call};"
        answers, answer_type = case.expectation.answers, self.interface.answer_type
        assert answer_type is not None
        if len(answers) == 1:
            depths = case.expectation.unordered_depths
            yield self._assert("answer", got, answers[0], answer_type, depths, 0)
        elif answer_type.kind in _COUNTS and {*map(len, answers)} == {len(case.expected)}:
            yield "// The answer varies from run to run, and only the exam's `check` can judge it."
            yield f"assert_eq!({got}.{_COUNTS[answer_type.kind]}, {len(case.expected)});"

    def _design(self, case: PublishedTest) -> Iterator[str]:
        args, expectation = case.args, case.expectation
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
                root = f"&{types.variable(types.first_tree(method))}"
                built = self.rust.call("find_node", root, str(value))
            else:
                built = self.rust.literal(value, each.type)
            binding = "let mut" if each.passing == "mut_ref" else "let"
            yield f"{binding} {types.variable(index)}: {types.rust_type(each.type)} = {built};"
        return types.passed(method)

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
        is_node, spelled = answer_type.kind == "node", types.rust_type(answer_type)
        variants = sum(known == subject for known, _ in self.assertions)
        assertion = self.assertions.setdefault(
            (subject, comparable_got),
            _Assertion(
                name=f"assert_{subject}" + (f"_{variants + 1}" if variants else ""),
                got_type=spelled,
                expected_type="Option<i32>" if is_node else spelled,
                got=comparable_got,
                expected="expected" if is_node else comparable_expected,
                tolerant=answer_type.innermost == "f64",
            ),
        )
        return f"{assertion.name}({got}, {self.rust.literal(expected, answer_type)});"
