from datetime import UTC, datetime, time

import dagster as dg

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.defs.pipeline import build_definitions
from solver_dagster.host.instance import open_instance
from tests.host.history import fail_day
from tests.world import days_ago


def declared_checks(definitions):
    graph = definitions.resolve_asset_graph()
    return {key.to_user_string(): graph.get_check_spec(key) for key in graph.asset_check_keys}


def test_the_names_that_users_rely_on(world):
    definitions = build_definitions(world.workspace)
    dg.Definitions.validate_loadable(definitions)
    graph = definitions.resolve_asset_graph()
    assert {
        node.key.to_user_string(): {parent.to_user_string() for parent in node.parent_keys}
        for node in graph.asset_nodes
        if node.group_name == "daily"
    } == {
        "problem": set(),
        "difficulty_assessment": {"problem"},
        "exam": {"problem"},
        "candidate_solution": {"exam"},
        "verification_report": {"candidate_solution"},
        "published_commit": {"verification_report", "difficulty_assessment"},
    }
    assert all(node.description for node in graph.asset_nodes)
    assert {name: spec.blocking for name, spec in declared_checks(definitions).items()} == {
        "problem:rust_supported": True,
        "exam:exam_trusted": True,
        "candidate_solution:output_contract": True,
        "candidate_solution:judge_accepted": True,
        "candidate_solution:local_checks": True,
        "verification_report:coverage": True,
        "published_commit:delivered": True,
        "waiting_on_you:nothing_waits": False,
    }


def test_the_sonar_check_is_declared_only_where_sonar_is_configured(world):
    world.configure(sonar={"project_key": "me"})
    assert "verification_report:sonar_gate" in declared_checks(build_definitions(world.workspace))


def test_the_schedule_runs_today_unless_it_has_ended(world):
    definitions = build_definitions(world.workspace)
    schedule = definitions.resolve_schedule_def("daily_schedule")
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("17 4 * * *", "UTC")

    def requested():
        with dg.build_schedule_context(
            open_instance(world.workspace),
            datetime.combine(days_ago(0), time(4, 17), UTC),
            resources=definitions.resources,
            repository_def=definitions.get_repository_def(),
        ) as context:
            return [run.partition_key for run in schedule.evaluate_tick(context).run_requests]

    assert requested() == [str(days_ago(0))]
    fail_day(world.ledger, days_ago(0))
    assert requested() == []


def test_nothing_starts_by_itself_where_there_is_no_workspace(tmp_path):
    repository = build_definitions(Workspace.at(tmp_path)).get_repository_def()
    triggers = [*repository.schedule_defs, *repository.sensor_defs]
    assert {trigger.default_status.value for trigger in triggers} == {"STOPPED"}
    assert list(tmp_path.iterdir()) == []
