"""The code location that `solver up` and `dagster dev` load, for the workspace in use."""

import dagster as dg

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.defs.pipeline import build_definitions
from solver_dagster.defs.process_tree import join_solver_up


@dg.definitions
def defs() -> dg.Definitions:
    join_solver_up()
    # The location is ours alone, so even the runs of a backfill can keep to one process.
    executor = dg.Definitions(executor=dg.in_process_executor)
    return dg.Definitions.merge(executor, build_definitions(Workspace.open_or_default()))
