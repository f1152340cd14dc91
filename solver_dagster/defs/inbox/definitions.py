"""An asset that shows the inbox, a sensor that keeps it fresh, and a job that answers."""

from hashlib import sha256
from typing import Any

import dagster as dg

from solver_dagster.config.workspace import Workspace
from solver_dagster.defs.failures import failing_the_step
from solver_dagster.defs.inbox.page import render_page
from solver_dagster.defs.resources import WorkspaceResource, sensor_options
from solver_dagster.routines import inbox


@dg.asset(group_name="inbox")
def waiting_on_you(workspace: WorkspaceResource) -> dg.MaterializeResult[None]:
    """Every question and notice that waits on a person, by bot."""
    with failing_the_step():
        return dg.MaterializeResult(metadata=_metadata(workspace.open()))


class AnswerConfig(dg.Config):
    id: int
    text: str


@dg.op(out=dg.Out(dg.Nothing))
def give_answer(config: AnswerConfig, workspace: WorkspaceResource) -> None:
    with failing_the_step():
        inbox.answer(workspace.open(), config.id, config.text)


@dg.job
def answer() -> None:
    """Answers the item of `waiting_on_you` with this id. The first answer stands."""
    give_answer()


def build(workspace: Workspace) -> dg.Definitions:
    @dg.sensor(**sensor_options(workspace))
    def inbox_changed(
        context: dg.SensorEvaluationContext, workspace: WorkspaceResource
    ) -> dg.SensorResult:
        """Reports the page when it changes. That needs no run, so it never waits in the queue."""
        metadata = _metadata(workspace.open())
        digest = sha256(str(metadata["page"].value).encode()).hexdigest()
        if digest == context.cursor:
            return dg.SensorResult(skip_reason="The inbox has not changed.")
        event = dg.AssetMaterialization(waiting_on_you.key, metadata=metadata)
        return dg.SensorResult(asset_events=[event], cursor=digest)

    return dg.Definitions(assets=[waiting_on_you], jobs=[answer], sensors=[inbox_changed])


def _metadata(workspace: Workspace) -> dict[str, dg.MetadataValue[Any]]:
    groups = inbox.waiting(workspace)
    return {
        "waiting": dg.MetadataValue.int(sum(map(len, groups.values()))),
        "page": dg.MetadataValue.md(render_page(groups)),
    }
