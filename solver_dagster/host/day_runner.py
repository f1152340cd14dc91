"""Running days in this process, for the command line and for `run_day`."""

from contextlib import ExitStack
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.core.ledger import Ledger
from solver_dagster.days.endings import PROBLEM_TAKEN
from solver_dagster.days.records import DayRecord, Days

if TYPE_CHECKING:
    from solver_dagster.host.launch import Launcher


class DayRunner(ExitStack):
    """Imports and starts Dagster once, and only if some day has work to do."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._days = Days(Ledger.open(workspace))

    def run(
        self, day: date, *, dry_run: bool = False, retry: bool = False
    ) -> tuple[DayRecord, SolverError | None]:
        """The day's record afterwards, and the error that stopped its run, if one did."""
        record = self._days.get(day)
        if record.outcome == "published" or (record.outcome == "failed" and not retry):
            return record, None
        from solver_dagster.defs.days.resources import JOB, day_config

        dagster, config = self.dagster, day_config(dry_run=dry_run, retry=retry)
        try:
            dagster.run(JOB, partition=str(day), config=config)
        except SolverError as error:
            record = self._days.get(day)
            if record.reason == error.reason == PROBLEM_TAKEN:
                return self.run(day, dry_run=dry_run)  # It takes the next problem.
            # The record of a day that a gate stopped says more than the check's name.
            is_explained = error.reason == "gate_failed" and record.outcome == "failed"
            return record, None if is_explained else error
        return self._days.get(day), None

    @cached_property
    def dagster(self) -> "Launcher":
        from solver_dagster.defs.pipeline import build_definitions
        from solver_dagster.host.launch import Launcher

        return self.enter_context(Launcher(self._workspace, build_definitions(self._workspace)))
