"""The workflow that `solver init --github-actions` writes, started by `workflow_dispatch`."""

import json
import shutil
import subprocess
from concurrent.futures import Future

import pytest
import yaml

from solver_dagster.days.publishing.layout import FAILURES_BRANCH
from solver_dagster.days.setup import WORKFLOW
from tests.manual import example
from tests.requirements import require_tool
from tests.servers.github import TOKEN, GitHubServer
from tests.servers.leetcode import CLOUDFLARE
from tests.triggers.runner import run_job, steps_of
from tests.triggers.shell import bash, output_of
from tests.world import NOT_JSON, WRONG, days_ago, lamps_id

DISPATCH, READ = example("triggers", "/dispatches"), example("triggers", "status --fetch")


class Actions:
    """An outside scheduler's view: it dispatches a day, and reads the outcome from the remote."""

    def __init__(self, world, github, folder):
        self._world, self._github, self._folder = world, github, folder
        world.configure(repository={"remote": github.git_url}, github={"api_url": github.url})
        assert world.solver("init", "--github-actions").status == 0
        (folder / "scheduler").mkdir()
        shutil.copy(world.root / "solver.toml", folder / "scheduler")

    def dispatch(self, day, dry_run="false", script=DISPATCH):
        """GitHub's reply, and the job, which begins only when it is called."""
        github, accepted = self._github, Future()
        github.on_dispatch = lambda *call: accepted.set_result(call)
        variables = {"API": github.url, "REPO": github.repo, "GITHUB_TOKEN": TOKEN}
        reply = output_of(script, DAY=day, DRY_RUN=dry_run, **variables)
        workflow, _, inputs = accepted.result(timeout=60)
        world, folder = self._world, self._folder / f"runner-{len(github.dispatches)}"
        return reply, lambda: run_job(world.root, workflow, folder, inputs, world.env, TOKEN)

    def run(self, day, dry_run="false"):
        reply, job = self.dispatch(day, dry_run)
        assert reply == "204"
        return job()

    def outcome(self, day):
        read = output_of(READ, cwd=self._folder / "scheduler", DAY=day, GITHUB_TOKEN=TOKEN)
        return json.loads(read)


@pytest.fixture
def actions(world, tmp_path):
    with GitHubServer(world.remote) as github:
        yield Actions(world, github, tmp_path)


def test_the_workflow_passes_actionlint_and_follows_the_schedule(world):
    world.configure(
        schedule={"cron": "5 */6 * * Mon-Fri"},
        repository={"delivery": "pull_request"},
        model={
            "provider": "openai_compatible",
            "name": "a",
            "key_env": "A_KEY",
            "fallbacks": ["b"],
        },
        providers={"lab": {"models": ["b"]}, "unused": {"models": ["c"]}},
        webhook={"url_env": "HOOK"},
        ledger={"url_env": "LEDGER"},
    )
    assert world.solver("init", "--github-actions").status == 0
    path = world.root / WORKFLOW
    linted = subprocess.run([require_tool("actionlint"), path], capture_output=True, text=True)
    assert linted.returncode == 0, linted.stdout
    triggers = yaml.load(path.read_text(), yaml.BaseLoader)["on"]
    assert triggers["schedule"] == [{"cron": "5 */6 * * 1-5"}]
    assert set(triggers["workflow_dispatch"]["inputs"]) == {"day", "dry_run", "retry"}
    variables = steps_of(path)["Run the day"]["env"]
    secrets = {name for name, value in variables.items() if value == f"${{{{ secrets.{name} }}}}"}
    assert secrets == {"A_KEY", "LAB_API_KEY", "HOOK", "LEDGER", "SONAR_TOKEN", "TYPESAFE_API_KEY"}
    assert "Allow GitHub Actions to create" in path.read_text()


def test_a_schedule_that_github_would_misread_is_refused(world):
    world.configure(schedule={"cron": "0 4 */2 * 1"})
    result = world.solver("init", "--github-actions")
    assert (result.status, "no way to say" in result.stderr) == (2, True)
    assert not (world.root / WORKFLOW).exists()


def test_the_sandbox_is_enabled_and_a_broken_one_stops_the_job(world, tmp_path):
    world.solver("init", "--github-actions")
    steps = steps_of(world.root / WORKFLOW)
    script = steps["Enable and probe the sandbox"]["run"]
    assert list(steps).index("Enable and probe the sandbox") < list(steps).index("Run the day")
    # This machine's packages and kernel settings are not the test's to change.
    script = f'sudo() {{ echo "sudo $*"; }}\n{script}'
    done = output_of(script, cwd=world.root)
    assert "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0" in done
    assert "bubblewrap works" in done

    broken = tmp_path / "bwrap"
    broken.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    broken.chmod(0o755)
    refused = bash(f'PATH="{tmp_path}:$PATH"\n{script}', cwd=world.root)
    assert (refused.returncode, "MEND  sandbox" in refused.stdout) == (3, True)


def test_an_unsolvable_problem_is_set_aside_across_fresh_runners(world, actions):
    world.always["Lamps 1"] = WRONG
    main = world.remote.commit({"LICENSE": "Mine."})
    days = [days_ago(count) for count in (3, 2, 1)]

    for day in days[:2]:
        job = actions.run(day)
        record = json.loads(job.artifact["day.json"])
        assert (job.status, record["outcome"], record["problem"]) == (1, "failed", lamps_id(1))
        assert "lamps.len() as i32" in job.artifact["day.txt"]
        assert not [key for key in (TOKEN, *world.env.values()) if key in repr(job)]
    assert world.remote.heads()["main"] == main
    failures = json.loads(world.remote.read("failed-days.json", FAILURES_BRANCH))
    assert [failure["day"] for failure in failures] == [str(day) for day in days[:2]]

    paid = len(world.requests)
    assert actions.run(days[0]).status == 1
    assert len(world.requests) == paid

    detailed = DISPATCH.replace('ref: "main"', 'ref: "main", return_run_details: true')
    reply, job = actions.dispatch(days[2], script=detailed)
    assert reply.endswith("}200")
    assert actions.outcome(days[2])["outcome"] is None
    assert job().status == 0

    assert world.published() == [lamps_id(2)]
    assert "failed-days.json" not in world.remote.paths()
    commit = world.progress()["completed"][0]["commit"]
    assert [actions.outcome(day) for day in days[1:]] == [
        {"outcome": "failed", "reason": "out_of_attempts", "commit": None},
        {"outcome": "published", "reason": "on_main", "commit": commit},
    ]


def test_the_retry_input_tries_a_failed_day_again(world, actions):
    world.solutions.extend([NOT_JSON] * 3)
    assert actions.run(days_ago(1)).status == 1
    again = DISPATCH.replace("{$day, ", '{retry: "true", $day, ')
    assert actions.dispatch(days_ago(1), script=again)[1]().status == 0
    assert world.published() == [lamps_id(1)]


def test_a_dry_run_outlasts_an_outage_and_leaves_the_remote_alone(world, actions):
    world.configure(leetcode={"retries": 0})
    world.leetcode.faults.append(CLOUDFLARE)
    job = actions.run("", dry_run="true")
    blocked, record = map(json.loads, job.log.splitlines()[:2])
    assert (blocked["reason"], job.log.count("slept 300")) == ("leetcode_blocked", 1)
    assert (job.status, record["day"], record["outcome"]) == (0, str(days_ago(0)), "verified")
    assert world.remote.heads() == {}


@pytest.mark.parametrize(
    ("reason", "status", "tries"), [("timeout", 3, 3), ("quota_spent", 3, 1), ("bad_key", 2, 1)]
)
def test_only_an_outage_is_tried_again_and_not_for_ever(world, tmp_path, reason, status, tries):
    world.solver("init", "--github-actions")
    record = json.dumps({"day": "2026-12-25", "outcome": "deferred", "reason": reason})
    solver = f"solver() {{ echo '{record}'; echo \"$3\" >&2; return {status}; }}; sleep() {{ :; }}"
    script = steps_of(world.root / WORKFLOW)["Run the day"]["run"]
    done = bash(f"{solver}\n{script}", RUNNER_TEMP=tmp_path, DAY="today")
    days = ["today", "2026-12-25", "2026-12-25"][:tries]
    assert (done.returncode, done.stderr.split()) == (status, days)


def test_a_day_that_is_no_day_stays_text(world, actions, tmp_path):
    job = actions.run(f'"; touch {tmp_path}/ran; "$(touch {tmp_path}/ran)')
    assert (job.status, job.artifact) == (2, {})
    assert "is not a day" in job.log
    assert not (tmp_path / "ran").exists()
