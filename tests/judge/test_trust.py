"""Which exams are trusted, and what their authors are told about the others."""

import pytest

from solver_dagster.core.errors import BadInput
from solver_dagster.problems import samples
from tests.judge.made_up import count_lit, problem, snippet

LAMPS = samples.problem("count-lit-lamps")
BERTHS = samples.problem("pick-a-free-berth")
DOUBLE = problem(snippet("double(n: i32) -> i32"), (1, 2), (3, 6))
SEED_WITH_ONE_SEVEN = 1


def amended(change, name="count-lit-lamps"):
    """A sample's exam, in which `right_*` are the original functions."""
    keep = "right_reference, right_valid, right_generate = reference, valid, generate"
    return f"{samples.exam(name)}\n{keep}\n{change}\n"


def doubling(allowed, generated):
    return (
        "def reference(n): return 2 * n\n"
        f"def valid(n): return 1 <= n <= {allowed}\n"
        f"def generate(rng, kind): return [rng.randint(1, {generated})]\n"
    )


def test_a_seed_decides_the_suite_whatever_the_exam_draws_on(judge):
    exam = amended(
        "import random\n"
        "def generate(rng, kind):\n"
        "    bits = [len(word) % 2 for word in {'a', 'bb', 'ccc', 'dddd'}]\n"
        "    return [bits + random.choices([0, 1], k=rng.randint(1, 9))]"
    )
    first, again, other = (judge.prepare(LAMPS, exam, seed) for seed in (1, 1, 2))
    assert first.trusted
    assert first == again
    assert first.cases != other.cases


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ("def broken(:", "SyntaxError"),
        ("import pydantic", "No module named 'pydantic'"),
        ("import os; os._exit(0)", "importing it did not finish"),
        ("del valid", "defines no `valid`"),
        ("def reference(lamps): return len(lamps)", "`reference` returned 3, but the output is 2"),
        ("def reference(lamps): return lamps[9]", "IndexError in `reference`, line"),
        ("def reference(lamps): return str(sum(lamps))", "does not fit the answer's Rust type"),
        ("def valid(lamps): return False", "`valid` returned False"),
        ("def generate(rng, kind): return right_generate(rng, kind)[0]", "a list of 1 arguments"),
    ],
)
def test_a_faulty_exam_is_told_why(judge, change, told):
    suite = judge.prepare(LAMPS, amended(change), seed=1)
    assert not suite.trusted
    assert told in " ".join(suite.faults)


def test_an_untrusted_exam_judges_nobody(judge):
    suite = judge.prepare(LAMPS, "", seed=1)
    with pytest.raises(BadInput, match="cannot be trusted"):
        judge.judge(LAMPS, count_lit("0"), suite)


GIVES_UP = "def check(args, got): return len(args[-1]) > 15 or right_check(args, got)"


@pytest.mark.parametrize(
    ("check", "told"),
    [
        ("def check(args, got): return set(got) == set(reference(*args))", "an element repeated"),
        ("def check(args, got): return got == reference(*args)", "a right answer"),
        ("def check(args, got): raise ValueError", "does not accept the output of example 1"),
        (f"right_check = check\n{GIVES_UP}", "accepts spoiled answers for the `medium` input"),
    ],
    ids=["overlooks repeats", "insists on an order", "raises", "gives up"],
)
def test_a_faulty_check_is_dropped_where_one_answer_is_right(judge, check, told):
    name = "guests-still-inside"
    suite = judge.prepare(samples.problem(name), amended(check, name), seed=1)
    assert (suite.trusted, suite.has_check) == (True, False)
    assert told in suite.warnings[0]


def test_a_fast_that_never_returns_costs_the_exam_nothing(judge):
    slow = "def fast(lamps):\n    while lamps == [1]: pass\n    return sum(lamps)"
    suite = judge.prepare(LAMPS, amended(slow), seed=1)
    assert (suite.trusted, suite.has_fast, suite.counts.dropped) == (True, False, 0)
    assert "it took too long" in suite.warnings[0]


def test_a_number_needs_no_check(judge):
    suite = judge.prepare(LAMPS, amended("def check(args, got): return True"), seed=1)
    assert judge.judge(LAMPS, count_lit("2"), suite).verdict == "wrong_answer"


def test_a_check_that_gives_up_is_a_fault_where_several_answers_are_right(judge):
    exam = amended(f"right_check = check\n{GIVES_UP}", "pick-a-free-berth")
    assert "accepts spoiled answers" in judge.prepare(BERTHS, exam, seed=1).faults[0]


def test_a_valid_that_keeps_inputs_small_is_a_shortfall(judge):
    suite = judge.prepare(LAMPS, amended("def valid(lamps): return len(lamps) < 200"), seed=1)
    assert suite.trusted
    [shortfall] = suite.reach.short
    assert shortfall.startswith("`lamps.length` may be 10,000, but no input went beyond 1")


def test_a_generated_input_beyond_the_statements_bounds_is_dropped(judge):
    lax = "def valid(lamps): return True\n"
    lax += "def generate(rng, kind): return [rng.choices([0, 1, 1, 1, 2], k=rng.randint(0, 6))]"
    suite = judge.prepare(LAMPS, amended(lax), seed=1)
    assert suite.counts.dropped > 50
    assert all(case.args[0] and {*case.args[0]} <= {0, 1} for case in suite.cases)
    assert max(len(case.args[0]) for case in suite.cases) == 10_000


def test_a_reference_may_give_another_right_answer_only_with_a_check(judge):
    exam = samples.exam("pick-a-free-berth")
    assert judge.prepare(BERTHS, exam, seed=1).trusted
    assert "needs a `check`" in judge.prepare(BERTHS, f"{exam}\ndel check", seed=1).faults[0]


@pytest.mark.parametrize(("allowed", "generated"), [(3, 3), (1000, 40)])
def test_few_generated_inputs_will_do(judge, allowed, generated):
    suite = judge.prepare(DOUBLE, doubling(allowed, generated), seed=1)
    assert suite.trusted
    assert max(case.args[0] for case in suite.cases) == allowed


def test_too_few_inputs_are_a_fault_where_the_judge_finds_no_more_either(judge):
    exam = doubling(1000, 4) + "def reference(n): return 2 * [*range(5)][n]"
    assert "at least 50 are needed" in judge.prepare(DOUBLE, exam, seed=1).faults[0]


def test_an_exam_is_not_asked_for_more_inputs_than_the_problem_has(judge):
    exam = doubling(49, 4) + "def reference(n): return 2 * [*range(5)][n]"
    assert "at least 24 are needed" in judge.prepare(DOUBLE, exam, seed=1).faults[0]


def test_an_example_may_break_its_own_constraints(judge):
    exam = doubling(100, 100) + "def reference(n): return 2 * [*range(101)][n]"
    odd_one = problem(DOUBLE.stub, (1, 2), (500, 1000))
    assert judge.prepare(odd_one, exam, seed=1).trusted


def test_values_beyond_the_rust_types_are_dropped(judge):
    suite = judge.prepare(DOUBLE, doubling(2**32, 2**32), seed=1)
    assert suite.trusted
    assert suite.counts.dropped > 300
    assert all(case.expected < 2**31 for case in suite.cases if case.kind != "max")


@pytest.mark.parametrize(
    "misbehave",
    [
        "raise SystemExit",
        "import os; os._exit(0)",
        "bytearray(1 << 31)",
        "return reference(n)",
        "sum(range(10**18))",
        "import time; time.sleep(1000)",
    ],
)
def test_an_input_on_which_the_exam_fails_or_hangs_is_dropped_and_counted(judge, misbehave):
    exam = doubling(100, 100) + (
        f"def reference(n):\n    if n == 7:\n        {misbehave}\n    return 2 * n\n"
        "def generate(rng, kind):\n"
        "    return [7 if kind == 'tiny' and rng.random() < 0.004 else rng.randint(8, 100)]"
    )
    suite = judge.prepare(DOUBLE, exam, seed=SEED_WITH_ONE_SEVEN)
    assert suite.trusted
    assert suite.counts.dropped == 1
    assert {case.args[0] for case in suite.cases if not case.own} <= set(range(8, 101))
    assert suite.counts.tiny + suite.counts.wide > 85


def test_an_exam_may_print_and_change_its_arguments(judge):
    exam = amended(
        "def valid(lamps): print('x' * 10_000); ok = right_valid(lamps); lamps.clear(); return ok\n"
        "def reference(lamps): return sum(lamps.pop() for _ in range(len(lamps)))"
    )
    suite = judge.prepare(LAMPS, f"\ufeff{exam}".replace("\n", "\r\n"), seed=1)
    assert suite.trusted
    assert all(case.expected == sum(case.args[0]) for case in suite.cases if case.is_answered)


def test_an_exam_cannot_read_a_secret(judge, tmp_path, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "made-up")
    (tmp_path / "secret").write_text("made-up")
    exam = f"import os; raise Exception(os.getenv('GEMINI_API_KEY'), os.path.exists('{tmp_path}'))"
    assert "(None, False)" in judge.prepare(LAMPS, exam, seed=1).faults[0]
