"""The main branch is pushed back over days that were published."""

import shutil

import dagster as dg

from solver_dagster.days.recovery import read_remote
from solver_dagster.days.services import Services
from solver_dagster.defs.ownership import Ours
from solver_dagster.defs.pipeline import build_definitions
from solver_dagster.host.colours import show_removed_days
from solver_dagster.host.instance import open_instance
from solver_dagster.languages.rust.repository import CrateFiles
from tests.world import days_ago, lamps_id

GREEN, RED, GREY = "MATERIALIZED", "FAILED", None


def colours_after_a_tick(world):
    definitions = build_definitions(world.workspace)
    resources = {"workspace": definitions.resources["workspace"]}
    with (
        open_instance(world.workspace) as instance,
        dg.build_sensor_context(
            instance=instance, definitions=definitions, resources=resources
        ) as context,
    ):
        definitions.resolve_sensor_def("catch_up").evaluate_tick(context)
        show_removed_days(Ours(instance, world.workspace))
        asset = definitions.resolve_assets_def("published_commit")
        days = [str(days_ago(ago)) for ago in (2, 1)]
        status = instance.get_status_by_partition(asset.key, days, asset.partitions_def)
    return [status[day] and status[day].name for day in days]


def reasons_after_a_fetch(world):
    assert world.solver("status", "--fetch").status == 0
    return [world.show(ago)["reason"] for ago in (2, 1)]


def test_a_removed_day_is_told_of_and_comes_back_only_when_asked(world):
    world.run(2)
    earlier, stale = world.remote.heads()["main"], Services(world.workspace)
    assert stale.snapshot.head == earlier
    world.run(1)
    read_remote(stale)
    assert (world.inbox(), colours_after_a_tick(world)) == ([], [GREEN, GREEN])

    later = world.remote.heads()["main"]
    world.remote.git("update-ref", "refs/heads/main", earlier)
    status, record = world.run(1)
    assert (status, record["reason"]) == (1, "removed_from_remote")
    assert [f"{days_ago(1)} --retry" in item["question"] for item in world.inbox()] == [True]
    assert colours_after_a_tick(world) == [GREEN, RED]

    world.remote.git("update-ref", "refs/heads/main", later)
    assert (reasons_after_a_fetch(world), world.inbox()) == (["on_main"] * 2, [])
    assert colours_after_a_tick(world) == [GREEN, GREEN]

    world.remote.git("update-ref", "refs/heads/main", earlier)
    assert world.run(0)[1]["problem"] == lamps_id(3)
    assert (world.run(1)[0], world.published()) == (1, [lamps_id(1), lamps_id(3)])
    asked = len(world.requests)
    assert world.run(1, "--retry", "--dry-run")[1]["outcome"] == "verified"
    assert colours_after_a_tick(world) == [GREEN, GREY]
    assert world.run(1, "--retry")[1]["outcome"] == "published"
    assert (len(world.requests), len(world.published()), world.inbox()) == (asked, 3, [])

    edited, deleted = (CrateFiles().module_path(lamps_id(number)) for number in (1, 2))
    world.remote.commit({edited: f"{world.remote.read(edited)}// Neat.\n", deleted: None})
    assert reasons_after_a_fetch(world) == ["on_main", "removed_from_remote"]
    assert reasons_after_a_fetch(world) == ["on_main", "removed_from_remote"]


def test_in_a_hosts_instance_a_run_turns_a_removed_day_red_and_publishes_nothing(
    world, empty_state, tmp_path
):
    world.configure(schedule={"start": days_ago(1), "days": False})
    world.run(1)
    definitions, day = build_definitions(world.root, key_prefix="north"), str(days_ago(1))
    asset = definitions.resolve_assets_def(["north", "published_commit"])
    home = shutil.copytree(empty_state / "dagster", tmp_path / "host")
    with dg.instance_for_test(temp_dir=str(home)) as instance:

        def tick():
            with dg.build_sensor_context(instance=instance, definitions=definitions) as context:
                sensor = definitions.resolve_sensor_def("north__catch_up")
                return sensor.evaluate_tick(context).run_requests

        def colour():
            return instance.get_status_by_partition(asset.key, [day], asset.partitions_def)[day]

        assert (tick(), colour().name) == ([], GREEN)
        world.remote.commit({CrateFiles().module_path(lamps_id(1)): None})
        assert world.solver("status", "--fetch").status == 0
        [request], heads = tick(), world.remote.heads()
        definitions.resolve_job_def("north__daily").execute_in_process(
            request.run_config,
            instance,
            partition_key=day,
            asset_selection=request.asset_selection,
            tags=request.tags,
            raise_on_error=False,
        )
        assert (colour().name, tick(), world.remote.heads()) == (RED, [], heads)
