"""Our definitions beside a host's, and what they do for themselves in its instance."""

import json
import shutil
import sys
from datetime import timedelta

import dagster as dg
import pytest
import time_machine

from solver_dagster.core import clock
from solver_dagster.core.errors import ConfigError
from solver_dagster.core.ledger.leases import Process
from solver_dagster.days import stages
from solver_dagster.days.day import Day
from solver_dagster.defs.days.limit import pool_of, tend_pool, wait_for_room
from solver_dagster.defs.names import Names
from solver_dagster.defs.orphans import end_overdue_runs, fail_orphans
from solver_dagster.defs.ownership import PARTITION_TAG, PROCESS_TAG, Ours, job_tags
from solver_dagster.defs.pipeline import build_definitions
from solver_dagster.defs.runs import why_stopped
from tests.cli_runner import configure
from tests.host.history import location
from tests.processes import run
from tests.world import days_ago

STATUS = dg.DagsterRunStatus
NAMES = Names(("north",), "sales")
DEAD = {PROCESS_TAG: json.dumps(Process.current()._replace(process_start=-99))}


def names_in(definitions):
    repository = definitions.get_repository_def()
    nodes = repository.asset_graph.asset_nodes
    jobs = [job for job in repository.get_all_jobs() if job.name != "__ASSET_JOB"]
    return {
        *("/".join(node.key.path) for node in nodes),
        *(node.group_name for node in nodes),
        *filter(None, (getattr(node.partitions_def, "name", None) for node in nodes)),
        *(it.name for it in (*jobs, *repository.schedule_defs, *repository.sensor_defs)),
        *(op.name for job in repository.get_all_jobs() for op in job.all_node_defs),
        *definitions.resources,
    }


def test_every_name_has_the_prefix_and_no_executor_is_set(tmp_path):
    configure(tmp_path, sonar={"project_key": "me"})
    ours = build_definitions(tmp_path, key_prefix=["acme", "eu"])
    assert [it for it in names_in(ours) if not it.startswith(("acme/eu/", "acme__eu__"))] == []
    host = dg.Definitions(executor=dg.multiprocess_executor)
    merged = dg.Definitions.merge(host, ours, build_definitions(tmp_path))
    dg.Definitions.validate_loadable(merged)
    assert names_in(merged) > names_in(ours)


@pytest.mark.parametrize("prefix", ["my-solver", "a__b", "a_", "a/", "solver\n", ["a", ""]])
def test_a_prefix_that_could_clash_or_not_load_is_refused(tmp_path, prefix):
    configure(tmp_path)
    with pytest.raises(ConfigError, match="then letters and digits"):
        build_definitions(tmp_path, key_prefix=prefix)


def test_a_mistake_in_the_settings_does_not_take_the_hosts_location_down(tmp_path):
    with pytest.raises(ConfigError, match="run `solver init`"):
        build_definitions(tmp_path)
    configure(tmp_path, schedule={"cron": "5 6 * * *"})
    build_definitions(tmp_path)
    configure(tmp_path, schedule={"corn": "yellow"})
    schedule = build_definitions(tmp_path).resolve_schedule_def("daily_schedule")
    assert schedule.cron_schedule == "5 6 * * *"


@pytest.mark.parametrize(
    ("schedule", "days"),
    [({}, 1), ({"cron": "*/5 9 * * 1-5"}, 3), ({"cron": "0 0 1 * *"}, 31), ({"days": False}, None)],
)
def test_freshness_allows_for_the_longest_gap_in_the_schedule(tmp_path, schedule, days):
    configure(tmp_path, schedule=schedule)
    graph = build_definitions(tmp_path).resolve_asset_graph()
    policy = graph.get(dg.AssetKey("published_commit")).freshness_policy
    assert (policy and policy.warn_window.to_timedelta().days) == days


STATE_BEFORE_AND_AFTER = """
import csv, gc, logging, os, signal, sys, threading, warnings
import dagster

def state():
    loggers = logging.root.manager.loggerDict.items()
    filtered = {name for name, it in loggers if name.startswith(("dagster", "solver"))
                and (getattr(it, "level", 0) or getattr(it, "filters", None))}
    filters = [it for it in warnings.filters if it[2].__module__.startswith(("builtins", "dag"))]
    return (gc.get_freeze_count(), gc.isenabled(), filters, filtered, list(logging.root.handlers),
            csv.field_size_limit(), dict(os.environ), sys.getrecursionlimit(),
            threading.active_count(), signal.getsignal(signal.SIGINT))

before = state()
from solver_dagster import *
from solver_dagster.definitions import defs
build_definitions(".", key_prefix="solver"), defs()
print([pair for pair in zip(before, state()) if pair[0] != pair[1]])
"""


def test_importing_and_building_change_nothing_in_the_process(tmp_path):
    configure(tmp_path)
    assert run(sys.executable, "-c", STATE_BEFORE_AND_AFTER, cwd=tmp_path) == "[]\n"


@pytest.fixture
def ours(world, empty_state, tmp_path):
    home = shutil.copytree(empty_state / "dagster", tmp_path / "host")
    with dg.instance_for_test(temp_dir=str(home)) as instance:
        yield Ours(instance, world.workspace, NAMES)


def start(ours, job="north__daily", tags=None, assets=None, place="sales"):
    """A run as a stock daemon starts it, with no mark of the workspace."""
    own = job_tags(NAMES) if job.startswith("north__") else {}
    made = dg.DagsterRun(
        job,
        remote_job_origin=location(place).get_job_origin(job),
        tags={PARTITION_TAG: "2026-01-01", **own, **(tags or {})},
        asset_selection=assets and {dg.AssetKey.from_user_string(name) for name in assets},
    )
    ours.instance.add_run(made)
    ours.instance.report_dagster_event(dg.DagsterEvent("PIPELINE_START", job), made.run_id)
    return made.run_id


def start_the_hosts(ours, tags=None):
    start(ours, "daily", tags)
    start(ours, "__ASSET_JOB", tags, ["published_commit", "south/problem"])
    start(ours, "north__daily", tags, place="elsewhere")


def test_only_our_dead_runs_are_failed(ours):
    start_the_hosts(ours, DEAD)
    dead = {start(ours, tags=DEAD), start(ours, "__ASSET_JOB", DEAD, ["north/exam"])}
    assert {run.run_id for run in fail_orphans(ours)} == dead


def test_only_our_runs_are_held_to_a_time_and_one_that_is_stopped_counts_as_a_crash(ours):
    with time_machine.travel(clock.now() - timedelta(hours=3)):
        start_the_hosts(ours)
        start(ours, "__ASSET_JOB", assets=["north/exam", "sales"])
        hung = start(ours)
    start(ours)
    end_overdue_runs(ours)
    assert ours.instance.get_run_ids(dg.RunsFilter(statuses=[STATUS.FAILURE])) == [hung]
    assert why_stopped(ours.instance, hung, by_itself=False) == "crash"


def test_a_third_day_waits_for_one_of_ours_to_end_and_for_none_of_the_hosts(ours):
    start_the_hosts(ours)
    first, second, third = (start(ours) for _ in range(3))
    looks = []

    def kill_the_first():
        looks.append(True)
        ours.instance.add_run_tags(first, DEAD)

    wait_for_room(ours, second, kill_the_first)
    assert not looks
    wait_for_room(ours, third, kill_the_first)
    assert looks == [True]


def test_the_pool_keeps_a_limit_that_a_person_set_and_gets_a_killed_runs_slot_back(ours):
    events, pool = ours.instance.event_log_storage, pool_of(NAMES)
    assert tend_pool(ours) == 2
    events.set_concurrency_slots(pool, 5)
    for run_id in (start(ours, tags=DEAD), alive := start(ours)):
        events.claim_concurrency_slot(pool, run_id, "north__problem")
    fail_orphans(ours)
    assert (tend_pool(ours), events.get_concurrency_info(pool).active_run_ids) == (5, {alive})


def test_a_step_that_comes_late_leaves_the_days_wait_alone(world):
    """Under a host's executor, `difficulty_assessment` may start after `exam` has ended."""
    world.configure(model={"daily_requests": 1})
    _, deferred = world.run()
    with Day.open(world.workspace, days_ago(0), retry=True) as day:
        stages.assess_difficulty(day)
    assert (deferred["outcome"], world.show()["not_before"]) == ("deferred", deferred["not_before"])
