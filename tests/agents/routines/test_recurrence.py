from datetime import UTC, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr
from hypothesis import given, settings
from hypothesis import strategies as st

from solver_dagster.agents.routines.recurrence import parse_recurrence

NEW_YORK = ZoneInfo("America/New_York")


def times(rule, after="2026-06-01T00:00:00Z", count=5, zone=UTC, created=None):
    recurrence = parse_recurrence(rule, zone, created and datetime.fromisoformat(created))
    return [t.isoformat() for t in recurrence.upcoming(datetime.fromisoformat(after), count)]


def test_the_zone_of_dtstart_wins_over_the_workspace():
    rule = "DTSTART;TZID=Asia/Tokyo:20260105T083000\nRRULE:FREQ=DAILY"
    [first] = times(rule, count=1, zone=NEW_YORK)
    assert first == "2026-06-02T08:30:00+09:00"
    assert datetime.fromisoformat(first) == datetime(2026, 6, 1, 23, 30, tzinfo=UTC)


def test_hours_and_minutes_multiply_and_fire_at_second_zero():
    found = times("FREQ=DAILY;BYHOUR=9,17;BYMINUTE=0,45", created="2026-03-04T11:22:33Z")
    assert [t[8:19] for t in found] == [
        *("01T09:00:00", "01T09:45:00", "01T17:00:00", "01T17:45:00", "02T09:00:00")
    ]


@pytest.mark.parametrize(
    "spelling",
    [
        "RRULE:FREQ=WEEKLY;BYDAY=MO,WE;BYHOUR=9",
        " rrule:freq=weekly; byday=mo, we; byhour=09;\r\n",
        "BYHOUR=9;FREQ=WEEKLY;BYDAY=MO,WE",
        "\ufeffRRULE:\nFREQ=WEEKLY;BYDAY=MO,WE;BYHOUR=9",
        "RRULE:BYHOUR=9;\r\n FREQ=WEEKLY;BYDAY=MO,WE",
        "FREQ=WEEKLY;BYDAY=MO;BYHOUR=9;\\r\\nFREQ=WEEKLY;BYDAY=WE;BYHOUR=9",
        "DTSTART:20260105T090000Z\r\nRRULE:FREQ=WEEKLY;\r\n BYDAY=MO,WE",
        "DTSTART:20260105T090000Z\nFREQ=WEEKLY;BYDAY=MO,WE",
        "DTSTART:20260105T090000Z\\nRRULE:FREQ=WEEKLY;BYDAY=MO,WE",
        "RRULE:FREQ=WEEKLY;BYDAY=MO,WE DTSTART:20260105T090000",
        'DTSTART;TZID="UTC";VALUE=DATE:20260105;RRULE:FREQ=WEEKLY;BYDAY=MO,WE;BYHOUR=9',
        "FREQ=WEEKLY;BYDAY=MO,WE;BYHOUR=9;UNTIL=99991231T235959Z",
    ],
)
def test_spellings_of_one_rule(spelling):
    assert times(spelling, count=2) == ["2026-06-01T09:00:00+00:00", "2026-06-03T09:00:00+00:00"]


@pytest.mark.parametrize(
    ("rule", "after", "expected"),
    [
        ("FREQ=DAILY;BYHOUR=9", "03-07T00:00", ["07T09:00-05", "08T09:00-04"]),
        ("FREQ=DAILY;BYHOUR=2;BYMINUTE=30", "03-08T00:00", ["08T03:30-04", "09T02:30-04"]),
        ("FREQ=DAILY;BYHOUR=1;BYMINUTE=30", "11-01T00:00", ["01T01:30-04", "02T01:30-05"]),
        ("FREQ=DAILY;BYHOUR=1;BYMINUTE=30", "11-01T06:10", ["02T01:30-05"]),
        (
            "FREQ=MINUTELY;INTERVAL=30",
            "03-08T06:10",
            ["08T01:30-05", "08T03:00-04", "08T03:30-04", "08T04:00-04"],
        ),
    ],
)
def test_changes_of_the_clocks_neither_lose_nor_double_a_time(rule, after, expected):
    found = times(rule, f"2026-{after}:00Z", len(expected), NEW_YORK)
    assert [t[8:16] + t[19:22] for t in found] == expected


@pytest.mark.parametrize(
    "rule",
    [
        "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30",
        "FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30",
        "FREQ=SECONDLY;BYSETPOS=2",
        "FREQ=MINUTELY;INTERVAL=2;BYMINUTE=1",
        "FREQ=DAILY;INTERVAL=7;BYDAY=TU",
        "FREQ=WEEKLY;BYDAY=MO;BYSETPOS=2",
        "FREQ=DAILY;UNTIL=20200101",
        "DTSTART:19700101T000000Z\nRRULE:FREQ=SECONDLY;COUNT=999999999",
        "DTSTART:20260101T000000Z\nRRULE:FREQ=YEARLY;INTERVAL=999999999",
    ],
)
def test_a_rule_with_no_further_time_ends(rule):
    assert times(rule) == []


def test_a_fast_rule_that_began_long_ago_is_not_walked_from_its_start():
    start, after = datetime(1970, 1, 1, tzinfo=UTC), datetime(2026, 6, 1, tzinfo=UTC)
    expected = after + timedelta(seconds=7 - (after - start).total_seconds() % 7)
    rule = "DTSTART:19700101T000000Z\nRRULE:FREQ=SECONDLY;INTERVAL=7"
    assert times(rule, count=1) == times(f"{rule};COUNT=999999999", count=1)
    assert times(rule, count=1) == [expected.isoformat()]


def test_a_rare_rule_still_has_five_times():
    found = times("FREQ=DAILY;BYMONTH=2;BYMONTHDAY=29;BYDAY=MO")
    assert [t[:4] for t in found] == ["2044", "2072", "2112", "2140", "2168"]


def test_without_dtstart_intervals_and_counts_run_from_the_creation():
    created = "2026-05-27T15:00:00Z"
    fortnightly = times("FREQ=WEEKLY;INTERVAL=2;BYDAY=FR", count=2, created=created)
    assert [t[:10] for t in fortnightly] == ["2026-06-12", "2026-06-26"]
    once = times("FREQ=DAILY;BYHOUR=9;COUNT=1", "2026-01-01T00:00:00Z", created=created)
    assert once == ["2026-05-28T09:00:00+00:00"]


@pytest.mark.parametrize("until", ["20260602", "20260602T210000", "20260603T010000Z"])
def test_until_is_included(until):
    found = times(f"FREQ=DAILY;BYHOUR=21;UNTIL={until}", "2026-06-01T12:00:00Z", zone=NEW_YORK)
    assert [t[:10] for t in found] == ["2026-06-01", "2026-06-02"]


def test_dates_can_be_added_and_left_out():
    rule = (
        "DTSTART:20260601T090000Z\nRRULE:FREQ=DAILY;COUNT=4\nEXDATE:20260602T090000Z\n"
        "EXDATE;VALUE=DATE:20260603\nRDATE:20260604T090000Z,20260710T120000Z"
    )
    assert [t[5:13] for t in times(rule)] == ["06-01T09", "06-04T09", "07-10T12"]


def test_plain_and_numbered_weekdays_add_up():
    found = times("FREQ=MONTHLY;BYDAY=MO,1TU", "2026-05-31T00:00:00Z", 3)
    assert [t[:10] for t in found] == ["2026-06-01", "2026-06-02", "2026-06-08"]


@pytest.mark.parametrize(
    ("rule", "fault"),
    [
        ("every day", "not a part"),
        ("0 9 * * *", "not a part"),
        ("BYHOUR=9", "FREQ must be"),
        ("FREQ=DAILY;INTERVAL=0", "INTERVAL takes"),
        ("FREQ=DAILY;INTERVAL=1,2", "one number"),
        ("FREQ=DAILY;BYHOUR=24", "from 0 to 23"),
        ("FREQ=DAILY;BYHOUR=1;BYHOUR=2", "twice"),
        ("FREQ=MONTHLY;BYMONTHDAY=0", "cannot be 0"),
        ("FREQ=MONTHLY;BYDAY=9MO", "cannot be 9MO"),
        ("FREQ=WEEKLY;BYDAY=MONDAY", "such as MO"),
        ("FREQ=WEEKLY;WKST=XX", "WKST"),
        ("FREQ=DAILY;COUNT=3", "needs a DTSTART"),
        ("FREQ=DAILY;UNTIL=20260230", "not a time"),
        ("DTSTART:20260101T000000", "needs a rule"),
        ("DTSTART;TZID=../etc/passwd:20260101T000000\nFREQ=DAILY", "not a zone"),
        ("DTSTART:00010101T000000\nFREQ=DAILY", "years must"),
        ("FREQ=DAILY;BYHOUR=" + "1," * 20_000, "longer than"),
    ],
    ids=lambda text: text[:30],
)
def test_faults_are_named(rule, fault):
    with pytest.raises(ValueError, match=fault):
        parse_recurrence(rule, UTC)


def some(name, *values):
    lists = st.lists(st.sampled_from(values), min_size=1, max_size=3)
    return st.just("") | lists.map(lambda chosen: f";{name}={','.join(map(str, chosen))}")


WEEKDAYS = some("BYDAY", "MO", "TU", "FR", "SU")
CLOCK = (some("BYHOUR", 0, 9, 23), some("BYMINUTE", 0, 20, 59), some("BYSECOND", 0, 30))
POSITIONS = some("BYSETPOS", 1, -1)
WEEK_START = st.sampled_from(["", ";WKST=SU"])
# dateutil is the oracle, so these are rules that it can finish: each has times.
RULES = st.one_of(
    st.tuples(st.just(frequency), st.sampled_from(intervals), *parts)
    for frequency, intervals, parts in [
        ("YEARLY", [1, 2], [some("BYMONTH", 1, 2, 12), WEEKDAYS, POSITIONS, *CLOCK]),
        ("YEARLY", [1, 3], [some("BYWEEKNO", 1, 20, -1), WEEKDAYS, WEEK_START]),
        ("YEARLY", [1], [some("BYYEARDAY", 1, 60, -1) | some("BYDAY", "20MO", "-1SU")]),
        ("MONTHLY", [1, 5], [some("BYMONTHDAY", 1, 31, -1), POSITIONS, *CLOCK]),
        ("MONTHLY", [1, 2], [WEEKDAYS | some("BYDAY", "2TU", "-1FR", "5SU"), POSITIONS]),
        ("WEEKLY", [1, 2, 3], [WEEKDAYS, WEEK_START, *CLOCK]),
        ("DAILY", [1, 10], [WEEKDAYS, some("BYMONTH", 1, 7), POSITIONS, *CLOCK]),
        ("HOURLY", [1, 5, 31], [WEEKDAYS, POSITIONS, *CLOCK]),
        ("MINUTELY", [1, 11, 1451], [WEEKDAYS, POSITIONS, *CLOCK]),
        ("SECONDLY", [1, 11], CLOCK[1:]),
    ]
)


@settings(max_examples=300)
@given(
    RULES,
    st.datetimes(datetime(2019, 1, 1), datetime(2029, 1, 1)),  # noqa: DTZ001
    st.sampled_from(["", ";COUNT=9"]),
    st.integers(0, 7),
)
def test_times_agree_with_dateutil(drawn, start, count, skipped):
    frequency, interval, *parts = drawn
    rule = f"DTSTART:{start:%Y%m%dT%H%M%S}Z\nRRULE:FREQ={frequency};INTERVAL={interval}"
    rule += "".join(parts) + count
    expected = list(islice(rrulestr(rule), 12))
    recurrence = parse_recurrence(rule, UTC)
    assert recurrence.upcoming(start.replace(tzinfo=UTC) - timedelta(days=9), 12) == expected
    assert recurrence.upcoming(expected[skipped], 11 - skipped) == expected[skipped + 1 :]


@pytest.mark.parametrize("joint", ["\nRRULE:", "\r\n", "\\nRRULE:", " RRULE:"])
def test_several_rules_fire_together_and_a_shared_time_once(joint):
    rules = ["FREQ=DAILY;BYHOUR=10", "FREQ=DAILY;BYHOUR=8;BYMINUTE=30", "FREQ=WEEKLY;BYHOUR=10"]
    found = times(joint.join(rules), count=4)
    assert [t[8:16] for t in found] == ["01T08:30", "01T10:00", "02T08:30", "02T10:00"]


def test_each_rule_has_its_own_end_and_all_share_the_other_lines():
    text = (
        "DTSTART:20260601T080000Z\nRRULE:FREQ=DAILY;COUNT=3\nEXDATE:20260602\n"
        "RRULE:FREQ=DAILY;BYHOUR=20;UNTIL=20260602\nRDATE:20260701T120000Z"
    )
    assert [t[5:13] for t in times(text)] == ["06-01T08", "06-01T20", "06-03T08", "07-01T12"]


@pytest.mark.parametrize(
    ("more", "fault"),
    [
        ("\nEXRULE:FREQ=WEEKLY;BYDAY=SU", "EXRULE is not supported; .* EXDATE"),
        (" exrule:FREQ=WEEKLY", "EXRULE is not supported"),
        ("\nDTEND;TZID=UTC:20260101T000000", "DTEND is not supported"),
        ("\nFREQ=DAILY" * 24, "more than 24 RRULE lines"),
        ("\nRRULE:FREQ=DAILY;BYHOUR=24", "BYHOUR takes"),
    ],
)
def test_a_fault_in_a_further_line_is_named(more, fault):
    with pytest.raises(ValueError, match=fault):
        parse_recurrence(f"FREQ=DAILY{more}", UTC)
