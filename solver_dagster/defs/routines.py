"""One job for all duties and one for all scheduled tasks, so that a new file needs no reload."""

from collections.abc import Iterable
from typing import Any

import dagster as dg
from pydantic import Field

from solver_dagster.agents.duties.duty import KIND as DUTY
from solver_dagster.agents.duties.questions import is_approval
from solver_dagster.agents.duties.running import DutyWork
from solver_dagster.agents.duties.state import due_duties
from solver_dagster.agents.routines.routine import Routine, When
from solver_dagster.agents.tasks.manifest import KIND as TASK
from solver_dagster.agents.tasks.running import TaskRun
from solver_dagster.agents.tasks.timetable import Timetable
from solver_dagster.core import clock
from solver_dagster.core.errors import Busy, WorkFailed
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.work.state import NotDue
from solver_dagster.defs.markdown import entries
from solver_dagster.defs.names import PLAIN, Names
from solver_dagster.defs.ownership import Ours
from solver_dagster.defs.pages.inbox import action_links
from solver_dagster.defs.pages.routines import run_account
from solver_dagster.defs.resources import WorkspaceResource
from solver_dagster.defs.runs import as_failure, intent_of, running_work, tag_outcome
from solver_dagster.defs.sensors import Due, due_sensor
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


def build_duties(site: Site) -> dg.Definitions:
    @due_sensor(site, DUTY)
    def duties_due(ours: Ours) -> Iterable[Due] | str:
        """Starts each duty that is new, has been answered, or whose interval has passed."""
        ids = due_duties(ours.workspace, clock.now())
        due = (_due(site.names, DutyWork.open(ours.workspace, each)) for each in ids)
        return due if ids else "No duty is due."

    return dg.Definitions(jobs=[site.job(DUTY, run_duty)], sensors=[duties_due])


def build_automations(site: Site) -> dg.Definitions:
    # It runs while firing is off too, so that turning it on needs no restart.
    @due_sensor(site, TASK)
    def automations_due(ours: Ours) -> Iterable[Due] | str:
        """Starts each ACTIVE manifest whose time has come, if `[automations] enabled` is set."""
        due = Timetable(ours.workspace, Ledger.open(ours.workspace)).due(clock.now())
        if not ours.workspace.settings.automations.enabled:
            return "`enabled` is not set under [automations]."
        return (_due(site.names, each) for each in due) if due else "No automation is due."

    return dg.Definitions(jobs=[site.job(TASK, run_automation)], sensors=[automations_due])


def launch_options(
    kind: str, routine_id: str, when: When, names: Names = PLAIN
) -> tuple[dict[str, Any], dict[str, str]]:
    """The run config and the tags for the job named `kind`."""
    config = {"ops": {names.of(f"run_{kind}"): {"config": {"id": routine_id, "when": when}}}}
    return config, {f"solver/{kind}": routine_id}


def _due(names: Names, routine: Routine) -> Due:
    config, tags = launch_options(*routine.key, "if_due", names)
    return Due(routine, dg.RunRequest(run_config=config, tags=tags))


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
