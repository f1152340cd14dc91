"""The code location that `solver up` and `dagster dev` load, for the workspace in use."""

import dagster as dg

from solver_dagster.core.config.workspace import CONFIG_NAME, Workspace, locate
from solver_dagster.defs.pipeline import build_definitions
from solver_dagster.defs.process_tree import join_solver_up


@dg.definitions
def defs() -> dg.Definitions:
    join_solver_up()
    # The location is ours alone, so even the runs of a backfill can keep to one process.
    executor = dg.Definitions(executor=dg.in_process_executor)
    # With a mistake in the settings the location still loads, so that its status page can say so.
    has_settings = (locate() / CONFIG_NAME).exists()
    workspace = Workspace.open_or_last_valid() if has_settings else Workspace.open_or_default()
    return dg.Definitions.merge(executor, build_definitions(workspace))
