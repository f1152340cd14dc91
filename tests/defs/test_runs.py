"""How a run ended is read from its events and times, whatever Dagster's messages say."""

from datetime import timedelta

import dagster as dg
import pytest
import time_machine

from solver_dagster.core import clock
from solver_dagster.defs.runs import why_stopped
from solver_dagster.host.instance import open_instance


@pytest.fixture
def instance(office):
    with open_instance(office.workspace) as instance:
        yield instance


@pytest.mark.parametrize(
    ("minutes", "tags", "message", "why"),
    [
        (121, {}, "Out of time.", "crash"),
        (119, {}, "Far from its maximum runtime.", "cancel"),
        (2, {"dagster/max_runtime": "60"}, "", "crash"),
        (2, {"dagster/max_runtime_seconds": "60"}, "", "crash"),
        (121, {"dagster/max_runtime": "0"}, "", "cancel"),
        (121, {"dagster/max_runtime": "soon"}, "", "cancel"),
    ],
)
def test_a_time_out_is_not_a_persons_cancel(instance, minutes, tags, message, why):
    run = instance.add_run(dg.DagsterRun("duty", tags=tags))
    with time_machine.travel(clock.now() - timedelta(minutes=minutes)):
        instance.report_dagster_event(dg.DagsterEvent("PIPELINE_START", "duty"), run.run_id)
    instance.report_run_canceling(run, message)
    assert why_stopped(instance, run.run_id) == why
