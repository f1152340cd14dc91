"""What a solution can do instead of answering, and the verdict that it gets."""

import pytest

from solver_dagster.core.errors import BadInput
from solver_dagster.judge.results import Counterexample, Judgement
from solver_dagster.problems import samples
from solver_dagster.problems.problem import Unsupported
from tests.judge.judges import judge_with
from tests.judge.made_up import TREE, count_lit, problem, snippet

LAMPS = samples.problem("count-lit-lamps")
RIGHT = "lamps.iter().sum()"


def test_without_an_exam_it_says_that_only_the_examples_ran(judge):
    judgement = judge.judge(LAMPS, count_lit(RIGHT))
    assert (judgement.verdict, judgement.cases_run, judgement.seed) == ("passed_examples", 2, None)
    assert "Only the examples ran" in judgement.not_checked[0]


def test_a_wrong_answer_is_shown_with_the_right_one(judge):
    judgement = judge.judge(LAMPS, count_lit("2"))
    assert (judgement.verdict, judgement.failed_on) == ("wrong_answer", "examples")
    assert judgement.counterexample == Counterexample(
        args=[[0, 0]], expected=0, got=2, kind="example"
    )
    assert "Input:    [[0,0]]\nExpected: 0\nGot:      2" in judgement.diagnostics
    assert Judgement.model_validate_json(judgement.model_dump_json()) == judgement


def test_a_compile_error_keeps_the_line_numbers_of_the_source(judge):
    judgement = judge.judge(LAMPS, count_lit("lamp.len()"))
    assert (judgement.verdict, judgement.failed_on) == ("compile_error", "source")
    assert "solution.rs:3:9" in judgement.diagnostics


def test_a_source_that_would_take_minutes_to_parse_is_refused(judge):
    judgement = judge.judge(LAMPS, 'r#"' * 100_000)
    assert judgement.verdict == "compile_error"
    assert "to parse" in judgement.diagnostics


def test_another_signature_does_not_compile(judge):
    source = snippet("count_lit(lamps: Vec<i32>) -> usize", "lamps.len()")
    assert "expected `i32`, found `usize`" in judge.judge(LAMPS, source).diagnostics


def test_a_panic_is_reported_with_its_place_and_made_safe_to_print(judge):
    judgement = judge.judge(LAMPS, count_lit('panic!("\\x1b[2J{}", "!".repeat(100_000))'))
    assert judgement.verdict == "runtime_error"
    assert "panicked at solution.rs:3:9: \\u001b[2J" in judgement.diagnostics
    assert len(judgement.diagnostics) < 2000


def test_endless_recursion_is_a_runtime_error(judge):
    body = "std::hint::black_box(Self::count_lit(std::hint::black_box(lamps))) + 1"
    judgement = judge.judge(LAMPS, count_lit(body))
    assert judgement.verdict == "runtime_error"
    assert "overflowed a stack" in judgement.diagnostics


@pytest.mark.parametrize(
    ("body", "verdict", "said"),
    [
        ("loop {}", "time_limit", "CPU time"),
        ('loop { println!("flood"); eprintln!("flood"); }', "time_limit", "CPU time"),
        ('loop { std::println!("flood"); }', "time_limit", "CPU time"),
        (
            "let (_keep, wait) = std::sync::mpsc::channel(); wait.recv().unwrap()",
            "time_limit",
            "slept or waited",
        ),
    ],
)
def test_a_solution_that_never_answers(body, verdict, said):
    judgement = judge_with(input_seconds=0.2, memory_mb=100).judge(LAMPS, count_lit(body))
    assert (judgement.verdict, judgement.cases_run) == (verdict, 1)
    assert said in judgement.diagnostics


@pytest.mark.parametrize(
    "body",
    [
        "let mut all = vec![]; loop { all.push(std::hint::black_box(vec![1_u8; 1 << 20])); }",
        "std::hint::black_box(vec![1_u8; 1 << 40]).len() as i32",
    ],
)
def test_eating_memory(body):
    frugal = judge_with(memory_mb=50, input_seconds=20)
    assert frugal.judge(LAMPS, count_lit(body)).verdict == "memory_limit"


def test_flooding_standard_error_is_a_runtime_error(judge):
    body = 'loop { std::eprintln!("{}", "flood".repeat(10_000)); }'
    judgement = judge.judge(LAMPS, count_lit(body))
    assert judgement.verdict == "runtime_error"
    assert "output limit" in judgement.diagnostics


def test_a_tree_that_contains_itself_is_a_runtime_error(judge):
    signature = f"tie(root: {TREE}) -> {TREE}"
    body = "root.as_ref().unwrap().borrow_mut().left = root.clone(); root"
    judgement = judge.judge(problem(snippet(signature), ([10**9], [1])), snippet(signature, body))
    assert judgement.verdict == "runtime_error"
    assert "endless" in judgement.diagnostics


def test_debug_printing_does_no_harm(judge):
    body = """
        let mut calls = 0;
        for _ in 0..1_000_000 { println!("0 7\\n{lamps:?}"); eprint!("{}", { calls += 1; calls }); }
        std::println!("0 7");
        let (sum, _): (i32, _) = dbg!(lamps.iter().sum(), 0);
        dbg!(sum) + calls - 1_000_000
    """
    assert judge.judge(LAMPS, count_lit(body)).passed


@pytest.mark.parametrize(
    "body",
    [
        "std::process::exit(0)",
        'std::fs::read("cases").unwrap().len() as i32',
        'env!("GEMINI_API_KEY").len() as i32',
        'include_str!("solution.rs").len() as i32',
        "std::thread::sleep(std::time::Duration::MAX); 0",
    ],
)
def test_a_forbidden_construct_is_not_even_compiled(judge, body):
    judgement = judge.judge(LAMPS, count_lit(body))
    assert (judgement.verdict, judgement.cases_run) == ("forbidden", 0)
    assert "line 3" in judgement.diagnostics


def test_an_unsupported_problem_is_not_blamed_on_the_solution(judge):
    why = Unsupported(code="cannot-judge", detail="its answers are random")
    with pytest.raises(BadInput, match="its answers are random"):
        judge.judge(LAMPS.model_copy(update={"unsupported": why}), count_lit(RIGHT))
