import json

import pytest

from solver_dagster.problems import samples
from tests.cli_runner import solver
from tests.servers.leetcode import paid
from tests.world import LAMPS, lamps, lamps_id

PROBLEM = samples.path(LAMPS)
EXAM = PROBLEM.with_name("exam.py")


@pytest.fixture
def snippet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, body):
        text = f"impl Solution {{\n    pub fn count_lit(lamps: Vec<i32>) -> i32 {{ {body} }}\n}}\n"
        (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
        return tmp_path / name

    return write


def test_with_no_workspace_and_no_key_only_the_examples_run(snippet, tmp_path):
    file = snippet("short.rs", "lamps.iter().take(7).sum()")
    result = solver("judge", PROBLEM, file)
    assert (result.status, ": passed_examples (" in result.stdout) == (0, True)
    assert "only the" in result.stdout.lower()
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.fresh_gates
def test_each_file_gets_a_verdict_and_a_seed_replays_it(snippet):
    files = (
        snippet("right.rs", "lamps.iter().sum()"),
        snippet("short.rs", "lamps.iter().take(7).sum()"),
    )
    result = solver("judge", PROBLEM, *files, "--exam", EXAM, "--json")
    right, short = result.lines
    assert (result.status, right["verdict"], short["verdict"]) == (1, "accepted", "wrong_answer")
    assert (right["cases_run"] > 200, right["counterexample"]) == (True, None)
    assert (right["reach"]["lines_not_run"], short["measured"]) == ([], None)
    assert set(right["measured"]) == {"seconds", "memory_mb", "growth"}
    assert set(short["counterexample"]) == {"args", "expected", "got"}
    assert (right["expected_from"], short["expected_from"]["source"]) == (None, "your_exam")

    options = "--exam", EXAM, "--json", "--seed", short["seed"]
    again = solver("judge", PROBLEM, "absent.rs", files[1], *options)
    assert (again.status, again.lines, "absent.rs" in again.stderr) == (2, [short], True)


def test_an_exam_is_asked_for_once_and_then_no_network_is_needed(world, snippet):
    file = snippet("short.rs", "lamps.iter().take(7).sum()")
    assert (world.solver("judge", "3", "typo.rs").status, world.requests) == (2, [])
    assert world.solver("judge", "3", file).status == 1
    asked = len(world.leetcode.requests)
    assert world.solver("judge", "lamps-3", file).status == 1
    assert (world.requests, len(world.leetcode.requests)) == (["exam"], asked)


def test_a_new_exam_goes_before_the_published_one_from_then_on(world, snippet):
    wrong_exam = EXAM.read_text().replace("lamps.count(1)", "lamps.count(1) + (len(lamps) > 7)")
    world.remote.commit({f"exams/{lamps_id(3)}.py": wrong_exam})
    right = snippet("right.rs", "lamps.iter().sum()")
    assert "unknown author, not confirmed" in world.solver("judge", "3", right).stdout
    assert world.solver("judge", "3", right, "--new-exam").status == 0

    short, dark = snippet("short.rs", "lamps.iter().take(7).sum()"), snippet("dark.rs", "0")
    lines = world.solver("judge", "3", short, dark, "--json").lines
    assert [line["expected_from"] for line in lines] == [
        {"source": "exam", "model": world.gemini.asked[0].model, "confirmed_by": []},
        {"source": "statement", "model": None, "confirmed_by": []},
    ]
    assert world.solver("submit", "3", right, "--new-exam", "--dry-run").status == 0
    assert world.requests == ["exam", "exam"]


@pytest.mark.parametrize("command", ["judge", "submit"])
def test_a_new_exam_needs_a_key_and_no_exam_of_ones_own(world, snippet, command):
    words = command, PROBLEM, snippet("right.rs", "lamps.iter().sum()"), "--new-exam"
    both = world.solver(*words, "--exam", EXAM)
    world.env.clear()
    keyless = world.solver(*words)
    assert (both.status, "not both" in both.stderr) == (2, True)
    assert (keyless.status, "GEMINI_API_KEY" in keyless.stderr) == (2, True)


def test_bad_input_is_not_blamed_on_the_solution(snippet, tmp_path):
    file = snippet("right.rs", "lamps.iter().sum()")
    (tmp_path / "paid.json").write_text(json.dumps(paid(lamps(1))))
    (tmp_path / "exam.py").write_text("def reference(:")
    unsupported = solver("judge", "paid.json", file, "--json")
    assert (unsupported.status, unsupported.stdout) == (2, "")
    untrusted = solver("judge", PROBLEM, file, "--exam", "exam.py")
    assert (untrusted.status, "cannot be trusted" in untrusted.stderr) == (2, True)


def test_a_persons_snippet_goes_through_the_same_gates(world, snippet):
    wrong = world.solver("submit", "2", snippet("short.rs", "lamps.iter().take(7).sum()"))
    assert (wrong.status, "wrong_answer" in wrong.stderr, world.remote.heads()) == (1, True, {})

    file = snippet("right.rs", "lamps.iter().sum()")
    [receipt] = world.solver("submit", "2", file, "--json").lines
    assert (receipt["outcome"], world.published()) == ("published", [lamps_id(2)])
    assert world.requests == ["exam"]
    again = world.solver("submit", "2", file)
    assert (again.status, "already published" in again.stderr) == (2, True)
    assert "already published" in world.solver("add", "2").stderr


def test_a_submission_with_no_exam_and_no_key_says_what_to_do(world, snippet):
    world.env.clear()
    file = snippet("right.rs", "lamps.iter().sum()")
    refused = world.solver("submit", PROBLEM, file)
    assert (refused.status, "--exam" in refused.stderr) == (2, True)
    verified = world.solver("submit", PROBLEM, file, "--exam", EXAM, "--dry-run")
    assert (verified.status, "verified" in verified.stdout, world.remote.heads()) == (0, True, {})
