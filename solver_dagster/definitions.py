"""All Dagster definitions, for one workspace. `dagster dev` loads `defs`."""

import gc

import dagster as dg

from solver_dagster.config.workspace import Workspace
from solver_dagster.defs.automations import definitions as automations
from solver_dagster.defs.daily import definitions as daily
from solver_dagster.defs.duties import definitions as duties
from solver_dagster.defs.inbox import definitions as inbox
from solver_dagster.defs.maintenance import definitions as maintenance
from solver_dagster.defs.resources import WorkspaceResource
from solver_dagster.defs.submissions import definitions as submissions
from solver_dagster.defs.tickets import definitions as tickets
from solver_dagster.defs.upkeep import definitions as upkeep

# Each run is a process, and its imports live as long as it does. Searching them for garbage, as
# Python does again on exit, would add about a second to every one.
gc.freeze()

CONCEPTS = (
    automations,
    duties,
    inbox,
    daily,
    submissions,
    maintenance,
    tickets,
    upkeep,
)


def build_definitions(workspace: Workspace) -> dg.Definitions:
    shared = dg.Definitions(
        resources={"workspace": WorkspaceResource(root=str(workspace.root))},
        executor=dg.in_process_executor,
    )
    return dg.Definitions.merge(shared, *(concept.build(workspace) for concept in CONCEPTS))


@dg.definitions
def defs() -> dg.Definitions:
    return build_definitions(Workspace.open_or_default())
