import os
from pathlib import Path

import pytest

from solver_dagster.core.config.secrets import redact
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.git import git
from solver_dagster.days.problem_cache import ProblemCache, find_problem
from solver_dagster.judge.preview import compact
from solver_dagster.practice.sending import may_have_cookies
from solver_dagster.problems.problem import Example
from tests.cli_runner import configure, solver
from tests.servers.leetcode import CLOUDFLARE, CSRF, SIGNED_OUT, TOO_FAST, LeetCodeServer, rejected
from tests.servers.loopback import DROP, Response
from tests.world import EXAM, RIGHT, lamps_solution

EIGHT = "[1,1,1,1,1,1,1,1]"


@pytest.fixture
def send(leetcode, tmp_path, monkeypatch):
    configure(tmp_path, leetcode={"url": leetcode.graphql_url, "retry_seconds": 0})
    for name, value in leetcode.cookies.items():
        monkeypatch.setenv(name, value)
    Path("mine.rs").write_text(RIGHT)
    return lambda *words, **env: solver("send", 1, "mine.rs", *words, env=env)


def refusing(leetcode, monkeypatch, response):
    """The judge answers every submission so. Returns the requests that it gets."""
    asked = []
    monkeypatch.setattr(leetcode, "_judge", lambda request: asked.append(request) or response)
    return asked


def test_only_the_snippet_is_sent_and_only_the_judge_gets_the_cookies(send, leetcode):
    pasted = send("--dry-run").stdout
    assert (leetcode.submitted, pasted.startswith("impl Solution")) == ([], True)
    result = send()
    assert (result.status, "61 of 61 cases" in result.stdout) == (0, True)
    assert leetcode.submitted == [{"lang": "rust", "question_id": "9000", "typed_code": pasted}]
    assert "#[test]" not in pasted
    assert not any(it.headers["Cookie"] for it in leetcode.requests if it.path == "/graphql")
    [practised] = solver("progress", "--json").lines[0]["problems"]
    assert (practised["status"], practised["accepted_by_leetcode"]) == ("solved", True)


def test_a_failing_input_becomes_an_example_that_an_exam_must_reproduce(send, leetcode, tmp_path):
    large = compact([1] * 5000)
    leetcode.results += [rejected(EIGHT, "8", "7"), rejected(large, "5000", status=(14, "Slow"))]
    Path("mine.rs").write_text(lamps_solution("lamps.iter().take(7).sum()"))
    result = send()
    assert (result.status, f"Input:    {EIGHT}\n  Expected: 8" in result.stdout) == (1, True)
    assert send("--json").lines[0]["verdict"] == "time_limit"
    assert find_problem(Workspace.open(), "1").found_examples[0] == Example(
        args=[[1] * 8], expected=8
    )

    (tmp_path / "solver.toml").unlink()  # They are the person's, with no workspace too.
    [verdict] = solver("judge", 1, "mine.rs", "--json").lines
    assert (verdict["counterexample"]["got"], verdict["expected_from"]["source"]) == (7, "leetcode")
    Path("mine.rs").write_text(lamps_solution("lamps.iter().take(99).sum()"))
    [verdict] = solver("judge", 1, "mine.rs", "--json").lines
    assert (verdict["counterexample"]["expected"], verdict["counts"]["examples"]) == (5000, 4)

    Path("exam.py").write_text(f"{EXAM}\ndef reference(lamps):\n    return min(sum(lamps), 7)\n")
    refused = solver("judge", 1, "mine.rs", "--exam", "exam.py")
    assert (refused.status, "LeetCode's own judge expects 8" in refused.stderr) == (2, True)


def test_an_input_that_was_cut_short_is_shown_and_not_kept(send, leetcode):
    leetcode.results.append(rejected("[1,1,...", "8", "7"))
    assert "No example is kept" in send().stdout
    assert find_problem(Workspace.open(), "1").found_examples == ()


@pytest.mark.parametrize(
    ("response", "status", "named"),
    [
        (SIGNED_OUT, 2, "session has expired"),
        (Response(302, "", {"Location": "/accounts/login/"}), 2, "session has expired"),
        (CSRF, 2, "refused LEETCODE_CSRF_TOKEN"),
        (CLOUDFLARE, 3, "Cloudflare"),
        (TOO_FAST, 3, "HTTP 429"),
        (Response(502, "Bad gateway"), 3, "HTTP 502"),
        (DROP, 3, "cannot reach LeetCode"),
    ],
)
def test_a_refusal_is_named_and_nothing_is_sent_twice(
    send, leetcode, monkeypatch, response, status, named
):
    asked = refusing(leetcode, monkeypatch, response)
    result = send()
    assert (result.status, named in result.stderr, len(asked)) == (status, True, 1)


def test_a_result_is_waited_for_through_a_fault_but_not_through_a_429(send, leetcode):
    leetcode.results += [Response(502, ""), TOO_FAST]
    result = send()
    assert (result.status, len(leetcode.submitted), len(leetcode.results)) == (3, 1, 0)
    assert f"was sent, and its result will be at {leetcode.url}/submissions/" in result.stderr


def test_a_429_is_not_retried_before_the_submission_either(send, leetcode):
    ProblemCache.of(Workspace.open()).keep_problem(find_problem(Workspace.open(), "1"))
    leetcode.faults.append(TOO_FAST)
    result = send()
    assert (result.status, "HTTP 429" in result.stderr, leetcode.submitted) == (3, True, [])


def test_the_wait_for_a_result_has_an_end(send, leetcode, tmp_path, monkeypatch):
    configure(tmp_path, leetcode={"timeout_seconds": 5})
    refusing(leetcode, monkeypatch, Response(200, {"submission_id": 1, "state": "PENDING"}))
    monkeypatch.setattr("solver_dagster.practice.sending._TIMEOUTS_FOR_A_RESULT", 0.02)
    assert "had not judged it after 0.1 seconds" in send().stderr


def test_the_cookies_follow_no_redirect_and_go_through_no_proxy(send, leetcode, monkeypatch):
    with LeetCodeServer(leetcode.replies) as other:
        refusing(leetcode, monkeypatch, Response(307, "", {"Location": f"{other.url}/elsewhere"}))
        result = send(http_proxy=other.url, no_proxy="")
    assert "a redirect, which is not followed" in result.stderr
    assert [request.path for request in other.requests if request.headers["Cookie"]] == []


def test_the_cookies_are_in_no_message_record_or_git_command(send, leetcode, record):
    said = " ".join(leetcode.cookies.values())
    leetcode.results.append(rejected(EIGHT, "8", status=(15, "Error"), full_runtime_error=said))
    result = send()
    kept = "".join(path.read_text() for path in record.folder.glob("*.json"))
    assert "[secret] [secret]" in result.stdout and "[secret] [secret]" in kept
    assert redact(said) == "[secret] [secret]"
    assert leetcode.cookies.keys() & (os.environ.keys() - git._environment().keys()) == {
        *leetcode.cookies
    }


@pytest.mark.parametrize("value", ["", "LEETCODE_SESSION=abc", "abc; csrftoken=def"])
def test_nothing_is_sent_without_a_cookies_plain_value(send, leetcode, value):
    result = send(LEETCODE_SESSION=value)
    assert (result.status, "LEETCODE_SESSION" in result.stderr) == (2, True)
    assert {request.path for request in leetcode.requests} == {"/graphql"}


@pytest.mark.parametrize("url", ["https://leetcode.com.example.invalid/", "http://leetcode.com/"])
def test_settings_cannot_lead_the_cookies_to_another_host(url):
    assert not may_have_cookies(url)
    assert may_have_cookies("https://leetcode.com/graphql")
