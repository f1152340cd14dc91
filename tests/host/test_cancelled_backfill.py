"""Dagster stops a cancelled backfill's runs up to 30 seconds late, so each day looks for itself.

`test_lifecycle.py` cancels one under a real daemon.
"""

from contextlib import suppress
from uuid import uuid4

import dagster as dg
import pytest
from dagster._core.execution.backfill import BulkActionStatus, PartitionBackfill

from solver_dagster.core import clock
from solver_dagster.core.git.repository import GitRepository
from solver_dagster.core.work.pausing import pause_everything
from solver_dagster.defs.ownership import workspace_tags
from solver_dagster.defs.pipeline import build_definitions
from solver_dagster.host.instance import open_instance
from tests.servers.gemini import OVERLOADED, PER_DAY
from tests.world import FORBIDDEN, WRONG, days_ago


class Backfill:
    """One with no daemon, so that nothing but the day itself can stop its run."""

    def __init__(self, world, instance):
        self.world, self.instance = world, instance
        status, now = BulkActionStatus.REQUESTED, clock.now().timestamp()
        assets = [dg.AssetKey("published_commit")]
        self.stored = PartitionBackfill(
            "days",
            status,
            False,
            {},
            now,
            asset_selection=assets,
            serialized_asset_backfill_data="",
        )
        instance.add_backfill(self.stored)

    def cancel(self):
        self.instance.update_backfill(self.stored.with_status(BulkActionStatus.CANCELING))

    def cancel_during_request(self, number):
        answer = self.world.gemini.responder

        def respond(asked):
            if len(self.world.gemini.asked) == number:
                self.cancel()
            return answer(asked)

        self.world.gemini.responder = respond

    def run_day(self):
        job, run_id = build_definitions(self.world.workspace).resolve_job_def("daily"), str(uuid4())
        with suppress(dg.DagsterExecutionInterruptedError):
            job.execute_in_process(
                instance=self.instance,
                partition_key=str(days_ago(1)),
                tags={"dagster/backfill": "days"},
                run_id=run_id,
                raise_on_error=False,
            )
        return self.instance.get_run_by_id(run_id).status.name


@pytest.fixture
def backfill(world, monkeypatch):
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    with open_instance(world.workspace) as instance:
        yield Backfill(world, instance)


def test_a_day_that_was_queued_claims_nothing(world, backfill):
    backfill.cancel()
    assert backfill.run_day() == "CANCELED"
    assert (world.show(1)["reason"], world.show(1)["problem"]) == ("cancelled", None)
    assert (world.requests, world.remote.heads()) == ([], {})


def test_a_day_that_is_fetching_its_problem_does_not_claim_it(world, backfill):
    respond = world.leetcode.respond
    world.leetcode.respond = lambda request: backfill.cancel() or respond(request)
    assert (backfill.run_day(), world.show(1)["problem"]) == ("CANCELED", None)


@pytest.mark.parametrize("reply", [WRONG, OVERLOADED], ids=["repair", "retry"])
def test_the_model_is_asked_no_more(world, backfill, reply):
    world.solutions.append(reply)
    backfill.cancel_during_request(2)
    assert (backfill.run_day(), world.show(1)["reason"]) == ("CANCELED", "cancelled")
    assert world.requests == ["exam", "solution"]


def test_a_day_that_would_wait_is_not_taken_up_again(world, backfill):
    world.configure(model={"fallbacks": []})
    world.exams.append(PER_DAY)
    backfill.cancel_during_request(1)
    backfill.run_day()
    assert (world.show(1)["outcome"], world.show(1)["reason"]) == (None, "cancelled")


def test_a_failure_is_not_pushed(world, backfill):
    world.solutions.append(FORBIDDEN)
    backfill.cancel_during_request(2)
    assert (backfill.run_day(), world.remote.heads()) == ("CANCELED", {})


def test_a_solution_is_not_pushed_until_a_person_asks_again(world, backfill):
    backfill.cancel_during_request(2)
    assert (backfill.run_day(), world.show(1)["reason"]) == ("CANCELED", "cancelled")
    assert world.remote.heads() == {}
    assert (world.run(1)[1]["outcome"], len(world.requests)) == ("published", 2)


def test_a_commit_that_is_ready_is_not_pushed(world, backfill, monkeypatch):
    commit = GitRepository.commit
    monkeypatch.setattr(GitRepository, "commit", lambda *given: backfill.cancel() or commit(*given))
    assert (backfill.run_day(), world.remote.heads()) == ("CANCELED", {})


def test_a_terminated_run_that_gets_no_signal_stops_too(world, backfill):
    instance = backfill.instance
    backfill.cancel = lambda: instance.report_run_canceling(instance.get_runs()[0])
    backfill.cancel_during_request(1)
    assert (backfill.run_day(), world.requests) == ("CANCELED", ["exam"])


def test_all_its_days_show_as_cancelled_at_the_next_tick_even_while_paused(world, backfill):
    pause_everything(world.workspace, paused=True)
    for ago in (40, 3, 2):
        tags = {"dagster/backfill": "days", "dagster/partition": str(days_ago(ago))}
        backfill.instance.add_run(
            dg.DagsterRun("__ASSET_JOB", tags=tags | workspace_tags(world.workspace))
        )
    backfill.cancel()
    definitions = build_definitions(world.workspace)
    context = dg.build_sensor_context(instance=backfill.instance, definitions=definitions)
    definitions.resolve_sensor_def("catch_up").evaluate_tick(context)
    reasons = [world.show(ago)["reason"] for ago in (40, 3, 2, 1)]
    assert reasons == ["cancelled"] * 3 + ["waiting"]
