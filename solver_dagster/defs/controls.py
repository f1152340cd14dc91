"""The jobs through which a person answers, decides, pauses, resumes and asks for a dry run."""

from collections.abc import Callable, Iterator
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
from solver_dagster.agents.routines.ids import check_id
from solver_dagster.agents.tasks.controls import pause_task
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.work import inbox
from solver_dagster.core.work.pausing import pause_everything
from solver_dagster.days import stages
from solver_dagster.days.day import Day
from solver_dagster.days.due import check_in_range, parse_day
from solver_dagster.defs.pages.days import day_sheet
from solver_dagster.defs.pages.definitions import write_pages
from solver_dagster.defs.pages.inbox import answer_in
from solver_dagster.defs.pages.routines import run_account
from solver_dagster.defs.resources import WorkspaceResource
from solver_dagster.defs.runs import intent_of, running_work, tag_outcome
from solver_dagster.defs.site import Site
from solver_dagster.views.day import view_day
from solver_dagster.views.status import StatusView

Context = dg.OpExecutionContext


class AnswerConfig(dg.Config):
    id: int
    text: str = Field(description="Put it in quotes, or under `text: |`, so that YAML keeps it.")
    in_form: bool = Field(default=False, description="The text ends with the form's last line.")


class ApproveConfig(dg.Config):
    id: str = Field(description="The duty's id.")
    run: int | None = Field(
        default=None, description="Act only if this is the run that waits for approval."
    )


class RejectConfig(ApproveConfig):
    because: str = Field(default="", description="Your reason. The bot reads it on its next run.")


class UndoConfig(dg.Config):
    id: str = Field(description="The duty's id.")
    run: int | None = Field(
        default=None, description="The run to undo. By default, the last with changes."
    )


class PauseConfig(dg.Config):
    duty: str = Field(
        default="", description="A duty's id. Leave this and `task` empty to act on all work."
    )
    task: str = ""


class DryRunConfig(dg.Config):
    day: str = Field(default="today", description="The day in UTC, such as 2026-12-25.")


def give_answer(context: Context, config: AnswerConfig, workspace: WorkspaceResource) -> None:
    """Answers the item of `waiting_on_you` with this id, or corrects an answer not yet used."""
    with _updating_pages(context, workspace) as opened:
        text = answer_in(config.text) if config.in_form else config.text
        item = inbox.answer(Ledger.open(opened), config.id, text, DUTIES)
        context.log.info(f"Stored for item {item.id}: {item.answer}")
        context.add_output_metadata({"question": item.question, "stored": item.answer})


def approve_changes(context: Context, config: ApproveConfig, workspace: WorkspaceResource) -> None:
    """Applies a duty's changes that wait for approval, unless its folder has changed since."""
    with _updating_pages(context, workspace) as opened:
        duty = read_duty(opened, config.id)
        history = History(Ledger.open(opened), duty.work)
        run = approval.approve(duty, DutyChanges(opened, history), config.run)
        context.add_output_metadata(run_account(opened, history, run))


def reject_changes(context: Context, config: RejectConfig, workspace: WorkspaceResource) -> None:
    """Drops a duty's changes that wait for approval."""
    with _updating_pages(context, workspace) as opened:
        history = History(Ledger.open(opened), WorkKey(DUTY, config.id))
        run = approval.reject(DutyChanges(opened, history), config.run, config.because)
        context.log.info(f"Run {run.number} is rejected, and the folder is as it was.")


def undo_changes(context: Context, config: UndoConfig, workspace: WorkspaceResource) -> None:
    """Takes back what a duty's run changed, unless one of its files has changed since."""
    with _updating_pages(context, workspace) as opened:
        history = History(Ledger.open(opened), WorkKey(DUTY, check_id(config.id)))
        with history.ledger.work.lease(history.work):
            run = DutyChanges(opened, history).undo(config.run)
        context.log.info(f"Run {run.number} is undone: {', '.join(run.changed)}")


def pause_work(context: Context, config: PauseConfig, workspace: WorkspaceResource) -> None:
    """Stops everything, one duty or one scheduled task from starting by itself."""
    _switch(context, config, workspace, paused=True)


def resume_work(context: Context, config: PauseConfig, workspace: WorkspaceResource) -> None:
    """Lets everything, one duty or one scheduled task start by itself again."""
    _switch(context, config, workspace, paused=False)


def verify_day(context: Context, config: DryRunConfig, workspace: WorkspaceResource) -> None:
    """Solves and verifies a day, by default today, and leaves the remote untouched."""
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
        names = workspace.names.seen_from(context)
        status = StatusView(opened, day.ledger)
        sheet = day_sheet(names, status, record, view_day(opened, status.agenda, wanted))
        context.add_output_metadata(sheet.metadata)


def build(site: Site) -> dg.Definitions:
    steps: dict[str, Callable[..., None]] = {
        "answer": give_answer,
        "approve": approve_changes,
        "reject": reject_changes,
        "undo": undo_changes,
        "pause": pause_work,
        "resume": resume_work,
        "dry_run": verify_day,
    }
    return dg.Definitions(jobs=[site.job(name, step) for name, step in steps.items()])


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
        yield (ours := workspace.ours(context)).workspace
        write_pages(ours)
