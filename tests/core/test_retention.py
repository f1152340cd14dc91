from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from hypothesis import given
from hypothesis import strategies as st

from solver_dagster.core.retention import NEVER, ClockReadings

START = datetime(2026, 1, 1, tzinfo=UTC)
MONTH = timedelta(days=30)


def day(number):
    return START + timedelta(days=number)


def cutoff_after(folder, days, keep=MONTH):
    for number in days:
        with time_machine.travel(day(number), tick=False):
            cutoff = ClockReadings.take(folder).cutoff(keep)
    return cutoff


def test_a_steady_clock_is_believed(tmp_path):
    assert cutoff_after(tmp_path, range(30)) == NEVER
    assert cutoff_after(tmp_path, range(30, 46)) == day(15)
    assert cutoff_after(tmp_path, [45.25, 45.5], timedelta(hours=3)) == day(45.375)


@given(st.floats(1.1, 5_000), st.sampled_from([1, -1]), st.sampled_from([0.1, 1, 3]))
def test_a_wrong_reading_brings_no_deletion_forward(tmp_path_factory, error, sign, keep_days):
    folder, keep, wrong = tmp_path_factory.mktemp("clock"), timedelta(keep_days), 4 + sign * error
    right = cutoff_after(folder, range(5), keep)
    assert cutoff_after(folder, [wrong, wrong], keep) <= right
    # What was made under the wrong clock is not old when the clock is right again.
    assert cutoff_after(folder, [4 + keep_days / 10], keep) < min(day(wrong), day(4))


@pytest.mark.parametrize("pause", [7, 31])
def test_rare_runs_still_let_old_things_go(tmp_path, pause):
    assert cutoff_after(tmp_path, range(0, 13 * pause, pause)) == day(pause)


def test_frequent_readings_take_no_room(tmp_path):
    cutoff_after(tmp_path, [hour / 24 for hour in range(100)])
    assert len((tmp_path / "clock-readings").read_text().split()) <= 6


def test_damaged_readings_keep_everything(tmp_path):
    cutoff_after(tmp_path, range(3))
    (tmp_path / "clock-readings").write_bytes(b"\xff\0")
    assert cutoff_after(tmp_path, [3], timedelta(hours=1)) == NEVER
