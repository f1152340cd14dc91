"""What a person asked for holds under a real `solver up`, whose sensors look every two seconds."""

import pytest

from solver_dagster.core import clock
from solver_dagster.defs.pipeline import build_definitions
from tests.agents.routines.office import Office
from tests.daemon import REPOSITORY, solver_up, wait_until
from tests.servers.gemini import CUT_SHORT, PER_DAY
from tests.servers.loopback import HANG
from tests.servers.webhook import WebhookServer
from tests.world import FORBIDDEN, days_ago, make_world

pytestmark = pytest.mark.timeout(600)

DAY = "dagster/partition"


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """The schedule has no turn, so only a day that a test has begun can be due."""
    with make_world(tmp_path_factory.mktemp("asked")) as world, WebhookServer() as webhook:
        world.office, world.webhook = Office(world.root, world.gemini), webhook
        cron = f"0 0 1 {(days_ago(0).month + 5) % 12 + 1} *"
        world.configure(schedule={"start": days_ago(9), "cron": cron}, webhook={"url": webhook.url})
        yield world


@pytest.fixture(scope="module")
def daemon(world):
    with solver_up(world.root, world.env) as daemon:
        yield daemon


def says(daemon, sensor, words):
    """Waits for a tick, begun after this call, that started nothing and gave this reason."""
    query = """query($s: SensorSelector!) { sensorOrError(sensorSelector: $s) { ... on Sensor {
        sensorState { ticks(limit: 1, statuses: [SKIPPED]) { timestamp skipReason } } } } }"""
    since = clock.now().timestamp()

    def is_said():
        reply = daemon.graphql(query, s=REPOSITORY | {"sensorName": sensor})
        ticks = reply["sensorOrError"]["sensorState"]["ticks"]
        return any(tick["timestamp"] > since and words in tick["skipReason"] for tick in ticks)

    wait_until(is_said)


def terminate_when_asked(world, daemon, launch):
    asked = len(world.gemini.asked)
    world.gemini.script(HANG)
    launch()
    wait_until(lambda: len(world.gemini.asked) > asked)
    run = daemon.runs()[-1]["id"]
    daemon.graphql("mutation($id: String!) { terminateRun(runId: $id) { __typename } }", id=run)
    assert daemon.wait_for_run(run) == "CANCELED"


def re_execute(daemon, run):
    mutation = """mutation($id: String!) {
        launchRunReexecution(reexecutionParams: {parentRunId: $id, strategy: ALL_STEPS}) {
            ... on LaunchRunSuccess { run { id } } } }"""
    again = daemon.graphql(mutation, id=run)["launchRunReexecution"]["run"]["id"]
    return daemon.wait_for_run(again)


def test_a_terminated_dry_run_stays_cancelled_and_the_remote_untouched(world, daemon):
    config = {"resources": {"day": {"config": {"dry_run": True}}}}
    tags = {DAY: str(days_ago(1))}
    terminate_when_asked(world, daemon, lambda: daemon.launch("daily", config=config, tags=tags))
    says(daemon, "catch_up", "No day is waiting.")
    assert (world.show(1)["reason"], world.remote.heads()) == ("cancelled", {})
    assert len(daemon.runs()) == 1


def test_a_backfill_that_is_cancelled_in_the_ui_publishes_none_of_its_days(
    world, daemon, monkeypatch
):
    cancel = "mutation($id: String!) { cancelPartitionBackfill(backfillId: $id) { __typename } }"
    assets = build_definitions(world.workspace).resolve_job_def("daily").asset_layer
    before, respond = (world.requests, world.remote.heads()), world.leetcode.respond

    def days():
        return [run for run in daemon.runs() if backfill in run["tags"].values()]

    def cancel_once_all_are_queued(request):
        wait_until(lambda: len(days()) == 3)
        daemon.graphql(cancel, id=backfill)
        return respond(request)

    monkeypatch.setattr(world.leetcode, "respond", cancel_once_all_are_queued)
    names = [key.to_user_string() for key in assets.executable_asset_keys]
    backfill = daemon.backfill(names, map(days_ago, (7, 6, 5)))
    wait_until(lambda: len(days()) == 3, pause=1)
    assert [daemon.wait_for_run(run["id"]) for run in days()] == ["CANCELED"] * 3
    assert (world.requests, world.remote.heads()) == before


def test_a_terminated_duty_waits_for_its_next_turn(world, daemon):
    terminate_when_asked(world, daemon, world.office.duty)
    says(daemon, "duties_due", "No duty is due.")
    assert world.office.endings("duty", "reconcile") == ["cancelled"]


def test_re_executing_a_failed_duty_that_its_sensor_started_runs_it(world, daemon):
    world.gemini.script(CUT_SHORT, "Done.")
    world.office.duty("again")
    [run] = wait_until(lambda: [r for r in daemon.runs() if "again" in r["tags"].values()])
    assert (daemon.wait_for_run(run["id"]), re_execute(daemon, run["id"])) == ("FAILURE", "SUCCESS")
    assert world.office.endings("duty", "again") == ["cut_short", "finished"]


def test_a_day_waits_for_its_quota_then_for_the_schedule_and_is_retried(world, daemon):
    day = str(days_ago(2))
    world.gemini.script(*[PER_DAY] * 3)
    waiting = daemon.launch("daily", tags={DAY: day})
    assert daemon.wait_for_run(waiting) == "SUCCESS"
    says(daemon, "catch_up", f"{day} is waiting until {world.show(2)['not_before'][:19]}")
    assert waiting not in [notice.get("run_id") for notice in world.webhook.received]
    assert day not in daemon.colours("published_commit")

    selector = REPOSITORY | {"scheduleName": "daily_schedule"}
    find = """query($s: ScheduleSelector!) { scheduleOrError(scheduleSelector: $s) {
        ... on Schedule { scheduleState { id } } } }"""
    state = daemon.graphql(find, s=selector)["scheduleOrError"]["scheduleState"]["id"]
    daemon.graphql(
        "mutation($id: String) { stopRunningSchedule(id: $id) { __typename } }", id=state
    )
    world.configure(model={"name": "gemini-3.9-flash"})  # That ends the wait.
    says(daemon, "catch_up", "switched off")
    assert daemon.runs()[-1]["id"] == waiting

    world.solutions.append(FORBIDDEN)
    start = "mutation($s: ScheduleSelector!) { startSchedule(scheduleSelector: $s) { __typename } }"
    daemon.graphql(start, s=selector)
    failed = wait_until(lambda: (last := daemon.runs()[-1]["id"]) != waiting and last)
    assert (daemon.wait_for_run(failed), re_execute(daemon, failed)) == ("FAILURE", "SUCCESS")
    assert world.show(2)["outcome"] == "published"
