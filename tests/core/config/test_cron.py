"""Dagster's own parser is the witness that the line it is given means what ours says."""

from datetime import UTC, datetime, timedelta
from itertools import takewhile

import dagster as dg
import pytest
from cronsim import CronSim
from dagster._utils.schedules import cron_string_iterator, is_valid_cron_string
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from solver_dagster.core.config.cron import check_cron, portable
from solver_dagster.days import due
from solver_dagster.defs.pipeline import build_definitions
from solver_dagster.host.instance import open_instance

START = datetime(2028, 1, 25, 0, 0, 1, tzinfo=UTC)
FIELDS = (
    ["0", "17", "5-5", "*/90", "0,30"],
    ["4", "*/12", "23", "22/1"],
    ["*", "*/2", "1", "31", "30", "29", "1-31", "L", "LW", "1,L", "10/7", "*,3"],
    ["*", "2", "feb-Apr", "*/2", "1-12", "2,4"],
    ["*", "1", "7", "0-7", "5-7", "*/2", "5L", "1#2", "1,5L", "Mon-Fri", "sun"],
)


def fired(moments):
    return list(takewhile(lambda moment: moment < START + timedelta(days=100), moments))


@settings(max_examples=100)
@given(st.tuples(*map(st.sampled_from, FIELDS)).map(" ".join))
@example("0 4 * * 5L")
@example("0 4 */2 * 1")
@example("0 4 30 2 1")
@example("0 4 29 2 *")
def test_dagster_fires_at_every_turn_and_at_no_other_if_the_line_is_exact(line):
    try:
        check_cron(line)
    except ValueError:
        assume(False)
    given_to_dagster = portable(line)
    assert is_valid_cron_string(given_to_dagster.line)
    ours = fired(CronSim(line, START))
    theirs = fired(cron_string_iterator(START.timestamp(), given_to_dagster.line, "UTC"))
    days = {moment.date() for moment in ours}
    assert ours == [each for each in theirs if given_to_dagster.is_exact or each.date() in days]


@pytest.mark.parametrize("line", ["@daily", "0 0 4 * * *", "0 4 * * 5#2/3", "0 4 * * 5L,1/2#", ""])
def test_what_is_no_cron_line_is_refused(line):
    with pytest.raises(ValueError, match="must be a cron line"):
        check_cron(line)


@pytest.mark.parametrize(("line", "days"), [("0 4 * * 5L", [25]), ("0 4 */2 * 1", [7, 21])])
def test_the_schedule_and_catch_up_choose_the_same_days(world, line, days):
    world.configure(schedule={"cron": line, "start": datetime(2020, 12, 1, tzinfo=UTC).date()})
    definitions = build_definitions(world.workspace)
    schedule = definitions.resolve_schedule_def("daily_schedule")
    first, end = datetime(2020, 12, 1, tzinfo=UTC), datetime(2020, 12, 31, 23, tzinfo=UTC)
    ticks = cron_string_iterator(first.timestamp(), schedule.cron_schedule, "UTC")

    instance, repository = open_instance(world.workspace), definitions.get_repository_def()

    def starts_a_run(tick):
        options = {"resources": definitions.resources, "repository_def": repository}
        with dg.build_schedule_context(instance, tick, **options) as context:
            return schedule.evaluate_tick(context).run_requests

    assert [tick.day for tick in takewhile(end.__gt__, ticks) if starts_a_run(tick)] == days
    turns = (
        due.turn_on(world.workspace.settings.schedule, day)
        for day in due.days_between(first.date(), end.date())
    )
    assert [turn.day for turn in turns if turn] == days
