"""The product's tests, built as plain `cargo test` builds them."""

import re

import pytest

from solver_dagster.core.sandbox import Limits
from solver_dagster.judge.published_tests import published_tests
from solver_dagster.judge.results import AcceptedAnswers, Counterexample
from solver_dagster.languages.rust.prelude import missing_definitions
from solver_dagster.languages.rust.published_tests import render_tests
from solver_dagster.problems import samples
from tests.judge.made_up import count_lit, problem, snippet
from tests.languages.rust.shapes import SHAPES

LAMPS = samples.problem("count-lit-lamps")
PICK = "pick() -> Vec<i32>"
ANY_TWO = problem(snippet(PICK), ([1, 2],), several_answers=True)


def written(problem, *known):
    return render_tests(problem, published_tests(problem, *known))


@pytest.fixture
def run_crate(toolchain, tmp_path):
    def run_crate(text):
        (tmp_path / "module.rs").write_text(text)
        flags = ["--test", "--edition=2024", "-Cprefer-dynamic", "-Crpath"]
        lints = ["-Dwarnings", "-Adead_code", "-Aclippy::ptr_arg"]
        built = toolchain.run("clippy-driver", ["module.rs", *flags, *lints], scratch=tmp_path)
        assert built.succeeded, built.stderr
        libraries = toolchain.sysroot / "lib" / "rustlib" / toolchain.host / "lib"
        return toolchain.sandbox.run(
            ["./module"],
            scratch=tmp_path,
            limits=Limits(),
            readable=[toolchain.sysroot / "lib"],
            env={"LD_LIBRARY_PATH": str(libraries)},
        ).stdout

    return run_crate


@pytest.fixture
def run_tests(run_crate):
    def run_tests(problem, source, tests):
        return run_crate(missing_definitions(problem, source) + source + tests)

    return run_tests


def test_they_are_free_of_warnings_and_agree_with_the_judge(run_crate):
    """All in one crate, since starting the compiler is most of the cost."""
    modules, wanted = [], set()
    for name, shape in SHAPES.items():
        for label, source, result in (
            ("right", shape.right, "ok"),
            ("wrong", shape.wrong, "FAILED"),
        ):
            path = label + "_" + re.sub(r"\W+", "_", name)
            body = missing_definitions(shape.problem, source) + source + written(shape.problem)
            modules.append(f"mod {path} {{\n{body}\n}}\n")
            wanted.add(f"test {path}::judged::example_1 ... {result}")
    report = run_crate("".join(modules))
    assert set(re.findall(r"(?m)^test \S+ \.\.\. \w+$", report)) == wanted


def test_each_counterexample_with_a_readable_answer_becomes_one_test(run_tests):
    small = Counterexample(args=[[1, 1, 1]], expected=3, got=2, kind="tiny")
    long = Counterexample(args=[[1] * 9000], expected=9000, got=2, kind="medium")
    largest = Counterexample(args=[[1] * 10_000], expected=None, got=None, kind="max")
    tests = written(LAMPS, [small, small, long, largest])
    report = run_tests(LAMPS, count_lit("lamps.iter().sum::<i32>().min(2)"), tests)
    assert "counterexample_1 ... FAILED" in report
    assert "2 passed; 1 failed" in report
    assert tests.count("Left out") == 2


@pytest.mark.parametrize(
    ("accepted", "passing", "failing"),
    [
        ([[3, 4]], "vec![3, 4]", "vec![4, 3]"),
        ([[3, 4], [4, 3]], "vec![4, 3]", "vec![3, 5]"),
        ([[3, 4], [5, 6]], "vec![7, 8]", "vec![7]"),
    ],
    ids=["steady", "its order varies", "it varies"],
)
def test_a_solution_is_held_to_the_answers_that_check_accepted(
    run_tests, accepted, passing, failing
):
    tests = written(ANY_TWO, [], [AcceptedAnswers(args=[], answers=accepted)])
    assert "1 passed" in run_tests(ANY_TWO, snippet(PICK, passing), tests)
    assert "1 failed" in run_tests(ANY_TWO, snippet(PICK, failing), tests)


def test_a_case_with_nothing_to_assert_is_left_out():
    tests = written(ANY_TWO, [], [AcceptedAnswers(args=[], answers=[[3, 4], [5]])])
    assert "#[test]" not in tests
    assert "Left out: example_1" in tests


def test_of_a_design_class_the_steady_results_are_asserted(run_tests):
    source = """struct Dice; impl Dice {
        fn new() -> Self { Self }
        fn roll(&self) -> i32 { 5 }
        fn sides(&self) -> i32 { 6 }
    }"""
    args = [["Dice", "roll", "sides"], [[], [], []]]
    dice = problem(source, (*args, [None, 1, 6]), several_answers=True)
    only_rolled = Counterexample(
        args=[["Dice", "roll"], [[], []]], expected=[None, 1], got=[None, 0], kind="tiny"
    )
    accepted = [
        AcceptedAnswers(args=args, answers=[[None, 2, 6], [None, 3, 6]]),
        AcceptedAnswers(args=only_rolled.args, answers=[[None, 2], [None, 3]]),
    ]
    tests = written(dice, [only_rolled], accepted)
    assert "1 passed; 0 failed" in run_tests(dice, source, tests)
    assert "0 passed; 1 failed" in run_tests(dice, source.replace("6", "7"), tests)
