"""One job for all duties and one for all scheduled tasks, so that a new file needs no reload."""

from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg
from pydantic import Field

from solver_dagster.agents.duties import state
from solver_dagster.agents.duties.duty import KIND as DUTY
from solver_dagster.agents.duties.questions import is_approval
from solver_dagster.agents.duties.running import DutyWork
from solver_dagster.agents.routines.routine import Routine, When
from solver_dagster.agents.tasks import timetable
from solver_dagster.agents.tasks.manifest import KIND as TASK
from solver_dagster.agents.tasks.running import TaskRun
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import Busy, WorkFailed
from solver_dagster.core.work.agenda import Agenda
from solver_dagster.core.work.item import WorkItem
from solver_dagster.core.work.state import NotDue
from solver_dagster.defs.markdown import entries
from solver_dagster.defs.names import PLAIN, Names
from solver_dagster.defs.ownership import Ours
from solver_dagster.defs.pages.inbox import action_links
from solver_dagster.defs.pages.routines import run_account
from solver_dagster.defs.resources import WorkspaceResource
from solver_dagster.defs.runs import as_failure, intent_of, running_work, tag_outcome
from solver_dagster.defs.sensors import Starter, due_sensor
from solver_dagster.defs.site import Site
from solver_dagster.views.inbox import ItemView


class RoutineConfig(dg.Config):
    id: str
    when: When = Field(
        default="soon",
        description="`soon` lets flexible work wait for off-peak hours, and `now` does not.",
    )


def run_duty(
    context: dg.OpExecutionContext, config: RoutineConfig, workspace: WorkspaceResource
) -> None:
    """Runs the duty in duties/<id>.toml, unless it waits for an answer or is held."""
    _tag(context, DUTY, config)
    with running_work(context):
        _run(context, config, work := DutyWork.open(workspace.open(), config.id))
        if question := work.open_question:
            waited_for = "approval" if is_approval(question) else "answer"
            context.log.warning(
                f"Waiting for your {waited_for}, in item {question.id}: {question.question}"
            )
            names = workspace.names.seen_from(context)
            links = entries("to answer", [action_links(names, ItemView(question))])
            context.add_output_metadata({"question": question.question, **links})
            tag_outcome(context.instance, context.run.run_id, reason=f"waiting_for_{waited_for}")


def run_automation(
    context: dg.OpExecutionContext, config: RoutineConfig, workspace: WorkspaceResource
) -> None:
    """Sends a scheduled task's prompt to its model, and adds a line to its journal."""
    _tag(context, TASK, config)
    with running_work(context):
        _run(context, config, TaskRun.open(workspace.open(), config.id))


class _Routines(Starter[WorkItem]):
    def request(self, names: Names, item: WorkItem) -> dg.RunRequest:
        config, tags = launch_options(*item.key, "if_due", names)
        return dg.RunRequest(run_config=config, tags=tags)


class Duties(_Routines):
    """Starts each duty that is new, has been answered, or whose interval has passed."""

    sensor, job, tag = state.SENSOR, DUTY, f"solver/{DUTY}"
    idle = "No duty is due."

    def survey(self, ours: Ours, agenda: Agenda) -> Sequence[WorkItem]:
        return state.survey_duties(ours.workspace, agenda)

    def open(self, workspace: Workspace, tags: Mapping[str, str]) -> DutyWork:
        return DutyWork.open(workspace, tags[self.tag])


class Tasks(_Routines):
    """Starts each ACTIVE manifest whose time has come, if `[automations] enabled` is set."""

    sensor, job, tag = timetable.SENSOR, TASK, f"solver/{TASK}"
    idle = "No automation is due."

    def survey(self, ours: Ours, agenda: Agenda) -> Sequence[WorkItem]:
        (tasks := timetable.Timetable(ours.workspace, agenda.ledger)).update_watches(agenda.now)
        return tasks.survey(agenda)

    def open(self, workspace: Workspace, tags: Mapping[str, str]) -> TaskRun:
        return TaskRun.open(workspace, tags[self.tag])


def build_duties(site: Site) -> dg.Definitions:
    return dg.Definitions(jobs=[site.job(DUTY, run_duty)], sensors=[due_sensor(site, Duties())])


def build_automations(site: Site) -> dg.Definitions:
    sensor = due_sensor(site, Tasks())  # It runs while firing is off, so that needs no restart.
    return dg.Definitions(jobs=[site.job(TASK, run_automation)], sensors=[sensor])


def launch_options(
    kind: str, routine_id: str, when: When, names: Names = PLAIN
) -> tuple[dict[str, Any], dict[str, str]]:
    """The run config and the tags for the job named `kind`."""
    config = {"ops": {names.of(f"run_{kind}"): {"config": {"id": routine_id, "when": when}}}}
    return config, {f"solver/{kind}": routine_id}


def _tag(context: dg.OpExecutionContext, kind: str, config: RoutineConfig) -> None:
    """A run launched from the UI has the id only in its config."""
    context.instance.add_run_tags(context.run.run_id, {f"solver/{kind}": config.id})


def _run(context: dg.OpExecutionContext, config: RoutineConfig, routine: Routine) -> None:
    intent = intent_of(context.instance, context.run, if_due=config.when == "if_due")
    history, earlier = routine.history, routine.history.progress.runs
    try:
        run = routine.run(intent, pay_peak_price=config.when == "now")
    except Busy as error:
        raise (NotDue(str(error)) if intent.by_itself else error) from None
    except WorkFailed as error:
        shown = [run_account(routine.workspace, history, run) for run in history.after(earlier)]
        raise as_failure(error, *shown[-1:]) from error
    if run:
        details = run.model_dump(include={"number", "ending", "model", "steps", "tokens"})
        account = run_account(routine.workspace, history, run)
        said = {"reply": run.text, "remarks": "\n".join(run.remarks)}
        context.add_output_metadata(account | said | details)
