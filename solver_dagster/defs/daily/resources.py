"""The day that a run works on."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date
from typing import Any, Self

import dagster as dg
from pydantic import Field, PrivateAttr

from solver_dagster.daily.day import Day
from solver_dagster.daily.days import DayRecord
from solver_dagster.daily.due import check_in_range
from solver_dagster.defs.failures import failing_the_step
from solver_dagster.defs.resources import WorkspaceResource
from solver_dagster.errors import Unavailable

JOB = "daily"


class DayResource(dg.ConfigurableResource["DayResource"]):
    """Holds the day's lease from the run's first step to its last."""

    workspace: WorkspaceResource
    dry_run: bool = Field(default=False, description="Verify, and leave the remote untouched.")
    retry: bool = Field(default=True, description="Try a failed day again.")

    _held: ExitStack = PrivateAttr()
    _day: Day | None = PrivateAttr(default=None)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        with ExitStack() as self._held:
            try:
                yield self
            finally:
                if self._day and context.instance and context.run:
                    with suppress(Unavailable):  # The ledger's fault has already failed the run.
                        tags = _outcome_tags(self._day.record)
                        context.instance.add_run_tags(context.run.run_id, tags)

    def open(self, partition: str) -> Day:
        if self._day is None:
            day = date.fromisoformat(partition)
            with failing_the_step():
                workspace = self.workspace.open()
                check_in_range(workspace.settings.schedule, day)  # The API takes any partition.
                opening = Day.open(workspace, day, dry_run=self.dry_run, retry=self.retry)
                self._day = self._held.enter_context(opening)
        return self._day


def _outcome_tags(record: DayRecord) -> dict[str, str]:
    """A run's status is not the day's outcome, so whoever launched the run reads these."""
    facts = record.model_dump(include={"outcome", "reason", "problem", "commit"})
    return {f"solver/{name}": value or "" for name, value in facts.items()}


def day_config(*, dry_run: bool = False, retry: bool = False) -> dict[str, Any]:
    """Run config for everything but the UI, where materialising a failed day means a retry."""
    return {"resources": {"day": {"config": {"dry_run": dry_run, "retry": retry}}}}
