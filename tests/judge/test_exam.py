"""Solutions that pass the examples, under a trusted exam."""

from dataclasses import replace

import pytest

from solver_dagster.judge.results import Counterexample, Opinion
from solver_dagster.judge.suite import Suite
from solver_dagster.problems import samples
from tests.judge.judges import judge_with
from tests.judge.made_up import count_calm, count_lit, snippet

LAMPS, LAMPS_EXAM = samples.problem("count-lit-lamps"), samples.exam("count-lit-lamps")
BERTHS, BERTHS_EXAM = samples.problem("pick-a-free-berth"), samples.exam("pick-a-free-berth")
CAPPED = count_lit("lamps.iter().sum::<i32>().min(2)")


@pytest.fixture(scope="module")
def suite(judge):
    return judge.prepare(LAMPS, LAMPS_EXAM, seed=7)


@pytest.fixture(scope="module")
def berths_suite(judge):
    return judge.prepare(BERTHS, BERTHS_EXAM, seed=1)


def free_berth(body):
    return snippet("free_berth(berths: i32, booked: Vec<i32>) -> i32", body)


@pytest.mark.parametrize("name", samples.names())
def test_each_sample_passes_its_own_exam(judge, name):
    problem = samples.problem(name)
    judgement = judge.judge(
        problem, samples.solution(name), judge.prepare(problem, samples.exam(name), seed=3)
    )
    assert (judgement.verdict, judgement.undecided, judgement.seed) == ("accepted", False, 3)
    assert judgement.cases_run == sum(judgement.counts.model_dump(exclude={"dropped"}).values())
    assert judgement.cases_run > 200
    assert all("were not compared" in line for line in judgement.not_checked)
    assert (judgement.warnings, judgement.reach.short) == ([], [])
    assert judgement.reach.lines_not_run == []
    assert judgement.counts.own > 40


def test_the_smallest_failing_input_is_reported(judge, suite):
    judgement = judge.judge(LAMPS, CAPPED, suite)
    assert (judgement.verdict, judgement.failed_on) == ("wrong_answer", "exam")
    found = judgement.counterexample
    assert (found.args, found.expected, found.got) == ([[1, 1, 1]], 3, 2)


def test_an_earlier_counterexample_comes_before_fresh_ones(judge, suite):
    earlier = Counterexample(args=[[1, 0, 1, 1, 1]], expected=4, got=0, kind="wide")
    judgement = judge.judge(LAMPS, CAPPED, suite, earlier=[earlier])
    assert judgement.counterexample == earlier.model_copy(update={"got": 2})
    assert judgement.counts.earlier == 1


def test_a_crash_on_the_largest_inputs_is_found(judge, suite):
    source = count_lit("let mut copy = [0; 1000]; copy[lamps.len()] = 1; lamps.iter().sum()")
    judgement = judge.judge(LAMPS, source, suite)
    assert judgement.verdict == "runtime_error"
    assert judgement.counterexample.kind == "max"
    assert "Sizes:    1,0" in judgement.diagnostics, "shrunk from 10,000 to about the threshold"
    assert len(judgement.diagnostics) < 600


def test_a_quadratic_solution_is_too_slow(judge):
    name = "count-calm-stretches"
    source = count_calm(
        """let calm = |pair: &&[i32]| std::hint::black_box((pair[0] - pair[1]).abs() <= limit);
        let starting_at = |at| 1 + levels[at..].windows(2).take_while(calm).count() as i64;
        (0..levels.len()).map(starting_at).sum()"""
    )
    suite = judge.prepare(samples.problem(name), samples.exam(name), seed=1)
    judgement = judge.judge(samples.problem(name), source, suite)
    assert (judgement.verdict, judgement.counterexample.kind) == ("time_limit", "max")


def test_the_largest_inputs_also_share_one_budget_that_grows_with_them(suite):
    source = count_lit(
        """if lamps.len() > 1000 { (0..8_000_000).for_each(|n| { std::hint::black_box(n); }); }
        lamps.iter().sum()"""
    )
    limits = {"max_input_seconds": 60, "max_total_seconds": 0.001}
    judgement = judge_with(**limits, seconds_per_megabyte=0).judge(LAMPS, source, suite)
    assert judgement.verdict == "time_limit"
    assert "in all" in judgement.diagnostics
    by_size = judge_with(**limits, seconds_per_megabyte=60)
    assert by_size.judge(LAMPS, source, suite).verdict == "accepted"


def test_with_several_right_answers_only_a_check_can_decide(judge, berths_suite):
    right = samples.solution("pick-a-free-berth")
    wrong = free_berth("if booked.len() >= berths as usize { -1 } else { berths + 1 }")
    unaided = judge.judge(BERTHS, wrong)
    assert (unaided.verdict, unaided.undecided, unaided.counterexample) == (
        "passed_examples",
        True,
        None,
    )
    assert "Several may be right" in unaided.not_checked[1]

    assert judge.judge(BERTHS, wrong, berths_suite).verdict == "wrong_answer"
    pinned = judge.judge(BERTHS, right, berths_suite).accepted_answers
    assert [each.args for each in pinned] == [example.args for example in BERTHS.examples]
    berths, booked = pinned[0].args
    assert pinned[0].answers == [min(set(range(1, berths + 1)) - set(booked))]


def test_an_answer_that_makes_check_raise_is_wrong(judge, berths_suite):
    exam = f"""{BERTHS_EXAM}\nlenient = check
def check(args, got): return 1 / got and lenient(args, got)"""
    suite = replace(berths_suite, python_source=exam)
    assert judge.judge(BERTHS, free_berth("0"), suite).verdict == "wrong_answer"


def test_an_answer_that_check_never_returns_from_is_dropped(judge, berths_suite):
    exam = f"""{BERTHS_EXAM}\nimport os\nlenient = check
def check(args, got): return os._exit(1) if args == [2, []] and got == 1 else lenient(args, got)"""
    suite = replace(berths_suite, python_source=exam)
    judgement = judge.judge(BERTHS, samples.solution("pick-a-free-berth"), suite)
    assert (judgement.verdict, judgement.counts.dropped) == ("accepted", suite.counts.dropped + 1)
    assert "hung on 1" in judgement.not_checked[0]


def test_a_check_that_keeps_failing_to_return_leaves_the_solution_undecided(judge, berths_suite):
    exam = f"""{BERTHS_EXAM}\nimport os\nlenient = check
def check(args, got): return os._exit(1) if got == 1 and args[0] > 1000 else lenient(args, got)"""
    suite = replace(berths_suite, python_source=exam)
    assert judge.judge(BERTHS, samples.solution("pick-a-free-berth"), suite).undecided


def test_consulting_an_exam_about_a_disputed_input(judge):
    assert judge.consult(LAMPS, LAMPS_EXAM, [[1, 1]], [2, 1, None]) == Opinion(
        valid=True, expected=2, accepts=[True, False, False]
    )
    assert judge.consult(LAMPS, LAMPS_EXAM, [[5]], []).valid is False
    assert judge.consult(BERTHS, BERTHS_EXAM, [3, [2]], [1, 2, 3]).accepts == [True, False, True]
    assert judge.consult(LAMPS, "raise Exception", [[1]], [1]) == Opinion(
        valid=None, expected=None, accepts=[False]
    )


def test_a_solution_too_slow_for_every_input_still_meets_the_larger_ones(suite):
    source = count_lit(
        """if lamps.len() < 1000 { for step in 0..8_000_000 { std::hint::black_box(step); } }
        if lamps.len() > 20 { 0 } else { lamps.iter().sum() }"""
    )
    judgement = judge_with(input_seconds=0.04).judge(LAMPS, source, suite)
    assert (judgement.verdict, judgement.counterexample.kind) == ("wrong_answer", "medium")


@pytest.mark.parametrize(
    ("later", "verdict"), [("-1", "wrong_answer"), ("panic!()", "runtime_error")]
)
def test_a_failure_on_a_repeated_call_counts(judge, later, verdict):
    source = free_berth(
        f"""use std::{{collections::BTreeSet, sync::Mutex}};
        static SEEN: Mutex<BTreeSet<(i32, Vec<i32>)>> = Mutex::new(BTreeSet::new());
        let is_new = SEEN.lock().unwrap().insert((berths, booked.clone()));
        let booked = BTreeSet::from_iter(booked);
        if is_new {{ (1..=berths).find(|at| !booked.contains(at)).unwrap_or(-1) }}
        else {{ {later} }}"""
    )
    suite = Suite(BERTHS_EXAM, seed=1, faults=[], has_check=True)
    judgement = judge.judge(BERTHS, source, suite)
    assert (judgement.verdict, judgement.cases_run) == (verdict, len(BERTHS.examples) + 1)
