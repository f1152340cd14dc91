"""All Dagster definitions, for one workspace. `dagster dev` loads `defs`."""

import gc

import dagster as dg

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.defs import controls, housekeeping, maintenance, routines, submissions, tickets
from solver_dagster.defs.days import definitions as daily
from solver_dagster.defs.pages import definitions as pages
from solver_dagster.defs.process_tree import end_with_solver_up
from solver_dagster.defs.resources import WorkspaceResource

# Each run is a process, and its imports live as long as it does. Searching them for garbage, as
# Python does again on exit, would add about a second to every one.
gc.freeze()


def build_definitions(workspace: Workspace) -> dg.Definitions:
    shared = dg.Definitions(
        resources={"workspace": WorkspaceResource(root=str(workspace.root))},
        executor=dg.in_process_executor,
    )
    return dg.Definitions.merge(
        shared,
        daily.build(workspace),
        submissions.build(workspace),
        routines.build_duties(workspace),
        routines.build_automations(workspace),
        tickets.build(workspace),
        maintenance.build(workspace),
        controls.build(workspace),
        pages.build(workspace),
        housekeeping.build(workspace),
    )


@dg.definitions
def defs() -> dg.Definitions:
    end_with_solver_up()
    return build_definitions(Workspace.open_or_default())
