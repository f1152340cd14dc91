"""Runs whose process died. Dagster would show them as running, and count them, for hours."""

import json

import dagster as dg

from solver_dagster.ledger.process import Process

PROCESS_TAG = ".dagster/solver_process"  # The prefix hides it in the UI.


def process_tags() -> dict[str, str]:
    return {PROCESS_TAG: json.dumps(Process.current())}


def fail_orphans(instance: dg.DagsterInstance) -> list[dg.DagsterRun]:
    running = [dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
    orphans = [
        run
        for run in instance.get_runs(dg.RunsFilter(statuses=running))
        if PROCESS_TAG in run.tags and Process(*json.loads(run.tags[PROCESS_TAG])).is_known_dead()
    ]
    for run in orphans:
        instance.report_run_failed(run, "The run's process died.")
    return orphans
