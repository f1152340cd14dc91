"""What only a browser can show: one real `solver up`, 1280 px wide.

`tests/defs/test_pages.py` follows the pages' other links, with no browser.
"""

import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.agents.routines.office import Office
from tests.agents.tickets.desk import FILES, KEY, MEND, Desk
from tests.browser import open_page, screenshot
from tests.daemon import solver_up, wait_until
from tests.servers import github, jira
from tests.servers.gemini import PER_DAY, call
from tests.world import FORBIDDEN, WRONG, days_ago, make_world

pytestmark = pytest.mark.timeout(600)

WAITING, FAILED = 1, 2
HOSTILE = (
    "![pixel](http://127.0.0.1:9/x.png) [click](http://127.0.0.1:9/) <b>www.example.invalid</b>"
    " a@-b.invalid"
)
QUESTION = f"The statement has TRF-900 and the ledger does not. {HOSTILE} Is it a payment of ours?"
ANSWER = "Pay invoice #42, and not\n#43, which is disputed"
LONG_NAME = "a-folder-with-a-long-name-" * 4


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """No day is due by itself, and the routines have run."""
    with ExitStack() as stack:
        world = stack.enter_context(make_world(tmp_path_factory.mktemp("ui")))
        world.env |= {"JIRA_API_TOKEN": jira.TOKEN, "GITHUB_TOKEN": github.TOKEN}
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        for name, value in world.env.items():
            patch.setenv(name, value)
        world.office = Office(world.root, world.gemini)
        schedule = {"start": days_ago(5), "days": False, "sensor_seconds": 4}
        world.configure(
            schedule=schedule | {"timezone": "Asia/Tokyo"}, automations={"enabled": True}
        )
        world.solutions += [FORBIDDEN]
        world.run(FAILED)
        run_routines(world.office)
        take_a_ticket(world, stack)
        world.gemini.script(*[PER_DAY] * 3)
        world.run(WAITING)
        yield world


def run_routines(office):
    (office.finance / "total.txt").write_text("total: 10\n")
    office.duty("add-up", produces=["total.txt"])
    edit = call("edit_file", path="total.txt", old="10", new="20" + ",200.00" * 20)
    office.server.script(edit, call("note", key="last", value=HOSTILE), f"{HOSTILE} {'dir/' * 30}")
    office.json("duty", "run", "add-up")
    office.duty("relatório")
    office.server.script(call("escalate", question=QUESTION))
    office.json("duty", "run", "relatório")
    office.duty("gives-up")
    office.server.script(call("give_up", reason="The statement is missing."))
    office.solver("duty", "run", "gives-up")
    office.duty("held", directory=f"../{LONG_NAME}")
    office.manifest("brief", rrule="FREQ=YEARLY")


def take_a_ticket(world, stack):
    world.jira = tracker = stack.enter_context(jira.JiraServer())
    host = stack.enter_context(github.GitHubServer(world.root.parent / "shop.git", repo="me/shop"))
    tracker.add(KEY, "The total is too low", "A basket of 2 and 3 should cost 5.")
    host.remote.commit(FILES)
    polled = {"base_url": tracker.url, "email": jira.EMAIL, "jql": "project = ENG", "retries": 0}
    world.configure(github={"api_url": host.url}, jira=polled | {"poll_every": "4s"})
    (desk := Desk(world.root, tracker, host, None, world.gemini)).configure_project()
    world.gemini.script(*MEND)
    assert desk.take().outcome == "proposed"


@pytest.fixture(scope="module")
def daemon(world):
    with solver_up(world.root, world.env) as daemon:
        yield daemon


@pytest.fixture(scope="module")
def page(daemon):
    with open_page(daemon) as page:
        yield page


@pytest.fixture
def status(daemon, page):
    """Opens the address that `solver up` printed, once it shows this text."""
    [address] = re.findall(r"ready at (\S+)", daemon.log.read_text())

    def open_status(text="request_budget"):
        wait_until(lambda: text in daemon.metadata("status"), pause=1)
        page.goto(address)
        expect(entry(page, "actions")).to_be_visible()

    return open_status


def entry(page, label):
    named = page.get_by_role("cell", name=label, exact=True)
    return page.get_by_role("row").filter(has=named).last


def launch(page, daemon):
    page.get_by_role("button", name="Launch Run").click()
    page.wait_for_url(re.compile("/runs/"))
    return daemon.wait_for_run(re.search(r"/runs/([\w-]+)", page.url)[1])


def type_answer(page, text):
    page.locator(".CodeMirror-line", has_text="text: |").click()
    page.keyboard.press("End")
    page.keyboard.press("ArrowDown")
    page.keyboard.insert_text(text)


def assert_fits(page):
    box = entry(page, "actions").bounding_box()
    assert box["x"] + box["width"] <= page.viewport_size["width"]


def assert_inert(page):
    assert page.locator("a[href^='mailto:a@']").count() == 0
    assert page.locator("a[href*='127.0.0.1:9'], a[href*='example.invalid']").count() == 0
    assert page.locator("img[src*='x.png'], .dagster-markdown b").count() == 0


def test_the_status_page_shows_how_things_stand(page, status):
    status()
    expect(entry(page, "paused")).to_contain_text("days = false")
    expect(entry(page, "stopped")).to_contain_text(f"day {days_ago(WAITING)}: days = false")
    expect(entry(page, "calendar")).to_contain_text(f"{days_ago(FAILED).day}✗")
    expect(entry(page, "request_budget")).to_contain_text("quota_spent")
    expect(entry(page, "scheduled_tasks")).to_contain_text(
        re.compile("brief: scheduled, next .* JST")
    )
    expect(entry(page, "tickets")).to_contain_text(f"{KEY}: proposed, pull request")
    expect(entry(page, "Notice 2, duty held")).to_contain_text("solver allow")
    expect(entry(page, "Question 1, duty relatório")).to_contain_text(QUESTION[-24:])
    assert_fits(page)
    assert_inert(page)
    screenshot(page, "status")


def test_a_day_says_why_it_failed_or_waits(page, status):
    status()
    page.get_by_role("link", name=str(days_ago(FAILED)), exact=True).click()
    expect(entry(page, "reason")).to_contain_text("forbidden")
    expect(entry(page, "next_step")).to_contain_text("stays failed unless you run it")
    expect(page.get_by_text(f"Partition {days_ago(FAILED)} observed")).to_be_visible()
    screenshot(page, "failed-day")


def test_only_what_is_done_is_green(daemon, page):
    wait_until(lambda: daemon.colours("day_report") == {str(days_ago(FAILED)): "FAILED"}, pause=1)
    page.goto("/assets/duties?view=partitions")
    for count in ("Failed (1)", "Materialized (1)", "Missing (2)"):
        expect(page.get_by_text(count)).to_be_visible()
    screenshot(page, "duties")


def test_a_duty_shows_what_it_did(page, status):
    status()
    page.get_by_role("link", name="add-up").click()
    expect(entry(page, "what_it_did")).to_contain_text("edit_file")
    expect(entry(page, "changed total.txt")).to_contain_text("+total: 20,200.00")
    expect(entry(page, "criteria")).to_contain_text("✓")
    expect(entry(page, "notes")).to_contain_text("[click]")
    assert_inert(page)
    assert_fits(page)
    screenshot(page, "duty")


def test_a_task_that_has_not_fired_has_a_page(page, status):
    status()
    page.get_by_role("link", name="brief").click()
    expect(entry(page, "next_run")).to_be_visible()
    expect(page.get_by_role("link", name="Run now")).to_be_visible()
    screenshot(page, "task")


def test_a_broken_file_is_in_the_inbox_until_it_is_mended(world, daemon, page, status):
    path = world.office.manifest("weekly", rrule="FREQ=DAYLY")
    status("DAYLY")
    expect(page.get_by_text("The automation weekly cannot run")).to_be_visible()
    path.unlink()
    wait_until(lambda: "DAYLY" not in daemon.metadata("waiting_on_you"), pause=1)


def test_a_question_is_noticed_and_answered(world, daemon, page):
    world.solver("pause")
    page.goto("/assets/waiting_on_you?view=checks")
    expect(page.get_by_text("3 waiting.")).to_be_visible()  # With the deferred day.
    screenshot(page, "check")
    page.goto("/assets/waiting_on_you?view=events")
    expect(entry(page, "Question 1, duty relatório")).to_be_visible()
    assert_inert(page)
    screenshot(page, "inbox")
    page.get_by_role("link", name="Answer", exact=True).click()
    type_answer(page, ANSWER)
    expect(page.get_by_role("button", name="Launch Run")).to_be_disabled()
    screenshot(page, "answer")
    page.locator(".CodeMirror-line", has_text="#43").click()
    page.keyboard.press("Home")
    page.keyboard.insert_text("    ")
    assert (launch(page, daemon), world.ledger.inbox.get(1).answer) == ("SUCCESS", ANSWER)


def test_a_dry_run_takes_no_typing_and_shows_as_verified_with_its_repair(
    world, daemon, page, status
):
    status()
    heads = world.remote.heads()
    world.solutions += [WRONG]
    page.get_by_role("link", name="Dry run of today").click()
    assert (launch(page, daemon), world.remote.heads()) == ("SUCCESS", heads)
    status()
    expect(entry(page, "latest_days")).to_contain_text(f"{days_ago(0)} verified")
    page.get_by_role("link", name=str(days_ago(0)), exact=True).click()
    expect(entry(page, "attempt 1")).to_contain_text(re.compile(r"input: \[\[.*expected: \d", re.S))
    expect(entry(page, "attempt 2")).to_contain_text("Passed")
    expect(entry(page, "explanation")).to_contain_text("Add them up.")
    screenshot(page, "repaired-day")


def test_a_failed_day_is_tried_again_from_its_failure(world, daemon, page):
    world.solutions += [FORBIDDEN]
    problem = world.run(4)[1]["problem"]
    page.goto(f"/runs/{daemon.runs()[-1]['id']}")
    page.get_by_role("button", name=re.compile("Re-execute all")).locator(
        "xpath=following::button"
    ).first.click()
    page.get_by_role("menuitem", name="From failure").click()
    page.wait_for_timeout(1000)  # The browser's requests get through only while it is waited on.
    wait_until(lambda: world.show(4)["outcome"] == "published", pause=1)
    assert world.show(4)["problem"] == problem


def test_a_misspelt_key_is_the_first_thing_on_the_page(world, page, status):
    settings = (path := world.root / "solver.toml").read_text()
    path.write_text(settings.replace("sensor_seconds", "sensor_secnds"))
    status("All work has stopped")
    expect(entry(page, "scheduled_tasks")).to_contain_text("brief: stopped")
    screenshot(page, "misspelt")
    path.write_text(settings)


def test_a_ledger_that_is_emptied_ends_solver_up(world, daemon):
    wait_until(lambda: daemon.runs()[-1]["status"] == "SUCCESS", pause=1)
    (world.workspace.state / "ledger.db").write_bytes(b"")
    assert daemon.process.wait(timeout=120) == 3
    assert "`solver restore` puts back" in daemon.log.read_text()
