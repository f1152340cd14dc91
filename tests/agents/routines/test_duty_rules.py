"""Duties that run at the times of an `rrule`."""

import os
from datetime import UTC, datetime

import pytest

from solver_dagster.core import clock
from tests.agents.routines.office import perform

MONTHLY = "FREQ=MONTHLY;BYMONTHDAY=1;BYHOUR=8"


@pytest.fixture
def at(monkeypatch):
    def set_clock(text):
        moment = datetime.fromisoformat(text).replace(tzinfo=UTC)
        monkeypatch.setattr(clock, "now", lambda: moment)
        return moment.timestamp()

    return set_clock


def test_it_runs_at_its_times_in_the_workspaces_zone_and_once_after_downtime(office, at):
    office.configure(schedule={"timezone": "America/Sao_Paulo"})
    saved = at("2025-03-15 12:00")
    os.utime(office.duty(every=None, rrule=MONTHLY), (saved, saved))
    [listed] = office.json("duty", "list")
    assert (listed["state"], listed["every"], listed["rrule"]) == ("scheduled", None, MONTHLY)
    assert listed["next_run"] == clock.stamp(datetime(2025, 4, 1, 11, tzinfo=UTC))

    at("2025-04-01 10:59")
    assert office.due_duties() == []
    at("2025-06-03 09:00")
    assert office.due_duties() == ["reconcile"]
    perform(office)
    assert (office.due_duties(days=27), office.due_duties(days=29)) == ([], ["reconcile"])


def test_an_edit_neither_repeats_a_turn_nor_skips_one(office, at):
    def save(moment, **keys):
        saved = at(moment)
        os.utime(office.duty(**{"every": None, "rrule": MONTHLY} | keys), (saved, saved))
        return office.due_duties()

    assert save("2025-02-15 12:00") == []
    assert save("2025-03-01 09:00", rules="A typo is mended.") == ["reconcile"]
    perform(office)
    assert save("2025-03-20 12:00", rrule="FREQ=MONTHLY;BYMONTHDAY=5") == []


def test_a_monthly_duty_that_fails_is_in_the_inbox_at_once(office):
    office.duty(every=None, rrule="FREQ=YEARLY;INTERVAL=50", produces="report.md")
    perform(office)
    assert "criteria_not_met" in office.json("inbox")[0]["question"]


def test_a_rule_that_has_run_out_says_so(office, at):
    saved = at("2025-03-15 12:00")
    os.utime(office.duty(every=None, rrule=f"{MONTHLY};UNTIL=20250402"), (saved, saved))
    at("2025-04-01 09:00")
    perform(office)
    assert office.json("duty", "list")[0]["state"] == "no time left"


@pytest.mark.parametrize("rule", ["monthly", "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"])
def test_a_rule_that_cannot_fire_is_refused(office, rule):
    options = ["--bot", "b", "--department", "finance", "--what", "w", "--rrule", rule]
    result = office.solver("duty", "new", "reconcile", *options)
    assert (result.status, "`rrule`" in result.stderr, office.json("duty", "list")) == (2, True, [])
