"""The sensor that goes on with a user's assets once their wait is over."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Set
from datetime import datetime

import dagster as dg

from solver_dagster.agents.assets.duty import DutyAssetWork
from solver_dagster.agents.assets.work import KIND, AssetWork, Target
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.work.status import DEFERRED
from solver_dagster.defs.ownership import PARTITION_TAG
from solver_dagster.defs.runs import failing_the_step, intent_of
from solver_dagster.defs.sensors import IN_FLIGHT
from solver_dagster.defs.user_assets.checked_asset import RESUMES_TAG, WORKSPACE_KEY

_NOT_THE_USERS = ("dagster/", ".dagster/", "solver/")

Assets = Mapping[dg.AssetKey, dg.AssetsDefinition]


@dg.sensor(asset_selection=dg.AssetSelection.all(), default_status=dg.DefaultSensorStatus.RUNNING)
def resume_waiting_assets(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Materialises each model or duty asset whose wait is over, and what its run then skipped."""
    assert context.repository_def
    by_run: dict[str, dict[dg.AssetKey, datetime]] = defaultdict(dict)
    with failing_the_step():
        for work, since in _waits(context.repository_def.assets_defs_by_key):
            if run := context.instance.get_run_by_id(work.target.run_id):  # Or another instance's.
                work.note_seen(is_cancelled=_is_cancelled(context.instance, run, since))
            if _is_due(work):
                by_run[work.target.run_id][dg.AssetKey(work.target.asset)] = since
    requests = [
        request
        for run_id, due in by_run.items()
        if (run := _resumable(context, run_id))
        if (request := _request(context, context.repository_def, run, due))
    ]
    return dg.SensorResult(requests, None if requests else "No asset's wait is over.")


def _waits(assets: Assets) -> Iterator[tuple[AssetWork, datetime]]:
    """Each with the time at which it began."""
    folders = {
        key: it.get_asset_spec(key).metadata.get(WORKSPACE_KEY) for key, it in assets.items()
    }
    for folder in {folder for folder in folders.values() if folder is not None}:
        workspace = Workspace.at(folder) if folder else Workspace.open_or_default()
        for row in Ledger.open(workspace).work.of_kind(KIND, outcome=DEFERRED):
            target = Target.model_validate(row.data)
            if folders.get(dg.AssetKey(target.asset)) == folder:
                kind = DutyAssetWork if target.duty else AssetWork
                yield kind(workspace, target), row.updated_at


def _is_due(work: AssetWork) -> bool:
    try:
        return work.is_due(clock.now())
    except BadInput:  # The duty's file no longer loads. A run fails for that, where a person looks.
        return True


def _is_cancelled(instance: dg.DagsterInstance, run: dg.DagsterRun, since: datetime) -> bool:
    """Whether a person stopped the run, or the one run that this wait gets."""
    resumed = dg.RunsFilter(tags={RESUMES_TAG: run.run_id}, created_after=since)
    return any(_was_stopped(instance, it) for it in (run, *instance.get_runs(resumed, limit=1)))


def _was_stopped(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    return run.is_finished and intent_of(instance, run, if_due=False).why_stopped() == "cancel"


def _resumable(context: dg.SensorEvaluationContext, run_id: str) -> dg.DagsterRun | None:
    """None for a run that is still at work, was cancelled, or belongs to another instance."""
    instance, going_on = (
        context.instance,
        dg.RunsFilter(tags={RESUMES_TAG: run_id}, statuses=IN_FLIGHT),
    )
    run = instance.get_run_by_id(run_id)
    if run is None or not run.is_finished or instance.get_runs_count(going_on):
        return None
    return None if _was_stopped(instance, run) else run


def _request(
    context: dg.SensorEvaluationContext,
    repository: dg.RepositoryDefinition,
    run: dg.DagsterRun,
    due: Mapping[dg.AssetKey, datetime],
) -> dg.RunRequest | None:
    """Asks for no more than the run did, with its config and the user's own tags.

    None if its partition has been deleted since, for which Dagster would refuse the whole tick.
    """
    keys = _left_to_do(context.instance, repository, run, due)
    specs = (repository.assets_defs_by_key[key].get_asset_spec(key) for key in keys)
    partitions = next((spec.partitions_def for spec in specs if spec.partitions_def), None)
    partition = run.tags.get(PARTITION_TAG) if partitions else None
    if partitions and partition not in partitions.get_partition_keys(None, context.instance):
        return None
    job = repository.get_job(run.job_name) if repository.has_job(run.job_name) else None
    config = run.run_config or (job and job.run_config) or {}
    tags = {name: it for name, it in run.tags.items() if not name.startswith(_NOT_THE_USERS)}
    return dg.RunRequest(
        run_key=f"{run.run_id}/{max(due.values()).isoformat()}",  # One run for each wait.
        asset_selection=keys,
        partition_key=partition,
        run_config={part: config[part] for part in ("ops", "resources") if part in config},
        tags=tags | {RESUMES_TAG: run.run_id},
    )


def _left_to_do(
    instance: dg.DagsterInstance,
    repository: dg.RepositoryDefinition,
    run: dg.DagsterRun,
    due: Collection[dg.AssetKey],
) -> list[dg.AssetKey]:
    """The due assets, and those that the run skipped for their sake alone.

    An asset that is missing, or whose blocking check has not passed, holds back all below it.
    """
    kind, graph = dg.DagsterEventType, repository.asset_graph
    kin = {RESUMES_TAG: run.run_id, "dagster/root_run_id": run.root_run_id or run.run_id}
    later = [it for tag in kin for it in instance.get_runs(dg.RunsFilter(tags={tag: kin[tag]}))]

    def events(of_type: dg.DagsterEventType, *runs: dg.DagsterRun) -> Iterator[dg.DagsterEvent]:
        entries = (entry for it in runs for entry in instance.all_logs(it.run_id, of_type))
        return (entry.get_dagster_event() for entry in entries)

    planned = graph.get_all_asset_keys() & {
        it.asset_key for it in events(kind.ASSET_MATERIALIZATION_PLANNED, run)
    }
    missing = planned - {it.asset_key for it in events(kind.ASSET_MATERIALIZATION, run, *later)}
    checks = graph.asset_check_keys & {
        it.asset_check_planned_data.asset_check_key
        for it in events(kind.ASSET_CHECK_EVALUATION_PLANNED, run)
    }
    for event in events(kind.ASSET_CHECK_EVALUATION, run, *later):
        result = event.asset_check_evaluation_data
        if result.passed or result.severity is dg.AssetCheckSeverity.WARN:
            checks -= {result.asset_check_key}
    unchecked = {it.asset_key for it in checks if graph.get_check_spec(it).blocking}
    skipped = _with_those_below(repository, set(due), missing)
    held = _with_those_below(repository, (missing | unchecked) - skipped, missing)
    return sorted({*due, *(skipped - held)})


def _with_those_below(
    repository: dg.RepositoryDefinition, keys: Set[dg.AssetKey], missing: Set[dg.AssetKey]
) -> Set[dg.AssetKey]:
    """Adds the missing assets that depend on these, and the others that their steps make."""
    children = missing & {it for key in keys for it in repository.asset_graph.get(key).child_keys}
    below = missing & {it for key in children for it in repository.assets_defs_by_key[key].keys}
    return keys if below <= keys else _with_those_below(repository, keys | below, missing)
