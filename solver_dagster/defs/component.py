"""The whole pipeline as a Component, for a project's `defs.yaml`."""

from pathlib import Path

import dagster as dg
from pydantic import Field

from solver_dagster.defs.pipeline import build_definitions


class SolverComponent(dg.Component, dg.Model, dg.Resolvable):
    """A solver-dagster workspace: its days, duties, scheduled tasks, tickets and pages."""

    workspace: str = Field(
        description="The folder that holds solver.toml. A relative path starts at defs.yaml."
    )
    key_prefix: str | list[str] | None = Field(
        default=None, description="A prefix for every name, so that none clashes with yours."
    )

    def build_defs(self, context: dg.ComponentLoadContext) -> dg.Definitions:
        folder = context.path / Path(self.workspace).expanduser()
        return build_definitions(folder, key_prefix=self.key_prefix)
