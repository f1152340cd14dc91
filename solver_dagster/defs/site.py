"""One workspace under its names in a code location, from which every definition is made."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import getdoc
from typing import TypedDict

import dagster as dg

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.defs.names import PLAIN, Names
from solver_dagster.defs.ownership import job_tags
from solver_dagster.defs.resources import WorkspaceResource


class SensorOptions(TypedDict):
    name: str
    minimum_interval_seconds: int
    default_status: dg.DefaultSensorStatus


@dataclass(frozen=True)
class Site:
    workspace: Workspace
    """As it was when the definitions were loaded. Ticks and steps open it afresh."""
    names: Names = PLAIN

    @property
    def resource(self) -> WorkspaceResource:
        return WorkspaceResource(root=str(self.workspace.root), names=self.names)

    def job(self, name: str, step: Callable[..., None]) -> dg.JobDefinition:
        """A job of one step. It brings its resources and executor, so it uses none of a host's."""
        op = dg.op(name=self.names.of(step.__name__), out=dg.Out(dg.Nothing))(step)

        @dg.job(
            name=self.names.of(name),
            description=getdoc(step),
            resource_defs={"workspace": self.resource, "io_manager": dg.mem_io_manager},
            run_tags=job_tags(self.names),
            executor_def=dg.in_process_executor,
        )
        def job() -> None:
            op()

        return job

    def sensor_options(
        self, name: str, *, configured: bool = True, slower: int = 1
    ) -> SensorOptions:
        """Nothing starts by itself in a folder that has no `solver.toml`, such as the checkout."""
        status, is_on = dg.DefaultSensorStatus, configured and self.workspace.exists
        return SensorOptions(
            name=self.names.of(name),
            minimum_interval_seconds=self.workspace.settings.schedule.sensor_seconds * slower,
            default_status=status.RUNNING if is_on else status.STOPPED,
        )
