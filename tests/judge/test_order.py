"""Real problems on which the words "any order" mislead. The solutions and exams are our own."""

import json
import re

import pytest

from solver_dagster.problems.reply import read_reply
from tests.judge.made_up import snippet
from tests.requirements import SHARED, needs_shared

pytestmark = needs_shared

SOLUTIONS = {
    46: (
        "permute(nums: Vec<i32>) -> Vec<Vec<i32>>",
        """let mut answer = vec![vec![]];
        for n in nums {
            let with = |row: &Vec<i32>, at| [&row[..at], &[n], &row[at..]].concat();
            let longer = answer.iter().flat_map(|row| (0..=row.len()).map(|at| with(row, at)));
            answer = longer.collect();
        }""",
    ),
    950: (
        "deck_revealed_increasing(mut deck: Vec<i32>) -> Vec<i32>",
        """deck.sort();
        let mut answer = vec![];
        for card in deck.into_iter().rev() {
            if !answer.is_empty() { answer.rotate_right(1); }
            answer.insert(0, card);
        }""",
    ),
    15: (
        "three_sum(mut nums: Vec<i32>) -> Vec<Vec<i32>>",
        """nums.sort();
        let mut found = std::collections::HashSet::new();
        for a in (0..nums.len()).filter(|&a| a == 0 || nums[a - 1] != nums[a]) {
            let (mut b, mut c) = (a + 1, nums.len() - 1);
            while b < c {
                let sum = nums[a] + nums[b] + nums[c];
                if sum == 0 { found.insert(vec![nums[a], nums[b], nums[c]]); }
                if sum < 0 { b += 1 } else { c -= 1 }
            }
        }
        let mut answer = Vec::from_iter(found);""",
    ),
    22: (
        "generate_parenthesis(n: i32) -> Vec<String>",
        """let mut found = std::collections::HashSet::from([String::new()]);
        for _ in 0..n {
            let with = |text: &String, at| format!("{}(){}", &text[..at], &text[at..]);
            let longer = found.iter().flat_map(|text| (0..=text.len()).map(|at| with(text, at)));
            found = longer.collect();
        }
        let mut answer = Vec::from_iter(found);""",
    ),
    49: (
        "group_anagrams(strs: Vec<String>) -> Vec<Vec<String>>",
        """let mut groups = std::collections::HashMap::<_, Vec<_>>::new();
        for word in strs.into_iter().rev() {
            let mut letters = word.clone().into_bytes();
            letters.sort();
            groups.entry(letters).or_default().push(word);
        }
        let mut answer = Vec::from_iter(groups.into_values());""",
    ),
}
EXAMS = {
    15: """
from itertools import combinations
def reference(nums):
    return sorted({three for three in combinations(sorted(nums), 3) if not sum(three)})
def valid(nums): return 3 <= len(nums) <= 3000
def generate(rng, kind): return [rng.choices(range(-4, 5), k=rng.randint(3, 9))]
def check(args, got): return sorted(tuple(sorted(three)) for three in got) == reference(*args)
""",
    22: """
def reference(n):
    if n == 0: return [""]
    return [f"({a}){b}" for k in range(n) for a in reference(k) for b in reference(n - 1 - k)]
def valid(n): return 1 <= n <= 8
def generate(rng, kind): return [8 if kind == "max" else rng.randint(1, 7)]
def check(args, got): return sorted(got) == sorted(reference(*args))
""",
    49: """
def reference(words):
    keys = {"".join(sorted(word)) for word in words}
    return sorted(sorted(word for word in words if sorted(word) == list(key)) for key in keys)
def valid(words): return len(words) >= 1
def generate(rng, kind):
    return [["".join(rng.choices("ab", k=rng.randint(0, 3))) for _ in range(5)]]
def check(args, got): return sorted(map(sorted, got)) == reference(*args)
""",
}


def real_problem(number):
    (path,) = (SHARED / "leetcode").glob(f"{number:04}-*.json")
    return read_reply(json.loads(path.read_text()))


def solution(number, finally_do=""):
    signature, body = SOLUTIONS[number]
    return snippet(signature, f"{body} {finally_do}; answer")


@pytest.mark.parametrize(
    ("number", "finally_do", "verdict"),
    [
        (46, "answer.reverse()", "passed_examples"),
        (46, "answer.iter_mut().for_each(|row| row.sort())", "wrong_answer"),
        (950, "", "passed_examples"),
        (950, "answer.sort()", "wrong_answer"),
    ],
)
def test_order_counts_where_it_is_the_answer(judge, number, finally_do, verdict):
    judgement = judge.judge(real_problem(number), solution(number, finally_do))
    assert (judgement.verdict, judgement.undecided) == (verdict, False)


@pytest.mark.parametrize("number", EXAMS)
def test_with_a_check_any_order_passes_but_not_any_answer(judge, number):
    problem = real_problem(number)
    # Inputs of the full size would take most of the time, and show nothing more about order.
    shorter = re.sub(r"length <= [\d^]+", "length <= 40", problem.statement)
    problem = problem.model_copy(update={"statement": shorter})
    suite = judge.prepare(problem, EXAMS[number], seed=1)
    right = judge.judge(problem, solution(number), suite)
    assert (right.verdict, right.undecided) == ("accepted", False)
    repeats_one = solution(number, "answer.extend(answer.first().cloned())")
    assert judge.judge(problem, repeats_one, suite).verdict == "wrong_answer"
