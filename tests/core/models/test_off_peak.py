from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solver_dagster.agents.duties.questions import DUTIES
from solver_dagster.core import clock
from solver_dagster.core.config.off_peak import Flexible, OffPeak, is_off_peak, next_off_peak
from solver_dagster.core.errors import BadInput, Unavailable, WorkFailed
from solver_dagster.core.ledger import WorkKey
from solver_dagster.core.models.off_peak import wait_for_off_peak
from solver_dagster.core.work import inbox

DEEPSEEK = OffPeak.model_validate("deepseek-2026-12")
ALWAYS_PEAK = '[model.off_peak]\npeak = ["00:00-24:00"]'
NEVER_PEAK = "[model.off_peak]\npeak = []"


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("moment", "cheaper"),
    [
        ("2026-12-01T00:59:59", "2026-12-01T00:59:59"),
        ("2026-12-01T01:00", "2026-12-01T04:00"),
        ("2026-12-01T04:00", "2026-12-01T04:00"),
        ("2026-12-01T09:59:59", "2026-12-01T10:00"),
        ("2026-12-05T02:00", "2026-12-05T02:00"),  # A Saturday
        ("2026-10-01T02:00", "2026-10-01T02:00"),  # National Day
        ("2026-10-07T02:00", "2026-10-07T02:00"),  # A swapped day off
        ("2026-10-10T02:00", "2026-10-10T02:00"),  # The Saturday worked in its place
        ("2026-12-25T02:00", "2026-12-25T04:00"),  # No holiday in China
    ],
)
def test_deepseeks_hours(moment, cheaper):
    assert next_off_peak(DEEPSEEK, utc(moment)) == utc(cheaper)


@given(st.datetimes(utc("2026-11-01").replace(tzinfo=None), utc("2026-12-31").replace(tzinfo=None)))
def test_the_preset_is_the_published_rule_in_months_without_holidays(moment):
    is_peak = moment.weekday() < 5 and moment.hour in (1, 2, 3, 6, 7, 8, 9)
    assert is_off_peak(DEEPSEEK, moment.replace(tzinfo=UTC)) != is_peak


@pytest.mark.parametrize(
    ("table", "moment", "cheaper"),
    [
        (
            {"peak": ["22:00-02:00"], "peak_days": ["Friday"]},
            "2026-12-05T01:00",
            "2026-12-05T02:00",
        ),
        ({"peak": ["9:30 - 12:00", "08:00-10:00"]}, "2026-12-01T08:00", "2026-12-01T12:00"),
        ({"peak": ["00:00-24:00"], "holidays": "pt"}, "2026-12-20T08:00", "2026-12-25T00:00"),
        # The clocks go forward at 01:00, so 06:00 is 05:00 UTC.
        (
            {"peak": ["00:00-06:00"], "timezone": "Europe/Lisbon"},
            "2027-03-28T00:30",
            "2027-03-28T05:00",
        ),
        (
            {"preset": "deepseek-2026-12", "extra_holidays": ["2026-12-01"]},
            "2026-12-01T02:00",
            "2026-12-01T02:00",
        ),
    ],
)
def test_configured_hours(table, moment, cheaper):
    assert next_off_peak(OffPeak.model_validate(table), utc(moment)) == utc(cheaper)


@pytest.fixture
def due():
    return clock.now().replace(second=0, microsecond=0)


@pytest.fixture
def peak_for_two_hours(due):
    start, end = due - timedelta(hours=1), due + timedelta(hours=2)
    return f'[model.off_peak]\npeak = ["{start:%H:%M}-{end:%H:%M}"]'


def wait(desk, due, flexible, model=None):
    flexible = flexible and Flexible.model_validate(flexible)
    wait_for_off_peak(desk.workspace, desk.ledger, WorkKey("duty", "audit"), flexible, due, model)


def held_until(desk, due, flexible, model=None):
    """None if the work may run now."""
    try:
        wait(desk, due, flexible, model)
    except Unavailable as waiting:
        assert waiting.reason == "off_peak"
        return waiting.not_before
    return None


def test_flexible_work_waits_for_hours_that_come_in_time(desk, due, peak_for_two_hours):
    assert held_until(desk(peak_for_two_hours), due, "2 hours") == due + timedelta(hours=2)


def test_other_work_runs_at_once(desk, due, peak_for_two_hours):
    assert held_until(desk(peak_for_two_hours), due, None) is None
    assert held_until(desk(peak_for_two_hours), due, "1h") is None
    assert held_until(desk(peak_for_two_hours), due - timedelta(days=1), "12h") is None
    assert held_until(desk(ALWAYS_PEAK), due, "1d") is None
    assert held_until(desk(NEVER_PEAK), due, "1d") is None
    assert held_until(desk(""), due, "1d") is None


def test_the_hours_are_those_of_the_models_own_provider(desk, due, peak_for_two_hours):
    beside = peak_for_two_hours.replace("model", "providers.lab")
    here = desk(f'[providers.lab]\nmodels = ["qwen-4"]\n{beside}')
    assert held_until(here, due, "1d") is None
    assert held_until(here, due, "1d", "qwen-4") == due + timedelta(hours=2)


ASK = {"deadline": "1h", "at_deadline": "Inbox"}


def test_the_inbox_asks_once_and_its_answer_lets_this_one_run(desk, due):
    here = desk(ALWAYS_PEAK)
    assert held_until(here, due, ASK) and held_until(here, due, ASK)
    [item] = here.ledger.inbox.waiting()
    assert "duty audit" in item.question

    here.ledger.inbox.answer(item.id, " Yes. ")

    assert held_until(here, due, ASK) is None
    assert held_until(here, due + timedelta(minutes=1), ASK)


@pytest.mark.parametrize(("hours", "flexible"), [(NEVER_PEAK, ASK), (ALWAYS_PEAK, None)])
def test_the_question_is_withdrawn_when_the_work_may_run(desk, due, hours, flexible):
    assert held_until(desk(ALWAYS_PEAK), due, ASK)
    here = desk(hours)
    assert held_until(here, due, flexible) is None
    assert here.ledger.inbox.waiting() == []


def test_declining_waits_but_not_for_ever(desk, due, peak_for_two_hours):
    here = desk(peak_for_two_hours)
    assert held_until(here, due, ASK) < due + timedelta(hours=1)
    here.ledger.inbox.answer(here.ledger.inbox.waiting()[0].id, "wait")

    assert held_until(here, due, ASK) == due + timedelta(hours=2)
    with pytest.raises(WorkFailed, match="has no off-peak hours"):
        wait(desk(ALWAYS_PEAK), due, ASK)


@pytest.mark.parametrize("answer", ["run it later", "ok, wait until tonight", "yes?", "no, run"])
def test_only_the_offered_words_are_an_answer(desk, due, answer):
    here = desk(ALWAYS_PEAK)
    assert held_until(here, due, ASK)
    [item] = here.ledger.inbox.waiting()
    with pytest.raises(BadInput, match="none of the offered words"):
        inbox.answer(here.ledger, item.id, answer, DUTIES)

    here.ledger.inbox.answer(item.id, answer)  # As the first release would have stored it.
    assert held_until(here, due, ASK)
    assert here.ledger.inbox.waiting() == [item]
