"""Work that is not done stops being green in the UI, and turns red if its last run has failed.

Dagster's public API can do neither for one partition, so `solver up` does it.
"""

from collections.abc import Collection, Mapping
from itertools import islice

import dagster as dg
from dagster._core.events import AssetMaterializationPlannedData

from solver_dagster.core.ledger import Ledger
from solver_dagster.days.records import DayRecord, Days
from solver_dagster.defs.days.resources import JOB, PUBLISHED
from solver_dagster.defs.days.triggers import SHOWN_A_TICK, days_in_flight
from solver_dagster.defs.orphans import process_tags
from solver_dagster.defs.ownership import PARTITION_TAG, WORKSPACE_TAG, Ours
from solver_dagster.defs.pages.colours import ASSETS, WRITING, Written, read_written
from solver_dagster.host.pruning import forget_materialisations, our_materialisations

_PUBLISHED = dg.AssetKey(PUBLISHED)


def show_removed_days(ours: Ours) -> None:
    """A day that was published, and is not any more, turns red if it has failed, or else grey."""
    days = Days(Ledger.open(ours.workspace))
    green = ours.instance.get_materialized_partitions(_PUBLISHED)
    green -= {run.tags[PARTITION_TAG] for run in days_in_flight(ours)}
    green -= {str(day) for day in days.with_outcome("published") | days.running()}
    records = days.since() if green else ()
    ended = {str(it.day): it for it in records if it.outcome and str(it.day) in green}
    for day, ids in islice(our_materialisations(ours, _PUBLISHED, ended).items(), SHOWN_A_TICK):
        if ended[day].outcome == "failed":
            _record_failed_run(ours, ended[day])
        forget_materialisations(ours, _PUBLISHED, ids)


def colour_pages(ours: Ours, done: Mapping[str, Written]) -> dict[str, Written]:
    """Gives each page that is not as in `done` its colour. Returns those that now have theirs."""
    if read_written(ours) == done:
        return dict(done)
    with Ledger.open(ours.workspace).work.lease(WRITING, wait_seconds=1):
        written = read_written(ours)
        for kind, name in ASSETS.items():
            wanted = {
                page.partition("/")[2]: it.colour
                for page, it in written.items()
                if page.startswith(f"{kind}/")
                and it != done.get(page)
                and it.colour in ("grey", "red")
            }
            _turn_grey(ours, asset := dg.AssetKey(name), wanted)
            for key in (key for key, colour in wanted.items() if colour == "red"):
                tag = PARTITION_TAG if kind == "day" else f"solver/{kind}"
                for run in ours.runs(dg.RunsFilter(tags={tag: key}), limit=1):
                    if run.is_failure:
                        _plan(ours, asset, key, run)
                    elif not run.is_finished:  # Its end is a moment away.
                        del written[f"{kind}/{key}"]
    return written


def _turn_grey(ours: Ours, asset: dg.AssetKey, partitions: Collection[str]) -> None:
    if not partitions:
        return
    events = ours.instance.event_log_storage
    ids = [it for each in our_materialisations(ours, asset, partitions).values() for it in each]
    while True:  # With the latest of a partition's failures gone, an earlier one shows.
        if ids:
            forget_materialisations(ours, asset, ids)
        red = events.get_latest_asset_partition_materialization_attempts_without_materializations(
            asset
        )
        planned = [
            (ours.instance.get_run_by_id(it[0]), it[1])
            for key, it in red.items()
            if key in partitions
        ]
        if not (ids := [event for run, event in planned if run and ours.has_run(run)]):
            return


def _record_failed_run(ours: Ours, record: DayRecord) -> None:
    day = str(record.day)
    tags = {PARTITION_TAG: day, "solver/outcome": "failed", "solver/reason": record.reason or ""}
    run = ours.instance.add_run(
        dg.DagsterRun(JOB, tags=process_tags() | {WORKSPACE_TAG: ours.mark} | tags)
    )
    for asset in (_PUBLISHED, dg.AssetKey(ASSETS["day"])):
        _plan(ours, asset, day, run)
    ours.instance.report_run_failed(run, f"{day} is not published any more: {record.detail}.")


def _plan(ours: Ours, asset: dg.AssetKey, partition: str, run: dg.DagsterRun) -> None:
    """A partition is red if the last run that planned it has failed."""
    planned = dg.DagsterEvent(
        dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED.value,
        run.job_name,
        event_specific_data=AssetMaterializationPlannedData(asset, partition=partition),
    )
    ours.instance.report_dagster_event(planned, run.run_id)
