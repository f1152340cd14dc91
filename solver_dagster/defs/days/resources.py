"""The day that a run works on."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date
from typing import Any, Self, cast

import dagster as dg
from pydantic import Field, PrivateAttr

from solver_dagster.core.errors import Unavailable
from solver_dagster.core.ledger import Ledger
from solver_dagster.days import stages
from solver_dagster.days.day import Day
from solver_dagster.days.delivering import confirm
from solver_dagster.days.due import check_in_range
from solver_dagster.days.proof import GateFailed
from solver_dagster.days.records import Days
from solver_dagster.days.services import Services
from solver_dagster.days.solve_record import SolveRecord
from solver_dagster.defs.days.limit import wait_for_room
from solver_dagster.defs.names import PLAIN, Names
from solver_dagster.defs.ownership import Ours
from solver_dagster.defs.resources import WorkspaceResource
from solver_dagster.defs.runs import (
    intent_of,
    is_reexecution,
    running_work,
    tag_outcome,
)

JOB, RESOURCE, PUBLISHED = "daily", "day", "published_commit"


class Rejected(Exception):
    """A gate has said no. The asset shows the results of its checks, and then fails."""

    def __init__(self, day: Day, failure: GateFailed) -> None:
        super().__init__(str(failure))
        self.day, self.failure = day, failure


class DayResource(dg.ConfigurableResource["DayResource"]):
    """Holds the day's lease from the run's first step to its last, or for each step's process."""

    workspace: WorkspaceResource
    dry_run: bool = Field(default=False, description="Verify, but publish nothing.")
    retry: bool = Field(default=True, description="Try a failed day again.")
    if_due: bool = Field(default=False, description="Run the day only if it is due.")

    _held: ExitStack = PrivateAttr()
    _context: dg.InitResourceContext = PrivateAttr()
    _day: Day | None = PrivateAttr(default=None)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        self._context = context
        try:
            with ExitStack() as self._held:
                yield self
        finally:
            if self._day and context.instance and context.run:
                with suppress(Unavailable):  # The ledger's fault has already failed the run.
                    facts = self._day.record.model_dump(
                        include={"outcome", "reason", "problem", "commit"}
                    )
                    tag_outcome(context.instance, context.run.run_id, **facts)

    def open(self, partition: str) -> Day:
        if self._day is None:
            workspace, day = self.workspace.open(), date.fromisoformat(partition)
            check_in_range(workspace.settings.schedule, day)  # The API takes any partition.
            instance, run = self._context.instance, self._context.run
            assert instance and run
            names = self.workspace.names.of_run(run)
            intent = intent_of(instance, run, if_due=self.if_due)
            wait_for_room(Ours(instance, workspace, names), run.run_id, intent.stop_if_cancelled)
            opening = Day.open(
                workspace,
                day,
                dry_run=self.dry_run,
                retry=self.retry or is_reexecution(run),
                intent=intent,
                partial=not _reaches_the_end(names, run),
            )
            self._day = self._held.enter_context(opening)
            self._day.repeats_a_run = is_reexecution(run)
        return self._day

    def run_stage(
        self, context: dg.AssetExecutionContext, stage: Callable[[Day], None]
    ) -> Day | None:
        """Return the day after the stage, or None if it waits. A failed gate raises `Rejected`."""
        with running_work(context):
            day = self.open(context.partition_key)
            try:
                if day.record.outcome == "failed" and _resumes_from_a_gate(context, stage):
                    for earlier in stages.IN_ORDER[: stages.IN_ORDER.index(stage)]:
                        earlier(day)
                stage(day)
            except GateFailed as failed:
                raise Rejected(day, failed) from None
            return day
        return None

    def missing_on_remote(self, context: dg.AssetCheckExecutionContext) -> str | None:
        if self._day:
            return self._day.missing_on_remote
        return confirm(Services(self.workspace.open()), date.fromisoformat(context.partition_key))

    def stored(self, context: dg.AssetCheckExecutionContext) -> SolveRecord | None:
        """Takes no lease, so that running a check by itself changes nothing."""
        ledger = self._day.services.ledger if self._day else Ledger.open(self.workspace.open())
        name = Days(ledger).get(date.fromisoformat(context.partition_key)).solve_name
        return SolveRecord(ledger, name) if name else None


def day_in(
    names: Names, context: dg.AssetExecutionContext | dg.AssetCheckExecutionContext
) -> DayResource:
    """A parameter cannot ask for the resource, since its key may have a prefix."""
    return cast(DayResource, getattr(context.resources, names.of(RESOURCE)))


def day_config(
    *, dry_run: bool = False, retry: bool = False, if_due: bool = False, names: Names = PLAIN
) -> dict[str, Any]:
    """Run config for everything but the UI, where materialising a failed day means a retry."""
    config = {"dry_run": dry_run, "retry": retry, "if_due": if_due}
    return {"resources": {names.of(RESOURCE): {"config": config}}}


def _resumes_from_a_gate(context: dg.AssetExecutionContext, stage: Callable[[Day], None]) -> bool:
    """Whether a person has re-executed the run from the step whose gate failed the day.

    That asks for a new try, which begins with the claim. Re-executing any later step does not.
    """
    run, gates = context.run, (stages.set_exam, stages.find_solution, stages.report)
    if not (is_reexecution(run) and run.parent_run_id and stage in gates):
        return False
    failures = context.instance.all_logs(run.parent_run_id, dg.DagsterEventType.STEP_FAILURE)
    return any(entry.step_key == context.asset_key.to_python_identifier() for entry in failures)


def _reaches_the_end(names: Names, run: dg.DagsterRun) -> bool:
    assets, steps = run.asset_selection, run.step_keys_to_execute
    has_asset = not assets or names.asset(PUBLISHED) in assets
    return has_asset and (not steps or names.of(PUBLISHED) in steps)
