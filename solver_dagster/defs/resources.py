"""The resource that every concept shares."""

from contextlib import suppress

import dagster as dg

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.defs.names import AnyContext, Names
from solver_dagster.defs.orphans import BEGUN_TAG, worker_tags
from solver_dagster.defs.ownership import WORKSPACE_TAG, Ours, workspace_tags

_OUTCOME_TAGS = {"solver/outcome", "solver/reason", "solver/until"}


class WorkspaceResource(dg.ConfigurableResource["WorkspaceResource"]):
    """The folder that holds `solver.toml`. Keys are read from the environment, never from here."""

    # Not config, which the UI would copy into a run that another machine may execute.
    root: dg.ResourceDependency[str]
    names: dg.ResourceDependency[Names]

    def setup_for_execution(self, context: dg.InitResourceContext) -> None:
        instance, run = context.instance, context.run
        # A host's executor may set this up again for each step.
        if instance and run and run.tags.get(BEGUN_TAG) != run.run_id:
            # A re-execution inherits its parent's tags, and these are about the parent.
            stale = dict.fromkeys(_OUTCOME_TAGS & run.tags.keys(), "")
            tags = stale | worker_tags(instance, run)
            if WORKSPACE_TAG not in run.tags:  # As when a stock Dagster has launched it.
                with suppress(SolverError):  # The step reports it.
                    tags |= workspace_tags(self.open())
            instance.add_run_tags(run.run_id, tags)

    def open(self) -> Workspace:
        """Reads the settings afresh, so that an edit needs no restart."""
        return Workspace.at(self.root)

    def ours(self, context: AnyContext) -> Ours:
        """The workspace, opened, with its part of the instance that runs this step or sensor."""
        return Ours(context.instance, self.open(), self.names.seen_from(context))
