"""Values of every type reach a solution, and come back, unchanged."""

from collections import deque

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solver_dagster.judge.execution import RunLimits, execute
from solver_dagster.judge.preview import compact
from solver_dagster.problems.values import INTEGER_RANGES
from tests.judge.judges import RUST
from tests.judge.made_up import LIST, TREE, problem

ALLOWANCE = RunLimits(input_seconds=10, total_seconds=20, memory_mb=512)


def integers(kind):
    allowed = INTEGER_RANGES[kind]
    return st.sampled_from([allowed[0], allowed[-1]]) | st.integers(allowed[0], allowed[-1])


def level_order(root):
    values, queue = [], deque([root])
    while queue:
        value, *children = queue.popleft() or [None]
        values.append(value)
        queue.extend(children)
    while values and values[-1] is None:
        values.pop()
    return values


CHARACTERS = st.sampled_from('"\\,[]\n\r\t\b\f\0\x7f\u2028é🦀') | st.characters(codec="utf-8")
NESTED_TREES = st.recursive(st.none(), lambda tree: st.tuples(integers("i32"), tree, tree))
SINGLE = {
    **{kind: integers(kind) for kind in INTEGER_RANGES},
    "f64": st.floats(allow_nan=False, allow_infinity=False),
    "bool": st.booleans(),
    "char": CHARACTERS,
    "String": st.lists(CHARACTERS).map("".join),
    LIST: st.lists(integers("i32")),
    TREE: NESTED_TREES.map(level_order),
}
VALUES = {
    **SINGLE,
    **{f"Vec<{name}>": st.lists(values, max_size=4) for name, values in SINGLE.items()},
    "Vec<Vec<Vec<String>>>": st.lists(st.lists(st.lists(SINGLE["String"], max_size=2), max_size=2)),
}
METHODS = {name: f"echo{number}" for number, name in enumerate(VALUES)}
ECHOES = [f"fn {echo}(&self, it: {name}) -> {name} {{ it }}" for name, echo in METHODS.items()]
ECHO = f"""
struct Echo;
impl Echo {{
    fn new() -> Self {{ Echo }}
    {" ".join(ECHOES)}
    fn sum(&self, whole: i64, part: f64) -> f64 {{ whole as f64 + part }}
    fn code_points(&self, text: String) -> Vec<u32> {{ text.chars().map(u32::from).collect() }}
    fn in_order(&self, root: {TREE}) -> Vec<i32> {{
        let Some(node) = root else {{ return vec![] }};
        let node = node.borrow();
        let [left, right] = [&node.left, &node.right].map(|child| self.in_order(child.clone()));
        [left, vec![node.val], right].concat()
    }}
    fn second(&self, head: {LIST}) -> i32 {{ head.unwrap().next.unwrap().val }}
}}
"""


@pytest.fixture(scope="module")
def call(toolchain, tmp_path_factory):
    """Calls one of `Echo`'s methods with each list of arguments."""
    program = RUST.compiler.compile(problem(ECHO), ECHO, tmp_path_factory.mktemp("echo"), "plain")

    def call(method, *arguments):
        line = compact([["Echo", *[method] * len(arguments)], [[], *arguments]])
        run = execute(program, [line], "answer", ALLOWANCE)
        assert run.stop is None
        return run.answers[0][1:]

    return call


@pytest.mark.parametrize("rust_type", VALUES)
@settings(max_examples=4)
@given(data=st.data())
def test_a_value_comes_back_unchanged(call, rust_type, data):
    values = data.draw(st.lists(VALUES[rust_type], min_size=12, max_size=12))
    assert compact(call(METHODS[rust_type], *[[value] for value in values])) == compact(values)


# An echo would also pass if reading and writing made the same mistake; these cannot.


@settings(max_examples=20)
@given(text=SINGLE["String"])
def test_a_solution_sees_the_characters_that_were_sent(call, text):
    assert call("codePoints", [text]) == [[ord(character) for character in text]]


@settings(max_examples=20)
@given(root=NESTED_TREES)
def test_a_solution_sees_the_tree_that_was_sent(call, root):
    def in_order(node):
        return [*in_order(node[1]), node[0], *in_order(node[2])] if node else []

    assert call("inOrder", [level_order(root)]) == [in_order(root)]


def test_a_solution_sees_lists_and_numbers_as_they_were_sent(call):
    assert call("second", [[7, 8, 9]]) == [8]
    assert call("sum", [2**40, 0.5], [-1, 3]) == [2**40 + 0.5, 2.0]


def test_lists_and_trees_can_be_very_deep(call):
    values = list(range(100_000))
    leaning_right = [entry for value in values for entry in (None, value)][1:]
    assert call(METHODS[LIST], [values]) == [values]
    assert call(METHODS[TREE], [leaning_right]) == [leaning_right]
