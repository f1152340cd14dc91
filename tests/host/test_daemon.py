"""One real `solver up`, used as a person would: through its sensor, its API and a real browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import open_page, screenshot
from tests.daemon import REPOSITORY, solver_up, wait_until
from tests.host.history import fail_day
from tests.servers.webhook import WebhookServer
from tests.world import FORBIDDEN, WRONG, days_ago, make_world

pytestmark = pytest.mark.timeout(600)

DAILY = "/locations/solver_dagster.definitions/jobs/daily"
FAILED, VERIFIED, MISSED = 4, 3, (2, 1)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """Today is published and two days were missed. The sensor leaves older days to the tests."""
    with make_world(tmp_path_factory.mktemp("daemon"), 20) as world, WebhookServer() as webhook:
        world.configure(schedule={"start": days_ago(12), "look_back_days": FAILED})
        world.run(VERIFIED, "--dry-run")
        world.run(0)
        world.solutions += [WRONG] * 3
        world.run(FAILED)
        world.configure(webhook={"url": webhook.url})
        world.webhook = webhook
        yield world


@pytest.fixture(scope="module")
def daemon(world):
    with solver_up(world.root, world.env) as daemon:
        wait_until(lambda: len(world.published()) >= 1 + len(MISSED), seconds=400)
        yield daemon


@pytest.fixture(scope="module")
def page(daemon):
    with open_page(daemon) as page:
        yield page


def day_of(run):
    return run["tags"].get("dagster/partition")


def test_the_sensor_fills_exactly_the_missed_days_oldest_first(world, daemon):
    def ticks():
        query = """query($s: SensorSelector!) { sensorOrError(sensorSelector: $s) {
            ... on Sensor { sensorState {
                ticks(limit: 1, statuses: [SKIPPED, SUCCESS]) { skipReason } } } } }"""
        reply = daemon.graphql(query, s=REPOSITORY | {"sensorName": "catch_up"})
        return reply["sensorOrError"]["sensorState"]["ticks"]

    wait_until(lambda: ticks() == [{"skipReason": "No day is waiting."}])
    caught_up = [
        run for run in daemon.runs() if run["tags"].get("dagster/sensor_name") == "catch_up"
    ]
    assert [(day_of(run), run["status"]) for run in caught_up] == [
        (str(days_ago(ago)), "SUCCESS") for ago in MISSED
    ]
    assert (world.show(FAILED)["outcome"], world.show(VERIFIED)["outcome"]) == (
        "failed",
        "verified",
    )


def test_executing_only_the_publish_step_of_a_failed_run_again_publishes_nothing(world, daemon):
    world.solutions.append(FORBIDDEN)
    partition = {"dagster/partition": str(days_ago(12))}
    failed = daemon.launch("daily", tags=partition)
    assert daemon.wait_for_run(failed) == "FAILURE"
    heads = world.remote.heads()
    lineage = {"parentRunId": failed, "rootRunId": failed}
    again = daemon.graphql(
        """mutation($p: ExecutionParams!) { launchRunReexecution(executionParams: $p) {
            ... on LaunchRunSuccess { run { id } } } }""",
        p={
            "selector": REPOSITORY | {"jobName": "daily"},
            "stepKeys": ["published_commit"],
            "executionMetadata": lineage
            | {"tags": [{"key": k, "value": v} for k, v in partition.items()]},
        },
    )["launchRunReexecution"]["run"]["id"]
    assert (daemon.wait_for_run(again), world.remote.heads()) == ("FAILURE", heads)
    told = wait_until(lambda: [n for n in world.webhook.received if n.get("run_id") == again])
    assert "has failed" in told[0]["message"]


def launch_in_browser(page, selection, button):
    page.goto(DAILY)
    page.get_by_role("button", name="Materialize all").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="Custom").click()
    dialog.get_by_role("textbox").fill(selection)
    dialog.get_by_role("textbox").press("Enter")
    screenshot(page, button)
    dialog.get_by_role("button", name=button).click()
    expect(dialog).to_be_hidden()


def test_materialising_a_day_in_the_browser(world, page):
    page.goto(f"{DAILY}?partition={days_ago(11)}")  # As the pages link to it.
    page.get_by_role("button", name="Materialize all").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("textbox")).to_have_value(str(days_ago(11)))
    dialog.get_by_role("button", name="Launch 1 run").click()
    expect(dialog).to_be_hidden()  # The browser's requests get through only while it is waited on.
    commit = wait_until(lambda: world.show(11)["commit"], pause=1)
    page.goto(f"/assets/published_commit?view=partitions&partition={days_ago(11)}")
    expect(page.get_by_text(commit)).to_be_visible()
    screenshot(page, "published")


def test_a_backfill_publishes_its_days_and_one_of_the_last_asset_alone_nothing(world, daemon, page):
    launch_in_browser(page, f"[{days_ago(10)}...{days_ago(9)}]", "Launch backfill")
    bypass = daemon.backfill(["published_commit"], [days_ago(FAILED)])
    wait_until(lambda: all(world.show(ago)["outcome"] == "published" for ago in (10, 9)), pause=2)
    assert world.show(10)["problem"] != world.show(9)["problem"]

    [run] = wait_until(lambda: [r for r in daemon.runs() if bypass in r["tags"].values()], pause=2)
    assert daemon.wait_for_run(run["id"]) == "FAILURE"
    assert str(days_ago(FAILED)) not in [entry["day"] for entry in world.progress()["completed"]]


def test_finding_the_counterexample_behind_a_failed_check(page):
    page.goto("/assets/candidate_solution?view=checks&checkDetail=judge_accepted")
    page.get_by_role("tab", name="Execution history").click()
    row = page.get_by_role("row").filter(has_text=str(days_ago(FAILED)))
    expect(row).to_contain_text("Failed")
    row.get_by_role("button").click()
    shown = page.get_by_role("dialog")
    expect(shown.get_by_role("row", name=re.compile(r"^input \[\[[01,]+\]\]"))).to_be_visible()
    expect(shown.get_by_role("row", name=re.compile(r"^expected \d"))).to_be_visible()
    screenshot(page, "counterexample")


def test_a_day_that_was_removed_from_the_remote_turns_red(world, daemon):
    today = str(days_ago(0))
    assert daemon.colours("published_commit")[today] == "MATERIALIZED"
    fail_day(world.ledger, days_ago(0), "it is gone")
    wait_until(lambda: daemon.colours("published_commit")[today] == "FAILED")
