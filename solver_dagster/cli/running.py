"""Running days for `run`, `backfill` and `demo`."""

from contextlib import ExitStack
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from solver_dagster.cli.calendar_view import style_of
from solver_dagster.cli.context import launcher
from solver_dagster.cli.output import print_error, print_json, say, warn
from solver_dagster.config.workspace import Workspace
from solver_dagster.daily.days import DayRecord, Days
from solver_dagster.errors import SolverError
from solver_dagster.ledger import Ledger

if TYPE_CHECKING:
    from solver_dagster.defs.launch import Launcher


class DayRunner(ExitStack):
    """Dagster is started once, and only if some day has work to do."""

    def __init__(self, workspace: Workspace, *, as_json: bool = False) -> None:
        super().__init__()
        self._workspace = workspace
        self._days = Days(Ledger.open(workspace))
        self._as_json = as_json

    def run(self, day: date, *, dry_run: bool = False, retry: bool = False) -> int:
        """Prints the day's record, and returns its exit status."""
        record, error = self._days.get(day), None
        if record.outcome != "published" and (retry or record.outcome != "failed"):
            error = self._launch(day, dry_run, retry)
            record = self._days.get(day)
        self._print(record, error)
        if error and record.exit_status:
            return error.exit_status
        return record.exit_status

    @cached_property
    def _dagster(self) -> "Launcher":
        return self.enter_context(launcher(self._workspace))

    def _launch(self, day: date, dry_run: bool, retry: bool) -> SolverError | None:
        from solver_dagster.defs.daily.resources import JOB, day_config

        dagster, config = self._dagster, day_config(dry_run=dry_run, retry=retry)
        try:
            dagster.run(JOB, partition=str(day), config=config)
        except SolverError as error:
            return error
        return None

    def _print(self, record: DayRecord, error: SolverError | None) -> None:
        if self._as_json:
            print_json(record.summary())
        else:
            say(headline(record), style=style_of(record))
        if error and not record.exit_status:
            warn(error)
        elif error:
            print_error(error)
        elif record.outcome == "failed":
            mend = f"`solver run --day {record.day} --retry` tries again"
            print_error(SolverError(f"{record.detail} ({mend})"))


def headline(record: DayRecord) -> str:
    attempts = f"{record.attempts} attempt{'s' * (record.attempts != 1)}" if record.attempts else ""
    ending = record.reason if record.exit_status else record.detail
    facts = ", ".join(filter(None, [attempts, ending]))
    words = [str(record.day), f"{record.outcome or 'unfinished':<9}", record.problem]
    return "  ".join(filter(None, [*words, facts and f"({facts})"]))
