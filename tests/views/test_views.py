"""The facts that the command line and the UI both print."""

from datetime import date, timedelta

from solver_dagster.core import clock
from solver_dagster.core.ledger import WorkKey
from solver_dagster.days.records import Days, key_of
from solver_dagster.views.calendar import Calendar
from solver_dagster.views.inbox import view_inbox
from solver_dagster.views.overview import Overview, state_of
from solver_dagster.views.status import StatusView
from tests.world import days_ago


def overview(office):
    return Overview(office.workspace.settings.schedule, Days(office.ledger))


def test_a_day_that_ran_under_a_clock_that_was_ahead_ends_no_streak(office):
    for ahead in (-1, 0, 365):
        office.ledger.work.record(key_of(clock.today() + timedelta(days=ahead)), "published")
    assert overview(office).streak == 2


def test_the_latest_days_include_those_that_began_and_did_not_end(office):
    office.configure(schedule={"start": days_ago(4)})
    work, claim = office.ledger.work, {"problem": "001-lamps"}
    work.record(key_of(days_ago(4)), "failed")
    work.record(key_of(days_ago(3)), None, reason="cancelled", data=claim)
    for ago in (2, 1):
        work.record(key_of(days_ago(ago)), None, data=claim)
    with work.lease(key_of(days_ago(1))):
        states = list(map(state_of, overview(office).latest))
    assert states == ["failed", "cancelled", "interrupted", "running"]


def test_the_legend_names_only_the_marks_in_the_months_that_are_shown():
    states = {date(2026, 10, 31): "failed", date(2026, 11, 1): "published"}
    calendar = Calendar.of(states, months=1)
    [month] = calendar.months
    assert (month.title, calendar.legend) == ("November 2026", {"published": "✓"})
    assert [cell.text for cell in month.weeks[0]] == ["   "] * 6 + [" 1✓"]


def test_each_routine_has_one_state_and_a_next_run_only_if_one_is_ahead(office, tmp_path):
    office.configure(automations={"enabled": True})
    office.duty("bad", every="often")
    office.duty("due")
    office.duty("held", directory=str(tmp_path))
    office.manifest("active")
    office.manifest("paused", status="PAUSED")
    ledger = office.ledger
    views = StatusView(office.workspace, ledger).routines
    assert [(it.view.state, bool(it.next_run), it.needs_attention) for it in views] == [
        ("broken", False, True),
        ("due", False, False),
        ("held", False, True),
        ("scheduled", True, False),
        ("paused", False, False),
    ]
    items = [it for group in view_inbox(ledger).values() for it in group]
    assert {it.about: it.can_be_dismissed for it in items} == {"duty bad": True, "duty held": False}


def test_the_list_and_the_history_of_a_duty_agree_that_it_is_running(office):
    office.duty()
    with office.ledger.work.lease(WorkKey("duty", "reconcile")):
        assert office.json("duty", "list")[0]["state"] == "running"
        assert "It is running." in office.solver("duty", "show", "reconcile").stdout


def test_the_status_is_shown_though_the_folder_of_tasks_cannot_be_listed(office):
    (office.root / "automations").write_text("not a folder")
    shown = office.solver("status")
    assert (shown.status, "cannot run: cannot list" in shown.stdout) == (0, True)
