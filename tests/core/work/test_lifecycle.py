"""Every kind of work through every ending, started by its own sensor."""

import os
import shutil
from contextlib import ExitStack
from unittest import mock

import dagster as dg
import pytest

from solver_dagster.core import clock
from solver_dagster.core.ledger import WorkKey
from solver_dagster.defs.days.resources import PUBLISHED, day_config
from tests.agents.tickets.desk import KEY
from tests.cli_runner import configure
from tests.core.work.kinds import KINDS, Day, Ticket
from tests.servers.gemini import OVERLOADED, PER_DAY, GeminiServer
from tests.servers.loopback import Response


@pytest.fixture
def it(request, tmp_path, empty_state):
    shutil.copytree(empty_state, tmp_path / "workspace" / ".solver")
    with ExitStack() as stack:
        yield request.param(tmp_path / "workspace", stack.enter_context(GeminiServer()), stack)


def success(it):
    assert it.start_by_itself().is_success
    assert (it.work.outcome, it.due(hours=1)) == (it.done, [])


def failure_and_re_execution(it):
    failed = it.start_by_itself(it.failure)
    assert (failed.is_failure, it.work.outcome, it.due(hours=1)) == (True, it.failed, [])
    asked, again = len(it.server.asked), it.re_execute(failed)
    if it.failed == "handed_off":  # It is a person's now, until they edit it.
        assert (again.is_failure, len(it.server.asked)) == (True, asked)
    else:
        assert (again.is_success, it.work.outcome) == (True, it.done)
        assert len(it.server.asked) > asked


def outage(it):
    run = it.start_by_itself(OVERLOADED)
    assert (run.is_failure, it.work.outcome, it.inbox) == (True, "deferred", [])
    assert (len(it.due()), len(it.due(hours=7))) == (0, 1)


def spent_quota_until_the_settings_change(it):
    run = it.start_by_itself(PER_DAY)
    assert (run.is_success, it.work.outcome, it.work.reason) == (True, "deferred", "quota_spent")
    assert run.tags["solver/until"] == clock.stamp(it.work.not_before)
    assert (it.work.data["failures"], it.inbox, it.due()) == (0, [], [])
    assert it.instance.get_materialized_partitions(dg.AssetKey(PUBLISHED)) == set()
    configure(it.root, model={"fallbacks": ["gemini-3.9-flash"]})
    assert len(it.due()) == 1


def kill_and_shutdown(it):
    it.start_by_itself(it.kill)
    it.start_by_itself(it.shut_down)
    assert (it.work.reason, it.work.data["crashes"], len(it.due())) == ("interrupted", 1, 1)


def repeated_crash(it):
    for _ in range(3):
        assert it.inbox == []
        it.start_by_itself(it.kill)
        it.due()  # This tick learns of the crash.
    assert it.due() == it.due(hours=7) == []
    assert ["3 times in a row" in notice for notice in it.inbox] == [True]
    assert len(it.due(days=8)) == it.recurs


def cancel(it):
    it.start_by_itself(it.cancel)
    assert (it.work.outcome, it.work.reason, it.inbox) == (None, "cancelled", [])
    assert it.due() == it.due(hours=7) == []
    assert len(it.due(days=8)) == it.recurs


ENDINGS = [
    success,
    failure_and_re_execution,
    outage,
    spent_quota_until_the_settings_change,
    kill_and_shutdown,
    repeated_crash,
    cancel,
]


@pytest.mark.parametrize("it", KINDS, indirect=True)
@pytest.mark.parametrize("ending", ENDINGS)
def test_each_kind_ends_as_the_others_do(it, ending):
    ending(it)


@pytest.mark.parametrize("it", [Day], indirect=True)
def test_a_dry_run_stays_one_through_a_kill_and_an_outage(it):
    tags = {"dagster/partition": it.partition}
    it.run(day_config(dry_run=True), tags, it.kill)
    it.start_by_itself(OVERLOADED)
    it.ledger.work.record(WorkKey("day", it.partition), "deferred")  # Its pause is over.
    it.run(day_config(if_due=True), tags)  # As a run that was queued before the dry run.
    assert (it.work.outcome, it.world.remote.heads(), it.due(days=2)) == ("verified", {}, [])


@pytest.mark.parametrize("it", [Day], indirect=True)
def test_a_dry_run_does_not_take_the_place_of_a_real_run_that_waits(it):
    it.start_by_itself(OVERLOADED)
    it.run(day_config(dry_run=True), {"dagster/partition": it.partition})
    assert (it.work.outcome, it.world.remote.heads()) == ("verified", {})
    assert (it.start_by_itself().is_success, it.work.outcome) == (True, "published")


@pytest.mark.parametrize("it", [Day], indirect=True)
def test_re_executing_a_day_whose_problem_is_taken_takes_no_other(it):
    failed = it.start_by_itself(it.failure)
    problem = it.work.data["problem"]
    it.ledger.backlog.claim(problem, clock.today())
    assert it.re_execute(failed).is_failure
    assert (it.work.outcome, it.work.data["problem"]) == ("failed", problem)


def materialise(it, **selection):
    job = it.definitions.resolve_job_def("daily").get_subset(**selection)
    with mock.patch.dict(os.environ, it.environment):
        return job.execute_in_process(
            instance=it.instance, partition_key=it.partition, raise_on_error=False
        )


@pytest.mark.parametrize("it", [Day], indirect=True)
def test_running_a_part_of_a_day_lifts_no_dry_run_cancel_or_failure(it):
    it.run(day_config(dry_run=True), {"dagster/partition": it.partition}, it.kill)
    delivered = dg.AssetCheckKey(dg.AssetKey(PUBLISHED), "delivered")
    materialise(it, asset_selection=set(), asset_check_selection={delivered})
    assert it.work.data["dry_run"]

    it.start_by_itself(it.failure)
    assert materialise(it, asset_selection={dg.AssetKey("problem")}).success
    assert (it.work.reason, it.due(days=2)) == ("cancelled", [])

    stages = {dg.AssetKey(name) for name in ("problem", "exam", "candidate_solution")}
    assert not materialise(it, asset_selection=stages, asset_check_selection=set()).success
    assert it.work.outcome == "failed"


@pytest.mark.parametrize("it", [Ticket], indirect=True)
def test_a_ticket_that_cannot_be_read_waits_and_has_not_crashed(it):
    [request] = it.due()
    it.tracker.faults.extend([Response(503)] * 20)
    assert it.run(request.run_config, request.tags).is_failure
    it.tracker.faults.clear()
    assert (len(it.due()), len(it.due(hours=1))) == (0, 1)
    assert (it.work.outcome, it.work.data["crashes"]) == ("deferred", 0)


@pytest.mark.parametrize("it", [Ticket], indirect=True)
def test_a_revision_that_is_edited_back_is_not_taken_up_for_ever(it):
    it.start_by_itself()
    it.tracker.edit(KEY, summary="Another wish")
    it.start_by_itself(it.kill)
    it.tracker.edit(KEY, summary="The total is too low", status="Done")
    it.start_by_itself()
    assert it.due(days=1) == []
