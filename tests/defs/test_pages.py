"""What the pages hold, with no browser."""

import re
from datetime import timedelta
from urllib.parse import unquote

import dagster as dg
import pytest
import time_machine
import yaml
from markdown_it import MarkdownIt

from solver_dagster.cli.context import launcher
from solver_dagster.core import clock
from solver_dagster.core.errors import BadInput
from solver_dagster.core.work.pausing import Pauses
from solver_dagster.days.records import key_of
from solver_dagster.defs import markdown
from solver_dagster.defs.ownership import Ours
from solver_dagster.defs.pages.definitions import write_pages
from solver_dagster.defs.pages.inbox import answer_in
from solver_dagster.host.colours import colour_pages
from tests.agents.routines.office import perform, run_duty, run_task, write
from tests.servers.gemini import BAD_KEY, CUT_SHORT, PER_DAY, call


@pytest.fixture
def ui(office):
    with launcher(office.workspace) as dagster:
        yield Pages(office, dagster)


class Pages:
    def __init__(self, office, dagster):
        self.office, self.dagster, self.instance = office, dagster, dagster.instance

    def write(self):
        return write_pages(Ours(self.instance, self.office.workspace))

    def read(self, asset):
        """The texts of the asset's page as it was last written."""
        fetches = (self.instance.fetch_materializations, self.instance.fetch_observations)
        events = (it for fetch in fetches for it in fetch(dg.AssetKey(asset), 1).records)
        latest = max(events, key=lambda record: record.storage_id).asset_event
        return {label: it.value for label, it in latest.metadata.items()}

    def follow(self, text, label, typed=""):
        """Launches what the link fills the launchpad with, with `typed` on its empty line."""
        job, config = re.search(rf"\[{label}\]\(\S+/jobs/(\w+)/\S+config=(\S+)\)", text).groups()
        self.dagster.run(
            job, config=yaml.safe_load(unquote(config).replace("    \n", f"    {typed}\n"))
        )


def test_a_duty_is_paused_from_its_page(office, ui):
    office.duty()
    ui.write()
    ui.follow(ui.read("duties")["actions"], "Pause")
    assert office.json("duty", "list")[0]["state"] == ui.read("duties")["state"] == "paused"
    assert ui.read("status")["paused"] == "duty reconcile"


def test_the_command_line_and_the_status_page_name_the_same_paused_tasks(office, ui):
    office.manifest(status="PAUSED")
    ui.write()
    assert ui.read("status")["paused"] == "automation brief"
    assert "Paused: automation brief\n" in office.solver("status").stdout


def test_a_sensor_that_is_switched_off_is_named_before_its_work_is_due(office, ui):
    office.duty(every=None, rrule="FREQ=YEARLY")
    Pauses(office.ledger).note_switched_off(["duties_due", "jira_tickets"])
    ui.write()
    assert ui.read("status")["paused"] == "duties_due"
    assert "is switched off" in ui.read("duties")["paused"]


def test_the_check_of_the_inbox_warns_of_work_that_has_no_notice(office, ui):
    office.duty()
    office.solver("pause")
    ui.write()
    key = dg.AssetCheckKey(dg.AssetKey("waiting_on_you"), "nothing_waits")
    assert ui.instance.get_latest_asset_check_evaluation_record(key).status.name == "FAILED"


def test_a_task_that_has_not_fired_is_run_from_its_page(office, ui):
    office.manifest()
    office.server.script("All is quiet.")
    ui.write()
    ui.follow(ui.read("scheduled_tasks")["actions"], "Run now")
    ui.write()
    assert "**ok**: All is quiet." in ui.read("scheduled_tasks")["journal"]


def test_an_answer_is_corrected_from_the_duty_page_and_a_number_stays_text(office, ui):
    office.duty()
    office.server.script(call("escalate", question="How much?"))
    run_duty(office.workspace, "reconcile", "now")
    office.solver("answer", 1, "Nothing")
    ui.write()
    ui.follow(ui.read("duties")["your_answer"], "Correct it", typed="12500")
    assert office.ledger.inbox.get(1).answer == "12500"
    assert ui.read("duties")["your_answer"].startswith("12500")


def test_the_form_takes_no_answer_that_yaml_may_have_cut():
    assert answer_in("Yes.\n(end of your answer)\n") == "Yes.\n"
    for text in ("Yes.\n", "\n(end of your answer)Yes."):
        with pytest.raises(BadInput, match="nothing was stored"):
            answer_in(text)


def test_a_duty_is_green_only_while_its_last_run_stands(office, ui):
    def colour():
        ui.write()
        colour_pages(Ours(ui.instance, office.workspace), {})
        names = dg.StaticPartitionsDefinition(["reconcile"])
        found = ui.instance.get_status_by_partition(dg.AssetKey("duties"), ["reconcile"], names)
        return found and found["reconcile"] and found["reconcile"].name

    office.duty()
    assert colour() is None
    perform(office, write("a"))
    assert colour() == "MATERIALIZED"
    ui.follow(ui.read("duties")["actions"], "Undo run 1")
    assert (colour(), list(office.finance.iterdir())) == (None, [])
    office.server.script(CUT_SHORT)
    office.solver("duty", "run", "reconcile")
    assert colour() == "FAILED"
    office.server.responder = lambda _: PER_DAY
    office.solver("duty", "run", "reconcile")
    assert colour() is None


def test_under_another_daemon_the_green_is_taken_back_too(office):
    office.duty(), office.duty("other")
    for name in ("reconcile", "other"):
        perform(office, name=name)
    with dg.DagsterInstance.ephemeral() as instance:

        def green():
            write_pages(Ours(instance, office.workspace))
            is_well = instance.get_latest_materialization_event(dg.AssetKey("status"))
            return instance.get_materialized_partitions(dg.AssetKey("duties")), bool(is_well)

        assert green() == ({"reconcile", "other"}, True)
        perform(office, call("escalate", question="Which?"))
        assert green() == ({"other"}, False)


@pytest.mark.parametrize("fault", [BAD_KEY, call("give_up", reason="No file.")])
def test_a_duty_that_fails_after_an_answer_waits_on_you(office, ui, fault):
    office.duty()
    perform(office, call("escalate", question="Which?"))
    office.solver("answer", 1, "The first.")
    office.server.responder = lambda _: fault
    office.solver("duty", "run", "reconcile")
    shown = office.solver("status").stdout
    assert "Notice, duty reconcile: The duty reconcile has stopped" in shown
    assert (office.json("duty", "list")[0]["state"], "gave_up: gave_up" in shown) == (
        "failed",
        False,
    )
    ui.write()
    assert ("The first." in ui.read("duties").get("answer_used", "")) == (fault != BAD_KEY)


@pytest.mark.parametrize("fault", [{"model": None}, {"model": "gpt-5.5"}, {"cwds": ["/usr"]}])
def test_a_task_that_cannot_run_says_so_before_it_fires_and_until_it_is_mended(office, fault):
    office.configure(automations={"enabled": True})
    office.manifest(**fault)
    assert (len(office.json("inbox")), office.due_automations(days=2)) == (1, [])
    with pytest.raises(BadInput):
        run_task(office.workspace, "brief", "soon")
    assert len(office.json("inbox")) == 1
    office.manifest()
    shown = office.solver("status").stdout
    assert re.search("brief: scheduled, .* none since.*Nothing is waiting on you", shown, re.S)


def test_a_number_is_not_cut():
    line = "+2026-12-01,a payment of ours for the lathe,EUR,12,200.00,paid in full"
    for shift in range(12):
        assert "200.00" in markdown.diff(line.replace("ours", "x" * shift).replace(" ", "_")).value


def test_an_unchanged_page_writes_no_event(office, ui):
    office.configure(schedule={"start": clock.today()})
    office.duty()
    office.manifest()
    office.ledger.work.record(key_of(clock.today()), "failed", reason="forbidden")
    assert ui.write() == 5, "the status, the inbox, the day, the duty and the task"
    latest = ui.instance.event_log_storage.get_maximum_record_id()
    assert (ui.write(), ui.instance.event_log_storage.get_maximum_record_id()) == (0, latest)


def test_a_long_paragraph_is_whole_and_in_place():
    words = "A *long* thought. " * 100
    assert markdown.paragraphs("explanation", words) == {"explanation": words}


def test_a_long_word_may_break_and_stays_text():
    word = "[a](b)\\<i>" * 30
    shown = markdown.paragraphs("reply", word)["reply"].value
    [text] = MarkdownIt().parse(shown)[1].children
    pieces = text.content.split("\u200b")
    assert ("".join(pieces), max(map(len, pieces)) < 56) == (word, True)


@pytest.mark.parametrize(("width", "in_place"), [(20, True), (90, False)])
def test_code_is_copied_as_it_is_and_only_narrow_code_is_in_place(width, in_place):
    source = f'let tag = "#1 @a{"x" * width}";'
    shown = markdown.code(source, "rust").value
    [fence] = MarkdownIt().parse(shown)
    assert (fence.content, markdown.is_shown_in_place(shown)) == (f"{source}\n", in_place)


def test_a_folded_line_keeps_its_sign_and_shows_no_secret(monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "a-secret-value")
    line = f"+{'x' * 50}a-secret-value{'y' * 60}"
    _, first, *rest, _ = markdown.diff(line).value.split("\n")
    assert [it[:3] for it in rest] == ["+↳ "] * 2
    assert first + "".join(it[3:] for it in rest) == line.replace("a-secret-value", "[secret]")
    assert "value" not in markdown.wrapped(line)


def test_only_a_run_that_got_a_reply_has_used_an_answer(office):
    office.duty()
    office.server.script(call("escalate", question="Which?"), *[PER_DAY] * 3)
    with time_machine.travel(clock.now() + timedelta(days=365)):
        run_duty(office.workspace, "reconcile", "soon")
    assert office.solver("answer", 1, "#41").status == 0
    assert office.solver("duty", "run", "reconcile").status == 3
    assert office.solver("answer", 1, "#42").status == 0
