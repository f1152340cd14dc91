"""Resources that every concept shares."""

from contextlib import suppress
from typing import TypedDict

import dagster as dg

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.defs.orphans import process_tags
from solver_dagster.defs.ownership import WORKSPACE_TAG, workspace_tags

_OUTCOME_TAGS = {"solver/outcome", "solver/reason", "solver/until"}


class WorkspaceResource(dg.ConfigurableResource["WorkspaceResource"]):
    """The folder that holds `solver.toml`. Keys are read from the environment, never from here."""

    # Not config, which the UI would copy into a run that another machine may execute.
    root: dg.ResourceDependency[str]

    def setup_for_execution(self, context: dg.InitResourceContext) -> None:
        if context.instance and context.run:
            # A re-execution inherits its parent's tags, and these are about the parent.
            stale = dict.fromkeys(_OUTCOME_TAGS & context.run.tags.keys(), "")
            tags = stale | process_tags()
            if WORKSPACE_TAG not in context.run.tags:  # As when `dagster dev` has launched it.
                with suppress(SolverError):  # The step reports it.
                    tags |= workspace_tags(self.open())
            context.instance.add_run_tags(context.run.run_id, tags)

    def open(self) -> Workspace:
        """Reads the settings afresh, so that an edit needs no restart."""
        return Workspace.at(self.root)


class SensorOptions(TypedDict):
    minimum_interval_seconds: int
    default_status: dg.DefaultSensorStatus


def sensor_options(workspace: Workspace, *, configured: bool = True) -> SensorOptions:
    """Nothing starts by itself in a folder that has no `solver.toml`, such as the checkout."""
    status = dg.DefaultSensorStatus
    return SensorOptions(
        minimum_interval_seconds=workspace.settings.schedule.sensor_seconds,
        default_status=status.RUNNING if configured and workspace.exists else status.STOPPED,
    )
