import random
import subprocess

import pytest

from solver_dagster.problems import samples
from solver_dagster.problems.problem import AnswerRule
from solver_dagster.problems.values import misfit
from tests.requirements import require_tool

RULES = {
    "guests-still-inside": AnswerRule(unordered_depths=(0,)),
    "pick-a-free-berth": AnswerRule(several_answers=True),
    "share-the-lifts": AnswerRule(unordered_depths=(0, 1)),
}


def test_samples_are_numbered_from_one():
    assert [samples.problem(name).number for name in samples.names()] == list(range(1, 13))


@pytest.mark.parametrize("name", samples.names())
def test_a_sample_is_supported_and_does_not_claim_to_be_leetcodes(name):
    problem = samples.problem(name)
    assert samples.reply(name) == samples.rebuilt_reply(name)
    assert (problem.unsupported, problem.url, problem.from_leetcode) == (None, None, False)
    assert len(problem.examples) == problem.statement.count("**Example ")
    assert problem.answer_rule == RULES.get(name, AnswerRule())


@pytest.mark.parametrize("name", samples.names())
def test_an_exam_agrees_with_its_problem(name):
    problem, exam, rng = samples.problem(name), {}, random.Random(0)
    exec(samples.exam(name), exam)
    for example in problem.examples:
        if "check" in exam:
            assert exam["check"](example.args, example.expected)
        else:
            assert exam["reference"](*example.args) == pytest.approx(example.expected)
    for kind in ["tiny", "wide", "medium"] * 30 + ["max"]:
        args = exam["generate"](rng, kind)
        assert exam["valid"](*args)
        assert misfit(args, problem.interface) is None


def test_solutions_pass_clippy_and_their_own_tests(tmp_path):
    for number, name in enumerate(samples.names()):
        (tmp_path / f"sample{number}.rs").write_text(samples.solution(name))
        with (tmp_path / "lib.rs").open("a") as crate:
            crate.write(f"pub mod sample{number};\n")
    clippy = [require_tool("clippy-driver"), "--edition=2024", "-Dwarnings", tmp_path / "lib.rs"]
    subprocess.run([*clippy, "--test", "-o", tmp_path / "tests"], check=True)
    assert " 0 failed" in subprocess.check_output([tmp_path / "tests"], text=True)
