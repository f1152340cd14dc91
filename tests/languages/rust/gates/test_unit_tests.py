import pytest

from solver_dagster.core.sandbox import temporary_scratch
from solver_dagster.languages.rust.gates.unit_tests import build_tests, run_tests

SIGN = """\
pub fn sign(n: i32) -> i32 {
    if n < 0 {
        let minus = -1;
        return minus;
    }
    n.min(1)
}
"""


def module_with(tests):
    return f"{SIGN}#[cfg(test)]\nmod tests {{\nuse super::*;\n{tests}\n}}\n"


def run(crate, tests, seconds=20):
    with temporary_scratch() as folder:
        assert build_tests(crate, module_with(tests), folder) is None
        return run_tests(crate.toolchain, module_with(tests), folder, seconds)


def test_coverage_counts_the_solutions_lines_and_not_the_tests(crate):
    tested = run(
        crate,
        '#[test] fn one() {\nprintln!("noise");\nassert_eq!(sign(5), 1);\n}\n'
        "#[test] #[should_panic] fn panics() { panic!() }\n"
        "#[test] #[ignore] fn later() { sign(-1); }",
    )
    assert tested.gate.detail == "2 passed, 2 of them the solution's own"
    assert tested.coverage.hits == {1: 1, 2: 1, 3: 0, 4: 0, 5: 1, 6: 1, 7: 1}
    assert tested.coverage.gate(71).status == "passed"
    failed = tested.coverage.gate(80)
    assert failed.status == "failed"
    assert "71.4% (5 of 7 lines)" in failed.detail
    assert failed.detail.endswith(": 3-4")


@pytest.mark.parametrize(
    ("tests", "said"),
    [
        ("#[test] fn wrong() { assert_eq!(sign(5), 5); }", "right: 5"),
        ("#[test] fn leaves() { std::process::exit(0) }", "did not run to their end: problems::"),
        ("#[test] #[ignore] fn never() {}", "No unit test ran"),
        ("#[test] fn wraps() { let _ = i32::MAX + sign(1); }", "overflow"),
        ("#[test] fn deep() { std::hint::black_box([0u8; 3 << 20]); }", "overflowed its stack"),
        ('#[test] fn loud() { panic!("\\x1b[2J{}", "x".repeat(50_000)) }', "\ufffd[2Jxx"),
    ],
)
def test_tests_that_do_not_really_pass(crate, tests, said):
    tested = run(crate, tests)
    assert (tested.gate.status, tested.coverage) == ("failed", None)
    assert said in tested.gate.detail
    assert len(tested.gate.detail) < 7000


def test_an_endless_test_meets_its_limit(crate):
    tested = run(crate, "#[test] fn spins() { loop {} }", seconds=0.3)
    assert "time limit" in tested.gate.detail


def test_a_module_cannot_rely_on_its_own_name(crate, tmp_path):
    module = module_with("#[test] fn by_name() { crate::problems::solution::sign(1); }")
    assert "`solution`" in build_tests(crate, module, tmp_path)
