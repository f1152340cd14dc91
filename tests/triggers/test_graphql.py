"""The documented calls to a real `solver up`."""

import json

from tests.daemon import solver_up
from tests.manual import example
from tests.servers.gemini import BAD_KEY
from tests.triggers.shell import bash, output_of
from tests.world import NOT_JSON, days_ago

LAUNCH, READ = example("triggers", "launchRun("), example("triggers", "runOrError(")


def test_a_runs_tags_tell_the_days_outcome_where_its_status_does_not(world):
    never = days_ago(-100)
    world.configure(
        schedule={"cron": f"0 0 {never.day} {never.month} *", "sensor_seconds": 3600},
    )
    with solver_up(world.root, world.env) as daemon:
        url = f"{daemon.url}/graphql"

        def outcome_of(run):
            daemon.wait_for_run(run)
            return json.loads(output_of(READ, URL=url, RUN=run))

        def run_day(dry_run="false"):
            return outcome_of(output_of(LAUNCH, URL=url, DAY=days_ago(50), DRY_RUN=dry_run))

        world.exams.append(BAD_KEY)
        assert run_day() == ending("FAILURE", "deferred", "bad_key")

        world.solutions.extend([NOT_JSON] * 3)
        failed = json.loads(example("triggers", '{"status"'))
        assert run_day() == failed
        paid = len(world.requests)
        assert run_day() == failed
        assert len(world.requests) == paid

        dry = {"resources": {"day": {"config": {"dry_run": True}}}}
        retried = daemon.launch("daily", tags={"dagster/partition": str(days_ago(50))}, config=dry)
        assert outcome_of(retried) == ending("SUCCESS", "verified", "dry_run")
        assert world.published() == []

        published, [entry] = run_day(), world.progress()["completed"]
        assert published == ending("SUCCESS", "published", "on_main", entry["commit"])

        too_early = output_of(LAUNCH, URL=url, DAY=days_ago(-3), DRY_RUN="false")
        assert outcome_of(too_early) == ending("FAILURE", None, None, None)
        assert len(world.published()) == 1

        misnamed = LAUNCH.replace('jobName: "daily"', 'jobName: "weekly"')
        refused = bash(misnamed, URL=url, DAY=days_ago(50), DRY_RUN="false")
        assert refused.returncode != 0
        assert "PipelineNotFoundError" in refused.stderr


def ending(status, outcome, reason, commit=""):
    return {"status": status, "outcome": outcome, "reason": reason, "commit": commit}
