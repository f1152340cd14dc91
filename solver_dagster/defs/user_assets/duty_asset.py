"""`duty_asset`: a duty as an asset, whose criteria are its asset checks."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import dagster as dg

from solver_dagster.agents.assets.checks import check_names
from solver_dagster.agents.assets.duty import DutyAssetWork, criteria_by_check, faults_among
from solver_dagster.agents.duties.duty import KIND, duty_ids, read_duty
from solver_dagster.agents.routines.history import Run
from solver_dagster.agents.routines.ids import find_id
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, SolverError
from solver_dagster.defs.markdown import Metadata
from solver_dagster.defs.pages.routines import run_account
from solver_dagster.defs.runs import failing_the_step, intent_of
from solver_dagster.defs.user_assets.checked_asset import (
    Event,
    check_results,
    checked_asset,
    end_without_value,
    materialize,
    target_of,
)


def duty_asset(
    duty_id: str, *, workspace: Path | str | None = None, **options: Any
) -> dg.AssetsDefinition:
    """An asset that is materialised when a run of `duties/<duty_id>.toml` has been applied.

    Args:
        duty_id: The name of the duty's file, without `.toml`.
        workspace: The folder with `duties/`. By default `SOLVER_WORKSPACE`, or else the current
            folder.
        options: What `dagster.asset` takes, such as `deps`.
    """
    if refused := options.keys() & {"partitions_def", "ins"}:
        raise BadInput(f"a duty works on its one folder, so it takes no `{min(refused)}`")
    opened = Workspace.open_or_last_valid(workspace)
    duty_id = find_id(duty_id, duty_ids(opened), KIND)
    try:
        duty = read_duty(opened, duty_id)
        checks, description = criteria_by_check(duty), duty.file.what
    except BadInput as error:  # Its runs fail. The rest of the user's code location still loads.
        checks, description = {}, str(error)

    def compute(context: dg.AssetExecutionContext) -> Iterator[Event]:
        with failing_the_step():
            work = DutyAssetWork(Workspace.at(opened.root), target_of(context, duty_id))
            if not context.selected_asset_keys:
                yield from check_results(context, faults_among(work.criteria_now(), checks))
                return
            history = work.routine.history
        intent, earlier = intent_of(context.instance, context.run, if_due=False), history.progress
        try:
            run = work.run(intent, _upstream_changed_at(context))
        except SolverError as error:
            runs = history.after(earlier.runs)
            unapplied = faults_among(runs[-1].criteria if runs else [], checks)
            shown = _account(work, runs[-1]) if runs else {}
            yield from end_without_value(context, work, error, unapplied, shown)
        else:
            faults = faults_among(run.criteria, checks)
            yield from materialize(context, work, faults, metadata=_account(work, run))

    [compute.__name__] = check_names([duty_id])
    defaults = {"description": description, "dagster_type": dg.Nothing}
    return checked_asset(compute, checks, opened.root, defaults | options)


def _upstream_changed_at(context: dg.AssetExecutionContext) -> datetime | None:
    events = map(
        context.instance.get_latest_materialization_event, context.assets_def.dependency_keys
    )
    times = [datetime.fromtimestamp(event.timestamp, UTC) for event in events if event]
    return max(times, default=None)


def _account(work: DutyAssetWork, run: Run) -> Metadata:
    details = run.model_dump(include={"number", "verified", "model", "steps", "tokens"})
    return run_account(work.workspace, work.routine.history, run) | details
