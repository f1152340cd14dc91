"""The jobs through which a person answers, approves, pauses, resumes and asks for a dry run."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg
from pydantic import Field

from solver_dagster.agents.duties import approval
from solver_dagster.agents.duties.changes import DutyChanges
from solver_dagster.agents.duties.controls import pause_duty
from solver_dagster.agents.duties.duty import KIND as DUTY
from solver_dagster.agents.duties.duty import read_duty
from solver_dagster.agents.duties.questions import DUTIES
from solver_dagster.agents.routines.history import History
from solver_dagster.agents.tasks.controls import pause_task
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.work import inbox
from solver_dagster.core.work.pausing import pause_everything
from solver_dagster.days import stages
from solver_dagster.days.day import Day
from solver_dagster.days.due import check_in_range, parse_day
from solver_dagster.defs.pages.days import day_page
from solver_dagster.defs.pages.definitions import write_pages
from solver_dagster.defs.pages.routines import run_account
from solver_dagster.defs.resources import WorkspaceResource
from solver_dagster.defs.runs import intent_of, running_work, tag_outcome

Context = dg.OpExecutionContext


class AnswerConfig(dg.Config):
    id: int
    text: str = Field(description="Put it in quotes, or under `text: |`, so that YAML keeps it.")


class ApproveConfig(dg.Config):
    id: str = Field(description="The duty's id.")
    run: int | None = Field(default=None, description="Only if this is the run that waits.")


class RejectConfig(ApproveConfig):
    because: str = Field(default="", description="Your reason, which the next run is told.")


class PauseConfig(dg.Config):
    duty: str = Field(default="", description="With neither this nor `task`, everything.")
    task: str = ""


class DryRunConfig(dg.Config):
    day: str = Field(default="today", description="As 2026-12-25, in UTC.")


@dg.op(out=dg.Out(dg.Nothing))
def give_answer(context: Context, config: AnswerConfig, workspace: WorkspaceResource) -> None:
    with _updating_pages(context, workspace) as opened:
        item = inbox.answer(Ledger.open(opened), config.id, config.text, DUTIES)
        context.log.info(f"Stored for item {item.id}: {item.answer}")
        context.add_output_metadata({"question": item.question, "stored": item.answer})


@dg.op(out=dg.Out(dg.Nothing))
def approve_changes(context: Context, config: ApproveConfig, workspace: WorkspaceResource) -> None:
    with _updating_pages(context, workspace) as opened:
        duty = read_duty(opened, config.id)
        history = History(Ledger.open(opened), duty.work)
        run = approval.approve(duty, DutyChanges(opened, history), config.run)
        context.add_output_metadata(run_account(opened, history, run))


@dg.op(out=dg.Out(dg.Nothing))
def reject_changes(context: Context, config: RejectConfig, workspace: WorkspaceResource) -> None:
    with _updating_pages(context, workspace) as opened:
        history = History(Ledger.open(opened), WorkKey(DUTY, config.id))
        run = approval.reject(DutyChanges(opened, history), config.run, config.because)
        context.log.info(f"Run {run.number} is rejected, and the folder is as it was.")


@dg.op(out=dg.Out(dg.Nothing))
def pause_work(context: Context, config: PauseConfig, workspace: WorkspaceResource) -> None:
    _switch(context, config, workspace, paused=True)


@dg.op(out=dg.Out(dg.Nothing))
def resume_work(context: Context, config: PauseConfig, workspace: WorkspaceResource) -> None:
    _switch(context, config, workspace, paused=False)


@dg.op(out=dg.Out(dg.Nothing))
def verify_day(context: Context, config: DryRunConfig, workspace: WorkspaceResource) -> None:
    with _updating_pages(context, workspace) as opened:
        check_in_range(opened.settings.schedule, wanted := parse_day(config.day))
        intent = intent_of(context.instance, context.run, if_due=False)
        with Day.open(opened, wanted, dry_run=True, retry=True, intent=intent) as day:
            for stage in stages.IN_ORDER:
                stage(day)
        record = day.record
        tag_outcome(
            context.instance, context.run.run_id, outcome=record.outcome, reason=record.reason
        )
        context.add_output_metadata(day_page(day.services.ledger, record, starts_by_itself=False))


@dg.job
def answer() -> None:
    """Answers the item of `waiting_on_you` with this id, or corrects an answer not yet used."""
    give_answer()


@dg.job
def approve() -> None:
    """Applies a duty's changes that wait for approval, unless its folder has changed since."""
    approve_changes()


@dg.job
def reject() -> None:
    """Drops a duty's changes that wait for approval."""
    reject_changes()


@dg.job
def pause() -> None:
    """Stops everything, one duty or one scheduled task from starting by itself."""
    pause_work()


@dg.job
def resume() -> None:
    """Lets everything, one duty or one scheduled task start by itself again."""
    resume_work()


@dg.job
def dry_run() -> None:
    """Solves and verifies a day, by default today, and leaves the remote untouched."""
    verify_day()


def build(_workspace: Workspace) -> dg.Definitions:
    return dg.Definitions(jobs=[answer, approve, reject, pause, resume, dry_run])


def _switch(
    context: Context, config: PauseConfig, workspace: WorkspaceResource, *, paused: bool
) -> None:
    with _updating_pages(context, workspace) as opened:
        if config.duty:
            context.log.info(pause_duty(opened, config.duty, paused=paused))
        if config.task:
            context.log.info(pause_task(opened, config.task, paused=paused))
        if not (config.duty or config.task):
            context.log.info(pause_everything(opened, paused=paused))


@contextmanager
def _updating_pages(context: Context, workspace: WorkspaceResource) -> Iterator[Workspace]:
    """Rewrites the pages afterwards, as the person will look before the sensor's next tick."""
    with running_work(context):
        yield (opened := workspace.open())
        write_pages(context.instance, opened)
