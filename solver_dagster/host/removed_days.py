"""A day that is not published any more stops being green in the UI.

Dagster's public API cannot take back one partition's materialisation, so `solver up` does it.
"""

from itertools import islice

import dagster as dg
from dagster._core.events import AssetMaterializationPlannedData

from solver_dagster.core.ledger import Ledger
from solver_dagster.days.records import DayRecord, Days
from solver_dagster.defs.days.resources import JOB, PUBLISHED
from solver_dagster.defs.days.triggers import SHOWN_A_TICK, days_in_flight
from solver_dagster.defs.orphans import process_tags
from solver_dagster.defs.ownership import PARTITION_TAG, WORKSPACE_TAG, Ours
from solver_dagster.host.pruning import forget_materialisations, our_materialisations

_PUBLISHED = dg.AssetKey(PUBLISHED)


def show_removed_days(ours: Ours) -> None:
    """A day that has failed turns red. One with any other outcome turns grey."""
    days = Days(Ledger.open(ours.workspace))
    green = ours.instance.get_materialized_partitions(_PUBLISHED)
    green -= {run.tags[PARTITION_TAG] for run in days_in_flight(ours)}
    green -= {str(day) for day in days.with_outcome("published") | days.running()}
    records = days.since() if green else ()
    ended = {str(it.day): it for it in records if it.outcome and str(it.day) in green}
    for day, ids in islice(our_materialisations(ours, _PUBLISHED, ended).items(), SHOWN_A_TICK):
        if ended[day].outcome == "failed":
            _show_failed(ours, ended[day])
        forget_materialisations(ours, _PUBLISHED, ids)


def _show_failed(ours: Ours, record: DayRecord) -> None:
    """A partition is red if the last run that planned it failed, so such a run is recorded."""
    instance, day = ours.instance, str(record.day)
    tags = {PARTITION_TAG: day, "solver/outcome": "failed", "solver/reason": record.reason or ""}
    run = instance.add_run(
        dg.DagsterRun(JOB, tags=process_tags() | {WORKSPACE_TAG: ours.mark} | tags)
    )
    planned = dg.DagsterEvent(
        dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED.value,
        JOB,
        event_specific_data=AssetMaterializationPlannedData(_PUBLISHED, partition=day),
    )
    instance.report_dagster_event(planned, run.run_id)
    instance.report_run_failed(run, f"{day} is not published any more: {record.detail}.")
