"""Each outcome: what it means, what becomes of its problem, and what running it again does."""

import json
import shutil
import signal
import subprocess

import pytest

from tests.cli_runner import wait_for_solver
from tests.daemon import wait_until
from tests.requirements import SHARED, needs_shared
from tests.servers.gemini import KEY, OVERLOADED
from tests.servers.jev import JevServer
from tests.servers.loopback import HANG
from tests.world import FORBIDDEN, WRONG, days_ago, lamps_id


@pytest.mark.fresh_gates
def test_a_published_day_is_on_the_remote_and_running_it_again_only_shows_it(world):
    with JevServer() as jev:
        world.configure(jev={"base_url": jev.url})
        world.env |= jev.environment
        status, record = world.run()
    assert (status, record["outcome"], record["attempts"]) == (0, "published", 1)
    assert world.requests == ["exam", "solution"]
    assert world.progress()["completed"][0]["commit"] == record["commit"]
    assessment = json.loads(world.remote.read(f"state/assessments/{lamps_id(1)}.json"))
    assert (assessment["ai_difficulty"]["scale_max"], assessment["model"]) == (4, "jev-1.13.0")
    evidence = json.loads(world.remote.read(f"state/evidence/{lamps_id(1)}.json"))
    gates = {gate["name"]: gate["status"] for gate in evidence["gates"]}
    assert (gates.pop("sonar"), set(gates.values())) == ("skipped", {"passed"})
    assert evidence["day"] == str(days_ago(0))
    assert evidence["judge"]["counts"]["max"] > 0
    assert evidence["judge"]["reach"]["bounds"][0]["most"] == 10_000
    assert set(evidence["judge"]["measured"]) == {"seconds", "memory_mb", "growth"}
    assert evidence["warnings"] == []

    heads, asked = world.remote.heads(), len(world.leetcode.requests)
    assert world.run() == (0, record)
    assert (world.remote.heads(), len(world.leetcode.requests)) == (heads, asked)
    assert len(world.requests) == 2

    history = world.remote.git("log", "--all", "--patch")
    stored = b"".join(path.read_bytes() for path in world.root.rglob("*") if path.is_file())
    for key in world.env.values():
        assert key not in history
        assert key.encode() not in stored


def test_a_dry_run_touches_nothing_and_a_real_run_then_asks_nothing(world):
    status, record = world.run(1, "--dry-run")
    assert (status, record["outcome"], record["commit"]) == (0, "verified", None)
    assert world.remote.heads() == {}
    away = world.remote.path.rename(world.remote.path.with_name("away"))
    assert world.run(1, "--dry-run")[1] == record, "the sensor would publish a deferred day"
    away.rename(world.remote.path)
    assert world.run(0)[1]["problem"] == lamps_id(2), "the first problem stays claimed"
    status, record = world.run(1)
    assert (status, record["outcome"], record["problem"]) == (0, "published", lamps_id(1))
    assert len(world.requests) == 4


def test_a_failed_day_keeps_its_evidence_and_runs_again_only_when_asked(world):
    world.solutions += [WRONG] * 3
    status, record = world.run()
    assert (status, record["outcome"], record["reason"]) == (1, "failed", "out_of_attempts")
    assert (record["attempts"], record["commit"]) == (3, None)
    assert list(world.remote.heads()) == ["solver/failed-days"]
    shown = world.solver("show", "today", "--code").stdout
    assert (shown.count("failed  wrong_answer"), shown.count("lamps.len() as i32")) == (3, 3)

    assert world.run() == (1, record)
    assert len(world.requests) == 4
    status, record = world.run(0, "--retry")
    assert (status, record["problem"], record["attempts"]) == (0, lamps_id(1), 1)


def test_a_forbidden_construct_ends_the_day_at_once(world):
    world.solutions.append(FORBIDDEN)
    status, record = world.run(0, "--dry-run")
    assert (status, record["reason"], record["attempts"]) == (1, "forbidden", 1)
    assert world.remote.heads() == {}, "a dry run does not even record its failure there"


def test_a_deferred_day_keeps_its_problem_and_goes_on_where_it_stopped(world):
    world.solutions += [WRONG, *[OVERLOADED] * 9]
    status, record = world.run(1)
    assert (status, record["outcome"], record["attempts"]) == (3, "deferred", 1)
    assert record["not_before"] is not None
    assert world.run(0)[1]["problem"] == lamps_id(2)

    asked = len(world.requests)
    status, record = world.run(1)
    assert (status, record["problem"], record["attempts"]) == (0, lamps_id(1), 2)
    assert world.requests[asked:] == ["solution"]


def test_a_refused_push_records_no_completion(world):
    hook = world.remote.hook("pre-receive", "exit 1")
    status, record = world.run()
    assert (status, record["reason"], record["commit"]) == (3, "push_refused", None)
    hook.unlink()
    assert world.run()[1]["outcome"] == "published"
    assert len(world.requests) == 2


def test_a_bad_key_is_bad_input_and_waits_in_the_inbox_until_a_day_succeeds(world):
    world.env["GEMINI_API_KEY"] = "a-key-that-is-wrong"
    result = world.solver("run")
    assert (result.status, "GEMINI_API_KEY" in result.stderr) == (2, True)
    assert "a-key-that-is-wrong" not in result.stderr
    assert (world.show()["outcome"], world.show()["reason"]) == ("deferred", "bad_key")
    assert ["GEMINI_API_KEY" in item["question"] for item in world.inbox()] == [True]
    world.env["GEMINI_API_KEY"] = KEY
    assert (world.run()[0], world.inbox()) == (0, [])


def test_a_missing_tool_defers_the_day_before_anything_is_paid_for(world, tmp_path):
    tools = tmp_path / "bin"
    tools.mkdir()
    for name in ("git", "setpriv", "timeout", "prlimit", "sh"):
        (tools / name).symlink_to(shutil.which(name))
    world.env["PATH"] = str(tools)
    result = wait_for_solver(world.start("run", "--json", fresh=True))
    assert (result.status, result.lines[0]["outcome"], world.requests) == (3, "deferred", [])
    assert "bubblewrap" in result.stderr
    assert "Traceback" not in result.stderr


def test_two_runs_of_one_day_publish_once_and_another_day_takes_another_problem(world):
    runs = [world.start("run", "--day", days_ago(ago), "--json") for ago in (0, 0, 1)]
    first, twin, other = (wait_for_solver(run) for run in runs)
    assert (first.status, twin.status, other.status) == (0, 0, 0)
    assert first.lines == twin.lines
    assert (world.published(), len(world.requests)) == ([lamps_id(1), lamps_id(2)], 4)


def test_ctrl_c_stops_a_run_quietly_and_the_day_goes_on_later(world):
    world.solutions.append(HANG)
    run = world.start("run")
    wait_until(lambda: len(world.requests) == 2, pause=0.1)
    run.send_signal(signal.SIGINT)
    result = wait_for_solver(run)
    assert (result.status, "Traceback" in result.stderr) == (130, False)
    assert world.show()["reason"] == "interrupted"


TWO_SUM = """
use std::collections::HashMap;

pub struct Solution;

impl Solution {
    pub fn two_sum(nums: Vec<i32>, target: i32) -> Vec<i32> {
        let mut seen = HashMap::new();
        for (at, &number) in (0..).zip(&nums) {
            if let Some(&partner) = seen.get(&(target - number)) { return vec![at, partner]; }
            seen.insert(number, at);
        }
        Vec::new()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_pair() { assert_eq!(super::Solution::two_sum(vec![5, 1, 9], 10), [2, 1]); }
}
"""


@needs_shared
def test_a_real_problem_becomes_a_crate_that_cargo_accepts(world, tmp_path):
    world.leetcode.replies = [json.loads((SHARED / "leetcode/0001-two-sum.json").read_text())]
    world.solutions.append(TWO_SUM)
    assert world.run()[1]["problem"] == "001-two-sum"
    assert world.requests == ["solution"], "the exam is the library's"
    assert "10^4" in world.gemini.asked[0].text
    clone = world.remote.clone(tmp_path / "clone")
    for command in (["test"], ["clippy", "--all-targets", "--", "-D", "warnings"]):
        subprocess.run(["cargo", "--offline", *command], cwd=clone, check=True)
    assert "001-two-sum" in (clone / "README.md").read_text().replace("_", "-")


def test_a_backfill_stops_at_the_first_bad_key(world):
    world.env["GEMINI_API_KEY"] = "not-the-key"
    result = world.solver("backfill", "--from", days_ago(3), "--json")
    assert (result.status, [day["reason"] for day in result.lines]) == (2, ["bad_key"])
    assert f"stopped at {days_ago(3)}" in result.stderr
