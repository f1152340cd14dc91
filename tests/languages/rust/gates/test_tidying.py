import json
import re
from dataclasses import replace

import pytest

from solver_dagster.core.errors import BadInput
from solver_dagster.languages.rust.crate import CrateRules
from solver_dagster.languages.rust.gates.tidying import tidy

RANGE_LOOP = "pub fn f(a: &mut [usize]) { for i in 0..a.len() { a[i] += i; } }"


def anything(_module):
    return True


def under(crate, **rules):
    return replace(crate, rules=CrateRules(**rules))


def test_fixes_are_applied_at_the_right_bytes_and_formatted(crate):
    source = "// é😀\nuse std::rc::Rc;\npub fn f(a:&[i32])->bool{let mut n=a.len()==0;return n;}"
    tidied = tidy(crate, source, anything)
    assert tidied.module == "// é😀\npub fn f(a: &[i32]) -> bool {\n    a.is_empty()\n}\n"
    assert (tidied.format.status, tidied.lint.detail) == ("passed", "no warnings")


def test_forced_lints_and_mere_style_are_allowed_by_name(crate):
    source = f"{RANGE_LOOP} pub fn twoSum(a: &mut Vec<i32>, n: i32) {{ a[0] = 1; }}"
    tidied = tidy(crate, source, anything)
    allowed = "clippy::needless_range_loop, clippy::ptr_arg, non_snake_case, unused_variables"
    assert tidied.lint.detail == f"no warnings; allowed: {allowed}"
    assert "pub fn twoSum(a: &mut Vec<i32>, n: i32)" in tidied.module


def test_a_likely_bug_fails_once_though_both_targets_report_it(crate):
    tidied = tidy(crate, "pub fn f(a: i32) -> bool { a - a > 1 }", anything)
    assert tidied.lint.status == "failed"
    assert tidied.lint.detail.count("equal expressions as operands") == 1
    assert json.loads(tidied.lint_report)["message"]["code"]["code"] == "clippy::eq_op"


def test_tests_are_linted_too(crate):
    source = "#[cfg(test)] mod tests { #[test] fn t() { assert!(3.14159 > f64::from(1)); } }"
    assert "approximate value" in tidy(crate, source, anything).lint.detail


def test_a_fix_that_is_not_acceptable_is_dropped(crate):
    tidied = tidy(crate, "pub fn f() -> i32 { return 1; }", lambda module: "return 1" in module)
    assert "return 1" in tidied.module
    assert tidied.lint.detail == "no warnings; allowed: clippy::needless_return"


def test_a_style_lint_that_the_destination_names_is_not_waived(crate):
    strict = under(crate, lint_flags=("--deny=clippy::needless-range-loop",))
    assert tidy(strict, RANGE_LOOP, anything).lint.status == "failed"


def test_a_lint_that_the_destination_forbids_cannot_be_allowed(crate):
    strict = under(crate, crate_attributes=("#![forbid(dead_code)]",))
    tidied = tidy(strict, "fn unused() {}", anything)
    assert "never used" in tidied.lint.detail
    assert "allow" not in tidied.module


def test_the_destinations_configuration_files_apply(crate):
    ruled = under(
        crate,
        rustfmt_toml="hard_tabs = true",
        clippy_toml="too-many-lines-threshold = 1",
        lint_flags=("--warn=clippy::too_many_lines",),
    )
    tidied = tidy(ruled, "pub fn f(a: i32) -> i32 { let b = a + 1; b * b }", anything)
    assert "\n\tlet b" in tidied.module
    assert "too many lines" in tidied.lint.detail


@pytest.mark.parametrize(
    "broken", [{"rustfmt_toml": 'max_width = "wide"'}, {"clippy_toml": "no-such-key = 1"}]
)
def test_broken_settings_are_not_blamed_on_the_candidate(crate, broken):
    with pytest.raises(BadInput, match="settings of the solutions repository"):
        tidy(under(crate, **broken), RANGE_LOOP, anything)


def test_a_lint_in_the_products_tests_is_allowed_there_alone(crate):
    strict = under(crate, lint_flags=("--deny=clippy::unwrap_used",))
    tests = '#[cfg(test)] mod judged { #[test] fn t() { "1".parse::<u8>().unwrap(); } }'
    assert tidy(strict, tests, anything).lint.status == "passed"
    own = "pub fn f(a: Option<u8>) -> u8 { a.unwrap() }"
    assert tidy(strict, own + tests, anything).lint.status == "failed"


@pytest.mark.parametrize("source", ["pub fn f() -> i32 { true }", "pub fn f( {"])
def test_what_does_not_compile_never_passes(crate, source):
    tidied = tidy(crate, source, anything)
    assert (tidied.compiles, tidied.lint.status) == (False, "failed")


def test_unused_variables_go_and_what_computing_them_did_stays(crate):
    source = """pub fn f(mut stack: Vec<i32>) -> usize {
        let count = stack.len(); let doubled = count * 2; let top = stack.pop(); let mut steps = 0;
        for round in 0..3 { steps += 1; stack.push(1); }
        stack.len() }"""
    tidied = tidy(crate, source, anything)
    assert not {"count", "doubled", "top", "steps", "round"} & set(
        re.findall(r"\w+", tidied.module)
    )
    assert "let _ = stack.pop();" in tidied.module
    assert "unused" not in tidied.lint.detail


def test_a_call_newer_than_leetcodes_rust_fails(crate):
    source = "pub fn f(a: u32) -> u32 { a.isqrt() }"
    assert tidy(replace(crate, rust_version="1.84"), source, anything).lint.status == "passed"
    failed = tidy(replace(crate, rust_version="1.83"), source, anything).lint
    assert "is stable since `1.84.0`" in failed.detail


def test_a_fix_that_needs_a_newer_rust_is_not_applied_and_the_destination_stays_quiet(crate):
    source = "pub fn f(a: u32, b: u32) -> u32 { (a + b - 1) / b }"
    assert "div_ceil(b)" in tidy(crate, source, anything).module
    held_back = tidy(replace(crate, rust_version="1.70"), source, anything)
    assert "(a + b - 1) / b" in held_back.module
    assert held_back.lint.detail == "no warnings; allowed: clippy::manual_div_ceil"
