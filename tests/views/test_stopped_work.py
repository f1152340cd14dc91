"""Work that stands still stays listed, and whoever has walked away hears of it."""

from contextlib import suppress
from datetime import timedelta

import dagster as dg

from solver_dagster.core import clock
from solver_dagster.core.work.state import Intent
from solver_dagster.days import endings
from solver_dagster.days.catch_up import ScheduledDay
from solver_dagster.days.records import Days, key_of
from solver_dagster.defs.ownership import Ours
from solver_dagster.defs.pages.days import after_failure
from solver_dagster.defs.pages.definitions import write_pages
from solver_dagster.views.status import StatusView
from tests.world import days_ago


def status(office):
    return StatusView(office.workspace, office.ledger)


def stopped(office):
    return {it.names: it.words for it in status(office).stopped}


def test_dismissing_a_notice_leaves_stopped_work_listed(office):
    office.configure(schedule={"start": days_ago(1)})
    office.duty(every="often")
    day = ScheduledDay(office.workspace, office.ledger, days_ago(1))
    for _ in range(3):
        with suppress(KeyError):
            day.drive(Intent(), lambda: {}["a bug"])
    assert (len(status(office).inbox), stopped(office)) == (2, {})
    for item in status(office).inbox:
        office.ledger.inbox.answer(item.id, "Seen.")
    assert list(stopped(office)) == [f"day {days_ago(1)}", "duty reconcile"]
    office.duty()
    assert list(stopped(office)) == [f"day {days_ago(1)}"]


def test_the_webhook_is_told_once_of_what_the_person_did_not_cause(office):
    office.configure(
        schedule={"start": days_ago(9), "look_back_days": 2}, model={"daily_requests": 1}
    )
    work, notices = office.ledger.work, office.ledger.notices
    work.record(key_of(days_ago(9)), "deferred", reason="down")
    work.record(key_of(days_ago(8)), "proposed", detail="waiting for review")
    work.record(key_of(days_ago(7)), "verified")
    work.record(key_of(days_ago(6)), None, reason="cancelled")
    work.record(key_of(days_ago(0)), "published")

    def told():
        sent = map(notices.if_unsent, notices.unsent(clock.now() - timedelta(1)))
        return sorted(it["work"] for it in sent)

    with dg.DagsterInstance.ephemeral() as instance:
        write_pages(Ours(instance, office.workspace))
    news = [[f"day {days_ago(ago)}" for ago in days] for days in ([9], [8], [2, 1])]
    assert (told(), len(stopped(office))) == (news, 5)
    status(office).announce()
    assert told() == news


def test_a_failed_day_and_the_status_agree_on_what_becomes_of_its_problem(office):
    def fail(day):
        office.ledger.work.record(key_of(day), "failed", data={"problem": "001-lamps"})
        endings.after_failure(office.ledger, day, tell_remote=False, failures=1)
        view = status(office)
        page = after_failure(view, Days(office.ledger).get(days_ago(2)))
        return "goes on by itself" in page, "001-lamps" in str(view.waits), view.is_all_well

    assert fail(days_ago(2)) == (True, True, True)
    assert fail(days_ago(1)) == (False, False, False)
