from datetime import UTC, date, datetime, timedelta

import pytest
import time_machine

from solver_dagster.core import clock
from solver_dagster.core.config.settings import ScheduleSettings
from solver_dagster.core.errors import Unavailable
from solver_dagster.days.day import Day
from solver_dagster.days.due import may_use_reserve
from solver_dagster.days.records import Days, key_of
from solver_dagster.days.services import Services
from tests.agents.routines.office import due_days
from tests.servers.chat import ChatServer
from tests.world import days_ago

FRIDAY_NOON = datetime(2026, 12, 25, 12, tzinfo=UTC)


def due(office, now=FRIDAY_NOON, **schedule):
    office.configure(schedule={"look_back_days": 7, "start": date(2026, 12, 1)} | schedule)
    return sorted(day.day for day in due_days(office.workspace, now))


def test_only_days_that_never_ran_or_have_not_ended_can_be_due(office):
    def record(day, outcome, **more):
        office.ledger.work.record(key_of(date(2026, 12, day)), outcome, **more)

    with time_machine.travel(FRIDAY_NOON - timedelta(hours=1)):
        record(9, "deferred", data={"is_asked_for": True})
        record(10, "deferred")
        for day, outcome in enumerate(("published", "failed", "verified", "proposed"), 18):
            record(day, outcome)
        record(22, "deferred", not_before=FRIDAY_NOON)
        record(23, "deferred", not_before=FRIDAY_NOON + timedelta(seconds=1))
    assert due(office) == [9, 22, 24, 25]


@pytest.mark.parametrize(("minute", "days"), [(46, [24]), (47, [24, 25])])
def test_today_is_the_schedules_for_half_an_hour(office, minute, days):
    assert (
        due(office, now=FRIDAY_NOON.replace(hour=4, minute=minute), start=date(2026, 12, 24))
        == days
    )


def test_a_day_on_which_the_schedule_has_no_turn_is_not_missed(office):
    assert due(office, cron="0 0 * * mon-fri") == [18, 21, 22, 23, 24, 25]


@pytest.mark.parametrize(
    ("day", "reset", "allowed"), [(25, 25, True), (25, 26, False), (24, 25, False)]
)
def test_the_reserve_is_kept_for_the_schedules_next_run(day, reset, allowed):
    moment = datetime(2026, 12, reset, 8, tzinfo=UTC)
    today = FRIDAY_NOON.date()
    assert may_use_reserve(ScheduleSettings(), date(2026, 12, day), today, moment) is allowed


def test_each_pause_is_twice_the_last_up_to_six_hours(world):
    pauses = []
    for _ in range(9):
        Day(Services(world.workspace), days_ago(1)).stop(Unavailable("down"))
        pause = Days(world.ledger).get(days_ago(1)).not_before - clock.now()
        pauses.append(round(pause / timedelta(minutes=5)))
    assert pauses == [1, 2, 4, 8, 16, 32, 64, 72, 72]


def test_catching_up_waits_for_the_reset_unless_the_work_is_paid_for(world):
    def choice():
        return next((day for day in due_days(world.workspace) if day != days_ago(0)), None)

    world.configure(schedule={"start": days_ago(3)}, model={"daily_requests": 9, "fallbacks": []})
    with world.ledger.work.lease(key_of(days_ago(3))):
        assert choice() == days_ago(2)
    world.remote.hook("pre-receive", "exit 1")
    assert world.run(1)[1]["reason"] == "push_refused"
    assert choice() is None
    assert "(request_budget)" in world.solver("status").stdout
    world.ledger.work.record(
        key_of(days_ago(1)), "deferred", reason="push_refused", not_before=clock.now()
    )
    assert choice() == days_ago(1)


def test_a_flexible_day_on_another_provider_waits_for_off_peak_hours(world):
    start, end = (clock.now() + timedelta(hours=hours) for hours in (-1, 2))
    peak = {"peak": [f"{start:%H:%M}-{end:%H:%M}"]}
    with ChatServer(responder=world.gemini.responder) as chat:
        model = {"provider": "openai_compatible", "name": "deepseek-flash", "off_peak": peak}
        world.configure(
            model=model | {"base_url": f"{chat.url}/v1"}, schedule={"flexible": {"deadline": "12h"}}
        )
        world.env["OPENAI_API_KEY"] = chat.key
        status, record = world.run()
        assert (status, record["reason"], chat.asked) == (3, "off_peak", [])
        assert f"until {end:%Y-%m-%d %H:%M} UTC (off_peak)" in world.solver("status").stdout

        world.configure(schedule={"flexible": {"deadline": "30 min"}})
        assert (world.run()[0], len(chat.asked)) == (0, 2)
