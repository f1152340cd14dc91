from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solver_dagster.core.config.duration import format_duration, parse_duration


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("24h", 1440),
        (" 24 Hours ", 1440),
        ("24\u00a0h", 1440),
        ("1d", 1440),
        ("30 min", 30),
        ("1h30m", 90),
        ("1 hour and 30 minutes", 90),
        ("1h, 30m", 90),
        ("1.5h", 90),
        ("2 weeks", 20160),
        ("90s", 1.5),
    ],
)
def test_what_people_type(text, minutes):
    assert parse_duration(text) == timedelta(minutes=minutes)


@pytest.mark.parametrize(
    "value", ["", "24", 24, "h", "-1h", "1,5h", "1 month", "1h30", "0m", "99999d", "1h" * 5000]
)
def test_anything_else_is_refused(value):
    with pytest.raises(ValueError, match="must be"):
        parse_duration(value)


@given(st.integers(1, 3660 * 86400))
def test_the_short_form_reads_back(seconds):
    duration = timedelta(seconds=seconds)
    assert parse_duration(format_duration(duration)) == duration
