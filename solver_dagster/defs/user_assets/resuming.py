"""The sensor that goes on with a user's assets once their wait is over."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import dagster as dg

from solver_dagster.agents.assets.duty import DutyAssetWork
from solver_dagster.agents.assets.work import KIND, AssetWork, Target
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.work.status import DEFERRED, FAILED
from solver_dagster.defs.ownership import PARTITION_TAG
from solver_dagster.defs.runs import failing_the_step, intent_of
from solver_dagster.defs.sensors import IN_FLIGHT
from solver_dagster.defs.user_assets.checked_asset import RESUMES_TAG, WORKSPACE_KEY

_NOT_THE_USERS = ("dagster/", ".dagster/", "solver/")

Assets = Mapping[dg.AssetKey, dg.AssetsDefinition]


class _Stopped(NamedTuple):
    """An asset that a run left waiting or failed."""

    key: dg.AssetKey
    row: Work
    is_due: bool


@dg.sensor(asset_selection=dg.AssetSelection.all(), default_status=dg.DefaultSensorStatus.RUNNING)
def resume_waiting_assets(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Materialises each model or duty asset whose wait is over, and what its run then skipped."""
    assert context.repository_def
    by_run = defaultdict(list)
    with failing_the_step():
        for run_id, stopped in _stopped_assets(context.repository_def.assets_defs_by_key):
            by_run[run_id].append(stopped)
    requests = [
        request
        for run_id, stopped in by_run.items()
        if any(it.is_due for it in stopped) and (run := _resumable(context, run_id))
        if (request := _request(context, context.repository_def, run, stopped))
    ]
    return dg.SensorResult(requests, None if requests else "No asset's wait is over.")


def _stopped_assets(assets: Assets) -> Iterator[tuple[str, _Stopped]]:
    folders = {
        key: it.get_asset_spec(key).metadata.get(WORKSPACE_KEY) for key, it in assets.items()
    }
    for folder in {folder for folder in folders.values() if folder is not None}:
        workspace = Workspace.at(folder) if folder else Workspace.open_or_default()
        log = Ledger.open(workspace).work
        for row in (*log.of_kind(KIND, outcome=DEFERRED), *log.of_kind(KIND, outcome=FAILED)):
            target = Target.model_validate(row.data)
            if folders.get(key := dg.AssetKey(target.asset)) == folder:
                is_due = row.outcome == DEFERRED and _is_due(workspace, target)
                yield target.run_id, _Stopped(key, row, is_due)


def _is_due(workspace: Workspace, target: Target) -> bool:
    try:
        return (DutyAssetWork if target.duty else AssetWork)(workspace, target).is_due(clock.now())
    except BadInput:  # The duty's file no longer loads. A run fails for that, where a person looks.
        return True


def _resumable(context: dg.SensorEvaluationContext, run_id: str) -> dg.DagsterRun | None:
    """None for a run that is still at work, was cancelled, or belongs to another instance."""
    instance, going_on = (
        context.instance,
        dg.RunsFilter(tags={RESUMES_TAG: run_id}, statuses=IN_FLIGHT),
    )
    run = instance.get_run_by_id(run_id)
    if run is None or not run.is_finished or instance.get_runs_count(going_on):
        return None
    return None if intent_of(instance, run, if_due=False).why_stopped() == "cancel" else run


def _request(
    context: dg.SensorEvaluationContext,
    repository: dg.RepositoryDefinition,
    run: dg.DagsterRun,
    stopped: Sequence[_Stopped],
) -> dg.RunRequest | None:
    """Asks for no more than the run did, with its config and the user's own tags.

    None if its partition has been deleted since, for which Dagster would refuse the whole tick.
    """
    events = context.instance.all_logs(
        run.run_id, dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED
    )
    planned = {event.get_dagster_event().asset_key for event in events}
    due = dg.AssetSelection.assets(*(it.key for it in stopped if it.is_due))
    held = dg.AssetSelection.assets(*(it.key for it in stopped if not it.is_due))
    wanted = ((due.downstream() - held.downstream()) | due).required_multi_asset_neighbors()
    keys = sorted(wanted.resolve(repository.asset_graph) & planned)
    specs = (repository.assets_defs_by_key[key].get_asset_spec(key) for key in keys)
    partitions = next((spec.partitions_def for spec in specs if spec.partitions_def), None)
    partition = run.tags.get(PARTITION_TAG) if partitions else None
    if partitions and partition not in partitions.get_partition_keys(None, context.instance):
        return None
    job = repository.get_job(run.job_name) if repository.has_job(run.job_name) else None
    config = run.run_config or (job and job.run_config) or {}
    tags = {name: it for name, it in run.tags.items() if not name.startswith(_NOT_THE_USERS)}
    latest = max(it.row.updated_at for it in stopped if it.is_due)
    return dg.RunRequest(
        run_key=f"{run.run_id}/{latest.isoformat()}",  # One run for each wait.
        asset_selection=keys,
        partition_key=partition,
        run_config={part: config[part] for part in ("ops", "resources") if part in config},
        tags=tags | {RESUMES_TAG: run.run_id},
    )
