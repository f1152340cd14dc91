"""Every shape of problem and of source: a right solution passes, and a wrong one does not."""

import pytest

from solver_dagster.languages.rust.compiler import RustCompiler
from solver_dagster.languages.rust.prelude import missing_definitions, provided_names
from solver_dagster.problems import samples
from tests.judge.made_up import LIST, count_lit, problem, snippet
from tests.languages.rust.shapes import SHAPES

LAMPS = samples.problem("count-lit-lamps")


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_a_right_solution_is_accepted_and_a_wrong_one_is_not(judge, shape):
    right = judge.judge(shape.problem, shape.right)
    assert (right.verdict, right.diagnostics) == ("passed_examples", "")
    assert judge.judge(shape.problem, shape.wrong).verdict == "wrong_answer"


def test_a_length_beyond_the_changed_argument_is_a_runtime_error(judge):
    source = snippet("keep_records(throws: &mut Vec<i32>) -> i32", "throws.len() as i32 + 1")
    judgement = judge.judge(samples.problem("keep-the-record-throws"), source)
    assert judgement.verdict == "runtime_error"
    assert "returned the length" in judgement.diagnostics


def test_a_whole_program_with_private_items_and_inner_attributes(judge):
    source = """//! Lamps.
        #![forbid(unsafe_code)]
        #![deny(warnings)]
        struct Solution {}
        pub struct Reader;
        impl Solution { fn count_lit(mut lamps: Vec<i32>) -> i32 { crate::total(&mut lamps) } }
        fn total(lamps: &[i32]) -> i32 { lamps.iter().sum() }
        pub fn main() { panic!("not the judge's business") }
        // No newline follows."""
    assert judge.judge(LAMPS, source).verdict == "passed_examples"


def test_a_variant_for_tests_is_not_what_gets_judged(judge):
    source = count_lit("if cfg!(test) { lamps.iter().sum() } else { -1 }")
    assert judge.judge(LAMPS, source).verdict == "wrong_answer"


def test_arithmetic_wraps_as_on_leetcode(judge):
    source = count_lit("lamps.iter().fold(i32::MAX, |sum, lamp| sum + lamp) - i32::MAX")
    assert judge.judge(LAMPS, source).verdict == "passed_examples"


def test_deep_recursion_has_room(judge):
    source = count_lit("depth(1_000_000) - 1_000_000 + lamps.iter().sum::<i32>()")
    source += """fn depth(n: i32) -> i32 {
        if n == 0 { 0 } else { std::hint::black_box(depth(n - 1)) + 1 }
    }"""
    assert judge.judge(LAMPS, source).verdict == "passed_examples"


def test_a_snippet_may_be_of_an_older_edition_unless_one_is_named(judge):
    source = count_lit("let gen = lamps.iter(); gen.sum()")
    assert judge.judge(LAMPS, source).verdict == "passed_examples"
    newest = RustCompiler(judge.language.sandbox, edition="2024")
    assert judge.judge(LAMPS, source, compiler=newest).verdict == "compile_error"


def test_a_snippet_may_implement_traits_for_the_nodes_it_is_given(judge):
    signature = f"empty_list(head: {LIST}) -> {LIST}"
    source = snippet(signature, "Some(Box::default())")
    source += "impl Default for ListNode { fn default() -> Self { Self::new(0) } }"
    assert judge.judge(problem(snippet(signature), ([5], [0])), source).verdict == "passed_examples"


def test_a_snippet_may_use_a_node_type_that_its_stub_does_not(judge):
    source = count_lit("lamps.iter().map(|&lamp| ListNode::new(lamp).val).sum()")
    assert judge.judge(LAMPS, source).verdict == "passed_examples"


@pytest.mark.parametrize("name", samples.names())
def test_a_whole_module_lacks_nothing(name):
    assert missing_definitions(samples.problem(name), samples.solution(name)) == ""


@pytest.mark.parametrize(
    ("source", "added"),
    [
        ("", ["use std::cell::RefCell;", "use std::rc::Rc;"]),
        ("// use std::rc::Rc;\nuse std::cell::{Ref, RefCell};", ["use std::rc::Rc;"]),
        ("use std::{cell::RefCell, rc::{self, Rc}};", []),
        ("use std::rc::Rc as Shared; fn f() { use std::cell::RefCell; }", ["RefCell;", "Rc;"]),
    ],
)
def test_only_imports_that_a_snippet_lacks_are_added(source, added):
    definitions = missing_definitions(samples.problem("count-downhill-paths"), source)
    imports = [line for line in definitions.splitlines() if line.startswith("use ")]
    assert len(imports) == len(added)
    assert all(map(str.endswith, imports, added))
    assert "pub struct TreeNode" in definitions


def test_leetcode_provides_no_design_class():
    assert provided_names(samples.problem("repack-the-wagons")) == ["ListNode", "Solution"]
    assert provided_names(samples.problem("run-a-cloakroom")) == []
