"""The quick version. `python -m tests.faults --seed 1 --count 500` is the long one."""

import json
import re
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.faults.machine import in_namespaces
from tests.faults.plan import MOMENTS, TARGETS
from tests.manual import PROJECT

pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def campaign():
    """Returns the faults that struck. A campaign that fails ends its process, and says why."""
    command = in_namespaces("-uc", "from tests.faults.campaign import serve; serve()")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    idle = []

    def play(*options):
        if not idle:
            idle.append(subprocess.Popen(command, cwd=PROJECT, text=True, **pipes))
            stack.enter_context(idle[0])
            stack.callback(idle[0].kill)
        player = idle.pop()
        print(*options, file=player.stdin, flush=True)
        report = player.stdout.readline()
        assert report, "the campaign failed; its report is on standard error"
        idle.append(player)
        runs = re.findall(r"^  \S+ (\S+): exit", json.loads(report), re.MULTILINE)
        return [fault for run in runs for fault in run.split(",")]

    with ExitStack() as stack:
        yield play


@pytest.fixture
def survives(campaign):
    def check(way, *days):
        option = "--target" if way in TARGETS else "--delivery"
        struck = campaign(f"{option}={way}", *(f"--day={','.join(day)}" for day in days))
        assert sorted(struck) == sorted(fault for day in days for fault in day)

    return check


def test_a_day_is_killed_at_every_stage(survives):
    survives("folder", [f"kill@{moment}" for moment in MOMENTS if MOMENTS[moment] != "github"])


def test_services_fail_and_disks_fill(survives):
    services = ["429@claim", "drop@jev", "503@exam_asked", "hang@candidate_asked"]
    survives("http", [*services, "full_tmp@judging", "refuse@pushing", "full_workspace@pushed"])


def test_a_rival_takes_the_problem_and_then_the_branch(survives):
    survives("folder", ["rival_solution@claimed", "rival_commit@pushing"])


def test_a_pull_request_is_killed_between_its_steps(survives):
    steps = ["pushed", "pull_request_asked", "pull_request_opened"]
    survives("pull_request", [f"kill@{moment}" for moment in steps])


def test_a_duty_a_task_and_a_ticket_are_struck(survives):
    duty = ["full_workspace@duty_asked_again", "kill@duty_answered_again"]
    survives("commands", [*duty, "kill@automation_asked", "kill@ticket_pulled"])


def test_the_daemon_loses_its_code_server_and_is_killed(survives):
    survives("daemon", ["kill_code_server@day_asked", "kill_up@day_pushed"])


def test_faults_drawn_from_a_seed(campaign):
    assert campaign("--seed=1", "--days=1", "--count=1")


def test_the_long_version_starts_in_its_namespaces():
    command = [sys.executable, "-m", "tests.faults", "--help"]
    assert "--seed" in subprocess.check_output(command, cwd=PROJECT, text=True)
