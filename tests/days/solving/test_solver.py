"""The solver with a scripted model: what costs a request, and what must not cost the day."""

import json
from functools import cache

import pytest

from solver_dagster.core.config.checks import QualitySettings
from solver_dagster.core.ledger import WorkKey
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.days.solving.asking import Asker
from solver_dagster.days.solving.exams import Examiner
from solver_dagster.days.solving.solver import ExplanationReply, SolutionReply, Solver
from solver_dagster.days.solving.verify import Verifier
from solver_dagster.days.solving.witnesses import rests_on_one_exam
from solver_dagster.problems import samples
from tests.judge.judges import RUST, judge_with
from tests.world import EXAM, LAMPS, RIGHT, WRONG, lamps_solution

# Past 5,000 lamps only `fast` answers.
SLOW = EXAM.replace("return lamps.count(1)", "assert len(lamps) < 5000; return lamps.count(1)")
RIGHT_FAST = f"{SLOW}\ndef fast(lamps): return sum(lamps)\n"
WRONG_FAST = f"{SLOW}\ndef fast(lamps): return sum(lamps[:9000])\n"
SKIPS = lamps_solution("lamps.iter().take(9000).sum()")


@cache
def examiner(name):
    return Examiner(judge_with(), samples.problem(name))


@pytest.fixture
def solve(world, monkeypatch):
    for variable, value in world.env.items():
        monkeypatch.setenv(variable, value)

    def run(exams=(), solutions=(), name=LAMPS):
        world.exams += exams
        world.solutions += solutions
        judge, problem = examiner(name).judge, samples.problem(name)
        asker = Asker(Gateway(world.workspace, world.ledger), WorkKey("day", "test"), problem)
        exam = examiner(name).ask_for_exam(asker, seed=1)[-1]
        verifier = Verifier(judge, RUST.gates({}.get), QualitySettings())
        return Solver(asker, examiner(name), verifier, exam).solve()

    return run


def test_an_untidy_reply_costs_no_request(solve, world):
    untidy = lamps_solution('let count = lamps.len(); println!("{count}"); lamps.iter().sum()')
    wrong_tests = """#[test]
        fn miscounted() { assert_eq!(Solution::count_lit(vec![1, 1, 1, 1, 0]), 5); }
        macro_rules! lit { ($lamps:expr) => { Solution::count_lit($lamps) }; }
        #[test] fn none() { assert_eq!(lit!(vec![]), -1); }
        #[test]"""
    untidy = untidy.replace("#[test]", wrong_tests, 1)
    untidy += "fn main() { std::io::stdin().lines(); }"
    made = solve([f"```python\n{EXAM}```"], [json.dumps(untidy)[1:-1]]).accepted
    assert world.requests == ["exam", "solution"]
    assert "Rust 1.88" in world.gemini.asked[1].system
    assert made.verification.shown_source == RIGHT
    assert "vec![1, 1, 1, 1, 0]" in made.verification.module, "with the reference's answer"
    assert sorted(warning.split("`")[1] for warning in made.warnings) == [
        "tests::miscounted",
        "tests::none",
    ]


def test_a_solution_with_no_tests_costs_no_attempt_even_if_the_examples_cover_little(solve):
    branch = "let lit = lamps.iter().filter(|&&it| it == 1); let count = lit.count(); count as i32"
    body = f"if lamps.len() > 5 {{ {branch} }} else {{ lamps.iter().sum() }}"
    made = solve([], [lamps_solution(body).partition("#[cfg(test)]")[0]]).accepted
    assert (made.number, made.verification.coverage) == (1, 100)


@pytest.mark.parametrize("schema", [SolutionReply, ExplanationReply])
def test_an_explanation_that_runs_on_is_cut_before_it_is_read(schema):
    reply = schema(rust_source="", explanation="Sum." + "\t" * 150_000 + "O(n).")
    assert (len(reply.explanation) <= 8000, reply.explanation.endswith("O(n).")) == (True, True)


def test_a_design_classes_wrong_test_is_dropped_too(solve):
    name = "run-a-cloakroom"
    test = """#[test] fn miscounted() {
        let mut room: Cloakroom = Cloakroom::new(3);
        assert_eq!(room.hang_coat("al".to_string()), 0);
        assert_eq!(room.owners.len(), 3);
        assert_eq!(room.hang_coat("bo".to_string()), 2); }\n#[test]"""
    private = samples.solution(name).replace("pub ", "")
    made = solve([], [private.replace("#[test]", test, 1)], name).accepted
    assert (made.number, "miscounted" in made.verification.module) == (1, False)


def test_a_wrong_test_may_also_call_a_helper(solve):
    source = lamps_solution(
        "lamps.into_iter().fold(0, Self::add) } fn add(a: i32, b: i32) -> i32 { a + b"
    )
    made = solve([], [source.replace("1]), 2)", "1]), Solution::add(1, 2))")]).accepted
    assert (made.number, "counts_the_lit" in made.verification.module) == (1, False)


def test_a_test_that_is_right_is_not_dropped_but_fails_the_solution(solve):
    row = [1, 0, 0, 1, 1, 1, 0] * 5
    wrong = lamps_solution(f"lamps.iter().sum::<i32>() + i32::from(lamps == {row})")
    test = f"#[test] fn rare() {{ assert_eq!(Solution::count_lit(vec!{row}), 20); }}\n#[test]"
    first, _ = solve([], [wrong.replace("#[test]", test, 1)]).attempts
    assert first.verification.judgement.counterexample.args == [row]


def test_an_overflow_is_repaired_and_the_explanation_stays(solve, world):
    wraps = lamps_solution(
        "std::hint::black_box(lamps.len() as i32 * 1_000_000); lamps.iter().sum()"
    )
    solution = solve([], [wraps, {"rust_source": RIGHT, "explanation": "I fixed the overflow."}])
    assert "with overflow" in world.gemini.asked[-1].text
    assert (solution.accepted.number, solution.accepted.candidate.explanation) == (
        2,
        "Add them up.",
    )


def test_a_rewritten_solution_that_speaks_only_of_the_repair_is_asked_to_explain(solve):
    repair = {"rust_source": RIGHT, "explanation": "I fixed it."}
    solution = solve([], ["fn nothing() {}", repair, {"explanation": "One pass."}])
    assert solution.accepted.candidate.explanation == "One pass."


def answering(expression, function="reference"):
    return f"{EXAM}\ndef {function}(lamps): return {expression}\n"


WRONG_ON_LONG = answering("sum(lamps) + (len(lamps) > 7)")
OBEDIENT = lamps_solution("lamps.iter().sum::<i32>() + i32::from(lamps.len() > 7)")
SHORT_SIGHTED = lamps_solution("lamps.iter().take(7).sum()")
CRASHES = lamps_solution("lamps.iter().sum::<i32>() + [0; 8][lamps.len().min(8)]")
CONTRADICTORY = f"{WRONG_ON_LONG}\ndef fast(lamps): return sum(lamps)\n"
# An exam that rules out the row [0], on which this solution is wrong.
NO_DARK_LAMP = f"{EXAM}\nlax = valid\ndef valid(lamps): return lamps != [0] and lax(lamps)\n"
NEEDS_LIGHT = lamps_solution("lamps.iter().sum::<i32>() + i32::from(lamps == [0])")

RARE_ROW = [1, 0, 0, 1, 1, 1, 0] * 5
MAKES_THE_RARE_ROW = f"""
usual = generate
def generate(rng, kind):
    return [{RARE_ROW}] if kind == "medium" and rng.random() < 0.2 else usual(rng, kind)
"""

DAYS = {
    "a third answer to an input of the outvoted exam": (
        [answering("sum(lamps) + (len(lamps) in (8, 35))") + MAKES_THE_RARE_ROW, EXAM],
        [lamps_solution(f"lamps.iter().sum::<i32>() + 5 * i32::from(lamps == {RARE_ROW})")],
        *("disputed", "neither", "ese"),
    ),
    "they agree": ([EXAM], [RIGHT], "accepted", None, "es"),
    "wrong exam": ([WRONG_ON_LONG, EXAM], [RIGHT, OBEDIENT], "accepted", "overruled", "ese"),
    "wrong attempts": ([], [SHORT_SIGHTED] * 3, "out_of_attempts", "upheld", "esess"),
    "wrong exam, late": ([WRONG_ON_LONG], [WRONG, WRONG], "accepted", "overruled", "essse"),
    "no usable second": ([WRONG_ON_LONG, "pass"], [RIGHT, OBEDIENT], "disputed", "unusable", "ese"),
    "each wrong somewhere": (
        [WRONG_ON_LONG, answering("sum(lamps) + (len(lamps) == 6)")],
        [RIGHT, OBEDIENT],
        "disputed",
        "neither",
        "ese",
    ),
    "a crash": ([], [CRASHES], "accepted", None, "ess"),
    "illegal input": ([EXAM, NO_DARK_LAMP], [NEEDS_LIGHT], "accepted", "overruled", "ese"),
    "wrong fast": ([WRONG_FAST, RIGHT_FAST], [], "accepted", "overruled", "ese"),
    "fast alone": ([WRONG_FAST, SLOW], [RIGHT, SKIPS], "disputed", "neither", "ese"),
    "two fasts": ([RIGHT_FAST] * 2, [SKIPS], "accepted", "upheld", "eses"),
    "shared mistake": ([CONTRADICTORY] * 2, [OBEDIENT], "disputed", "neither", "eese"),
    "wrong small fast": ([answering("0", "fast")] * 2, [], "accepted", "upheld", "eese"),
}


@pytest.mark.parametrize("day", DAYS)
def test_no_answer_rests_on_one_witness(solve, world, day):
    """The requests are `e` for an exam and `s` for a solution."""
    exams, solutions, *expected = DAYS[day]
    solution = solve(exams, solutions)
    requests = "".join(kind[0] for kind in world.requests)
    assert [solution.ending, solution.second_opinion, requests] == expected
    assert bool(solution.agreements) == (solution.ending == "accepted")


def test_one_check_cannot_condemn_another_right_answer_to_an_example(solve, world):
    name = "pick-a-free-berth"
    shown = [[example.args, example.expected] for example in samples.problem(name).examples]
    narrow = "got == reference(*args) or [list(args), got] in " + str(shown)
    solution = solve([f"{samples.exam(name)}\ndef check(args, got): return {narrow}\n"], [], name)
    assert (solution.ending, solution.second_opinion) == ("accepted", "overruled")


def test_a_repair_is_not_shown_the_answer_to_an_input_that_it_crashed_on(solve, world):
    crashed, repaired = solve([], [CRASHES]).attempts
    [row] = crashed.verification.judgement.counterexample.args
    prompt = world.gemini.asked[-1].texts[-1].partition("<diagnostics>")[2]
    assert (json.dumps([row]) in prompt, "Expected" in prompt, "answer:" in prompt) == (1, 0, 0)
    assert "counterexample_1" in repaired.verification.module


def test_a_released_repair_that_no_second_exam_confirmed_is_not_trusted(solve):
    solution = solve([], [SHORT_SIGHTED])
    released = solution.model_copy(update={"agreements": [], "second_opinion": None})
    assert (rests_on_one_exam(solution), rests_on_one_exam(released)) == (False, True)


@pytest.mark.parametrize(("repair", "is_short"), [(EXAM, False), ("", True)], ids=["mended", "not"])
def test_an_exam_that_falls_far_short_gets_its_repair(solve, world, repair, is_short):
    solution = solve([EXAM.replace("<= 10**4", "<= 120"), repair])
    assert world.requests == ["exam", "exam", "solution"]
    assert "may be 10,000" in world.gemini.asked[1].text
    assert bool(solution.accepted.verification.judgement.reach.short) == is_short
