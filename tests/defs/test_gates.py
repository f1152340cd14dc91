"""Dagster's checks can be bypassed. `test_daemon.py` has the two ways that need a daemon."""

import dagster as dg
import pytest

from solver_dagster.days.records import Days
from solver_dagster.days.solve_record import SolveRecord
from solver_dagster.defs.pipeline import build_definitions
from solver_dagster.host.instance import open_instance
from tests.servers.gemini import OVERLOADED
from tests.servers.sonar import TOKEN, FakeScanner, SonarServer
from tests.world import FORBIDDEN, WRONG, days_ago

TODAY = days_ago(0)


def materialise(world, *assets):
    """As from the UI: with no run config."""
    job = build_definitions(world.workspace).resolve_job_def("daily")
    with open_instance(world.workspace) as instance, pytest.MonkeyPatch.context() as patch:
        for name, value in world.env.items():
            patch.setenv(name, value)
        return job.execute_in_process(
            instance=instance,
            partition_key=str(TODAY),
            asset_selection=[dg.AssetKey(name) for name in assets] or None,
            raise_on_error=False,
        )


def refusal(result):
    [failure] = result.get_step_failure_events()
    return failure.step_failure_data.error.message


def checks(result):
    return {check.check_name: check.passed for check in result.get_asset_check_evaluations()}


def materialised(result):
    return {event.asset_key.to_user_string() for event in result.get_asset_materialization_events()}


def solve(world):
    return SolveRecord(world.ledger, Days(world.ledger).get(TODAY).solve_name)


def test_a_failed_day_shows_its_checks_and_cannot_be_published_by_its_last_asset(world):
    world.solutions += [WRONG] * 3
    failed = materialise(world)
    assert materialised(failed) == {"problem", "difficulty_assessment", "exam"}
    assert "no attempt passed. Attempt 3 stopped at" in refusal(failed)
    assert (checks(failed)["output_contract"], checks(failed)["judge_accepted"]) == (True, False)
    assert len(failed.get_asset_observation_events()) == 3
    heads = world.remote.heads()

    assert "has failed" in refusal(materialise(world, "published_commit"))
    assert (world.remote.heads(), world.show()["reason"]) == (heads, "out_of_attempts")

    retried = materialise(world)
    assert (len(materialised(retried)), set(checks(retried).values())) == (6, {True})
    asked, heads = len(world.requests), world.remote.heads()
    assert len(materialised(materialise(world))) == 6, "a published day shows its stored record"
    assert (len(world.requests), world.remote.heads()) == (asked, heads)


def test_a_stale_report_does_not_cover_a_new_candidate(world):
    world.run(0, "--dry-run")
    world.remote.commit({"rustfmt.toml": "hard_tabs = true\n"})
    heads = world.remote.heads()
    result = materialise(world, "candidate_solution")
    assert result.success
    assert "another solution" in refusal(materialise(world, "published_commit"))
    assert (world.remote.heads(), world.show()["outcome"]) == (heads, "verified")
    assert (world.run()[1]["outcome"], len(world.requests)) == ("published", 2)


def test_publishing_recomputes_the_digest_of_what_it_would_commit(world):
    world.run(0, "--dry-run")
    stored = solve(world).get("solution")
    stored["attempts"][0]["verification"]["module"] = FORBIDDEN
    solve(world).put("solution", stored)
    assert "another solution" in refusal(materialise(world, "published_commit"))
    assert "changed after it was verified" in refusal(materialise(world, "verification_report"))
    assert world.remote.heads() == {}


def test_a_gate_that_was_added_after_the_report_is_not_skipped(world, tmp_path):
    world.run(0, "--dry-run")
    with SonarServer(status="ERROR") as sonar:
        scanner = FakeScanner(tmp_path / "scanner").command
        settings = {"project_key": "me", "host_url": sonar.url, "poll_seconds": 0.01}
        world.configure(sonar=settings | {"scanner": scanner})
        world.env["SONAR_TOKEN"] = TOKEN
        assert "Sonar is configured" in refusal(materialise(world, "published_commit"))
        assert checks(materialise(world, "verification_report"))["sonar_gate"] is False
    assert not materialise(world, "published_commit").success
    assert world.published() == []


def test_checks_that_only_warn_do_not_let_a_rejected_solution_through(world):
    world.solutions += [WRONG, *[OVERLOADED] * 9]
    assert world.run()[1]["attempts"] == 1
    real = build_definitions(world.workspace)
    days = real.resolve_assets_def("published_commit").partitions_def
    lenient = dg.AssetCheckSpec("gate", asset="verification_report", blocking=True)

    @dg.asset(partitions_def=days, check_specs=[lenient])
    def verification_report():
        warning = dg.AssetCheckResult(passed=False, severity=dg.AssetCheckSeverity.WARN)
        return dg.MaterializeResult(check_results=[warning])

    result = dg.materialize(
        [verification_report, real.resolve_assets_def("published_commit")],
        partition_key=str(TODAY),
        raise_on_error=False,
    )
    assert materialised(result) == {"verification_report"}
    assert "has been accepted" in refusal(result)
    assert world.remote.heads() == {}


def test_a_day_whose_module_is_not_on_the_remote_is_not_published(world):
    world.run()
    path = "src/problems/001_lamps_1.rs"
    verified = world.remote.read(path)
    world.remote.commit({path: FORBIDDEN})
    result = materialise(world)
    assert (checks(result)["delivered"], result.success) == (False, False)
    assert "published_commit" not in materialised(result)
    assert world.solver("status", "--fetch").status == 0
    assert (world.show()["outcome"], world.show()["reason"]) == ("failed", "removed_from_remote")
    assert "is not the verified one" in world.inbox()[0]["question"]

    heads = world.remote.heads()
    assert (world.run(0, "--retry")[0], world.remote.heads()) == (1, heads)
    world.remote.commit({path: verified})
    world.solver("status", "--fetch")
    assert (world.show()["outcome"], world.inbox()) == ("published", [])
