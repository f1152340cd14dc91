"""Faults that few inputs show: on the largest, on rare small ones, and where time is worst."""

from dataclasses import replace

import pytest

from solver_dagster.days.solving.exams import Examiner
from solver_dagster.judge.generation import recipes
from solver_dagster.judge.generation.builder import build
from solver_dagster.judge.generation.enumeration import smallest
from solver_dagster.judge.generation.space import InputSpace
from solver_dagster.problems import samples
from solver_dagster.problems.bounds import read_bounds
from tests.judge.made_up import constrained, count_lit, snippet

LAMPS = samples.problem("count-lit-lamps")


def space_of(signature, constraints, *inputs):
    problem = constrained(snippet(signature), constraints, (*inputs[0], 0))
    bounds = read_bounds(problem, problem.interface)
    return InputSpace(bounds, problem.statement, [bounds.layout.named(each) for each in inputs])


def near_miss(space):
    recipe = next(each for each in recipes.largest(1) if each.order == recipes.NEAR_MISS)
    return space.layout.args(build(space, space.ranges(), recipe))


def with_only(suite, *kept):
    """So that whatever else is found comes from the search."""
    model = replace(suite.cases[0], kind="tiny")
    return replace(suite, cases=tuple(replace(model, line=a, expected=b) for a, b in kept))


@pytest.fixture(scope="module")
def lamps(judge):
    return judge.prepare(LAMPS, samples.exam("count-lit-lamps"), seed=1)


def test_a_reference_of_many_steps_answers_the_largest_inputs_if_it_is_quick(judge):
    exam = f"""{samples.exam("count-lit-lamps")}
def reference(lamps): return sum(lamp for lamp in lamps for _ in range(20)) // 20"""
    suite = judge.prepare(LAMPS, exam, seed=1)
    found = judge.judge(LAMPS, count_lit("lamps.iter().take(9990).sum()"), suite).counterexample
    assert (found.source, found.expected) == ("reference", sum(found.args[0]))


def test_the_smallest_inputs_are_all_made():
    bounds = ["`1 <= bits.length <= 99`", "`2 <= k <= 99`"]
    space = space_of("f(bits: String, k: i32) -> i32", bounds, ["01", 2])
    made = [(each["bits"], each["k"]) for each in smallest(space, 50)]
    words = [f"{value:0{length}b}" for length in (1, 2, 3) for value in range(2**length)]
    assert made == [(word, k) for word in words for k in (2, 3, 4)]


def test_an_input_that_took_a_rare_branch_is_varied(judge, lamps):
    common = [(f"[[{','.join('0' * n)}]]", 0) for n in range(1, 90)] * 20
    suite = with_only(lamps, *common, ("[[0,1,1,0,1,0,0,1,0,1,1,0]]", 6))
    body = """let lit: i32 = lamps.iter().sum();
        if lamps.starts_with(&[0, 1, 1, 0, 1, 0, 0, 1]) { return 6; }
        lit"""
    assert judge.judge(LAMPS, count_lit(body), suite).verdict == "wrong_answer"


def test_a_slow_input_is_varied_until_it_is_too_slow(judge, lamps):
    body = """let lit: i32 = lamps.iter().sum();
        for step in 0..1u64 << (lit / 5).min(40) { std::hint::black_box(step); }
        lit"""
    suite = with_only(lamps, (f"[[{','.join('10' * 125)}]]", 125))
    assert judge.judge(LAMPS, count_lit(body), suite).verdict == "time_limit"


def test_an_input_that_overflows_harmlessly_is_varied_until_an_answer_changes(judge, lamps):
    body = """let wrapped = lamps.len() as i32 * 20_000_000 < 0;
        lamps.iter().sum::<i32>() + i32::from(wrapped && lamps.len() != 150)"""
    suite = with_only(lamps, (f"[[{','.join('10' * 75)}]]", 75))
    assert judge.judge(LAMPS, count_lit(body), suite).verdict == "wrong_answer"


def test_a_pattern_nearly_matches_everywhere_in_the_longest_text():
    bounds = ["`1 <= text.length, pattern.length <= 1000`"]
    space = space_of("f(text: String, pattern: String) -> i32", bounds, ["ab", "ab"])
    text, pattern = near_miss(space)
    assert (text[:-1], pattern) == ("a" * 999, "a" * 499 + "b")


def test_words_that_share_a_total_length_are_long_and_begin_alike():
    bounds = ["`1 <= words.length <= 9999`", "`1 <= words[i].length <= 9999`"]
    bounds += ["`sum(words[i].length) <= 10000`"]
    known = [["abcdef", "gh"]]
    [words] = near_miss(space_of("f(words: Vec<String>) -> i32", bounds, known))
    assert (len(words), {word[:90] for word in words}) == (100, {"a" * 90})
    assert len(set(words)) > 50


def test_a_valid_that_rejects_nothing_convicts_nobody_and_is_sent_back(judge):
    signature = "widest(nums: Vec<i32>) -> i32"
    bounds = ["`1 <= nums.length <= 99`", "`0 <= nums[i] <= 99`"]
    problem = constrained(snippet(signature), bounds, ([2, 3, 2], 3), task="It is a palindrome.")
    exam = """def reference(nums): return max(nums)
def valid(nums): return True
def generate(rng, kind): return [(half := rng.sample(range(99), 3)) + half[::-1]]"""
    examiner = Examiner(judge, problem)
    lax = examiner.try_exam(exam, seed=1)
    half = snippet(signature, "*nums[..=nums.len() / 2].iter().max().unwrap()")
    judgement = judge.judge(problem, half, examiner.suite(lax))
    assert (judgement.verdict, "rejects nothing" in judgement.warnings[0]) == ("accepted", True)
    assert "`valid` rejects nothing" in lax.shortfalls[0]
