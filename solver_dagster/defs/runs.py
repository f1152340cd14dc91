"""Between Dagster's runs and the lifecycle: who started a run, why it stopped, how it ends."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import Any

import dagster as dg

from solver_dagster.core import clock
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.errors import QuotaSpent, SolverError, Unavailable
from solver_dagster.core.text import short_line
from solver_dagster.core.work.state import Intent, Interruption, NotDue, cause_of

SHUTDOWN_TAG = "solver/shutdown"
# The prefix hides these tags in the UI.
OVERDUE_TAG, _WAIT_TAG = ".dagster/solver_overdue", ".dagster/solver_wait"

Context = dg.OpExecutionContext | dg.AssetExecutionContext


def intent_of(instance: dg.DagsterInstance, run: dg.DagsterRun, *, if_due: bool) -> Intent:
    """What the run was asked to do. A re-execution copies `if_due`, but is a person's wish."""
    by_itself = if_due and not is_reexecution(run)

    def why() -> Interruption:
        if _is_backfill_cancelled(instance, run):
            return "cancel"
        return why_stopped(instance, run.run_id, by_itself)

    return Intent(
        by_itself, why_stopped=why, stop_if_cancelled=partial(_stop_if_cancelled, instance, run)
    )


def _stop_if_cancelled(instance: dg.DagsterInstance, run: dg.DagsterRun) -> None:
    """Raise if the run or its backfill was cancelled, without waiting for Dagster's signal.

    Dagster looks at cancelled backfills only every 30 seconds, and cannot signal a command's run.
    """
    stored = instance.get_run_by_id(run.run_id) or run
    if stored.status not in (dg.DagsterRunStatus.CANCELING, dg.DagsterRunStatus.CANCELED):
        if not _is_backfill_cancelled(instance, run):
            return
        instance.report_run_canceling(run, "Its backfill was cancelled.")
    raise dg.DagsterExecutionInterruptedError


def _is_backfill_cancelled(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    backfill_id = run.tags.get("dagster/backfill")
    backfill = instance.get_backfill(backfill_id) if backfill_id else None
    status = backfill.status.name if backfill else None
    # A re-execution after the backfill has ended is a person who asks for the day again.
    return status == "CANCELING" or (status == "CANCELED" and not is_reexecution(run))


def is_reexecution(run: dg.DagsterRun) -> bool:
    """Whether a person ran it again. Dagster's own `run_retries` do not count."""
    return run.parent_run_id is not None and "dagster/retry_number" not in run.tags


def why_stopped(instance: dg.DagsterInstance, run_id: str, by_itself: bool = True) -> Interruption:
    record = instance.get_run_record_by_id(run_id)
    if record is None:
        return "shutdown"
    run = record.dagster_run
    if SHUTDOWN_TAG in run.tags and run.parent_run_id is None:  # A re-execution inherits tags.
        return "shutdown"
    cancels = instance.all_logs(run_id, of_type=dg.DagsterEventType.RUN_CANCELING)
    is_overdue = run.tags.get(OVERDUE_TAG) == run_id
    if is_overdue or (cancels and cancels[0].timestamp > _deadline(instance, record)):
        return "crash"
    if cancels or run.status == dg.DagsterRunStatus.CANCELED:
        return "cancel"
    return "crash" if by_itself else "shutdown"  # A person's Ctrl-C is no fault of the work.


def _deadline(instance: dg.DagsterInstance, record: dg.RunRecord) -> float:
    """When the run's time is up. Dagster then cancels it with the same event as a person does."""
    if not instance.run_monitoring_enabled or record.start_time is None:
        return math.inf
    tags = record.dagster_run.tags
    own_limit = tags.get(dg.MAX_RUNTIME_SECONDS_TAG, tags.get("dagster/max_runtime_seconds"))
    try:
        seconds = float(own_limit or instance.run_monitoring_max_runtime_seconds)
    except ValueError:  # Dagster sets no limit for such a tag.
        return math.inf
    return record.start_time + (seconds or math.inf)


def tag_outcome(instance: dg.DagsterInstance, run_id: str, **facts: str | None) -> None:
    """Tag the run with the work's outcome, which the run's status does not tell."""
    instance.add_run_tags(run_id, {f"solver/{name}": it or "" for name, it in facts.items()})


def end_as_waiting(context: Context, error: Unavailable) -> None:
    """Waiting is not failure: the run succeeds, and says until when."""
    until, run_id = clock.stamp(error.not_before) if error.not_before else None, context.run.run_id
    context.log.warning(f"Waiting until {until}: {redact(str(error))}")
    tag_outcome(context.instance, run_id, outcome="deferred", reason=error.reason, until=until)
    context.instance.add_run_tags(run_id, {_WAIT_TAG: short_line(str(error), 600)})


def wait_of(run: dg.DagsterRun) -> Unavailable | None:
    if _WAIT_TAG not in run.tags:
        return None
    until = datetime.fromisoformat(stamp) if (stamp := run.tags["solver/until"]) else None
    reason = run.tags["solver/reason"]
    kind = QuotaSpent if reason == QuotaSpent.reason else Unavailable
    return kind(run.tags[_WAIT_TAG], reason=reason, not_before=until)


@contextmanager
def running_work(context: Context) -> Iterator[None]:
    """Like `failing_the_step`, but the step succeeds if the work waits or is not due any more."""
    with failing_the_step():
        try:
            yield
        except NotDue as error:
            context.log.info(str(error))
            tag_outcome(context.instance, context.run.run_id, reason=error.reason)
        except Unavailable as error:
            if cause_of(error) != "wait":
                raise
            end_as_waiting(context, error)


def as_failure(error: SolverError, shown: Mapping[str, Any] | None = None) -> dg.Failure:
    # Dagster stores the whole chain of causes, and a library's message can quote a key.
    error.args = (redact(str(error)),)
    error.__cause__ = error.__context__ = None
    failure = dg.Failure(
        str(error), metadata={"reason": error.reason, **(shown or {})}, allow_retries=False
    )
    failure.__cause__ = error
    return failure


@contextmanager
def failing_the_step() -> Iterator[None]:
    """A `SolverError` raised inside turns the run red, and `Launcher.run` raises it again."""
    try:
        yield
    except SolverError as error:
        raise as_failure(error) from error
