import pytest

from solver_dagster.languages.rust.gates.contract import broken_terms
from solver_dagster.problems.stub import read_stub

FUNCTION = read_stub(
    "impl Solution { pub fn trim(root: Option<Rc<RefCell<TreeNode>>>, seen: &mut Vec<i32>) {} }"
)
DESIGN = read_stub("impl Stack { fn new(size: i32) -> Self {} fn pop(&self) -> i32 {} }")
TREE = "Option<Rc<RefCell<TreeNode>>>"
RIGHT = f"pub fn trim(root: {TREE}, seen: &mut Vec<i32>)"
TESTS = "#[cfg(test)] mod tests { #[test] fn t() {} }"


def broken(source, interface=FUNCTION):
    return "\n".join(broken_terms(interface, source))


def module(signature):
    return f"pub struct Solution; impl Solution {{ {signature} {{}} }} {TESTS}"


@pytest.mark.parametrize(
    "signature",
    [
        RIGHT,
        f"pub fn trim(mut root: {TREE}, _seen: &mut Vec<i32>) -> ()",
        f"#[inline] pub fn trim(\n  root: {TREE}, // the tree\n  seen: & mut Vec< i32, >,\n)",
        RIGHT.replace("Rc<", "std::rc::Rc<"),
        f"fn helper() {{}} }} impl Solution {{ {RIGHT}",
    ],
)
def test_what_a_caller_cannot_notice_is_no_change(signature):
    assert broken(module(signature)) == ""


@pytest.mark.parametrize(
    "signature",
    [
        RIGHT.replace("Vec<i32>", "[i32]"),
        RIGHT.replace("&mut", "&"),
        RIGHT.replace("i32", "i64"),
        RIGHT.replace("trim(", "trim(&self, "),
        RIGHT.replace("trim", "trim<T>"),
        RIGHT.replace("trim", "Trim"),
        RIGHT.replace("pub ", ""),
        RIGHT.replace("pub", "pub async"),
        RIGHT + " -> i32",
        f"#[cfg(test)] {RIGHT}",
        f"// {RIGHT}\n fn other()",
        f"}} impl Trait for Solution {{ {RIGHT}",
    ],
)
def test_another_signature_is_told_the_stubs(signature):
    assert f"`{RIGHT}`" in broken(module(signature))


@pytest.mark.parametrize(
    "instead",
    ["", "use crate::Solution;", "mod a { pub struct Solution; }", "// struct Solution;\n"],
)
def test_the_type_has_to_be_the_modules_own(instead):
    assert "pub struct Solution;" in broken(module(RIGHT).replace("pub struct Solution;", instead))


def test_a_design_needs_its_struct_and_every_method():
    source = (
        "struct Stack(i32); impl Stack { pub fn new(size: i32) -> Stack {} "
        f"fn pop(&mut self) -> i32 {{}} }} {TESTS}"
    )
    assert broken(source, DESIGN) == ""
    assert "fn pop(&self) -> i32" in broken(source.replace("&mut self", "self"), DESIGN)
    assert "fn new(size: i32) -> Self" in broken(source.replace("new", "make"), DESIGN)
    assert "pub struct Stack" in broken(source.replace("struct Stack(i32);", ""), DESIGN)
