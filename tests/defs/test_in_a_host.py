"""Our runs in an instance and under an executor that are someone else's."""

import json
from datetime import timedelta
from functools import partial
from unittest import mock

import dagster as dg
import pytest

from solver_dagster import SolverError, build_definitions
from solver_dagster.core import clock
from solver_dagster.core.errors import QuotaSpent
from solver_dagster.core.ledger.leases import Process
from solver_dagster.core.work.state import Intent
from solver_dagster.core.work.status import Status
from solver_dagster.days import stages
from solver_dagster.days.day import Day
from solver_dagster.defs.days.limit import pool_of, wait_for_room
from solver_dagster.defs.days.triggers import CatchUp
from solver_dagster.defs.names import Names
from solver_dagster.defs.orphans import BEGUN_TAG, end_overdue_runs, fail_orphans, worker_tags
from solver_dagster.defs.ownership import (
    PARTITION_TAG,
    PROCESS_TAG,
    Ours,
    home,
    job_tags,
    workspace_tags,
)
from tests.host.history import location
from tests.user_assets.runs import QUIET
from tests.world import days_ago

NAMES = Names(("solver",), "host")
TODAY = {PARTITION_TAG: str(days_ago(0))}
DEAD = json.dumps(Process.current()._replace(process_start=-99))
BETWEEN_STEPS = Intent(why_stopped=lambda: "shutdown")


@pytest.fixture
def ours(office):
    office.configure(schedule={"start": days_ago(1)})
    with dg.DagsterInstance.ephemeral() as instance:
        yield Ours(instance, office.workspace, NAMES)


def start(ours, job, tags, pid=None, **fields):
    origin = location(NAMES.location).get_job_origin(job)
    run = ours.instance.add_run(dg.DagsterRun(job, tags=tags, remote_job_origin=origin, **fields))
    ours.instance.report_dagster_event(dg.DagsterEvent("PIPELINE_START", job, pid=pid), run.run_id)
    return run


def status(ours, run):
    return ours.instance.get_run_by_id(run.run_id).status.name


def test_a_hosts_job_that_selects_our_assets_is_not_stopped_after_two_hours(ours):
    theirs = start(ours, "everything", workspace_tags(ours.workspace))
    own = start(ours, "solver__daily", job_tags(NAMES))
    with mock.patch.object(clock, "now", return_value=clock.now() + timedelta(hours=3)):
        end_overdue_runs(ours)
    assert (status(ours, theirs), status(ours, own)) == ("STARTED", "FAILURE")


def test_a_workspace_with_no_prefix_does_not_take_a_prefixed_ones_run(ours):
    run = start(ours, "solver__daily", job_tags(NAMES))
    plain = Ours(ours.instance, ours.workspace, Names((), NAMES.location))
    assert (ours.has_run(run), plain.has_run(run)) == (True, False)


def test_a_run_is_not_failed_for_the_death_of_another_process(ours):
    inherited = job_tags(NAMES) | {PROCESS_TAG: DEAD, BEGUN_TAG: "first"}
    lineage = {"parent_run_id": "first", "root_run_id": "first"}
    again = start(ours, "solver__daily", inherited, pid=-1, **lineage)
    assert fail_orphans(ours) == []

    ours.instance.add_run_tags(again.run_id, worker_tags(ours.instance, again))  # From afar.
    assert ours.instance.get_run_by_id(again.run_id).tags[PROCESS_TAG] == ""
    assert fail_orphans(ours) == []

    ours.instance.add_run_tags(again.run_id, {PROCESS_TAG: DEAD})
    assert len(fail_orphans(ours)) == 1


def test_a_day_does_not_wait_for_an_older_one_that_needs_its_slot(office):
    with_pools = dg.DagsterInstance.local_temp(str(home(office.workspace)))
    ours = Ours(with_pools, office.workspace, NAMES)
    older, younger = (start(ours, "solver__daily", job_tags(NAMES) | TODAY) for _ in range(2))
    events, pool = ours.instance.event_log_storage, pool_of(NAMES)
    events.set_concurrency_slots(pool, 1)
    wait = partial(wait_for_room, ours, younger.run_id, mock.Mock(side_effect=TimeoutError))
    with pytest.raises(TimeoutError):
        wait()
    for run in (younger, older):
        events.claim_concurrency_slot(pool, run.run_id, "solver__problem")
    wait()


def test_a_day_that_is_cancelled_between_two_steps_stays_cancelled(ours):
    run = start(ours, "__ASSET_JOB", TODAY, asset_selection=frozenset(ours.day_assets))
    with Day.open(ours.workspace, days_ago(0), intent=BETWEEN_STEPS) as day:
        day.step(lambda: None)
    ours.instance.report_run_canceled(run)
    with dg.build_sensor_context(ours.instance) as context:
        CatchUp().tick(context, ours, None)
    assert day.status is Status.CANCELLED


def test_an_assessment_that_runs_after_the_exam_leaves_its_wait_alone(world):
    step = partial(Day.open, world.workspace, days_ago(0), intent=BETWEEN_STEPS)
    until = clock.now() + timedelta(hours=1)
    with step() as day:
        stages.claim_problem(day)
    with pytest.raises(QuotaSpent), step() as day:
        day.step(mock.Mock(side_effect=QuotaSpent("None left.", not_before=until)))
    with step() as day:
        stages.assess_difficulty(day)
    assert (day.record.outcome, day.record.not_before) == ("deferred", until)
    assert day.stored.assessment()


def test_only_our_failed_runs_are_announced_and_a_hosts_are_not_reacted_to(ours, office):
    @dg.op
    def gate():
        raise dg.Failure("too hard")

    @dg.job
    def gated():
        gate()

    defs = build_definitions(office.root, key_prefix="solver")

    def tick(cursor):
        with dg.build_sensor_context(ours.instance, cursor=cursor) as context:
            return defs.resolve_sensor_def("solver__failed_runs").evaluate_tick(context)

    cursor = tick('{"__class__": "RunStatusSensorCursor", "record_id": 7}').cursor
    stopped = gated.execute_in_process(QUIET, raise_on_error=False)
    [failure], mark = stopped.get_step_failure_events(), workspace_tags(ours.workspace)
    runs = [start(ours, "daily", tags) for tags in (mark | TODAY, mark, {})]
    ours.instance.report_dagster_event(failure, runs[0].run_id)
    for run in runs:
        ours.instance.report_run_failed(run, "It died.")

    assert not tick(cursor).dagster_run_reactions
    notices = office.ledger.notices
    assert {
        notices.if_unsent(key)["text"] for key in notices.unsent(clock.now() - timedelta(1))
    } == {
        f"The daily run for {days_ago(0)} did not succeed: too hard",
        "The daily run did not succeed: It died.",
    }


def test_a_job_of_one_step_names_its_process_and_needs_no_io_manager(ours, office):
    host = dg.Definitions(resources={"io_manager": dg.io_manager(lambda _: 1 / 0)})
    defs = dg.Definitions.merge(host, build_definitions(office.root, key_prefix="solver"))
    result = defs.resolve_job_def("solver__pause").execute_in_process(QUIET, ours.instance)
    tags = ours.instance.get_run_by_id(result.run_id).tags
    assert (result.success, json.loads(tags[PROCESS_TAG])[1]) == (True, Process.current().pid)


@pytest.mark.parametrize("prefix", ["2024", "my-team", "a__b", "a/"])
def test_a_prefix_that_dagster_cannot_use_is_named(office, prefix):
    with pytest.raises(SolverError, match="key prefix"):
        build_definitions(office.root, key_prefix=prefix)
