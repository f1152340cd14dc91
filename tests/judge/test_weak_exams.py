"""Verdicts that do not depend on how well the exam's author wrote `generate`."""

from dataclasses import replace

import pytest

from solver_dagster.judge.generation.resizing import fraction, scaled, with_indices_divided
from solver_dagster.judge.generation.space import InputSpace
from solver_dagster.problems import samples
from solver_dagster.problems.bounds import read_bounds
from tests.judge.made_up import constrained, snippet

SIGNATURE = "total(nums: Vec<i32>) -> i32"
TOTAL = constrained(
    snippet(SIGNATURE), ["`1 <= nums.length <= 70000`", "`0 <= nums[i] <= 50000`"], ([1, 2], 3)
)
# Its `reference` is too slow for large inputs, and it generates none.
TINY_EXAM = """
def reference(nums):
    assert len(nums) < 9000
    return sum(sum(1 for _ in nums[:999]) and value for value in nums) % 1009
def valid(nums): return len(nums) > 0
def generate(rng, kind): return [rng.choices(range(4), k=rng.randint(1, 5))]
"""
FAST = "def fast(nums): return sum(nums) % 1009\n"
RIGHT = "(nums.iter().map(|&n| n as i64).sum::<i64>() % 1009) as i32"
SKIPS = RIGHT.replace("iter()", "iter().take(65_536)")
WRAPS = "nums.iter().fold(0, |sum, n| sum + n) % 1009"


@pytest.fixture(scope="module")
def without_fast(judge):
    return judge.prepare(TOTAL, TINY_EXAM, seed=1)


def judged(judge, suite, body, **options):
    return judge.judge(TOTAL, snippet(SIGNATURE, body), suite, **options)


def test_a_right_solution_is_taken_to_the_bounds_and_measured(judge, without_fast):
    body = f"if nums.is_empty() {{\nreturn -1;\n}}\nlet mut nums = nums; nums.sort(); {RIGHT}"
    judgement = judged(judge, without_fast, body)
    assert (judgement.verdict, judgement.warnings) == ("accepted", [])
    assert [(each.name, each.least, each.most) for each in judgement.reach.bounds] == [
        ("nums.length", 1, 70_000),
        ("nums[i]", 0, 50_000),
    ]
    assert judgement.reach.lines_not_run == [4]
    assert "No input ran these lines: `return -1;`." in judgement.not_checked
    assert judgement.measured.seconds > 0
    assert 1 < judgement.measured.memory_mb < 50


def test_a_fault_on_large_values_is_found_and_shown_small(judge, without_fast):
    found = judged(judge, without_fast, RIGHT.replace("n as i64", "n as i16 as i64")).counterexample
    [[value]] = found.args
    assert value >= 2**15
    assert (found.expected, found.own) == (value % 1009, True)


def test_fast_answers_the_largest_inputs(judge):
    with_fast = judge.prepare(TOTAL, TINY_EXAM + FAST, seed=1)
    judgement = judged(judge, with_fast, SKIPS)
    assert (judgement.verdict, judgement.counterexample.source) == ("wrong_answer", "fast")
    assert not judgement.counterexample.is_certain
    assert "`fast` alone" in judgement.diagnostics


@pytest.mark.parametrize(
    ("wrong_above", "told"), [(3, "it answers"), (1500, "it is wrong on a large input")]
)
def test_a_wrong_fast_is_found_out_by_the_reference(judge, wrong_above, told):
    shorter = TOTAL.model_copy(update={"statement": TOTAL.statement.replace("70000", "2000")})
    exam = f"{TINY_EXAM}def fast(nums): return sum(nums) % 1009 + (len(nums) > {wrong_above})"
    suite = judge.prepare(shorter, exam, seed=1)
    judgement = judge.judge(shorter, snippet(SIGNATURE, RIGHT), suite, brief=True)
    assert judgement.verdict == "accepted"
    assert told in judgement.warnings[0]


@pytest.mark.parametrize(
    "body",
    [WRAPS, "nums.iter().map(|&n| n as i64).sum::<i64>() as i32 % 1009"],
    ids=["a sum", "a cast"],
)
def test_an_overflow_that_changes_an_answer_is_wrong_though_the_exam_has_none(
    judge, without_fast, body
):
    judgement = judged(judge, without_fast, body)
    found = judgement.counterexample
    assert (judgement.verdict, found.source) == ("wrong_answer", "widened")
    assert found.expected == sum(found.args[0]) % 1009
    again = judged(judge, without_fast, RIGHT, earlier=[found.model_copy(update={"expected": -5})])
    assert again.verdict == "accepted", "one solution's answer binds no other"


def test_harmless_wrapping_is_a_warning_unless_it_can_be_repaired(judge, without_fast):
    body = f"std::hint::black_box(nums[0] * nums[0]); {RIGHT}"
    lenient = judged(judge, without_fast, body)
    assert lenient.verdict == "accepted"
    assert "attempt to multiply with overflow" in lenient.warnings[0]
    strict = judged(judge, without_fast, body, strict=True)
    [[value]] = strict.counterexample.args
    assert (strict.verdict, value**2 >= 2**31) == ("runtime_error", True)


def test_a_failure_on_an_input_that_may_break_a_promise_is_no_verdict(judge):
    signature = "odd_one(nums: Vec<i32>) -> i32"
    constraints = ["`1 <= nums.length <= 99`", "`0 <= nums[i] <= 99`", "Exactly one value is odd."]
    odd_one = constrained(snippet(signature), constraints, ([2, 3], 3))
    exam = """
def reference(nums): return sum(n for n in nums if n % 2)
def valid(nums): return True
def generate(rng, kind): return [rng.sample([rng.randrange(1, 99, 2), 2, 4, 8], 4)]
"""
    source = snippet(signature, "nums.into_iter().find(|n| n % 2 == 1).unwrap()")
    suite = judge.prepare(odd_one, exam, seed=1)
    lenient = judge.judge(odd_one, source, suite)
    assert lenient.verdict == "accepted"
    assert "exactly one value is odd" in lenient.warnings[0]
    assert not judge.judge(odd_one, source, suite, strict=True).counterexample.is_certain


def test_a_long_run_of_calls_is_shrunk_to_a_handful_and_linear_calls_are_told(judge):
    signature = """struct Bag { items: Vec<i32> }
impl Bag {
    fn new() -> Self { Self { items: vec![] } }
    fn add(&mut self, item: i32) { self.items.push(item) }
    fn count(&self, item: i32) -> i32 { BODY }
}"""
    constraints = ["`0 <= item <= 99`", "At most `8000` calls are made."]
    example = (["Bag", "add", "count"], [[], [1], [1]], [None, None, 1])
    bag = constrained(signature.replace("BODY", ""), constraints, example)
    exam = """
def reference(calls, arguments):
    counts, answers = [0] * 100, [None]
    for call, [item] in zip(calls[1:], arguments[1:]):
        counts[item] += call == "add"
        answers.append(None if call == "add" else counts[item])
    return answers
def valid(calls, arguments): return all(0 <= item <= 99 for [item] in arguments[1:])
def generate(rng, kind):
    calls = rng.choices(["add", "count"], k=200)
    return [["Bag", *calls], [[], *([rng.randrange(20)] for _ in calls)]]
"""
    suite = judge.prepare(bag, exam, seed=1)
    scan = "self.items.iter().filter(|&&each| std::hint::black_box(each) == item).count() as i32"
    wrong = judge.judge(bag, signature.replace("BODY", f"({scan}).min(4)"), suite)
    assert wrong.counterexample.args[0] == ["Bag", *["add"] * 5, "count"]
    right = judge.judge(bag, signature.replace("BODY", scan), suite)
    assert right.measured.growth == "linear per call"


def test_growth_is_measured_with_a_smaller_capacity_and_with_ranges_as_wide_as_before():
    stub = """struct Row;
impl Row { fn new(size: i32, nums: Vec<i32>) -> Self {} fn sum(&self, to: i32) -> i32 {} }"""
    bounds = ["`1 <= size <= 800`", "`1 <= nums.length <= 800`", "`0 <= to < nums.length`"]
    row = constrained(stub, bounds, (["Row", "sum"], [[1, [7]], [0]], [None, 7]))
    read = read_bounds(row, row.interface)
    whole = read.layout.named([["Row", "sum"], [[800, [7] * 800], [799]]])
    space = InputSpace(read, row.statement, [whole])
    part = fraction(space, with_indices_divided(space, scaled(space, whole, 1 / 8), 8), 1 / 8)
    assert read.layout.args(part)[1] == [[100, [7] * 100], [99]]


@pytest.mark.parametrize(("up_to", "is_doubted"), [(30, True), (500, False)])
def test_a_valid_that_stops_checking_at_some_size_is_doubted_from_there(judge, up_to, is_doubted):
    bounds = ["`1 <= nums.length <= 500`", "`0 <= nums[i] <= 99`", "Exactly one value is odd."]
    problem = constrained(snippet("odd(nums: Vec<i32>) -> i32"), bounds, ([2, 3], 3))
    exam = f"""def reference(nums): return max(nums, key=lambda n: n % 2)
def valid(nums): return len(nums) > {up_to} or sum(n % 2 for n in nums) == 1
def generate(rng, kind): return [rng.sample([2, 4, 6, 8, rng.randrange(1, 99, 2)], 5)]"""
    own = [case for case in judge.prepare(problem, exam, seed=1).cases if case.own]
    illegal = [case for case in own if sum(n % 2 for n in case.args[0]) != 1]
    assert bool(illegal) == any(case.doubt for case in own) == is_doubted
    assert all(case.doubt for case in illegal)
    assert not any(case.doubt for case in own if len(case.args[0]) < 9)


def test_a_text_with_a_grammar_is_varied_by_small_edits(judge):
    signature = "total(terms: String) -> i32"
    problem = constrained(snippet(signature), ["`1 <= terms.length <= 1000`"], ("(1)+(2)+(0)", 3))
    exam = r"""import re
def reference(terms): return sum(map(int, re.findall(r"\d+", terms)))
def valid(terms): return bool(re.fullmatch(r"\(\d\d?\)(\+\(\d\d?\)){2,}", terms))
def generate(rng, kind): return ["+".join(f"({rng.randrange(10)})" for _ in range(7))]
"""
    by_digit = "terms.chars().filter_map(|c| c.to_digit(10)).sum::<u32>() as i32"
    suite = judge.prepare(problem, exam, seed=1)
    assert judge.judge(problem, snippet(signature, by_digit), suite).verdict == "wrong_answer"


@pytest.mark.parametrize("name", ["count-downhill-paths", "run-a-cloakroom"])
def test_edits_to_trees_and_calls_cost_a_right_solution_nothing(judge, name):
    exam = f"{samples.exam(name)}\nall_kinds = generate\n"
    exam += "def generate(rng, kind): return all_kinds(rng, 'tiny')"
    problem = samples.problem(name)
    judgement = judge.judge(problem, samples.solution(name), judge.prepare(problem, exam, seed=1))
    assert (judgement.verdict, judgement.reach.short) == ("accepted", [])


def test_a_check_that_gives_up_on_one_input_does_not_overrule_there(judge):
    name = "guests-still-inside"
    exam = f"""{samples.exam(name)}\nright_check = check
def check(args, got): return len(args[0]) == 3 or right_check(args, got)"""
    problem = samples.problem(name)
    problem = problem.model_copy(
        update={"examples": [e for e in problem.examples if len(e.args[0]) != 3]}
    )
    source = snippet(
        "still_inside(scans: Vec<i32>) -> Vec<i32>",
        """if scans.len() == 3 { return vec![0]; }
        let mut inside = std::collections::BTreeSet::new();
        for scan in scans { if !inside.remove(&scan) { inside.insert(scan); } }
        Vec::from_iter(inside)""",
    )
    suite = replace(judge.prepare(problem, exam, seed=1), has_check=True)
    assert judge.judge(problem, source, suite).counterexample.got == [0]
