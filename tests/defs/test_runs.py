"""How a run ended is read from its events and times, whatever Dagster's messages say."""

from datetime import timedelta

import dagster as dg
import pytest
import time_machine

from solver_dagster.core import clock
from solver_dagster.core.webhook import send_notices
from solver_dagster.defs.housekeeping import announce
from solver_dagster.defs.ownership import Ours
from solver_dagster.defs.runs import why_stopped
from solver_dagster.host.instance import open_instance
from tests.host.history import fail_day
from tests.servers.webhook import WebhookServer
from tests.world import days_ago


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


@pytest.mark.parametrize(
    ("severity", "told"), [("ERROR", "too hard"), ("WARN", "1 blocking asset check")]
)
def test_the_ledger_explains_a_run_that_a_check_stopped(office, instance, severity, told):
    @dg.asset(check_specs=[dg.AssetCheckSpec("gate", asset="gated", blocking=True)])
    def gated():
        result = dg.AssetCheckResult(passed=False, severity=dg.AssetCheckSeverity[severity])
        return dg.MaterializeResult(check_results=[result])

    run_id = dg.materialize([gated], instance=instance, raise_on_error=False).run_id
    fail_day(office.ledger, days_ago(0))
    with WebhookServer() as webhook:
        office.configure(webhook={"url": webhook.url})
        ours = Ours(instance, office.workspace)
        announce(ours, run_id, "daily", str(days_ago(0)), "1 blocking asset check")
        send_notices(office.workspace)
    [notice] = [notice for notice in webhook.received if notice.get("run_id") == run_id]
    assert told in notice["message"]
