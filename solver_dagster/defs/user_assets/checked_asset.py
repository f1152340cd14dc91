"""What `model_asset` and `duty_asset` share: an asset that runs its own checks, and may wait."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import dagster as dg

from solver_dagster.agents.assets.checks import Faults
from solver_dagster.agents.assets.work import AssetWork, Target
from solver_dagster.core import clock
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.config.workspace import locate
from solver_dagster.core.errors import SolverError, Unavailable
from solver_dagster.core.work.state import cause_of
from solver_dagster.defs.runs import as_failure, tag_outcome

WORKSPACE_KEY = "solver/workspace"
"""In an asset's metadata, where the sensor finds it. Empty for the default workspace."""

RESUMES_TAG = "solver/resumes"
"""The id of the run that first asked for what this run goes on with."""

Event = dg.MaterializeResult[Any] | dg.AssetCheckResult | dg.AssetObservation

# The other options of `dg.asset` are those of `dg.AssetOut`.
_OF_THE_OP = {
    *("ins", "deps", "config_schema", "required_resource_keys", "resource_defs", "hooks"),
    *("partitions_def", "backfill_policy", "retry_policy", "op_tags", "pool", "compute_kind"),
}


def checked_asset(
    compute: Callable[..., Iterator[Event]],
    checks: Mapping[str, str | None],
    workspace: Path | str | None,
    options: Mapping[str, Any],
) -> dg.AssetsDefinition:
    """Like `dg.asset(compute, **options)`, with `checks` as descriptions by name.

    Only a multi-asset that can be subset may end with no result for its checks, as a wait does.
    """
    out = {name: it for name, it in options.items() if name not in _OF_THE_OP and it is not None}
    op = {name: it for name, it in options.items() if name in _OF_THE_OP}
    if refused := out.keys() & {"check_specs", "output_required"}:
        raise dg.DagsterInvalidDefinitionError(f"`{min(refused)}` is set by this kind of asset")
    naming = {name: out.pop(name) for name in ("name", "key", "key_prefix") if name in out}
    if "key" not in naming:
        naming.setdefault("name", compute.__name__)
    key = dg.asset(**naming)(lambda: None).key  # Dagster's own rules make the key of those three.
    name = key.to_python_identifier()
    if "io_manager_def" in out:
        out["io_manager_key"] = manager = f"{name}__io_manager"
        op["resource_defs"] = {
            **(op.get("resource_defs") or {}),
            manager: out.pop("io_manager_def"),
        }
    folder = str(locate(workspace)) if workspace else ""
    out["metadata"] = {**out.get("metadata", {}), WORKSPACE_KEY: folder}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", dg.PreviewWarning)  # Checks with partitions.
        specs = [
            dg.AssetCheckSpec(
                check,
                asset=key,
                description=description,
                blocking=True,
                partitions_def=op.get("partitions_def"),
            )
            for check, description in checks.items()
        ]
        outs = {"result": dg.AssetOut(key=key, is_required=False, **out)}
        define = dg.multi_asset(name=name, outs=outs, check_specs=specs, can_subset=True, **op)
        return define(compute)


def target_of(context: dg.AssetExecutionContext, duty: str | None = None) -> Target:
    [key] = context.selected_asset_keys or {
        it.asset_key for it in context.selected_asset_check_keys
    }
    is_partitioned = context.assets_def.partitions_def or any(
        spec.partitions_def for spec in context.assets_def.check_specs
    )
    return Target(
        asset=tuple(key.path),
        partition=context.partition_key if is_partitioned else None,
        run_id=context.run.tags.get(RESUMES_TAG, context.run.run_id),
        duty=duty,
    )


def check_results(context: dg.AssetExecutionContext, faults: Faults) -> list[dg.AssetCheckResult]:
    """A check that the run did not select is not reported, though it has to pass all the same."""
    selected = {key.name for key in context.selected_asset_check_keys}
    return [
        dg.AssetCheckResult(check_name=name, passed=not fault, description=fault and redact(fault))
        for name, fault in faults.items()
        if name in selected
    ]


def materialize(
    context: dg.AssetExecutionContext, work: AssetWork, faults: Faults, **result: Any
) -> Iterator[Event]:
    yield dg.MaterializeResult(check_results=check_results(context, faults), **result)
    work.materialized()  # Reached only once the IO manager has stored the value.


def end_without_value(
    context: dg.AssetExecutionContext,
    work: AssetWork,
    error: SolverError,
    faults: Faults,
    shown: Mapping[str, Any],
) -> Iterator[Event]:
    """A wait leaves the asset neither green nor red, and Dagster skips what depends on it."""
    if not work.is_wait(error):
        yield from check_results(context, faults)
        failure = as_failure(error, shown)
        failure.allow_retries = cause_of(error) == "outage"
        raise failure
    not_before = error.not_before if isinstance(error, Unavailable) else None
    until, target = clock.stamp(not_before) if not_before else None, work.target
    text = (
        f"{target.name} is not materialised yet: {redact(str(error))}\nThe sensor "
        "`resume_waiting_assets` goes on with it when the wait is over. If that sensor is not in "
        "your definitions, materialise the asset again then."
    )
    context.log.warning(text)
    tag_outcome(
        context.instance, context.run.run_id, outcome="deferred", reason=error.reason, until=until
    )
    metadata = {"waiting": text, "reason": error.reason, "until": until}
    yield dg.AssetObservation(list(target.asset), partition=target.partition, metadata=metadata)
