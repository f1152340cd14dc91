"""The commands `judge`, `run` and `status` as functions. Import them from `solver_dagster`."""

import logging
from datetime import date
from pathlib import Path

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.core.text import plain
from solver_dagster.days.due import check_in_range, parse_day
from solver_dagster.days.problem_cache import find_problem
from solver_dagster.days.records import DayRecord
from solver_dagster.host.day_runner import DayRunner
from solver_dagster.judge.results import Judgement
from solver_dagster.languages.registry import language_named
from solver_dagster.practice.record import PracticeRecord
from solver_dagster.practice.session import PracticeJudgement, PracticeSession
from solver_dagster.practice.sources import between_markers
from solver_dagster.problems.problem import interface_of
from solver_dagster.views.overview import open_overview

__all__ = ["DayRecord", "Judgement", "SolverError", "judge_solution", "read_status", "run_day"]

logger = logging.getLogger(__name__)


def judge_solution(
    problem: str | int | Path,
    source: str,
    *,
    language: str | None = None,
    exam: str | None = None,
    new_exam: bool = False,
    seed: int | None = None,
    workspace: str | Path | None = None,
) -> PracticeJudgement:
    """Judge a solution on a problem's examples and an exam, which is Python source.

    `language` is by default the workspace's.
    """
    opened = Workspace.open_or_default(workspace)
    found = find_problem(opened, str(problem))
    interface_of(found)
    session = PracticeSession(
        opened, PracticeRecord().completed(found), exam, seed, new_exam=new_exam
    )
    if language:
        session.language = language_named(language, opened.settings)
    judgement = session.judge(between_markers(plain(source)))
    if session.exam_error:
        raise session.exam_error
    return judgement


def run_day(
    day: date | str = "today",
    *,
    dry_run: bool = False,
    retry: bool = False,
    workspace: str | Path | None = None,
) -> DayRecord:
    """Run one day. A day that fails or is deferred is returned too, with its `reason`."""
    opened, wanted = Workspace.open(workspace), parse_day(str(day))
    check_in_range(opened.settings.schedule, wanted)
    with DayRunner(opened) as runner:
        record, error = runner.run(wanted, dry_run=dry_run, retry=retry)
    if error and record.exit_status and error.reason != record.reason:
        raise error  # The record is from an earlier run, and would hide this.
    return record


def read_status(*, fetch: bool = False, workspace: str | Path | None = None) -> list[DayRecord]:
    """Every day from the first to today. `fetch` first reads what others did on the remote."""
    return open_overview(Workspace.open(workspace), logger.warning, fetch=fetch).records
