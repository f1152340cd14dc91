"""All the definitions of one workspace, fit to be merged with anyone's."""

from pathlib import Path

import dagster as dg

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.defs import controls, housekeeping, maintenance, routines, submissions, tickets
from solver_dagster.defs.days import definitions as daily
from solver_dagster.defs.names import KeyPrefix, Names
from solver_dagster.defs.pages import definitions as pages
from solver_dagster.defs.site import Site


def build_definitions(
    workspace: Workspace | Path | str | None = None, *, key_prefix: KeyPrefix = None
) -> dg.Definitions:
    """The definitions for the workspace in this folder, by default the one that `solver` would use.

    With `key_prefix="solver"`, the asset `status` is `solver/status` and the job `daily` is
    `solver__daily`, and likewise every schedule, sensor, resource and set of partitions.
    """
    if not isinstance(workspace, Workspace):
        workspace = Workspace.open_or_last_valid(workspace)
    site = Site(workspace, Names.under(key_prefix))
    return dg.Definitions.merge(
        dg.Definitions(resources={site.names.of("workspace"): site.resource}),
        daily.build(site),
        submissions.build(site),
        routines.build_duties(site),
        routines.build_automations(site),
        tickets.build(site),
        maintenance.build(site),
        controls.build(site),
        pages.build(site),
        housekeeping.build(site),
    )
