import json
import signal
import socket
from pathlib import Path

import pytest

from solver_dagster.practice.project import find_project
from solver_dagster.problems import samples
from solver_dagster.problems.problem import Example
from tests.cli_runner import solver, start_solver, wait_for_solver
from tests.world import EXAM, LAMPS, lamps_id
from tests.world import lamps as lamps_reply

FREIGHT = "total-freight-charge"
SUM = "lamps.iter().sum()"
FIRST_SEVEN = "lamps.iter().take(7).sum()"


@pytest.fixture
def project(world, tmp_path, monkeypatch):
    """Writes the body of problem 3, in a project that is outside its workspace."""
    assert world.solver("start", 3, tmp_path / "mine").status == 0
    monkeypatch.chdir(tmp_path / "mine/src")
    source = tmp_path / "mine/src/lib.rs"
    stub = source.read_text()

    def write(body):
        source.with_suffix(".new").write_text(stub.replace("todo!()", body))
        source.with_suffix(".new").replace(source)

    return write


def publish_exam(world, exam=EXAM):
    """As another machine did, under the name that the problem had then."""
    world.remote.commit({"src/problems/003_old_name.rs": "", "exams/003-old-name.py": exam})


def test_a_fresh_workspace_uses_the_published_exam_and_then_needs_no_remote(world, project):
    publish_exam(world)
    project(f'print!("lamps: "); println!("{{}}", lamps.len()); {FIRST_SEVEN}')
    [verdict] = solver("judge", "--json", env=world.env).lines
    assert (verdict["file"], verdict["verdict"], world.requests) == ("lib.rs", "wrong_answer", [])
    assert verdict["prints"] == f"lamps: {len(verdict['counterexample']['args'][0])}\n"

    world.remote.path.rename(world.remote.path.with_name("gone"))
    offline = solver("judge")
    assert (offline.status, "| lamps: " in offline.stdout) == (1, True)
    assert "cannot look for a published exam" in offline.stderr


def test_a_projects_workspace_also_serves_a_named_problem_and_the_next_project(
    world, project, tmp_path
):
    world.remote.commit({f"exams/{lamps_id(3)}.py": EXAM})
    project(FIRST_SEVEN)
    lamps, eight = tmp_path / "lamps.json", "[1,1,1,1,1,1,1,1]"
    lamps.write_text(json.dumps(lamps_reply(3)))
    assert solver("judge", lamps, "lib.rs", "--input", eight, "--json").lines[0]["expected"] == 8

    assert solver("start", lamps, tmp_path / "next").status == 0
    assert find_project(tmp_path / "next").workspace == world.workspace.root


def test_no_exam_is_paid_for_until_the_examples_pass(world, project, tmp_path):
    stub = solver("judge", env=world.env)
    assert (stub.status, "panicked at lib.rs:3:" in stub.stdout) == (1, True)

    (tmp_path / "mine.rs").write_text("class Solution:\n    def countLit(self, lamps):\n")
    [python] = solver("judge", tmp_path / "mine.rs", "--json", env=world.env).lines
    assert (python["verdict"], world.requests) == ("compile_error", [])
    assert python["diagnostics"].startswith("It is not Rust: it looks like Python.")


def test_with_the_model_out_of_reach_the_examples_still_give_a_verdict(world, project):
    project(SUM)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        world.configure(model={"base_url": f"http://127.0.0.1:{silent.getsockname()[1]}"})
        result = solver("judge", "--json", env=world.env)
    [verdict] = result.lines
    assert (result.status, verdict["verdict"], verdict["seed"]) == (3, "passed_examples", None)
    assert "No exam could be had" in verdict["not_checked"][-1]
    assert "examples pass" in result.stderr.splitlines()[0]


def test_ones_own_input_is_shown_beside_the_reference(world, project):
    project(f"for _ in 0..1_000_000 {{ dbg!(lamps[0]); }} {FIRST_SEVEN}")
    alone = solver("judge", "--input", "[1,0,1]", env=world.env)
    assert (alone.status, world.requests) == (0, [])
    assert "Answer:    2\n  Not checked: there is no exam" in alone.stdout
    assert alone.stdout.count("[line 3] lamps[0] = 1") == 50
    assert "the rest is left out" in alone.stdout

    publish_exam(world)
    wrong = solver("judge", "--input", "lamps = [1,1,1,1,1,1,1,1]")
    assert (wrong.status, "Answer:    7\n  Reference: 8" in wrong.stdout) == (1, True)
    illegal, crash = solver("judge", "--input", "[5,5,5]", "--input", "[]", "--json").lines
    assert (illegal["verdict"], illegal["got"], illegal["valid"]) == (None, 15, False)
    assert (crash["verdict"], "out of bounds" in crash["diagnostics"]) == ("runtime_error", True)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("[1]\n2", "3 arguments"),
        ("[1]\n2\n3 kg", "'kg'"),
        ("[1]\n2\n1e99", "`minimum`"),
        ("", "3 a"),
    ],
)
def test_an_input_that_does_not_fit_says_why(tmp_path, text, fault):
    (tmp_path / "a.rs").write_text(samples.solution(FREIGHT))
    result = solver("judge", samples.path(FREIGHT), tmp_path / "a.rs", "--input", text)
    assert (result.status, fault in result.stderr, "such as" in result.stderr) == (2, True, True)


def test_watching_judges_each_save_with_earlier_counterexamples_first(world, project, record):
    publish_exam(world)
    project(FIRST_SEVEN)
    with start_solver("judge", "--watch", "--json") as watching:

        def verdict_on(body):
            project(body)
            return json.loads(watching.stdout.readline())

        try:
            first = json.loads(watching.stdout.readline())
            assert verdict_on("lamps.")["verdict"] == "compile_error"
            again = verdict_on(FIRST_SEVEN)
            sent = find_project(Path.cwd()).problem.with_found(
                [Example(args=[[0] * 9], expected=0)]
            )
            record.note_start(sent)  # As `solver send` does meanwhile.
            last = verdict_on(SUM)
            for _ in range(4):
                assert (
                    "Waiting for a save" in watching.stderr.readline() + watching.stderr.readline()
                )
        finally:
            watching.send_signal(signal.SIGINT)
        assert wait_for_solver(watching).status == 0
    examples = len(samples.problem(LAMPS).examples)
    assert (again["cases_run"], again["counterexample"]) == (examples + 1, first["counterexample"])
    assert (last["verdict"], last["cases_run"] > 200) == ("accepted", True)
    assert (last["measured"]["growth"], last["counts"]["examples"]) == (
        "not measured",
        examples + 1,
    )
    [practised] = solver("progress", "--json").lines[0]["problems"]
    assert (practised["status"], practised["mistakes"]) == ("solved", {"wrong_answer": 1})


@pytest.mark.parametrize(
    "use", ["use rand::seq::SliceRandom;", "use itertools;", "extern crate regex;"]
)
def test_a_crate_that_leetcode_has_is_said_to_be_missing_here(tmp_path, use):
    (tmp_path / "a.rs").write_text(f"{use}\n{samples.solution(LAMPS)}")
    result = solver("judge", samples.path(LAMPS), tmp_path / "a.rs")
    assert result.stdout.splitlines()[1].startswith("  This judge has no crates")


def test_arguments_are_needed_outside_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for words in ([], ["1"], ["a.rs"]):
        result = solver("judge", *words)
        assert (result.status, "solver start" in result.stderr) == (2, True)


def test_a_project_is_not_judged_as_another_problem(project):
    result = solver("judge", 4)
    assert (result.status, f"the project of {lamps_id(3)}" in result.stderr) == (2, True)
